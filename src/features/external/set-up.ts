import type { Job, Verdict } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/feature.ts";
import { Problem } from "../../converge/problem.ts";
import type { Cache } from "../../kube/cache.ts";
import { parseKey, type Resource } from "../../kube/objects.ts";
import { externalSecretSpec } from "./api/external-secret.ts";
import { pushSecretSpec } from "./api/push-secret.ts";
import { peek } from "./api/read.ts";
import { conditionOf, EXTERNAL_SECRETS, PUSH_SECRETS, type Declared } from "./api/resources.ts";
import type { Context } from "./context.ts";
import { clusterExternalSecrets, clusterPushSecrets } from "./fan-out/kinds.ts";
import { releaseNamespaces } from "./fan-out/namespaces.ts";
import { FanOut } from "./fan-out/reconcile.ts";
import type { Options } from "./index.ts";
import { Metrics } from "./metrics.ts";
import type { Environment } from "./providers/provider.ts";
import { SharedObjects } from "./providers/shared.ts";
import { Holders } from "./push/holders.ts";
import { PushIndex } from "./push/push-index.ts";
import type { PushSecret } from "./push/ledger.ts";
import { Pusher, storesOf } from "./push/reconcile.ts";
import { Lookups } from "./stores/access.ts";
import { reconcileStore } from "./stores/reconcile.ts";
import { handOver } from "./report.ts";
import { NOT_SUPPORTED, Sources } from "./stores/sources.ts";
import { sourcesOf, type Named } from "./support.ts";
import { reconcileExternalSecret, targetNameOf } from "./sync/reconcile.ts";
import type { ExternalSecret } from "./sync/turn.ts";

/** How many stores can hang at once, each with a full lane, before others wait. */
const LANES = 16;

function environmentOf(runtime: Runtime, options: Options, metrics: Metrics): Environment {
  const shared = new SharedObjects();
  runtime.onStop(() => shared.close());
  const { server, ca } = runtime.client.transport.credentials;
  return {
    share: (identity, make) => shared.share(identity, make),
    measure: (provider, call, request) => metrics.measure(provider, call, request),
    allowedServers: options.storeAllowedServers,
    timeoutMs: options.storeTimeout,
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

/** Objects that use the same stores wait in one lane. */
const laneOf = (namespace: string, used: readonly Named[]) =>
  used
    .map(({ kind, name }) => (kind.startsWith("Cluster") ? name : `${namespace}/${name}`))
    .sort()
    .join();

export function setUp(runtime: Runtime, options: Options): void {
  const metrics = new Metrics(runtime.metrics);
  const lookups = new Lookups(runtime, options);
  const sources = new Sources(runtime, options, lookups, environmentOf(runtime, options, metrics));
  const context: Context = { runtime, options, metrics, lookups, sources, undelivered: new Map() };

  const control = (
    cache: Cache<Declared>,
    reconcile: (job: Job) => Promise<Verdict>,
    lane: (key: string) => string = String,
  ) => {
    const served = new Set<string>();
    const serve = async (job: Job) => {
      const wasServed = served.has(job.key);
      served.add(job.key);
      const verdict = await reconcile(job);
      if (
        verdict.state === "skipped" &&
        (wasServed || (options.leaveUnsupported && verdict.why.endsWith(NOT_SUPPORTED)))
      )
        await handOver(runtime, cache, job);
      if (verdict.state === "skipped" || verdict.state === "gone") served.delete(job.key);
      return verdict;
    };
    runtime.control({
      kind: cache.resource.kind,
      cache,
      reconcile: metrics.instrument(cache, serve),
      isPending: (object) => conditionOf(object)?.status !== "True",
      lane,
      laneLimit: options.storeConcurrency,
      concurrency: options.storeConcurrency * LANES,
    });
  };
  /** This install's share of a kind, and all of it: what another install serves still counts. */
  const watch = <T extends Declared>(resource: Resource) => {
    const ours = runtime.watch<T>(resource, { sharded: true });
    return { ours, all: runtime.labelSelector ? runtime.watch<T>(resource) : ours };
  };

  const externalSecrets = watch<ExternalSecret>(EXTERNAL_SECRETS);
  runtime.writer.register("ExternalSecret", (name, { metadata }) => {
    const object = externalSecrets.all.get({ namespace: metadata.namespace, name });
    const spec = peek(externalSecretSpec, object);
    return (
      object !== undefined && targetNameOf(object, spec) === metadata.name && spec?.target.creationPolicy !== "None"
    );
  });
  control(
    externalSecrets.ours,
    (job) => reconcileExternalSecret(context, externalSecrets.ours, job),
    (key) => {
      const spec = peek(externalSecretSpec, externalSecrets.ours.get(parseKey(key)));
      return laneOf(parseKey(key).namespace, spec ? sourcesOf(spec) : []);
    },
  );

  const pushSecrets = watch<PushSecret>(PUSH_SECRETS);
  const index = new PushIndex(pushSecrets.all, runtime.topics);
  const pusher = new Pusher(context, pushSecrets.ours, new Holders(pushSecrets.all, runtime.topics));
  control(
    pushSecrets.ours,
    (job) => pusher.reconcile(job),
    (key) => {
      const { namespace } = parseKey(key);
      const spec = peek(pushSecretSpec, pushSecrets.ours.get(parseKey(key)));
      return laneOf(namespace, spec ? storesOf(sources, undefined, spec, namespace) : []);
    },
  );

  // What is cluster-wide is served only by an install that sees every namespace.
  for (const cache of sources.stores) {
    if (cache.resource.namespaced || !runtime.namespaces)
      control(cache, (job) => reconcileStore(context, cache, index, job));
  }
  if (runtime.namespaces) return;
  releaseNamespaces(runtime);
  for (const [kind, children] of [
    [clusterExternalSecrets, externalSecrets.all],
    [clusterPushSecrets, pushSecrets.all],
  ] as const) {
    const parents = runtime.watch<Declared>(kind.resource, { sharded: true });
    const fanOut = new FanOut(context, kind, parents, children);
    control(parents, (job) => fanOut.reconcile(job));
  }
}
