import type { ProviderDefinition } from "../provider.ts";
import { infisicalSchema, methodOf, NO_CREATION, type InfisicalConfig } from "./schema.ts";

export const infisical: ProviderDefinition<InfisicalConfig> = {
  schema: infisicalSchema,
  unsupported(config) {
    const method = methodOf(config);
    const isServed = !method || ["universal", "jwt", "kubernetes", "token"].includes(method);
    return isServed ? undefined : `Infisical auth method "${method}AuthCredentials"`;
  },
  usesOperatorIdentity: (config) => methodOf(config) === "kubernetes",
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectInfisical(config, connection),
};
