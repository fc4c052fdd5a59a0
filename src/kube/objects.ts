/** A kind of object that the API server serves. */
export interface Resource {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: "Apply" | "Update";
  apiVersion?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: FieldSet;
  subresource?: string;
}

/** A tree of field names, such as `{ "f:data": { "f:password": {} } }`. */
export interface FieldSet {
  [field: string]: FieldSet | undefined;
}

export interface ObjectMeta {
  name: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
  managedFields?: ManagedFieldsEntry[];
}

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
}

/** A Secret or a ConfigMap, as the API server sends it. */
export interface DataObject extends KubeObject {
  type?: string;
  immutable?: boolean;
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

/** Names one object. The namespace is absent or empty for a cluster-scoped one. */
export interface ObjectName {
  readonly namespace?: string | undefined;
  readonly name: string;
}

const core = (kind: string, plural: string, namespaced = true): Resource => ({
  group: "",
  version: "v1",
  kind,
  plural,
  namespaced,
});

export const SECRETS = core("Secret", "secrets");
export const CONFIG_MAPS = core("ConfigMap", "configmaps");
export const EVENTS = core("Event", "events");
export const SERVICES = core("Service", "services");
export const SERVICE_ACCOUNTS = core("ServiceAccount", "serviceaccounts");
export const NAMESPACES = core("Namespace", "namespaces", false);
export const LEASES: Resource = { ...core("Lease", "leases"), group: "coordination.k8s.io" };
export const CRDS: Resource = {
  ...core("CustomResourceDefinition", "customresourcedefinitions", false),
  group: "apiextensions.k8s.io",
};

export const apiVersionOf = ({ group, version }: Resource): string => (group ? `${group}/${version}` : version);

/** The name that RBAC messages and CRDs use, such as `sealedsecrets.bitnami.com`. */
export const qualifiedName = ({ group, plural }: Resource): string => (group ? `${plural}.${group}` : plural);

/** `namespace/name`, or the bare name of a cluster-scoped object. */
export const keyOf = ({ namespace, name }: ObjectName): string => (namespace ? `${namespace}/${name}` : name);

export function parseKey(key: string): { namespace: string; name: string } {
  const slash = key.indexOf("/");
  return { namespace: key.slice(0, Math.max(slash, 0)), name: key.slice(slash + 1) };
}

/** A time as Kubernetes stores it: UTC, in whole seconds. */
export const timestamp = (time: number): string => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
