import * as z from "zod";
import type { Definition, PrinterColumn } from "../../../kube/crd.ts";
import { generators } from "../generators/index.ts";
import { providers } from "../providers/index.ts";
import { externalSecretSpec } from "./external-secret.ts";
import { clusterExternalSecretSpec, clusterPushSecretSpec } from "./fan-out.ts";
import { pushSecretSpec } from "./push-secret.ts";
import * as resources from "./resources.ts";
import { clusterGeneratorSpec, storeSpec } from "./store.ts";

// Both are loose, so that what we lack keeps its fields when our CRD replaces another.
const everyStore = storeSpec.extend({
  provider: z
    .looseObject(Object.fromEntries(Array.from(providers, ([name, { schema }]) => [name, schema.optional()])))
    .describe("Exactly one."),
});
const everyGenerator = clusterGeneratorSpec.extend({
  generator: z.looseObject(
    Object.fromEntries(Array.from(generators.values(), ({ field, schema }) => [field, schema.optional()])),
  ),
});

const text = z.string().optional();
const time = z.string().meta({ format: "date-time" }).optional();
const condition = z.object({
  type: z.string(),
  status: z.string(),
  reason: text,
  message: text,
  lastTransitionTime: time,
});

const withStatus = (description: string, spec: z.ZodType, fields: z.ZodRawShape) => {
  const status = z.object({
    conditions: z.array(condition).optional(),
    observedGeneration: z.int().optional(),
    ...fields,
  });
  return z.object({ spec, status: status.optional() }).describe(description);
};
const synced = { refreshTime: time, syncedResourceVersion: text };
const fannedOut = {
  provisionedNamespaces: z.array(z.string()).optional(),
  failedNamespaces: z.array(z.object({ namespace: z.string(), reason: text })).optional(),
};

const column = (name: string, jsonPath: string, type: PrinterColumn["type"] = "string") => ({ name, jsonPath, type });
const ofReady = (name: string, field: string) => column(name, `.status.conditions[?(@.type=="Ready")].${field}`);
const age = column("AGE", ".metadata.creationTimestamp", "date");
const lastSync = column("Last Sync", ".status.refreshTime", "date");
const reason = ofReady("Status", "reason");
const ready = ofReady("Ready", "status");
const message = { ...ofReady("Message", "message"), priority: 1 };

const categories = ["external-secrets"];
// External Secrets Operator patches some statuses, which would leave an observedGeneration of -1 in place for ever.
const initialStatus = {
  conditions: [{ type: "Ready", status: "Unknown", reason: "Pending", message: "no controller has seen this yet" }],
};
const stable = { categories, initialStatus, otherVersions: ["v1beta1"] };
const store = {
  ...stable,
  schema: withStatus("A secret store, and how to log in to it.", everyStore, { capabilities: text }),
  columns: [age, reason, column("Capabilities", ".status.capabilities"), ready, message],
};
const generator = (spec: z.ZodType) => ({
  schema: z.object({ spec: spec.optional() }).describe("Makes values for an ExternalSecret or a PushSecret."),
  categories: [...categories, "external-secrets-generators"],
});

const secretTypeIn = (spec: string, ...metadata: string[]) => ({
  field: `${spec}.target.template.type`,
  metadata: [...metadata, `${spec}.target.template.metadata`],
  unsetKeeps: true,
});

export const definitions: Definition[] = [
  {
    ...stable,
    resource: resources.EXTERNAL_SECRETS,
    shortNames: ["es"],
    secretType: secretTypeIn("spec"),
    // Argo CD's own check fails on a Ready condition that has no times. This status is replaced whole, never patched.
    initialStatus: { observedGeneration: -1 },
    schema: withStatus("A Secret whose values come from a store or a generator.", externalSecretSpec, {
      ...synced,
      binding: z.object({ name: text }).optional(),
    }),
    columns: [
      column("StoreType", ".spec.secretStoreRef.kind"),
      column("Store", ".spec.secretStoreRef.name"),
      column("Refresh Interval", ".spec.refreshInterval"),
      ...[reason, ready, lastSync, message],
    ],
  },
  { ...store, resource: resources.SECRET_STORES, shortNames: ["ss"] },
  { ...store, resource: resources.CLUSTER_SECRET_STORES, shortNames: ["css"] },
  {
    ...stable,
    resource: resources.CLUSTER_EXTERNAL_SECRETS,
    shortNames: ["ces"],
    secretType: secretTypeIn("spec.externalSecretSpec", "spec.externalSecretMetadata"),
    schema: withStatus("An ExternalSecret in each of several namespaces.", clusterExternalSecretSpec, {
      ...fannedOut,
      externalSecretName: text,
    }),
    columns: [
      column("Store", ".spec.externalSecretSpec.secretStoreRef.name"),
      column("Refresh Interval", ".spec.refreshTime"),
      ready,
      message,
    ],
  },
  {
    categories,
    initialStatus,
    resource: resources.PUSH_SECRETS,
    shortNames: ["ps"],
    schema: withStatus("Copies a Secret's values into a store.", pushSecretSpec, {
      ...synced,
      syncedPushSecrets: z.looseObject({}).optional(),
    }),
    columns: [age, reason, lastSync, message],
  },
  {
    categories,
    initialStatus,
    resource: resources.CLUSTER_PUSH_SECRETS,
    schema: withStatus("A PushSecret in each of several namespaces.", clusterPushSecretSpec, {
      ...fannedOut,
      pushSecretName: text,
    }),
    columns: [age, reason, message],
  },
  { resource: resources.CLUSTER_GENERATORS, ...generator(everyGenerator) },
  ...Array.from(generators.values(), (kind) => ({
    resource: resources.generatorResource(kind),
    ...generator(kind.schema),
  })),
];
