import type { Feature } from "../converge/feature.ts";
import { encrypted } from "../features/encrypted/index.ts";
import { external } from "../features/external/index.ts";
import { mirror } from "../features/mirror/index.ts";
import { sealed } from "../features/sealed/index.ts";

export const features: readonly Feature[] = [sealed, encrypted, mirror, external];
