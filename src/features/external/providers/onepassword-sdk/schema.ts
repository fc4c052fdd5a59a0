import * as z from "zod";
import { secretKeyRef } from "../../../../remote/references.ts";

export const sdkSchema = z.lazy(() =>
  z.object({
    auth: z.object({ serviceAccountSecretRef: secretKeyRef }),
    vault: z.string().optional().describe("A vault's title or ID. Set this or environment."),
    environment: z.string().optional().describe("The ID of a 1Password Environment, which is read-only."),
    integrationInfo: z
      .object({ name: z.string().default("1Password SDK"), version: z.string().default("v1.0.0") })
      .optional()
      .describe("How the operator names itself to 1Password."),
    cache: z
      .object({ ttl: z.string().default("5m"), maxSize: z.int().min(1).default(100) })
      .optional()
      .describe("Keeps 1Password's answers between syncs, to save requests."),
  }),
);
export type SdkConfig = z.infer<typeof sdkSchema>;
