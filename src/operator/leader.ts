import { problemOf } from "../converge/errors.ts";
import { backoff, pause } from "../kube/backoff.ts";
import { hasStatus } from "../kube/errors.ts";
import { CRDS } from "../kube/objects.ts";
import type { Core } from "./core.ts";
import { CRD_BEING_DELETED } from "./watches.ts";

const CHORES_MS = 3000;

/** One term as leader: finishes what the last leader left half done, then lets the controllers run until the signal. */
export async function runAsLeader(core: Core, signal: AbortSignal): Promise<void> {
  const { runtime, journal, controllers, replacedTools, unknownAnnotations, watches } = core;
  const over = () => signal.aborted;
  for (let failures = 1; !over(); failures++) {
    try {
      await journal.discover();
      break;
    } catch (error) {
      runtime.log.warn({}, `looking for unfinished recreations: ${problemOf(error).message}`);
      // Without that right no journal was ever written, and the other work need not wait for it.
      if (hasStatus(error, 403)) break;
      await pause(backoff(failures, CHORES_MS), signal);
    }
  }
  if (over()) return;
  for (const { queue } of controllers) queue.resume();
  signal.addEventListener("abort", () => {
    for (const { queue } of controllers) void queue.pause();
  });
  const watchesJournals = runtime.namespaces?.includes(runtime.namespace) ?? true;
  for (let round = 1; !over(); round++) {
    if (!watchesJournals && round % 10 === 0) await journal.discover().catch(() => undefined);
    await journal.replayAll();
    await pause(CHORES_MS, signal);
    runtime.writer.tidy();
    replacedTools.report();
    unknownAnnotations.report();
    for (const name of watches.crdsBeingDeleted())
      runtime.events.warning(CRDS, { metadata: { name } }, "CrdBeingDeleted", CRD_BEING_DELETED);
  }
}
