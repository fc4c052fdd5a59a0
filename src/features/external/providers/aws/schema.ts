import * as z from "zod";
import { awsIdentity, awsRoles } from "../../../../remote/aws/identity.ts";

export const awsSchema = z.object({
  service: z.enum(["SecretsManager", "ParameterStore", "CertificateManager"]),
  ...awsIdentity.shape,
  prefix: z.string().optional().describe("Put before every key."),
  ...awsRoles.shape,
  secretsManager: z
    .object({ forceDeleteWithoutRecovery: z.boolean().optional(), recoveryWindowInDays: z.int().optional() })
    .optional(),
});
export type AwsConfig = z.infer<typeof awsSchema>;
