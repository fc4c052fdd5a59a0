import { actsAsOperator } from "../../../../remote/google/schema.ts";
import type { ProviderDefinition } from "../provider.ts";
import { gcpsmSchema, type GcpsmConfig } from "./schema.ts";

export const gcpsm: ProviderDefinition<GcpsmConfig> = {
  schema: gcpsmSchema,
  metricLabel: () => "GCP/SecretManager",
  usesOperatorIdentity: ({ auth }) => actsAsOperator(auth),
  connect: async (config, connection) => (await import("./client.ts")).connectGcpsm(config, connection),
};
