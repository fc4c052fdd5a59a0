import * as z from "zod";
import { secretKeyRef, trustFields } from "../../../../remote/references.ts";

export const bitwardenSchema = z.lazy(() =>
  z.object({
    auth: z.object({ secretRef: z.object({ credentials: secretKeyRef }) }),
    bitwardenServerSDKURL: z.string().optional().describe("The URL of bitwarden-sdk-server."),
    apiURL: z.string().optional().describe("For a Bitwarden other than its US cloud."),
    identityURL: z.string().optional().describe("For a Bitwarden other than its US cloud."),
    organizationID: z.string(),
    projectID: z.string().describe("Where names are looked up, and secrets are pushed."),
    caBundle: z.string().optional().describe("The certificates to trust for bitwarden-sdk-server: PEM, or its base64."),
    caProvider: trustFields.caProvider,
  }),
);
export type BitwardenConfig = z.infer<typeof bitwardenSchema>;

export const NO_CREATION = "Bitwarden lets two writers each make a secret of one name";
