import type { Feature } from "../features/feature.ts";
import type { Inspector } from "../inspect/inspector.ts";

/** In the order in which `--help` and `crds` list them. */
export const features: readonly Feature[] = [
  (await import("../features/sealed/index.ts")).sealed,
  (await import("../features/encrypted/index.ts")).encrypted,
  (await import("../features/mirror/index.ts")).mirror,
  (await import("../features/external/index.ts")).external,
];

export const loadInspectors = (): Promise<Inspector[]> => Promise.all(features.map((feature) => feature.inspect()));
