import { z } from "zod";
import type { ProviderDefinition } from "../provider.ts";
import { commonFields, NO_CHECK_AND_SET, vaultSchema, type VaultConfig } from "./schema.ts";

const methods = ["tokenSecretRef", "appRole", "kubernetes", "ldap", "userPass", "jwt", "cert"] as const;
const methodOf = ({ auth }: VaultConfig) => methods.find((method) => auth?.[method]);

export const vault = {
  schema: vaultSchema,
  metricLabel: () => "HashiCorp/Vault",
  unsupported(config) {
    const other = Object.keys(config.auth ?? {}).find((name) => name !== "namespace");
    return other && !methodOf(config) ? `Vault auth method "${other}"` : undefined;
  },
  usesOperatorIdentity: (config) =>
    methodOf(config) === "kubernetes" &&
    !config.auth?.kubernetes?.serviceAccountRef &&
    !config.auth?.kubernetes?.secretRef,
  cannotCreate: ({ version }) => (version === "v1" ? NO_CHECK_AND_SET : undefined),
  connect: async (config, connection) => (await import("./kv.ts")).connectKv(config, connection),
} satisfies ProviderDefinition<VaultConfig>;

export const openBao: ProviderDefinition<VaultConfig> = {
  ...vault,
  schema: z.object(commonFields),
  connect: async (config, connection) =>
    (await import("./kv.ts")).connectKv({ path: "kv", ...config }, connection, true),
};
