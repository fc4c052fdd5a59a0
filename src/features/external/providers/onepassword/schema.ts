import * as z from "zod";
import { secretKeyRef } from "../../../../remote/references.ts";

export const connectSchema = z.lazy(() =>
  z.object({
    auth: z.object({ secretRef: z.object({ connectTokenSecretRef: secretKeyRef }) }),
    connectHost: z.string().describe("The URL of the Connect server."),
    vaults: z
      .record(z.string(), z.int())
      .describe("A number for each vault's name or ID. The lowest is searched first."),
  }),
);
export type ConnectConfig = z.infer<typeof connectSchema>;

export const NO_CREATION = "1Password lets two writers each make an item of one title";
