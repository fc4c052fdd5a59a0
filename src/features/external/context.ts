import type { Runtime } from "../../converge/feature.ts";
import type { Options } from "./index.ts";
import type { Metrics } from "./metrics.ts";
import type { Lookups } from "./stores/access.ts";
import type { Sources } from "./stores/sources.ts";
import type { Undelivered } from "./sync/generate.ts";

/** What this feature's reconcilers share. */
export interface Context {
  runtime: Runtime;
  options: Options;
  sources: Sources;
  lookups: Lookups;
  metrics: Metrics;
  /** By ExternalSecret: credentials that were issued for it and have not reached its Secret yet. */
  undelivered: Map<string, Undelivered>;
}
