import type { ProviderDefinition } from "../provider.ts";
import { dopplerSchema, NO_CREATION, type DopplerConfig } from "./schema.ts";

export const doppler: ProviderDefinition<DopplerConfig> = {
  schema: dopplerSchema,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectDoppler(config, connection),
};
