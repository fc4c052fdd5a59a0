import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";
import { ANNOTATION_PREFIX } from "./scope.ts";

export const sealed: Feature<typeof flags> = {
  name: "sealed",
  flags,
  annotations: [
    "sealwright.dev/sealed-with",
    "sealwright.dev/backed-up",
    ...["cluster-wide", "namespace-wide", "managed", "patch", "skip-set-owner-references"].map(
      (name) => ANNOTATION_PREFIX + name,
    ),
  ],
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
