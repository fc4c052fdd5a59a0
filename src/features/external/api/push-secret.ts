import * as z from "zod";
import { renaming, template } from "./external-secret.ts";
import { generatorRef, labelSelector, storeKind } from "./references.ts";

const storeSelector = z.object({
  name: z.string().optional(),
  labelSelector: labelSelector.optional(),
  kind: storeKind.default("SecretStore"),
});
export type StoreSelector = z.infer<typeof storeSelector>;

const options = {
  conversionStrategy: z.enum(["None", "ReverseUnicode"]).default("None"),
  metadata: z.unknown().optional().describe("A PushSecretMetadata object, whose spec depends on the provider."),
};

export const pushEntry = z.object({
  match: z.object({
    secretKey: z.string().optional().describe("The key to push. Without it, the whole Secret."),
    remoteRef: z.object({ remoteKey: z.string(), property: z.string().optional() }),
  }),
  ...options,
});
export type PushEntry = z.infer<typeof pushEntry>;

export const pushSecretSpec = z.object({
  refreshInterval: z.string().default("1h0m0s").describe("How often to compare with the store when nothing changed."),
  secretStoreRefs: z.array(storeSelector),
  selector: z.object({
    secret: z.object({ name: z.string().optional(), selector: labelSelector.optional() }).optional(),
    generatorRef: generatorRef.optional(),
  }),
  data: z.array(pushEntry).optional(),
  dataTo: z
    .array(
      z.object({
        storeRef: storeSelector.optional(),
        match: z.object({ regexp: z.string().optional() }).optional(),
        remoteKey: z.string().optional().describe("Bundles the keys under this name. Without it, one secret a key."),
        rewrite: z.array(z.object(renaming)).optional(),
        ...options,
      }),
    )
    .optional(),
  template: template.optional(),
  updatePolicy: z.enum(["Replace", "IfNotExists"]).default("Replace"),
  deletionPolicy: z.enum(["Delete", "None"]).default("None").describe("Delete removes what is no longer pushed."),
});
export type PushSecretSpec = z.infer<typeof pushSecretSpec>;
