import type { Feature } from "../feature.ts";
import { BASELINE, EXCLUDE, MARK, RELEASE, ROLLOUT_STRATEGY, WINDOW } from "./annotations.ts";
import { flags } from "./flags.ts";

export const restart: Feature<typeof flags> = {
  name: "restart",
  optIn: true,
  flags,
  annotations: [
    ...[BASELINE, MARK, WINDOW, RELEASE, ROLLOUT_STRATEGY, ...Object.values(EXCLUDE)],
    ...Object.entries(flags).flatMap(([name, { fallback }]) => (name.endsWith("Annotation") ? String(fallback) : [])),
  ],
  definitions: () => Promise.resolve([]),
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
