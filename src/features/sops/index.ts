import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";

export const sops: Feature<typeof flags> = {
  name: "sops",
  optIn: true,
  flags,
  definitions: async () => [(await import("./schema.ts")).definition],
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
