import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";

export const sealed: Feature<typeof flags> = {
  name: "sealed",
  flags,
  definitions: async () => [(await import("./schema.ts")).definition],
  protects:
    ({ keyNamespace, keyPrefix }, home) =>
    ({ namespace, name }) =>
      // The legacy key has no label, and a generated name ends in five characters.
      namespace === (keyNamespace || home) &&
      name.startsWith(keyPrefix) &&
      /^([a-z0-9]{5})?$/.test(name.slice(keyPrefix.length)),
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
