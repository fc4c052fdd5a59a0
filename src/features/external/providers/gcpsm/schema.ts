import * as z from "zod";
import { googleAuth } from "../../../../remote/google/schema.ts";

export const gcpsmSchema = z.lazy(() =>
  z.object({
    projectID: z.string().optional().describe("By default the cluster's project, unless the store logs in with a key."),
    location: z.string().optional().describe("For regional secrets."),
    secretVersionSelectionPolicy: z
      .string()
      .default("LatestOrFail")
      .describe("With LatestOrFetch, the newest enabled version stands in for a latest one that is not."),
    auth: googleAuth()
      .optional()
      .describe("Without it, the operator's own credentials are used, where that is allowed."),
  }),
);
export type GcpsmConfig = z.infer<typeof gcpsmSchema>;
