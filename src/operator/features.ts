import { encrypted } from "../features/encrypted/index.ts";
import { external } from "../features/external/index.ts";
import type { Feature } from "../features/feature.ts";
import { mirror } from "../features/mirror/index.ts";
import { restart } from "../features/restart/index.ts";
import { sealed } from "../features/sealed/index.ts";
import { sops } from "../features/sops/index.ts";
import type { Inspector } from "../inspect/inspector.ts";

/** In the order in which `--help` and `crds` list them. */
export const features: readonly Feature[] = [sealed, encrypted, mirror, external, restart, sops];

/** The features that a `--features` list stands for. An empty one means all that are not opt-in. */
export const chosenFeatures = (names: readonly string[]): Feature[] =>
  features.filter(({ name, optIn }) => (names.length === 0 ? !optIn : names.includes(name)));

export const loadInspectors = (): Promise<Inspector[]> => Promise.all(features.map((feature) => feature.inspect()));
