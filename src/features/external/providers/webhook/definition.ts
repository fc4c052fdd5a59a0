import type { ProviderDefinition } from "../provider.ts";
import { lackInWebhook, NO_CREATION, webhookSchema, type WebhookConfig } from "./schema.ts";

export const webhook: ProviderDefinition<WebhookConfig> = {
  schema: webhookSchema,
  metricLabel: () => "Webhook",
  unsupported: lackInWebhook,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectWebhook(config, connection),
};
