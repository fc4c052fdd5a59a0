// The fields by which a store or a generator names its credentials.
import * as z from "zod";

export const strings = z.record(z.string(), z.string());

const namespace = z
  .string()
  .optional()
  .describe("For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.");

export const secretKeyRef = z.object({ name: z.string().optional(), key: z.string().optional(), namespace });
export type SecretKeyRef = z.infer<typeof secretKeyRef>;

export const serviceAccountRef = z.object({ name: z.string(), namespace, audiences: z.array(z.string()).optional() });
export type ServiceAccountRef = z.infer<typeof serviceAccountRef>;

export const trustFields = {
  caBundle: z.string().optional().describe("Base64 of the PEM certificates to trust, in place of the system's."),
  caProvider: z
    .object({ type: z.enum(["Secret", "ConfigMap"]), name: z.string(), key: z.string().optional(), namespace })
    .optional()
    .describe("Where to read the certificates to trust, when caBundle is not set."),
};
export type Trust = z.infer<z.ZodObject<typeof trustFields>>;

export const retrySettings = z
  .object({ maxRetries: z.int32().optional(), retryInterval: z.string().optional() })
  .describe("Retries of one request within a sync. A failed sync is always tried again.");
export type RetrySettings = z.infer<typeof retrySettings>;
