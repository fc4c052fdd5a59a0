import type { ProviderDefinition } from "../provider.ts";
import { kubernetesSchema, NO_CREATION, type KubernetesConfig } from "./schema.ts";

export const kubernetes: ProviderDefinition<KubernetesConfig> = {
  schema: kubernetesSchema,
  metricLabel: () => "Kubernetes",
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./secrets.ts")).connectSecrets(config, connection),
};
