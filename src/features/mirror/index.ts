import type { Feature } from "../feature.ts";
import { ANNOTATIONS } from "./annotations.ts";
import { flags } from "./flags.ts";

export const mirror: Feature<typeof flags> = {
  name: "mirror",
  flags,
  annotations: ANNOTATIONS,
  definitions: () => Promise.resolve([]),
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
