import type { Runtime } from "../../converge/runtime.ts";
import type { TargetKind } from "../../converge/target.ts";
import type { CacheIndex } from "../../kube/cache-index.ts";
import type { Options } from "./flags.ts";
import type { Locks } from "./leases/locks.ts";
import type { Metrics } from "./metrics.ts";
import type { Lookups } from "./stores/access.ts";
import type { StoreRegistry } from "./stores/registry.ts";
import type { Output } from "./sync/note.ts";
import type { SharedReads } from "./sync/shared-reads.ts";

/** What this feature's reconcilers share. */
export interface Context {
  runtime: Runtime;
  options: Options;
  sources: StoreRegistry;
  lookups: Lookups;
  metrics: Metrics;
  reads: SharedReads;
  /** Credentials that were issued and have not reached their Secret yet, by ExternalSecret and then by entry. */
  undelivered: Map<string, Map<string, Output>>;
  /** By ExternalSecret, for its ledger. */
  locks: Locks;
  /** Secrets and ConfigMaps, by the source that they say that they mirror. */
  mirrors: Record<TargetKind, CacheIndex>;
}
