import type { HttpReply } from "../converge/runtime.ts";
import type { Queue } from "../kube/queue.ts";

/** How long past its deadline a reconcile may still be waiting for the API server. */
const GRACE_MS = 10 * 60_000;

export const probeReply = (fault: string | undefined): HttpReply => ({
  status: fault ? 503 : 200,
  body: `${fault ?? "ok"}\n`,
});

/** Finds what only a restart can mend. An outage does not count, since a watch or a reconcile that keeps failing is not stuck. */
export function stallOf(
  watches: { stalled: boolean },
  controllers: readonly { kind: string; queue: Queue }[],
  reconcileTimeoutMs: number,
): string | undefined {
  if (watches.stalled) return "a watch has stalled";
  const stuck = controllers.find(({ queue }) => queue.longestRunMs > reconcileTimeoutMs + GRACE_MS);
  return stuck && `the ${stuck.kind} queue has stalled`;
}
