import * as z from "zod";
import { strings } from "../../../remote/references.ts";

export const labelSelector = z.object({
  matchLabels: strings.optional(),
  matchExpressions: z
    .array(
      z.object({
        key: z.string(),
        operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
        values: z.array(z.string()).optional(),
      }),
    )
    .optional(),
});

export const storeKind = z.enum(["SecretStore", "ClusterSecretStore"]);

export const storeRef = z.object({ name: z.string().optional(), kind: storeKind.optional() });
export type StoreRef = z.infer<typeof storeRef>;

export const generatorRef = z.object({
  apiVersion: z.string().default("generators.external-secrets.io/v1alpha1"),
  kind: z.string(),
  name: z.string(),
});
export type GeneratorRef = z.infer<typeof generatorRef>;
