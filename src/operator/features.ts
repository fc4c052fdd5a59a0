import type { Feature } from "../converge/feature.ts";
import { mirror } from "../features/mirror/index.ts";
import { sealed } from "../features/sealed/index.ts";

export const features: readonly Feature[] = [sealed, mirror];
