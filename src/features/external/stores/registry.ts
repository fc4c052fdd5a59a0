import { currentBudget } from "../../../budget/current.ts";
import type { Job } from "../../../converge/controller.ts";
import { problemOf } from "../../../converge/errors.ts";
import type { Runtime } from "../../../converge/runtime.ts";
import type { Skip } from "../../../converge/serve.ts";
import { kindTopic, objectTopic } from "../../../converge/topics.ts";
import { canonical, jsonOf } from "../../../formats/json.ts";
import type { Cache } from "../../../kube/cache.ts";
import { NAMESPACES, type Resource } from "../../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../../kube/selector.ts";
import { Problem } from "../../../problem.ts";
import type { Environment } from "../../../remote/connection.ts";
import { additionIn } from "../additions.ts";
import { ALLOWED_PATHS, CREATE_PATHS, listIn } from "../api/annotations.ts";
import type { StoreSelector } from "../api/push-secret.ts";
import { within } from "../api/read.ts";
import {
  CLUSTER_GENERATORS,
  CLUSTER_SECRET_STORES,
  generatorResource,
  SECRET_STORES,
  type Declared,
} from "../api/resources.ts";
import type { StoreSpec } from "../api/store.ts";
import type { Options } from "../flags.ts";
import type { Generated } from "../generators/generator.ts";
import { generators } from "../generators/index.ts";
import type { Lease, LeaseRecorder } from "../generators/lease.ts";
import type { Provider } from "../providers/provider.ts";
import { classOf, generatorOfKind, lackIn, readGenerator, readStore, type Named } from "../support.ts";
import { matchesPattern } from "../../../template/pattern.ts";
import type { Lookups, Uses } from "./access.ts";
import { isUnder } from "./paths.ts";

/** A store as one namespace may use it, for one sync. */
export interface OpenStore {
  /** `Kind/name`. */
  id: string;
  provider: Provider;
  /** Equal for syncs that would get the same answers, going by the provider's calls so far. Nothing if none is shared. */
  sharing(): string | undefined;
  allows(path: string): boolean;
  limitsPaths: boolean;
  /** Where a key leads. Throws if this namespace may not go there. */
  resolve(key: string): string;
  /** Throws unless this namespace may create a value at the path. */
  checkCreation(path: string): void;
  /** The same for a push that makes a secret, which is limited only where the store lists paths. */
  checkFirstPush(path: string): void;
}

/** A generator as one namespace may use it. */
export interface OpenGenerator {
  independentKeys: boolean;
  issuesCredential: boolean;
  isConstant: boolean;
  /** Changes when the generator's spec does. */
  version: string;
  /** A keyed digest of where an issued credential comes from. Values from elsewhere are not kept. */
  issuer: string | undefined;
  /** Whether its spec has been edited since it was made. */
  wasEdited: boolean;
  /** Set if its credentials can be revoked: the kind to give to `issuerOf`. */
  leases: { kind: string } | undefined;
  run: (recorder?: LeaseRecorder) => Promise<Generated>;
}

export const idOf = ({ kind, name }: Named): string => `${kind}/${name}`;
const describe = ({ kind, name }: Named) => `${kind} "${name}"`;

const versionOf = (store: Declared): string =>
  JSON.stringify([store.metadata.uid, store.metadata.generation, listIn(store, ALLOWED_PATHS)]);

