import type { Problem } from "../../converge/problem.ts";
import { withTimes, type Condition } from "../../converge/status.ts";
import type { KubeObject } from "../../kube/objects.ts";

/** The part of a status that both kinds have. secreter's CRDs drop it, so a failure is also told in an Event. */
export function readiness(
  { metadata, status }: KubeObject & { status?: { conditions?: Condition[] } },
  problem: Problem | undefined,
  reasonWhenReady: string,
) {
  const ready: Condition = problem
    ? { type: "Ready", status: "False", reason: problem.reason, message: problem.message }
    : { type: "Ready", status: "True", reason: reasonWhenReady };
  return { observedGeneration: metadata.generation, conditions: withTimes([ready], status?.conditions) };
}
