import type { Feature } from "../../converge/feature.ts";
import { text } from "../../converge/flags.ts";

const flags = {
  encryptionNamespace: text(
    "where SecretEncryptionConfigs and their key stores live; by default, the operator's namespace",
    "",
    "namespace",
  ),
};

export const encrypted: Feature<typeof flags> = {
  name: "encrypted",
  flags,
  definitions: async () => (await import("./schema.ts")).definitions,
  watchKeys: async (runtime) => (await import("./guard.ts")).watchKeys(runtime),
  setUp: async (runtime, { encryptionNamespace }) =>
    (await import("./set-up.ts")).setUp(runtime, encryptionNamespace || runtime.namespace),
};
