// How far a workload's controller has come with its rollout, by the workload's own status.
import type { Workload } from "../../kube/workloads.ts";

export interface Rolling extends Workload {
  spec: Workload["spec"] & {
    paused?: boolean;
    restartAt?: string;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status?: Workload["status"] & {
    /** A Rollout has it as text. */
    observedGeneration?: number | string;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
    phase?: string;
    restartedAt?: string;
    conditions?: { type: string; reason?: string }[];
  };
}

/** `complete` does not count the Pods that are still terminating. `waiting` needs someone to act, and shows no fault. */
export type Rollout =
  | { state: "complete" }
  | { state: "progressing"; /** Rises as the rollout advances. */ progress: number }
  | { state: "waiting" | "stalled"; why: string };

export function rolloutOf(kind: string, { metadata, spec, status = {} }: Rolling): Rollout {
  if (String(status.observedGeneration) !== String(metadata.generation)) return { state: "progressing", progress: 0 };
  const [wanted = 1, total = wanted, updated = 0, available = 0] =
    kind === "DaemonSet"
      ? [status.desiredNumberScheduled, undefined, status.updatedNumberScheduled, status.numberAvailable]
      : [spec.replicas, status.replicas ?? 0, status.updatedReplicas, status.availableReplicas];
  const isComplete =
    kind === "Rollout"
      ? status.phase === "Healthy" && status.restartedAt === spec.restartAt
      : updated >= wanted && total <= updated && available >= wanted;
  if (isComplete) return { state: "complete" };

  if (spec.paused || status.phase === "Paused") return { state: "waiting", why: "its rollout is paused" };
  const { type, rollingUpdate: { partition = 0 } = {} } = spec.updateStrategy ?? {};
  if (updated < wanted && type === "OnDelete")
    return { state: "waiting", why: "its update strategy is OnDelete, so its Pods must be deleted by hand" };
  if (partition > 0 && updated >= wanted - partition && available >= wanted)
    return { state: "waiting", why: `its partition keeps ${Math.min(partition, wanted)} of its Pods as they are` };
  if (status.phase === "Degraded") return { state: "stalled", why: "it is Degraded" };
  if (status.conditions?.some(({ reason }) => reason === "ProgressDeadlineExceeded"))
    return { state: "stalled", why: "it is past its progress deadline" };
  return { state: "progressing", progress: updated + available };
}

/** Whether its last rollout has stalled, or none of the Pods that it wants is available. */
export function isBroken(kind: string, workload: Rolling): boolean {
  const { state } = rolloutOf(kind, workload);
  const { availableReplicas, numberAvailable } = workload.status ?? {};
  return state === "stalled" || (state === "progressing" && !availableReplicas && !numberAvailable);
}
