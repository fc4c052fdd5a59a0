import { text, type FlagValues } from "../../converge/flags.ts";

export const flags = {
  encryptionNamespace: text(
    "where SecretEncryptionConfigs and their key stores live; by default, the operator's namespace",
    "",
    "namespace",
  ),
};

export type Options = FlagValues<typeof flags>;
