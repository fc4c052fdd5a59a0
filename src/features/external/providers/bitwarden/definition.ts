import type { ProviderDefinition } from "../provider.ts";
import { bitwardenSchema, NO_CREATION, type BitwardenConfig } from "./schema.ts";

export const bitwarden: ProviderDefinition<BitwardenConfig> = {
  schema: bitwardenSchema,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectBitwarden(config, connection),
};
