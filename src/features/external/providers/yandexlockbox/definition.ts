import type { ProviderDefinition } from "../provider.ts";
import { lockboxSchema, NO_CREATION, type LockboxConfig } from "./schema.ts";

export const yandexLockbox: ProviderDefinition<LockboxConfig> = {
  schema: lockboxSchema,
  readOnly: true,
  usesOperatorIdentity: ({ auth }) => !auth.authorizedKeySecretRef?.name,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectLockbox(config, connection),
};
