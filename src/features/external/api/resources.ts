import type { Condition } from "../../../converge/status.ts";
import type { KubeObject, ObjectMeta, Resource } from "../../../kube/objects.ts";

const resource = (
  kind: string,
  version: string,
  group = "external-secrets.io",
  plural = `${kind.toLowerCase()}s`,
): Resource => ({
  group,
  version,
  kind,
  plural,
  namespaced: !kind.startsWith("Cluster"),
});

export const EXTERNAL_SECRETS = resource("ExternalSecret", "v1");
export const CLUSTER_EXTERNAL_SECRETS = resource("ClusterExternalSecret", "v1");
export const SECRET_STORES = resource("SecretStore", "v1");
export const CLUSTER_SECRET_STORES = resource("ClusterSecretStore", "v1");
export const PUSH_SECRETS = resource("PushSecret", "v1alpha1");
export const CLUSTER_PUSH_SECRETS = resource("ClusterPushSecret", "v1alpha1");

export const generatorResource = ({ kind, plural }: { kind: string; plural: string }): Resource =>
  resource(kind, "v1alpha1", "generators.external-secrets.io", plural);
export const CLUSTER_GENERATORS = generatorResource({ kind: "ClusterGenerator", plural: "clustergenerators" });

/** Any object of this feature as the API server sends it. Its spec is read through a schema. */
export interface Declared<Fields = object> extends KubeObject {
  spec?: unknown;
  status?: Fields & { conditions?: Condition[] };
}

export interface SyncStatus {
  refreshTime?: string | undefined;
  syncedResourceVersion?: string | undefined;
}

/** The cluster-wide object that made this one, if any. */
export const parentOf = ({ ownerReferences = [] }: ObjectMeta) =>
  ownerReferences.find(({ controller, kind }) => controller && /^Cluster(External|Push)Secret$/.test(kind));
