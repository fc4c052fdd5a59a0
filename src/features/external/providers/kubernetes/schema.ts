import * as z from "zod";
import { secretKeyRef, serviceAccountRef, trustFields } from "../../../../remote/references.ts";

export const THIS_CLUSTER = "kubernetes.default";
export const NO_CREATION = "the kubernetes provider does not create values. Use a Password generator and a PushSecret";

export const kubernetesSchema = z.object({
  remoteNamespace: z.string().default("default"),
  server: z.object({ url: z.string().default(THIS_CLUSTER), ...trustFields }).optional(),
  auth: z
    .object({
      cert: z.object({ clientCert: secretKeyRef, clientKey: secretKeyRef }).optional(),
      token: z.object({ bearerToken: secretKeyRef }).optional(),
      serviceAccount: serviceAccountRef.optional(),
    })
    .optional(),
  authRef: secretKeyRef.optional().describe("A kubeconfig with its credentials inline, in place of server and auth."),
});
export type KubernetesConfig = z.infer<typeof kubernetesSchema>;
