import * as z from "zod";
import type { WithStatus } from "../../converge/status.ts";
import type { Definition } from "../../kube/crd.ts";
import type { Resource } from "../../kube/objects.ts";
import { Problem, type Path } from "../../problem.ts";

export const SEALED_SECRETS: Resource = {
  group: "bitnami.com",
  version: "v1alpha1",
  kind: "SealedSecret",
  plural: "sealedsecrets",
  namespaced: true,
};

const strings = z.record(z.string(), z.string());

const template = z.object({
  metadata: z
    .looseObject({
      name: z.string().optional(),
      namespace: z.string().optional(),
      labels: strings.nullish(),
      annotations: strings.nullish(),
      finalizers: z.array(z.string()).nullish(),
    })
    .nullish()
    .describe(
      "Labels, annotations and finalizers for the Secret. Its name and namespace are always the SealedSecret's.",
    ),
  type: z.string().optional().describe("The Secret's type. Changing it recreates the Secret."),
  immutable: z.boolean().optional().describe("Makes the Secret immutable."),
  data: z
    .record(z.string(), z.string().nullable())
    .nullish()
    .describe("Further keys, each a Go template over the decrypted values. A null keeps that key out of the Secret."),
});

const spec = z.object({
  encryptedData: strings.optional().describe("One ciphertext for each key of the Secret."),
  data: z
    .string()
    .optional()
    .describe("Deprecated: a whole Secret as one ciphertext. Not allowed beside encryptedData."),
  template: template.optional().describe("What the Secret has apart from the decrypted values."),
});

const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastUpdateTime: z.string().meta({ format: "date-time" }).optional(),
  lastTransitionTime: z.string().meta({ format: "date-time" }).optional(),
});

const status = z.object({
  observedGeneration: z
    .int()
    .meta({ format: "int64" })
    .optional()
    .describe("The generation that the conditions are about."),
  conditions: z
    .array(condition)
    .optional()
    .describe("Synced, then Ready, which always agree. Patching is there while the Secret is someone else's."),
});

export const definition: Definition = {
  resource: SEALED_SECRETS,
  schema: z.object({ spec, status: status.optional() }).describe("A Secret in encrypted form, safe to keep in Git."),
  initialStatus: { observedGeneration: -1 },
  secretType: { field: "spec.template.type", metadata: ["spec.template.metadata"] },
  columns: [
    { name: "Status", type: "string", jsonPath: ".status.conditions[0].message" },
    { name: "Synced", type: "string", jsonPath: ".status.conditions[0].status" },
    { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
  ],
};

export type Spec = z.infer<typeof spec>;

export interface SealedSecret extends WithStatus {
  spec?: unknown;
}

const lenient = spec.extend({
  encryptedData: strings.nullish(),
  data: z.string().nullish(),
  template: template.nullish(),
});

/** Checks a spec and returns it as it came: zod's copy would lack a key named `__proto__`. */
export function readSpec(value: unknown): Spec {
  const [issue] = lenient.safeParse(value).error?.issues ?? [];
  const invalid = (field: Path, why: string) => new Problem("InvalidSpec", `${field.join(".")} ${why}`, field);
  if (issue) {
    const expected = issue.code === "invalid_type" ? `must be of type ${issue.expected}` : "is not valid";
    throw invalid(["spec", ...issue.path.map(String)], `${expected}. Correct it.`);
  }
  const result = value as Spec;
  if (!Object.values<unknown>(result.encryptedData ?? {}).every((ciphertext) => typeof ciphertext === "string"))
    throw invalid(["spec", "encryptedData"], "must hold only strings. Correct it.");
  if (result.data && Object.keys(result.encryptedData ?? {}).length > 0)
    throw invalid(["spec", "data"], "cannot be used beside spec.encryptedData. Seal the Secret again.");
  return result;
}

/** Stands for the deprecated `spec.data` among the ciphertexts. No key of a Secret can have this name. */
export const WHOLE_SECRET = "spec.data (whole Secret)";

export function ciphertextsOf({ data, encryptedData }: Spec): Map<string, string> {
  return new Map(data ? [[WHOLE_SECRET, data]] : Object.entries(encryptedData ?? {}));
}

export const fieldOf = (key: string): Path =>
  key === WHOLE_SECRET ? ["spec", "data"] : ["spec", "encryptedData", key];
