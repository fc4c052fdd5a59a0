import type { ProviderDefinition } from "../provider.ts";
import { azureSchema, NO_CREATION, usesOperatorIdentity, type AzureConfig } from "./schema.ts";

export const azurekv: ProviderDefinition<AzureConfig> = {
  schema: azureSchema,
  metricLabel: () => "Azure/KeyVault",
  usesOperatorIdentity,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectKeyVault(config, connection),
};
