import { z } from "zod";
import { secretKeyRef, serviceAccountRef, strings, trustFields } from "../../../../remote/references.ts";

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

export const commonFields = {
  server: z.string().describe("Such as https://vault.example.com:8200."),
  path: z.string().optional().describe("Where the KV engine is mounted."),
  version: z.enum(["v1", "v2"]).default("v2").describe("The KV engine's version."),
  namespace: z.string().optional(),
  auth: auth.optional().describe("The first method that is set is used."),
  ...trustFields,
};

export const vaultSchema = z.object({
  ...commonFields,
  headers: strings.optional(),
  tls: z.object({ certSecretRef: secretKeyRef.optional(), keySecretRef: secretKeyRef.optional() }).optional(),
  readYourWrites: z.boolean().optional(),
  forwardInconsistent: z.boolean().optional(),
  checkAndSet: z.object({ required: z.boolean().optional() }).optional().describe("KV v2 writes always use it."),
});
export type VaultConfig = z.infer<typeof vaultSchema>;

export const NO_CHECK_AND_SET = "KV v1 has no check-and-set, so two writers could overwrite each other. Use KV v2";
