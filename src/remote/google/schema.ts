import * as z from "zod";
import { secretKeyRef, serviceAccountRef } from "../references.ts";

const fromMetadata = () => z.string().optional().describe("By default, the metadata server is asked.");
const named = () => z.object({ name: z.string(), namespace: secretKeyRef.shape.namespace });

export const googleAuth = () =>
  z.object({
    secretRef: z
      .object({ secretAccessKeySecretRef: secretKeyRef.optional() })
      .optional()
      .describe("A service account's JSON key."),
    workloadIdentity: z
      .object({
        serviceAccountRef,
        clusterProjectID: fromMetadata(),
        clusterLocation: fromMetadata(),
        clusterName: fromMetadata(),
      })
      .optional()
      .describe("For a ServiceAccount of a GKE cluster."),
    workloadIdentityFederation: z
      .object({
        audience: z.string().optional().describe("The full name of the pool's provider."),
        serviceAccountRef: serviceAccountRef.optional(),
        awsSecurityCredentials: z.object({ region: z.string(), awsCredentialsSecretRef: named() }).optional(),
        credConfig: named().extend({ key: z.string() }).optional().describe("An external_account file in a ConfigMap."),
        externalTokenEndpoint: z.string().optional().describe("The URL that credConfig may take its token from."),
        gcpServiceAccountEmail: z.string().optional().describe("A service account to impersonate."),
      })
      .optional(),
  });
export type GoogleAuth = z.infer<ReturnType<typeof googleAuth>>;

/** Every source of a `credConfig` trusts the Pod that asks, so it gives an identity of the operator's. */
export function actsAsOperator({ secretRef, workloadIdentity, workloadIdentityFederation }: GoogleAuth = {}): boolean {
  return !secretRef && !workloadIdentity && (!workloadIdentityFederation || !!workloadIdentityFederation.credConfig);
}
