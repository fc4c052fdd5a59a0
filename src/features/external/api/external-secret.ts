import * as z from "zod";
import { strings } from "../../../remote/references.ts";
import { generatorRef, storeRef } from "./references.ts";

const decoding = z.enum(["Auto", "Base64", "Base64URL", "None"]);
export type Decoding = z.infer<typeof decoding>;

const treatment = {
  conversionStrategy: z.enum(["Default", "Unicode"]).optional().describe("How to spell what a key may not contain."),
  decodingStrategy: decoding.optional(),
  nullBytePolicy: z.enum(["Ignore", "Fail"]).optional(),
};

const remoteRef = z.object({
  key: z.string().describe("The secret's name or path in the store."),
  property: z.string().optional().describe("A field of the secret: a literal name, or else a GJSON path."),
  version: z.string().optional(),
  metadataPolicy: z.enum(["None", "Fetch"]).optional().describe("Fetch reads the metadata in place of the value."),
  ...treatment,
});
export type RemoteRef = z.infer<typeof remoteRef>;

const find = z.object({
  path: z.string().optional(),
  name: z.object({ regexp: z.string().optional() }).optional(),
  tags: strings.optional(),
  ...treatment,
});
export type Find = z.infer<typeof find>;

export const renaming = {
  regexp: z.object({ source: z.string(), target: z.string() }).optional(),
  transform: z.object({ template: z.string().describe("A template that sees the key as .value.") }).optional(),
};

const rewrite = z.object({
  ...renaming,
  merge: z
    .object({
      conflictPolicy: z.enum(["Ignore", "Error"]).default("Error"),
      into: z.string().default(""),
      priority: z.array(z.string()).optional(),
      priorityPolicy: z.enum(["IgnoreNotFound", "Strict"]).default("Strict"),
      strategy: z.enum(["Extract", "JSON"]).default("Extract"),
    })
    .optional(),
});
export type Rewrite = z.infer<typeof rewrite>;

const sourceRef = z.object({ storeRef: storeRef.optional(), generatorRef: generatorRef.optional() });

const templateSource = z.object({
  name: z.string(),
  items: z.array(z.object({ key: z.string(), templateAs: z.enum(["Values", "KeysAndValues"]).default("Values") })),
});

export const template = z.object({
  engineVersion: z.enum(["v2"]).default("v2"),
  type: z.string().optional(),
  metadata: z
    .object({ labels: strings.optional(), annotations: strings.optional(), finalizers: z.array(z.string()).optional() })
    .optional(),
  mergePolicy: z.enum(["Replace", "Merge"]).default("Replace").describe("Merge keeps the fetched keys as well."),
  data: strings.optional().describe("A Go template for each key, over the fetched values."),
  templateFrom: z
    .array(
      z.object({
        configMap: templateSource.optional(),
        secret: templateSource.optional(),
        literal: z.string().optional(),
        target: z.string().default("Data").describe("Data, Labels or Annotations."),
        valuesDecodingStrategy: decoding.optional(),
      }),
    )
    .optional(),
});
export type Template = z.infer<typeof template>;

const dataEntry = z.object({ secretKey: z.string(), remoteRef, sourceRef: sourceRef.optional() });

const dataFromEntry = z.object({
  extract: remoteRef.optional().describe("Spreads one secret's fields into keys."),
  find: find.optional().describe("Gives one key for each secret that matches."),
  rewrite: z.array(rewrite).optional(),
  sourceRef: sourceRef.optional(),
});
export type DataFromEntry = z.infer<typeof dataFromEntry>;

// The defaults are External Secrets Operator's to the letter: another spelling would count as an edit on takeover.
export const externalSecretSpec = z.object({
  secretStoreRef: storeRef.optional(),
  refreshInterval: z.string().default("1h0m0s").describe("How often to read the store again. Zero syncs once."),
  refreshPolicy: z.enum(["CreatedOnce", "Periodic", "OnChange"]).optional(),
  syncWindows: z
    .object({
      kind: z.enum(["allow", "deny"]),
      windows: z.array(z.object({ schedule: z.string().describe("Cron, in UTC."), duration: z.string() })),
    })
    .optional()
    .describe("When periodic refreshes may, or may not, happen."),
  target: z
    .object({
      name: z.string().optional().describe("The Secret's name. Without it, this object's."),
      creationPolicy: z.enum(["Owner", "Orphan", "Merge", "None", "CreateOrMerge"]).default("Owner"),
      deletionPolicy: z
        .enum(["Delete", "Merge", "Retain"])
        .default("Retain")
        .describe("What happens to the Secret when its values leave the store."),
      immutable: z.boolean().optional(),
      manifest: z
        .object({ apiVersion: z.string(), kind: z.string() })
        .optional()
        .describe("A v1 ConfigMap in place of the Secret, if the operator allows that."),
      template: template.optional(),
    })
    .default({ creationPolicy: "Owner", deletionPolicy: "Retain" }),
  data: z.array(dataEntry).optional().describe("One value each. These win over dataFrom."),
  dataFrom: z.array(dataFromEntry).optional().describe("Several values each. Later entries win."),
});
export type ExternalSecretSpec = z.infer<typeof externalSecretSpec>;
