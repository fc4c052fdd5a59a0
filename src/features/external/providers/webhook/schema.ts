import * as z from "zod";
import { secretKeyRef, strings, trustFields } from "../../../../remote/references.ts";

/** The Webhook generator has the same fields. */
export const webhookSchema = z.lazy(() =>
  z.object({
    url: z.string().describe("A Go template, as are the headers' values and the body."),
    method: z.string().optional().describe("By default GET for a read, and POST for a push."),
    headers: strings.optional(),
    body: z.string().optional(),
    timeout: z.string().optional().describe("Has no effect: the operator's --store-timeout applies."),
    result: z.object({ jsonPath: z.string().optional().describe("Selects the value in a JSON reply.") }).optional(),
    secrets: z
      .array(z.object({ name: z.string(), secretRef: secretKeyRef }))
      .optional()
      .describe("Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."),
    ...trustFields,
    auth: z
      .object({ ntlm: z.object({ usernameSecret: secretKeyRef, passwordSecret: secretKeyRef }).optional() })
      .optional()
      .describe("Not supported."),
  }),
);
export type WebhookConfig = z.infer<typeof webhookSchema>;

export const lackInWebhook = ({ auth }: WebhookConfig): string | undefined =>
  auth?.ntlm && `webhook auth method "ntlm"`;

export const NO_CREATION = "a webhook has no check-and-set";
