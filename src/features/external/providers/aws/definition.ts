import { z } from "zod";
import { secretKeyRef, serviceAccountRef, strings } from "../../api/references.ts";
import type { ProviderDefinition } from "../provider.ts";

export const awsIdentity = z.object({
  region: z.string(),
  role: z.string().optional().describe("A role to assume with the credentials."),
  auth: z
    .object({
      jwt: z.object({ serviceAccountRef: serviceAccountRef.optional() }).optional(),
      secretRef: z
        .object({
          accessKeyIDSecretRef: secretKeyRef.optional(),
          secretAccessKeySecretRef: secretKeyRef.optional(),
          sessionTokenSecretRef: secretKeyRef.optional(),
        })
        .optional(),
    })
    .optional()
    .describe("Without it, the operator's own AWS credentials are used, where that is allowed."),
});

const schema = z.object({
  service: z.enum(["SecretsManager", "ParameterStore", "CertificateManager"]),
  ...awsIdentity.shape,
  prefix: z.string().optional().describe("Put before every key."),
  additionalRoles: z.array(z.string()).optional().describe("Roles to assume, in order, before `role`."),
  externalID: z.string().optional(),
  sessionTags: z.array(z.object({ key: z.string(), value: z.string() })).optional(),
  sessionTagsPolicy: z.enum(["None", "Simple", "Custom"]).default("None"),
  customSessionTags: strings.optional(),
  transitiveTagKeys: z.array(z.string()).optional(),
  secretsManager: z
    .object({ forceDeleteWithoutRecovery: z.boolean().optional(), recoveryWindowInDays: z.int().optional() })
    .optional(),
});
export type AwsConfig = z.infer<typeof schema>;
export type AwsIdentity = z.infer<typeof awsIdentity> & Partial<AwsConfig>;

export const usesDefaultChain = ({ auth }: AwsIdentity): boolean => !auth?.jwt?.serviceAccountRef && !auth?.secretRef;

export const aws: ProviderDefinition<AwsConfig> = {
  schema,
  unsupported: ({ service }) => (service === "CertificateManager" ? `AWS service "${service}"` : undefined),
  usesOperatorIdentity: usesDefaultChain,
  connect: async (config, connection) =>
    config.service === "SecretsManager"
      ? (await import("./secrets-manager.ts")).connectSecretsManager(config, connection)
      : (await import("./parameter-store.ts")).connectParameterStore(config, connection),
};
