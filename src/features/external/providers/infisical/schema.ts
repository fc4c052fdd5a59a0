import * as z from "zod";
import { secretKeyRef as ref, trustFields } from "../../../../remote/references.ts";

export const infisicalSchema = z.lazy(() => {
  const refused = (fields: Record<string, z.ZodType>) =>
    z
      .object({ identityId: ref, ...fields })
      .optional()
      .describe("Not supported.");
  return z.object({
    hostAPI: z.string().default("https://app.infisical.com/api"),
    ...trustFields,
    auth: z.object({
      universalAuthCredentials: z.object({ clientId: ref, clientSecret: ref }).optional(),
      jwtAuthCredentials: z.object({ identityId: ref, jwt: ref }).optional(),
      kubernetesAuthCredentials: z.object({ identityId: ref, serviceAccountTokenPath: ref.optional() }).optional(),
      tokenAuthCredentials: z.object({ accessToken: ref }).optional(),
      awsAuthCredentials: refused({}),
      azureAuthCredentials: refused({ resource: ref.optional() }),
      gcpIamAuthCredentials: refused({ serviceAccountKeyFilePath: ref }),
      gcpIdTokenAuthCredentials: refused({}),
      ldapAuthCredentials: refused({ ldapUsername: ref, ldapPassword: ref }),
      ociAuthCredentials: refused({
        fingerprint: ref,
        privateKey: ref,
        privateKeyPassphrase: ref.optional(),
        region: ref,
        tenancyId: ref,
        userId: ref,
      }),
    }),
    secretsScope: z.object({
      projectSlug: z.string(),
      environmentSlug: z.string(),
      secretsPath: z.string().default("/"),
      recursive: z.boolean().default(false).describe("Whether find also looks in the folders under secretsPath."),
      expandSecretReferences: z.boolean().default(true),
      organizationSlug: z.string().optional(),
    }),
  });
});
export type InfisicalConfig = z.infer<typeof infisicalSchema>;

/** Of several methods, External Secrets Operator takes the first in this order. */
const METHODS = [
  "universal",
  "azure",
  "gcpIdToken",
  "gcpIam",
  "jwt",
  "ldap",
  "oci",
  "kubernetes",
  "aws",
  "token",
] as const;

export const methodOf = ({ auth }: InfisicalConfig) => METHODS.find((method) => auth[`${method}AuthCredentials`]);

export const NO_CREATION = "Infisical does not promise to refuse a second writer of a new name";
