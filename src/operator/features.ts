import type { Feature } from "../features/feature.ts";
import type { Inspector } from "../inspect/inspector.ts";

/** In the order in which `--help` and `crds` list them. */
export const features: readonly Feature[] = [
  (await import("../features/sealed/index.ts")).sealed,
  (await import("../features/encrypted/index.ts")).encrypted,
  (await import("../features/mirror/index.ts")).mirror,
  (await import("../features/external/index.ts")).external,
  (await import("../features/restart/index.ts")).restart,
];

/** The features that a `--features` list stands for. An empty one means all that are not opt-in. */
export const chosenFeatures = (names: readonly string[]): Feature[] =>
  features.filter(({ name, optIn }) => (names.length === 0 ? !optIn : names.includes(name)));

export const loadInspectors = (): Promise<Inspector[]> => Promise.all(features.map((feature) => feature.inspect()));
