import { lackInWebhook, webhookSchema, type WebhookConfig } from "../providers/webhook/schema.ts";
import type { GeneratorDefinition } from "./generator.ts";

export const webhookGenerator: GeneratorDefinition<WebhookConfig> = {
  kind: "Webhook",
  plural: "webhooks",
  field: "webhookSpec",
  schema: webhookSchema,
  issuesCredential: true,
  issuerOf: ({ url, method, body, result }) => [url, method, body, result],
  unsupported: lackInWebhook,
  async generate(spec, connection) {
    const { openWebhook } = await import("../providers/webhook/request.ts");
    const { fieldsIn, nothingSelected } = await import("../providers/webhook/result.ts");
    const { send } = await openWebhook(spec, connection);
    const request = { method: spec.method || "GET", body: spec.body || undefined, variables: {} };
    const reply = await send({ ...request, changesNothing: false, expected: [] });
    const values = fieldsIn(reply.bytes, spec.result?.jsonPath ?? "");
    if (!values) throw nothingSelected();
    return { values };
  },
};
