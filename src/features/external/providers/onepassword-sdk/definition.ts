import { NO_CREATION } from "../onepassword/schema.ts";
import type { ProviderDefinition } from "../provider.ts";
import { sdkSchema, type SdkConfig } from "./schema.ts";

export const onePasswordSdk: ProviderDefinition<SdkConfig> = {
  schema: sdkSchema,
  metricLabel: () => "1Password/SDK",
  longestRetryMs: 3600_000,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectSdk(config, connection),
};
