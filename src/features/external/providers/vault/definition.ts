import { z } from "zod";
import { secretKeyRef, serviceAccountRef, trustFields, strings } from "../../api/references.ts";
import type { ProviderDefinition } from "../provider.ts";

const passwordAuth = (path: string) =>
  z.object({ path: z.string().default(path), username: z.string(), secretRef: secretKeyRef.optional() }).optional();

const auth = z.looseObject({
  namespace: z.string().optional().describe("The Vault namespace to log in to, when it is not the store's."),
  tokenSecretRef: secretKeyRef.optional(),
  appRole: z
    .object({
      path: z.string().default("approle"),
      roleId: z.string().optional(),
      roleRef: secretKeyRef.optional(),
      secretRef: secretKeyRef,
    })
    .optional(),
  kubernetes: z
    .object({
      mountPath: z.string().default("kubernetes"),
      role: z.string(),
      serviceAccountRef: serviceAccountRef.optional(),
      secretRef: secretKeyRef.optional(),
    })
    .optional()
    .describe("With neither reference, the operator's own token is used, where that is allowed."),
  ldap: passwordAuth("ldap"),
  userPass: passwordAuth("userpass"),
  jwt: z
    .object({
      path: z.string().default("jwt"),
      role: z.string().optional(),
      secretRef: secretKeyRef.optional(),
      kubernetesServiceAccountToken: z
        .object({ serviceAccountRef, audiences: z.array(z.string()).optional(), expirationSeconds: z.int().optional() })
        .optional(),
    })
    .optional(),
  cert: z
    .object({
      path: z.string().default("cert"),
      vaultRole: z.string().optional(),
      clientCert: secretKeyRef.optional(),
      secretRef: secretKeyRef.optional().describe("The private key."),
    })
    .optional(),
});

const shared = {
  server: z.string().describe("Such as https://vault.example.com:8200."),
  path: z.string().optional().describe("Where the KV engine is mounted."),
  version: z.enum(["v1", "v2"]).default("v2").describe("The KV engine's version."),
  namespace: z.string().optional(),
  auth: auth.optional().describe("The first method that is set is used."),
  ...trustFields,
};

export const vaultSchema = z.object({
  ...shared,
  headers: strings.optional(),
  tls: z.object({ certSecretRef: secretKeyRef.optional(), keySecretRef: secretKeyRef.optional() }).optional(),
  readYourWrites: z.boolean().optional(),
  forwardInconsistent: z.boolean().optional(),
  checkAndSet: z.object({ required: z.boolean().optional() }).optional().describe("KV v2 writes always use it."),
});
export type VaultConfig = z.infer<typeof vaultSchema>;

const methods = ["tokenSecretRef", "appRole", "kubernetes", "ldap", "userPass", "jwt", "cert"] as const;
const methodOf = ({ auth }: VaultConfig) => methods.find((method) => auth?.[method]);

export const NO_CHECK_AND_SET = "KV v1 has no check-and-set, so two writers could overwrite each other. Use KV v2";

export const vault = {
  schema: vaultSchema,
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
  schema: z.object(shared),
  connect: async (config, connection) => ({
    ...(await vault.connect({ path: "kv", ...config }, connection)),
    countsAsDeleted: () => false,
  }),
};
