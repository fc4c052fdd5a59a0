import type { ProviderDefinition } from "../provider.ts";
import { connectSchema, NO_CREATION, type ConnectConfig } from "./schema.ts";

export const onePassword: ProviderDefinition<ConnectConfig> = {
  schema: connectSchema,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectOnePassword(config, connection),
};
