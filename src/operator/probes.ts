import type { HttpReply } from "../converge/runtime.ts";
import type { Queue } from "../kube/queue.ts";

/** Every request and template has a time limit, so only a reconcile that is stuck lasts this long. */
const STUCK_TURN_MS = 15 * 60_000;

export const probeReply = (fault: string | undefined): HttpReply => ({
  status: fault ? 503 : 200,
  body: `${fault ?? "ok"}\n`,
});

/** Finds what only a restart can mend. An outage does not count, since a watch or a reconcile that keeps failing is not stuck. */
export function stallOf(
  watches: { stalled: boolean },
  controllers: readonly { kind: string; queue: Queue }[],
): string | undefined {
  if (watches.stalled) return "a watch has stalled";
  const stuck = controllers.find(({ queue }) => queue.longestRunMs > STUCK_TURN_MS);
  return stuck && `the ${stuck.kind} queue has stalled`;
}
