import * as z from "zod";
import { retrySettings } from "../../../remote/references.ts";
import { labelSelector } from "./references.ts";

export const storeSpec = z.object({
  // Only the chosen provider's schema is built and applied, by `readStore`.
  provider: z.looseObject({}),
  controller: z.string().optional().describe("Only an operator with this --controller-class serves the store."),
  refreshInterval: z.unknown().optional().describe("How often to validate the store: seconds, or a duration."),
  retrySettings: retrySettings.optional(),
  conditions: z
    .array(
      z.object({
        namespaces: z.array(z.string()).optional(),
        namespaceSelector: labelSelector.optional(),
        namespaceRegexes: z.array(z.string()).optional(),
      }),
    )
    .optional()
    .describe("The namespaces that may use a ClusterSecretStore. Any match permits, and no list permits all."),
});
export type StoreSpec = z.infer<typeof storeSpec>;

export const clusterGeneratorSpec = z.object({ kind: z.string(), generator: z.looseObject({}) });
