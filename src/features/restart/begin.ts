import { hasStatus } from "../../kube/errors.ts";
import { MARK } from "./annotations.ts";
import { describeChanges, type Baseline } from "./baseline.ts";
import { record, startOfBaseline, type Context } from "./context.ts";
import { startJob } from "./jobs.ts";
import type { Survey } from "./survey.ts";

/** Restarts a workload, or starts a Job for it. Resolves with what it did, in words. */
export async function begin(context: Context, baseline: Baseline, found: Survey): Promise<string> {
  const { runtime, cache, job, workload, details, metrics } = context;
  try {
    const did = await (details.by === "job" ? runJob : restartPods)(context, baseline, found);
    if (!did) return "recorded its sources, for which it has restarted before";
    const message = `${did}, because ${describeChanges(found.changes)} changed`;
    metrics.countRestart(job.namespace, true);
    runtime.events.normal(cache.resource, workload, "Reloaded", message);
    return message;
  } catch (error) {
    if (!hasStatus(error, 404, 409)) metrics.countRestart(job.namespace, false);
    throw error;
  }
}

async function runJob(context: Context, baseline: Baseline, { after }: Survey): Promise<string> {
  const name = await startJob(context, context.digests.of(baseline.at, baseline.sources, after));
  await record(context, { ...startOfBaseline(context), sources: after });
  return `started Job "${name}"`;
}

/** The new baseline and the restart are one patch, so a crash can neither lose the restart nor double it. */
async function restartPods(context: Context, baseline: Baseline, { changes, after }: Survey) {
  const { details, digests } = context;
  const next = { ...startOfBaseline(context), sources: after };
  // It follows from the change, and not from the time. A deployer that puts an old baseline back then restarts nothing.
  const mark = details.by === "mark" ? digests.of(baseline.sources, after) : undefined;
  if (mark && mark === details.mark) {
    await record(context, { ...next, restart: baseline.restart });
    return undefined;
  }
  const changed = changes.map(({ source }) => source);
  const { causes = [], holds = [] } = baseline.restart ?? {};
  const stillHeld = holds.filter((source) => !changed.includes(source));
  const restart = {
    at: next.at,
    mark,
    causes: [...new Set([...causes, ...changed])],
    wasBroken: details.isBroken && (!baseline.restart || baseline.restart.wasBroken) ? (true as const) : undefined,
    holds: stillHeld.length > 0 ? stillHeld : undefined,
  };
  const spec = mark ? { template: { metadata: { annotations: { [MARK]: mark } } } } : { restartAt: next.at };
  await record(context, { ...next, restart }, { spec });
  return "restarting";
}
