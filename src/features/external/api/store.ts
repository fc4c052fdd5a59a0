import { z } from "zod";
import { retrySettings } from "../../../remote/references.ts";
import { providers } from "../providers/index.ts";
import { labelSelector } from "./references.ts";

export const storeSpec = z.object({
  // Loose, so that a provider that we lack keeps its fields when our CRD replaces another.
  provider: z
    .looseObject(Object.fromEntries(Array.from(providers, ([name, { schema }]) => [name, schema.optional()])))
    .describe("Exactly one."),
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
