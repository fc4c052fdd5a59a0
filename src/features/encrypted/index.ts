import type { Feature } from "../feature.ts";
import { flags } from "./flags.ts";

export const encrypted: Feature<typeof flags> = {
  name: "encrypted",
  flags,
  annotations: ["sealwright.dev/managed", "sealwright.dev/allowed-namespaces"],
  definitions: async () => (await import("./schema.ts")).definitions,
  watchKeys: async (runtime) => (await import("./guard.ts")).watchKeys(runtime),
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, { encryptionNamespace }) =>
    (await import("./set-up.ts")).setUp(runtime, encryptionNamespace || runtime.namespace),
};
