import type * as z from "zod";
import type { Job } from "../../../converge/controller.ts";
import type { Resource } from "../../../kube/objects.ts";
import type { LabelSelector } from "../../../kube/selector.ts";
import { externalSecretSpec } from "../api/external-secret.ts";
import { clusterExternalSecretSpec, clusterPushSecretSpec } from "../api/fan-out.ts";
import { pushSecretSpec } from "../api/push-secret.ts";
import { parse, peek } from "../api/read.ts";
import { CLUSTER_EXTERNAL_SECRETS, CLUSTER_PUSH_SECRETS, type Declared } from "../api/resources.ts";
import { pushSourcesOf } from "../push/reconcile.ts";
import type { StoreRegistry } from "../stores/registry.ts";
import { sourcesOf, type Named } from "../support.ts";

/** What a cluster-wide object asks for in each namespace. */
export interface Pattern {
  name: string | undefined;
  metadata:
    { labels?: Record<string, string> | undefined; annotations?: Record<string, string> | undefined } | undefined;
  spec: object;
  namespaces: readonly string[];
  selectors: readonly LabelSelector[];
  uses(sources: StoreRegistry, job: Job, namespace: string): Named[];
}

export interface FanOutKind {
  resource: Resource;
  schema: z.ZodType;
  /** The field of the status that names the children. */
  nameField: "externalSecretName" | "pushSecretName";
  patternOf(parent: Declared): Pattern;
  /** A child's spec in the form that the pattern has, with defaults filled in. */
  specOf(child: Declared): object | undefined;
}

export const clusterExternalSecrets: FanOutKind = {
  resource: CLUSTER_EXTERNAL_SECRETS,
  schema: clusterExternalSecretSpec,
  nameField: "externalSecretName",
  specOf: (child) => peek(externalSecretSpec, child),
  patternOf(parent) {
    const spec = parse(clusterExternalSecretSpec, parent.spec);
    return {
      name: spec.externalSecretName,
      metadata: spec.externalSecretMetadata,
      spec: spec.externalSecretSpec,
      namespaces: spec.namespaces ?? [],
      selectors: [...(spec.namespaceSelectors ?? []), ...(spec.namespaceSelector ? [spec.namespaceSelector] : [])],
      uses: () => sourcesOf(spec.externalSecretSpec),
    };
  },
};

export const clusterPushSecrets: FanOutKind = {
  resource: CLUSTER_PUSH_SECRETS,
  schema: clusterPushSecretSpec,
  nameField: "pushSecretName",
  specOf: (child) => peek(pushSecretSpec, child),
  patternOf(parent) {
    const spec = parse(clusterPushSecretSpec, parent.spec);
    return {
      name: spec.pushSecretName,
      metadata: spec.pushSecretMetadata,
      spec: spec.pushSecretSpec,
      namespaces: [],
      selectors: spec.namespaceSelectors ?? [],
      uses: (sources, job, namespace) => pushSourcesOf(sources, job, spec.pushSecretSpec, namespace),
    };
  },
};
