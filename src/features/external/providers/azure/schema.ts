import * as z from "zod";
import { environmentType } from "../../../../remote/azure/clouds.ts";
import { secretKeyRef, serviceAccountRef } from "../../../../remote/references.ts";

export const azureSchema = z.lazy(() =>
  z.object({
    vaultUrl: z.string(),
    authType: z.enum(["ServicePrincipal", "ManagedIdentity", "WorkloadIdentity"]).default("ServicePrincipal"),
    tenantId: z.string().optional(),
    environmentType: environmentType(),
    authSecretRef: z
      .object({
        clientId: secretKeyRef.optional(),
        tenantId: secretKeyRef.optional(),
        clientSecret: secretKeyRef.optional(),
        clientCertificate: secretKeyRef.optional(),
      })
      .optional(),
    serviceAccountRef: serviceAccountRef.optional(),
    identityId: z.string().optional().describe("The client ID of a managed identity, if the node has several."),
    useAzureSDK: z.boolean().default(false).describe("Leaves dates out of metadata, and sorts the members of a key."),
    customCloudConfig: z
      .object({
        activeDirectoryEndpoint: z.string(),
        keyVaultEndpoint: z.string().optional().describe("Not used."),
        keyVaultDNSSuffix: z.string().optional().describe("Not used."),
        resourceManagerEndpoint: z.string().optional().describe("Not used."),
      })
      .optional(),
  }),
);
export type AzureConfig = z.infer<typeof azureSchema>;

export const usesOperatorIdentity = ({ authType, serviceAccountRef: account }: AzureConfig): boolean =>
  authType === "ManagedIdentity" || (authType === "WorkloadIdentity" && !account);

export const NO_CREATION = "Key Vault has no check-and-set";
