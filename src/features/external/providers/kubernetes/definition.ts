import { z } from "zod";
import { secretKeyRef, serviceAccountRef, trustFields } from "../../api/references.ts";
import type { ProviderDefinition } from "../provider.ts";

export const THIS_CLUSTER = "kubernetes.default";
export const NO_CREATION = "the kubernetes provider does not create values. Use a Password generator and a PushSecret";

const schema = z.object({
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
export type KubernetesConfig = z.infer<typeof schema>;

export const kubernetes: ProviderDefinition<KubernetesConfig> = {
  schema,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./secrets.ts")).connectSecrets(config, connection),
};
