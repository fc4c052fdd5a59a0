import * as z from "zod";
import { secretKeyRef, trustFields } from "../../../../remote/references.ts";

export const gitlabSchema = z.lazy(() =>
  z.object({
    url: z.string().optional().describe("By default, https://gitlab.com."),
    ...trustFields,
    auth: z.object({ SecretRef: z.object({ accessToken: secretKeyRef.optional() }) }),
    projectID: z.string().optional(),
    groupIDs: z.array(z.string()).optional().describe("Read after the project, from the last to the first."),
    inheritFromGroups: z.boolean().optional().describe("Reads the project's own groups, in place of groupIDs."),
    environment: z.string().optional().describe("The environment scope to read before the scope *."),
  }),
);
export type GitlabConfig = z.infer<typeof gitlabSchema>;

export const NO_CREATION = "the GitLab store is read-only";
