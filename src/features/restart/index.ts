import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";

export const restart: Feature<typeof flags> = {
  name: "restart",
  optIn: true,
  flags,
  definitions: () => Promise.resolve([]),
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
