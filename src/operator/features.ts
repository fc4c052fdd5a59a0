import type { Feature } from "../converge/feature.ts";
import { sealed } from "../features/sealed/index.ts";

export const features: readonly Feature[] = [sealed];
