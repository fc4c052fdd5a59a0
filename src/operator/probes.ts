import type { HttpReply } from "../converge/runtime.ts";
import type { Queue } from "../kube/queue.ts";

/** Every request and template has a time limit, so no honest turn comes near this. */
const STUCK_TURN_MS = 15 * 60_000;

export const probeReply = (fault: string | undefined): HttpReply => ({
  status: fault ? 503 : 200,
  body: `${fault ?? "ok"}\n`,
});

/** What only a restart can mend. An outage is not that: a watch or a turn that keeps failing is still moving. */
export function stallOf(
  watches: { stalled: boolean },
  controllers: readonly { kind: string; queue: Queue }[],
): string | undefined {
  if (watches.stalled) return "a watch has stalled";
  const stuck = controllers.find(({ queue }) => queue.longestRunMs > STUCK_TURN_MS);
  return stuck && `the ${stuck.kind} queue has stalled`;
}
