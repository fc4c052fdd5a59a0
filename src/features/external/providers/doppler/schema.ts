import * as z from "zod";
import { secretKeyRef, serviceAccountRef } from "../../../../remote/references.ts";

export const dopplerSchema = z.lazy(() =>
  z.object({
    auth: z.object({
      secretRef: z.object({ dopplerToken: secretKeyRef }).optional(),
      oidcConfig: z
        .object({ identity: z.string(), serviceAccountRef, expirationSeconds: z.int().default(600) })
        .optional(),
    }),
    project: z.string().optional().describe("A service token implies it."),
    config: z.string().optional().describe("A service token implies it."),
    nameTransformer: z
      .enum(["upper-camel", "camel", "lower-snake", "tf-var", "dotnet-env", "lower-kebab"])
      .optional()
      .describe("How find spells the names."),
    format: z
      .enum(["json", "dotnet-json", "env", "yaml", "docker"])
      .optional()
      .describe("Makes find give one file, under the key DOPPLER_SECRETS_FILE."),
  }),
);
export type DopplerConfig = z.infer<typeof dopplerSchema>;

export const NO_CREATION = "Doppler does not promise to refuse a second writer of a new name";
