import * as z from "zod";
import { secretKeyRef, serviceAccountRef } from "../../../../remote/references.ts";

export const oracleSchema = z.lazy(() =>
  z.object({
    region: z.string().describe("Its full name, such as eu-frankfurt-1."),
    vault: z.string().describe("The vault's OCID."),
    compartment: z.string().optional().describe("The OCID of the secrets' compartment, for find and for pushes."),
    encryptionKey: z.string().optional().describe("The OCID of the key for the secrets that a push makes."),
    principalType: z.enum(["", "UserPrincipal", "InstancePrincipal", "Workload"]).optional(),
    serviceAccountRef: serviceAccountRef.optional(),
    auth: z
      .object({
        tenancy: z.string(),
        user: z.string(),
        secretRef: z.object({ privatekey: secretKeyRef, fingerprint: secretKeyRef }),
      })
      .optional(),
  }),
);
export type OracleConfig = z.infer<typeof oracleSchema>;

/** The region becomes part of a host's name. */
export const isRegionName = (region: string): boolean => /^[a-z]+(-[a-z\d]+)+$/i.test(region);

export const NO_CREATION = "OCI Vault gives the same answer for an absent secret as for one that may not be read";
