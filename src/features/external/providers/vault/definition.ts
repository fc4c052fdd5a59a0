import * as z from "zod";
import { usesDefaultChain } from "../../../../remote/aws/identity.ts";
import { actsAsOperator } from "../../../../remote/google/schema.ts";
import type { ProviderDefinition } from "../provider.ts";
import { commonFields, NO_CHECK_AND_SET, vaultSchema, type VaultConfig } from "./schema.ts";

const methods = ["tokenSecretRef", "appRole", "kubernetes", "ldap", "userPass", "jwt", "cert", "iam", "gcp"] as const;

/** The name of the auth method that is used, which is the first that is set. */
export const vaultMethodOf = ({ auth }: VaultConfig) => methods.find((method) => auth?.[method]);

export const vault = {
  schema: vaultSchema,
  metricLabel: () => "HashiCorp/Vault",
  unsupported(config) {
    const other = Object.keys(config.auth ?? {}).find((name) => name !== "namespace");
    return other && !vaultMethodOf(config) ? `Vault auth method "${other}"` : undefined;
  },
  usesOperatorIdentity(config) {
    const { kubernetes, iam, gcp } = config.auth ?? {};
    const method = vaultMethodOf(config);
    if (method === "iam") return usesDefaultChain({ auth: iam });
    if (method === "gcp") return actsAsOperator(gcp);
    return method === "kubernetes" && !kubernetes?.serviceAccountRef && !kubernetes?.secretRef;
  },
  cannotCreate: ({ version }) => (version === "v1" ? NO_CHECK_AND_SET : undefined),
  connect: async (config, connection) => (await import("./kv.ts")).connectKv(config, connection),
} satisfies ProviderDefinition<VaultConfig>;

export const openBao: ProviderDefinition<VaultConfig> = {
  ...vault,
  schema: z.object(commonFields),
  connect: async (config, connection) =>
    (await import("./kv.ts")).connectKv({ path: "kv", ...config }, connection, true),
};