/** The cluster's stores and generators. */
export class StoreRegistry {
  readonly stores: Cache<Declared>[];
  readonly #caches = new Map<string, Cache<Declared>>();
  readonly #namespaces: Cache;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
    private readonly lookups: Lookups,
    private readonly environment: Environment,
  ) {
    const watch = (resource: Resource) => {
      // An install for some namespaces need not have any cluster-wide right.
      // Nor need roles that were written for release 0.1.0 name the later generators.
      const optional = resource.namespaced ? additionIn(resource.kind, undefined) !== undefined : !!runtime.namespaces;
      const cache = runtime.watch<Declared>(resource, { optional });
      this.#caches.set(resource.kind, cache);
      return cache;
    };
    this.stores = [watch(SECRET_STORES), watch(CLUSTER_SECRET_STORES)];
    for (const resource of [CLUSTER_GENERATORS, ...Array.from(generators.values(), generatorResource)]) watch(resource);
    this.#namespaces = runtime.metadata(NAMESPACES);
  }

  /** The job is woken when the object appears or changes. */
  find(job: Job | undefined, { kind, name }: Named, namespace: string): Declared | undefined {
    const place = { name, namespace: kind.startsWith("Cluster") ? undefined : namespace };
    job?.dependsOn(objectTopic(kind, place));
    return this.#caches.get(kind)?.get(place);
  }

  /** The stores that a PushSecret's selector picks now. */
  select(job: Job | undefined, { kind, name, labelSelector }: StoreSelector, namespace: string): Named[] {
    if (!labelSelector) return [{ kind, name: name ?? "" }];
    const scope = kind === "SecretStore" ? namespace : undefined;
    job?.dependsOn(kindTopic(kind, scope));
    const all = [...(this.#caches.get(kind)?.values(scope) ?? [])].map(({ metadata }) => metadata);
    return all
      .filter(({ labels }) => matchesLabels(requirementsOf(labelSelector), labels))
      .map(({ name }) => ({ kind, name }));
  }

  /** Whether a store that is not in the cache is really gone. */
  isInStep(kind: string, namespace: string): boolean {
    return this.#caches.get(kind)?.stateOf(namespace) === "synced";
  }

  isEnding(job: Job, name: string): boolean {
    job.dependsOn(objectTopic("Namespace", { name }));
    return this.#namespaces.get({ name })?.metadata.deletionTimestamp !== undefined;
  }

  /** Why an object that uses these is someone else's to serve, if it is. */
  whyLeft(job: Job, used: readonly Named[], namespace: string): Skip | undefined {
    for (const source of used) {
      if (source.kind === "ClusterSecretStore" && !this.options.enableClusterStoreReconciler)
        return { why: "--enable-cluster-store-reconciler is off" };
      const object = this.find(job, source, namespace);
      const wanted = object && classOf(object);
      if (wanted && wanted !== this.options.controllerClass)
        return { why: `${describe(source)} is for controller class "${wanted}"` };
      if (this.options.leaveUnsupported && lackIn(source.kind, object))
        return { why: `${describe(source)} is not supported`, unsupported: true };
      // A class of our own shows that the other controller has let go.
      const addition =
        this.options.leaveUnsupported && (wanted ?? "default") === "default" && additionIn(source.kind, object);
      if (addition && !this.options.alsoServe.some((name) => name === addition || name === "all"))
        return { why: `${describe(source)} is served only with --also-serve=${addition}`, unsupported: true };
    }
    return undefined;
  }

  /** Checks that the namespace may use the store, and returns what changes when the store does. */
  admit(job: Job, source: Named, namespace: string): Promise<string> {
    return within(describe(source), () => {
      const object = this.#require(job, source, namespace);
      const { spec } = readStore(object);
      if (source.kind === "ClusterSecretStore" && !this.#permits(job, spec, namespace)) {
        throw new Problem("Forbidden", `its conditions do not permit namespace "${namespace}".`);
      }
      return versionOf(object);
    });
  }

  async connect(job: Job, source: Named, object: Declared, namespace: string, uses?: Uses): Promise<Provider> {
    const { spec, definition, config } = readStore(object);
    if (definition.longestRetryMs) job.slowRetries(definition.longestRetryMs);
    const allowed = listIn(object, ALLOWED_PATHS);
    const mayRead = allowed && ((path: string) => isUnder(path, allowed, namespace, provider));
    const access = this.lookups.accessFor(job, source, namespace, mayRead, uses);
    const provider: Provider = await definition.connect(config, {
      access,
      environment: this.environment,
      retry: spec.retrySettings,
    });
    return provider;
  }

  async open(job: Job, source: Named, namespace: string): Promise<OpenStore> {
    await this.admit(job, source, namespace);
    const object = this.#require(job, source, namespace);
    const version = versionOf(object);
    let consumer = "";
    const versions: (string | undefined)[] = [];
    const uses: Uses = { own: () => (consumer = namespace), version: (one) => versions.push(one) };
    const allowed = listIn(object, ALLOWED_PATHS);
    const creatable = listIn(object, CREATE_PATHS);
    const provider = await within(describe(source), () => this.connect(job, source, object, namespace, uses));
    // What a provider looks up later, it looks up for the very read that is shared.
    const credentials = versions.sort().join();
    const allows = (path: string) => !allowed || isUnder(path, allowed, namespace, provider);
    const outside = (name: string) =>
      new Problem(
        "Forbidden",
        `namespace "${namespace}" may not use this path: it is not under the ${name} of ${describe(source)}.`,
      );
    const confine = (path: string, patterns: string[] | undefined) => {
      if (patterns && !isUnder(path, patterns, namespace, provider)) throw outside(CREATE_PATHS);
    };
    return {
      id: idOf(source),
      provider,
      sharing: () => (provider.sharesNoReads ? undefined : `${version} ${credentials} ${consumer}`),
      allows,
      limitsPaths: allowed !== undefined,
      resolve(key) {
        const path = provider.locate(key);
        if (!allows(path)) throw outside(ALLOWED_PATHS);
        return path;
      },
      checkCreation: (path) => confine(path, creatable ?? (source.kind === "ClusterSecretStore" ? [] : undefined)),
      checkFirstPush: (path) => confine(path, creatable),
    };
  }

  generator(job: Job, source: Named, namespace: string): Promise<OpenGenerator> {
    return within(describe(source), async () => {
      if (source.kind !== "ClusterGenerator") generatorOfKind(source.kind);
      const object = this.#require(job, source, namespace);
      const { definition, spec } = readGenerator(source.kind, object);
      const connection = { access: this.lookups.accessFor(job, source, namespace), environment: this.environment };
      const run = async (recorder?: LeaseRecorder) => {
        // Many credentials are issued in answer to a request that a client would take for a read.
        if (this.environment.readOnly && definition.issuesCredential)
          throw new Problem("NotRun", "it would issue a new credential.");
        const generated = await within(describe(source), () => definition.generate(spec, connection, recorder));
        for (const value of generated.values.values()) currentBudget()?.count(value.length);
        return generated;
      };
      const { independentKeys = false, issuesCredential = false, isConstant = false } = definition;
      const facts = definition.issuerOf?.(spec);
      const issuer = facts && (await this.runtime.installKey.digest(`issuer ${namespace}`, canonical(jsonOf(facts))));
      const wasEdited = (object.metadata.generation ?? 1) > 1;
      const leases = definition.issuer && { kind: definition.kind };
      const version = JSON.stringify(spec);
      return { independentKeys, issuesCredential, isConstant, version, issuer, wasEdited, leases, run };
    });
  }

  /** What can be done with a credential that a generator of this kind issued. */
  async issuerOf(kind: string) {
    const issuer = await generatorOfKind(kind).issuer?.();
    if (!issuer) throw new Problem("Unsupported", `a credential of a ${kind} cannot be revoked.`);
    const { revoke, renew, isGone, laterEnd } = issuer;
    const { environment } = this;
    return {
      revoke: (lease: Lease) => revoke(lease, environment),
      renew: renew && ((lease: Lease) => renew(lease, environment)),
      laterEnd: laterEnd && ((lease: Lease) => laterEnd(lease, environment)),
      isGone: isGone && ((lease: Lease) => isGone(lease, environment)),
    };
  }

  #require(job: Job, source: Named, namespace: string): Declared {
    const object = this.find(job, source, namespace);
    if (object) return object;
    const failure = this.#caches.get(source.kind)?.failureOf(namespace);
    if (failure && !this.isInStep(source.kind, namespace)) throw new Problem("ApiError", problemOf(failure).message);
    const other = source.kind === "SecretStore" && this.find(undefined, { ...source, kind: "ClusterSecretStore" }, "");
    throw new Problem(
      "MissingReference",
      `it does not exist. ${other ? "Set kind: ClusterSecretStore" : "Create it"}.`,
    );
  }

  #permits(job: Job, { conditions = [] }: StoreSpec, name: string): boolean {
    const selects = (selector: Parameters<typeof requirementsOf>[0]) => {
      job.dependsOn(objectTopic("Namespace", { name }));
      const namespace = this.#namespaces.get({ name });
      return namespace !== undefined && matchesLabels(requirementsOf(selector), namespace.metadata.labels);
    };
    return (
      conditions.length === 0 ||
      conditions.some(
        ({ namespaces = [], namespaceRegexes = [], namespaceSelector }) =>
          namespaces.includes(name) ||
          namespaceRegexes.some((pattern) => matchesPattern(pattern, name)) ||
          (namespaceSelector && selects(namespaceSelector)),
      )
    );
  }
}
