import type { Job } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { timestamp } from "../../kube/objects.ts";
import { BASELINE } from "./annotations.ts";
import { writeBaseline, type Baseline, type Digests } from "./baseline.ts";
import type { Options } from "./flags.ts";
import type { Holds } from "./holds.ts";
import type { Metrics } from "./metrics.ts";
import type { Places } from "./places.ts";
import type { Sources } from "./sources.ts";
import type { Details, Summary } from "./summary.ts";

/** What the controllers of all kinds of workload share. */
export interface Services {
  runtime: Runtime;
  options: Options;
  sources: Sources;
  places: Places;
  holds: Holds;
  metrics: Metrics;
}

/** One reconcile of one workload. */
export interface Context extends Services {
  job: Job;
  cache: Cache<Summary>;
  /** Tells the workload from those of all kinds. */
  id: string;
  workload: Summary;
  details: Details;
  digests: Digests;
  now: number;
}

export const startOfBaseline = ({ digests, now }: Context) => ({
  v: 1 as const,
  salt: digests.salt,
  at: timestamp(now),
});

/**
 * Writes the baseline, or removes it, in one patch with anything else. The patch fails unless the workload is as we saw it,
 * so a cache that lags cannot cause a second restart.
 */
export async function record(
  { runtime, cache, workload }: Context,
  baseline: Baseline | undefined,
  { spec, annotations }: { spec?: object; annotations?: object } = {},
): Promise<void> {
  const { resourceVersion } = workload.metadata;
  const text = baseline ? writeBaseline(baseline) : null;
  const patch = { metadata: { resourceVersion, annotations: { ...annotations, [BASELINE]: text } }, spec };
  cache.observe(await runtime.client.patch(cache.resource, workload.metadata, patch));
}
