import * as z from "zod";
import { environmentType } from "../../../remote/azure/clouds.ts";
import { secretKeyRef, serviceAccountRef } from "../../../remote/references.ts";

export const schema = z.lazy(() =>
  z.object({
    registry: z.string().describe("Its host, such as shop.azurecr.io."),
    tenantId: z.string().optional(),
    scope: z.string().optional().describe("Narrows the token, as repository:shop/web:pull does."),
    environmentType: environmentType(),
    auth: z.object({
      servicePrincipal: z
        .object({ secretRef: z.object({ clientId: secretKeyRef.optional(), clientSecret: secretKeyRef.optional() }) })
        .optional(),
      managedIdentity: z.object({ identityId: z.string().optional() }).optional(),
      workloadIdentity: z.object({ serviceAccountRef: serviceAccountRef.optional() }).optional(),
    }),
  }),
);
export type AcrSpec = z.infer<typeof schema>;
