import * as z from "zod";
import { strings } from "../../../remote/references.ts";
import { externalSecretSpec } from "./external-secret.ts";
import { pushSecretSpec } from "./push-secret.ts";
import { labelSelector } from "./references.ts";

const metadata = z.object({ labels: strings.optional(), annotations: strings.optional() }).optional();
const name = z.string().optional().describe("The name in each namespace. Without it, this object's.");
const selection = {
  namespaceSelectors: z.array(labelSelector).optional().describe("Any match selects. An empty selector selects all."),
  refreshTime: z.string().optional().describe("Has no effect: namespaces are followed as they change."),
};

export const clusterExternalSecretSpec = z.object({
  externalSecretSpec,
  externalSecretName: name,
  externalSecretMetadata: metadata,
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: labelSelector.optional(),
  ...selection,
});

export const clusterPushSecretSpec = z.object({
  pushSecretSpec,
  pushSecretName: name,
  pushSecretMetadata: metadata,
  ...selection,
});
