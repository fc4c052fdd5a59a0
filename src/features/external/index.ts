import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";

export const external: Feature<typeof flags> = {
  name: "external",
  flags,
  definitions: async () => (await import("./api/definitions.ts")).definitions,
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
