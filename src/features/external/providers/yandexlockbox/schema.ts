import * as z from "zod";
import { secretKeyRef } from "../../../../remote/references.ts";

export const lockboxSchema = z.lazy(() =>
  z.object({
    apiEndpoint: z.string().optional().describe("A host and port. By default, api.cloud.yandex.net:443."),
    auth: z
      .object({ authorizedKeySecretRef: secretKeyRef.optional() })
      .describe("With no key, the account of the operator's instance is used, where that is allowed."),
    caProvider: z.object({ certSecretRef: secretKeyRef.optional() }).optional(),
    fetching: z
      .object({ byID: z.object({}).optional(), byName: z.object({ folderID: z.string() }).optional() })
      .optional()
      .describe("Whether a key is a secret's ID, as by default, or its name."),
  }),
);
export type LockboxConfig = z.infer<typeof lockboxSchema>;

export const NO_CREATION = "the Lockbox provider only reads";
