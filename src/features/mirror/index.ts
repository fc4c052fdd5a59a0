import type { Feature } from "../../converge/feature.ts";
import { flags } from "./flags.ts";

export const mirror: Feature<typeof flags> = {
  name: "mirror",
  flags,
  definitions: () => Promise.resolve([]),
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
