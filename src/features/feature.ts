import type { Flags, FlagValues } from "../converge/flags.ts";
import type { KeyRule } from "../converge/guard.ts";
import type { Runtime } from "../converge/runtime.ts";
import type { Inspector } from "../inspect/inspector.ts";
import type { Definition } from "../kube/crd.ts";
import type { KubeObject } from "../kube/objects.ts";

/** A feature's `index.ts`. It is always loaded, so it imports the rest of its folder only when asked. */
export interface Feature<F extends Flags = Flags> {
  name: string;
  /** The feature runs, and `crds` prints its CRDs, only if `--features` names it. */
  optIn?: true;
  flags: F;
  /** Those that it reads or writes. One that is nearly the same, or is under `sealwright.dev/` and not listed, is reported. */
  annotations?: readonly string[];
  definitions(): Promise<Definition[]>;
  /** Recognises the feature's keys. It applies even while the feature is switched off. */
  protects?(options: FlagValues<F>, operatorNamespace: string): KeyRule;
  /** Tells the guard of keys that only the cluster's objects name. It too is called while the feature is switched off. */
  watchKeys?(runtime: Runtime): Promise<void>;
  /** Declares watches, controllers and routes. Nothing runs until every feature has been set up. */
  setUp(runtime: Runtime, options: FlagValues<F>): Promise<void>;
  /** For `diff`: a custom object as it would be if a refresh had been asked for. Other features' objects are returned as they are. */
  asIfDue?(object: KubeObject): KubeObject;
  /** What `check`, `status` and `explain` need to know about the feature's objects. */
  inspect(): Promise<Inspector>;
}
