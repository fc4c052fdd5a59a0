import { choice, duration, integer, list, text, toggle, type FlagValues } from "../../converge/flags.ts";

export const flags = {
  controllerClass: text("serve stores whose spec.controller is this, or unset", "default", "class"),
  leaveUnsupported: toggle("write nothing to objects whose provider, auth method or generator is not supported"),
  alsoServe: list(
    "under --leave-unsupported, the providers and generators added since 0.1.0 that are served, or all",
    "names",
  ),
  operatorIdentityNamespaces: list(
    "namespaces whose stores may use the operator's token and cloud credentials",
    "namespaces",
  ),
  storeAllowedServers: list(
    "the only servers that namespaced stores may use, as [scheme://]host[:port] with *",
    "servers",
  ),
  storeConcurrency: integer("how many objects of one store are synced at once", 16, 1),
  storeTimeout: duration("how long a store may take over one request", "15s"),
  storeRequeueInterval: duration("how often a store with no refreshInterval is validated", "5m"),
  leaseCheckInterval: duration(
    "how often a renewed lease is looked up, to notice that it was revoked; 0 for never",
    "1m",
  ),
  onLoss: choice(
    "the default of sealwright.dev/on-loss, for a created value that vanishes",
    ["recreate", "report"],
    "recreate",
  ),
  enableSecretStoreReconciler: toggle("validate SecretStores and write their status", true),
  enableClusterStoreReconciler: toggle("let objects use ClusterSecretStores, and validate those", true),
  enableClusterExternalSecretReconciler: toggle("serve ClusterExternalSecrets", true),
  enablePushSecretReconciler: toggle("serve PushSecrets", true),
  enableClusterPushSecretReconciler: toggle("serve ClusterPushSecrets", true),
  unsafeAllowGenericTargets: toggle("let an ExternalSecret put its values in a ConfigMap, with target.manifest"),
  templateLeftDelimiter: text("opens an action in ExternalSecret and PushSecret templates", "{{"),
  templateRightDelimiter: text("closes an action in ExternalSecret and PushSecret templates", "}}"),
};

export type Options = FlagValues<typeof flags>;
