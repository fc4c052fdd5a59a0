import * as z from "zod";
import { Problem } from "../../problem.ts";
import { secretKeyRef, serviceAccountRef, strings } from "../references.ts";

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

/** The roles that a store assumes on top of its credentials. */
export const awsRoles = z.object({
  additionalRoles: z.array(z.string()).optional().describe("Roles to assume, in order, before `role`."),
  externalID: z.string().optional(),
  sessionTags: z.array(z.object({ key: z.string(), value: z.string() })).optional(),
  sessionTagsPolicy: z.enum(["None", "Simple", "Custom"]).default("None"),
  customSessionTags: strings.optional(),
  transitiveTagKeys: z.array(z.string()).optional(),
});

export type AwsIdentity = z.infer<typeof awsIdentity> &
  Partial<z.infer<typeof awsRoles>> & {
    /** A role's trust policy may ask for a certain one. */
    sessionName?: string;
  };

export const usesDefaultChain = ({ auth }: Pick<AwsIdentity, "auth">): boolean =>
  !auth?.jwt?.serviceAccountRef && !auth?.secretRef;

/** A region becomes part of a host name. */
export function checkRegion(region: string, field: string): void {
  if (!/^[a-z0-9-]{1,40}$/.test(region)) throw new Problem("InvalidSpec", `${field} must be such as eu-west-1.`);
}
