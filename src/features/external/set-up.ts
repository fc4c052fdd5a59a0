import type { Runtime } from "../../converge/runtime.ts";
import type { Reconciler } from "../../converge/serve.ts";
import { conditionOf } from "../../converge/status.ts";
import { CacheIndex } from "../../kube/cache-index.ts";
import { CONFIG_MAPS, parseKey, SECRETS, type Resource } from "../../kube/objects.ts";
import type { Need } from "../../kube/queue.ts";
import { Problem } from "../../problem.ts";
import type { Environment } from "../../remote/connection.ts";
import { SharedObjects } from "../../remote/shared.ts";
import { externalSecretSpec } from "./api/external-secret.ts";
import { pushSecretSpec } from "./api/push-secret.ts";
import { peek } from "./api/read.ts";
import { EXTERNAL_SECRETS, PUSH_SECRETS, type Declared } from "./api/resources.ts";
import type { Context } from "./context.ts";
import { clusterExternalSecrets, clusterPushSecrets } from "./fan-out/kinds.ts";
import { releaseNamespaces } from "./fan-out/namespaces.ts";
import { FanOut } from "./fan-out/reconcile.ts";
import type { Options } from "./flags.ts";
import { Locks } from "./leases/locks.ts";
import { claimedSourceOf } from "./leases/mirrors.ts";
import { keepLeases } from "./leases/set-up.ts";
import { Metrics } from "./metrics.ts";
import { Holders } from "./push/holders.ts";
import type { PushSecret } from "./push/ledger.ts";
import { PushIndex } from "./push/push-index.ts";
import { PushReconciler, storesOf } from "./push/reconcile.ts";
import { Lookups } from "./stores/access.ts";
import { StoreReconciler } from "./stores/reconcile.ts";
import { StoreRegistry } from "./stores/registry.ts";
import { sourcesOf, targetKindOf, type Named } from "./support.ts";
import type { ExternalSecret } from "./sync/context.ts";
import { ExternalSecretReconciler, targetNameOf } from "./sync/reconcile.ts";
import { SharedReads } from "./sync/shared-reads.ts";

/** There are workers for this many stores to be fully busy at once. */
const BUSY_STORES = 16;

function environmentOf(runtime: Runtime, options: Options, metrics: Metrics): Environment {
  const shared = new SharedObjects();
  runtime.onStop(() => shared.close());
  const { server, ca } = runtime.client.transport.credentials;
  return {
    share: (identity, make) => shared.share(identity, make),
    measure: (provider, call, request) => metrics.measure(provider, call, request),
    allowedServers: options.storeAllowedServers,
    timeoutMs: options.storeTimeout,
    readOnly: runtime.preview !== undefined,
    cluster: { url: server.href, ca: ca === undefined ? undefined : Buffer.from(ca) },
    isKeyMaterial: ({ metadata }) => runtime.guard.isKeyMaterial(metadata),
    checkType(type) {
      if (!runtime.guard.forbidsType(type)) return;
      throw new Problem(
        "TypeNotAllowed",
        `a Secret of type ${type ?? ""} grants access to a cluster. It needs --allow-token-secrets.`,
      );
    },
  };
}

/** An object takes a place in each store that it uses, so one that hangs holds up only as many as the flag allows. */
function needsOf(namespace: string, used: readonly Named[], size: number): Need[] {
  const pools = new Set(used.map(({ kind, name }) => `${kind} ${kind.startsWith("Cluster") ? "" : namespace}/${name}`));
  return Array.from(pools, (pool) => ({ pool, size, shared: pool.startsWith("Cluster") }));
}

export function setUp(runtime: Runtime, options: Options): void {
  const metrics = new Metrics(runtime.metrics);
  const lookups = new Lookups(runtime, options);
  const sources = new StoreRegistry(runtime, options, lookups, environmentOf(runtime, options, metrics));
  const mirrorsAmong = (resource: Resource) => new CacheIndex(runtime.metadata(resource), claimedSourceOf);
  const context: Context = {
    runtime,
    options,
    metrics,
    lookups,
    sources,
    reads: new SharedReads(),
    undelivered: new Map(),
    locks: new Locks(),
    mirrors: { Secret: mirrorsAmong(SECRETS), ConfigMap: mirrorsAmong(CONFIG_MAPS) },
  };

  /** @param uses the stores and generators of an object. */
  const serve = <T extends Declared, Progress>(
    reconciler: Reconciler<T, Progress>,
    uses?: (object: T | undefined, namespace: string) => Named[],
  ) =>
    runtime.serve(reconciler, {
      needs(key) {
        const place = parseKey(key);
        const used = uses?.(reconciler.cache.get(place), place.namespace) ?? [];
        return needsOf(place.namespace, used, options.storeConcurrency);
      },
      concurrency: options.storeConcurrency * BUSY_STORES,
      onResult: metrics.instrument(reconciler.cache),
    });
  /** This install's share of a kind, and all of it: what another install serves still counts. */
  const watch = <T extends Declared>(resource: Resource) => {
    const ours = runtime.watch<T>(resource, { sharded: true });
    return { ours, all: runtime.labelSelector ? runtime.watch<T>(resource) : ours };
  };

  const externalSecrets = watch<ExternalSecret>(EXTERNAL_SECRETS);
  runtime.writer.register("ExternalSecret", (name, { kind, metadata }) => {
    const object = externalSecrets.all.get({ namespace: metadata.namespace, name });
    const spec = peek(externalSecretSpec, object);
    if (!object || conditionOf(object)?.reason?.endsWith("Deleted") || (spec && targetKindOf(spec) !== kind))
      return false;
    return targetNameOf(object, spec) === metadata.name && spec?.target.creationPolicy !== "None";
  });
  const tend = keepLeases(context, externalSecrets.ours, (job, object) => reconciler.leave(job, object)?.why);
  const reconciler: ExternalSecretReconciler = new ExternalSecretReconciler(context, externalSecrets.ours, tend);
  serve(reconciler, (object) => {
    const spec = peek(externalSecretSpec, object);
    return spec ? sourcesOf(spec) : [];
  });

  const pushSecrets = watch<PushSecret>(PUSH_SECRETS);
  const index = new PushIndex(pushSecrets.all, runtime.topics);
  if (options.enablePushSecretReconciler)
    serve(
      new PushReconciler(context, pushSecrets.ours, new Holders(pushSecrets.all, runtime.topics)),
      (object, namespace) => {
        const spec = peek(pushSecretSpec, object);
        return spec ? storesOf(sources, undefined, spec, namespace) : [];
      },
    );

  // What is cluster-wide is served only by an install that sees every namespace.
  for (const cache of sources.stores) {
    const isServed = cache.resource.namespaced ? options.enableSecretStoreReconciler : !runtime.namespaces;
    if (isServed) serve(new StoreReconciler(context, cache, index));
  }
  if (runtime.namespaces) return;
  releaseNamespaces(runtime);
  for (const [kind, children, enabled] of [
    [clusterExternalSecrets, externalSecrets.all, options.enableClusterExternalSecretReconciler],
    [clusterPushSecrets, pushSecrets.all, options.enableClusterPushSecretReconciler],
  ] as const) {
    if (!enabled) continue;
    const parents = runtime.watch<Declared>(kind.resource, { sharded: true });
    serve(new FanOut(context, kind, parents, children));
  }
}
