import * as z from "zod";
import { awsIdentity } from "../../../../remote/aws/identity.ts";
import { googleAuth } from "../../../../remote/google/schema.ts";
import { secretKeyRef, serviceAccountRef, strings, trustFields } from "../../../../remote/references.ts";

const passwordAuth = (path: string) =>
  z.object({ path: z.string().default(path), username: z.string(), secretRef: secretKeyRef.optional() }).optional();

const iam = z.lazy(() =>
  z.object({
    vaultRole: z.string(),
    path: z.string().optional().describe("Where the method is mounted. By default, aws."),
    region: z.string().optional().describe("The region of the STS endpoint that Vault asks. By default, us-east-1."),
    role: awsIdentity.shape.role,
    externalID: z.string().optional(),
    vaultAwsIamServerID: z.string().optional().describe("The method's iam_server_id_header_value."),
    ...awsIdentity.shape.auth.unwrap().shape,
  }),
);
export type IamAuth = z.infer<typeof iam>;

const gcp = z.lazy(() => {
  const ignored = z.string().optional().describe("Has no effect.");
  return googleAuth()
    .omit({ workloadIdentityFederation: true })
    .extend({
      role: z.string(),
      path: z.string().default("gcp"),
      serviceAccountRef: serviceAccountRef.optional().describe("Has no effect. Use workloadIdentity."),
      projectID: ignored,
      location: ignored,
    });
});
export type GcpAuth = z.infer<typeof gcp>;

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
  iam: iam.optional().describe("With neither jwt nor secretRef, the operator's own AWS credentials are used."),
  gcp: gcp.optional().describe("With neither secretRef nor workloadIdentity, the operator's instance logs in."),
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
