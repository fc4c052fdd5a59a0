import * as z from "zod";
import { initialStatus, readiness, readyColumns } from "../../converge/ready-schema.ts";
import type { Condition } from "../../converge/status.ts";
import type { Definition } from "../../kube/crd.ts";
import type { KubeObject, Resource } from "../../kube/objects.ts";

export const SOPS_SECRETS: Resource = {
  group: "isindir.github.com",
  version: "v1alpha3",
  kind: "SopsSecret",
  plural: "sopssecrets",
  namespaced: true,
};

/** Health checks match these two messages. */
export const HEALTHY = "Healthy";
export const SUSPENDED = "Reconciliation is suspended";

const text = z.string().optional();
const texts = z.record(z.string(), z.string()).optional();

const template = z.object({
  name: z.string().describe("The Secret's name, in the SopsSecret's namespace."),
  type: text.describe("The Secret's type; by default Opaque. Changing it recreates the Secret."),
  labels: texts,
  annotations: texts,
  stringData: texts.describe("Values as text."),
  data: texts.describe("Values in base64. One here wins over one of the same key in stringData."),
});

const spec = z.object({
  secretTemplates: z.array(template).min(1).describe("One for each Secret."),
  suspend: z.boolean().optional().describe("While true, nothing is written."),
  enforceOwnership: z.boolean().optional().describe("Takes over existing Secrets that no other controller holds."),
});

const recipients = (...fields: string[]) =>
  z.array(z.object(Object.fromEntries(["enc", ...fields].map((field) => [field, text])))).optional();

// No field beyond sops-secrets-operator's, so that every object can go back to it.
const sops = z.object({
  age: recipients("recipient"),
  kms: recipients("arn", "role", "aws_profile", "created_at"),
  gcp_kms: recipients("resource_id", "created_at"),
  azure_kv: recipients("vault_url", "name", "version", "created_at"),
  hc_vault: recipients("vault_address", "engine_path", "key_name", "created_at"),
  pgp: recipients("fp", "created_at"),
  encrypted_suffix: text,
  encrypted_regex: text,
  mac: text,
  mac_only_encrypted: z.boolean().optional(),
  lastmodified: text,
  version: text,
});

export const SOPS_FIELDS = Object.keys(sops.shape);
export const TEMPLATE_FIELDS = Object.keys(template.shape);

export const definition: Definition = {
  resource: SOPS_SECRETS,
  otherVersions: ["v1alpha2"],
  shortNames: ["sops"],
  initialStatus,
  schema: z
    .object({
      spec: spec.optional(),
      sops: sops.optional().describe("Written by sops: the data key, wrapped for each recipient."),
      status: z
        .object({ message: text.describe(`"${HEALTHY}", "${SUSPENDED}", or what is wrong.`), ...readiness })
        .optional(),
    })
    .describe("Secrets that are encrypted with SOPS, safe to keep in Git."),
  columns: [...readyColumns, { name: "Status", type: "string", jsonPath: ".status.message", priority: 1 }],
};

export interface SopsSecret extends KubeObject {
  spec?: Partial<z.infer<typeof spec>>;
  sops?: unknown;
  status?: { message?: string; observedGeneration?: number; conditions?: Condition[] };
}
