import type { WatchOptions } from "../converge/runtime.ts";
import { controllerOfKind } from "../converge/owned.ts";
import { RECORD } from "../converge/record.ts";
import { kindTopic, objectTopic, type Topics } from "../converge/topics.ts";
import { Cache } from "../kube/cache.ts";
import type { Client } from "../kube/client.ts";
import { InstalledCrd } from "../kube/installed.ts";
import type { Log } from "../kube/log.ts";
import { parseKey, qualifiedName, SECRETS, type KubeObject, type Resource } from "../kube/objects.ts";

export const CRD_BEING_DELETED =
  "A CRD IS BEING DELETED. Kubernetes will delete its objects, and then every Secret that they own. Sealwright deletes " +
  "nothing meanwhile. To save the Secrets, remove their owner references now: see docs/operations.md.";

const SMALL_ANNOTATION = 128;
const OUR_ANNOTATIONS = /^(reflector\.v1\.k8s\.emberstack\.com|sealwright\.dev)\//;

/** What is kept of every Secret in the cluster. An annotation such as last-applied is as large as the Secret. */
function slimMetadata({ metadata }: KubeObject, ownerKinds: readonly Resource[]): KubeObject {
  const { name, namespace, uid, resourceVersion, deletionTimestamp, finalizers, labels, annotations } = metadata;
  const isWorthKeeping = ([key, value]: [string, string]) =>
    key !== RECORD && (value.length <= SMALL_ANNOTATION || OUR_ANNOTATIONS.test(key));
  const ownerReferences = ownerKinds.flatMap((kind) => controllerOfKind(metadata, kind) ?? []);
  const kept = Object.entries(annotations ?? {}).filter(isWorthKeeping);
  return {
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      deletionTimestamp,
      ...(finalizers && { finalizers }),
      ...(ownerReferences.length > 0 && { ownerReferences }),
      labels,
      annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined,
    },
  };
}

const isCustom = ({ group }: Resource): boolean => group.includes(".") && !group.endsWith(".k8s.io");

/** All the caches of one operator. */
export class Watches {
  readonly all: Pick<Cache, "resource" | "start" | "stop" | "stalled" | "failing" | "stateOf">[] = [];
  readonly #shared = new Map<string, Cache>();
  readonly #ownerKinds: Resource[] = [];
  readonly #crds = new Map<string, InstalledCrd>();
  readonly #crdsBeingDeleted = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly log: Log,
    private readonly topics: Topics,
    private readonly scope: { namespaces: readonly string[] | undefined; labelSelector: string },
    private readonly inspect: (resource: Resource, object: KubeObject) => void,
  ) {}

  watch<T extends KubeObject>(resource: Resource, { sharded, ...options }: WatchOptions<T> = {}): Cache<T> {
    const labelSelector = [options.labelSelector, sharded && this.scope.labelSelector].filter(Boolean).join();
    const crd = isCustom(resource) ? this.crd(resource) : undefined;
    const cache = new Cache(this.client, resource, this.log, {
      namespaces: this.scope.namespaces,
      ...options,
      labelSelector,
      lacksCrd: () => crd?.isMissing ?? false,
      inspect: (object) => this.inspect(resource, object),
    });
    cache.onChange(({ key, initial }) => {
      if (initial) return;
      const place = parseKey(key);
      for (const topic of [
        objectTopic(resource.kind, place),
        kindTopic(resource.kind),
        kindTopic(resource.kind, place.namespace),
      ])
        this.topics.publish(topic);
    });
    crd?.cache.onChange(() => cache.retryNow());
    this.all.push(cache);
    return cache;
  }

  metadata(resource: Resource): Cache {
    const fieldSelector = resource === SECRETS ? "type!=helm.sh/release.v1" : undefined;
    const optional = !resource.namespaced && this.scope.namespaces !== undefined;
    const slim = (object: KubeObject) => slimMetadata(object, this.#ownerKinds);
    const cache =
      this.sharedIfAny(resource) ?? this.watch(resource, { metadataOnly: true, slim, fieldSelector, optional });
    this.#shared.set(qualifiedName(resource), cache);
    return cache;
  }

  secretsWithOwners(owner: Resource): Cache {
    this.#ownerKinds.push(owner);
    return this.metadata(SECRETS);
  }

  sharedIfAny(resource: Resource): Cache | undefined {
    return this.#shared.get(qualifiedName(resource));
  }

  crd(resource: Resource): InstalledCrd {
    const name = qualifiedName(resource);
    const known = this.#crds.get(name);
    if (known) return known;
    const crd = new InstalledCrd(this.client, resource, this.log);
    crd.cache.onChange(() => {
      this.#crdsBeingDeleted.delete(name);
      if (!crd.beingDeleted) return;
      this.#crdsBeingDeleted.add(name);
      this.log.error({ crd: name }, CRD_BEING_DELETED);
    });
    this.#crds.set(name, crd);
    this.all.push(crd.cache);
    return crd;
  }

  crdsBeingDeleted(): string[] {
    return [...this.#crdsBeingDeleted];
  }

  /** The resources whose CRD is installed and does not serve our version, so that their objects cannot be seen. */
  unserved(): Resource[] {
    const isAbsent = (resource: Resource) =>
      this.all.some((cache) => cache.resource === resource && cache.stateOf(this.scope.namespaces?.[0]) === "absent");
    return [...this.#crds]
      .filter(([name, { cache, resource }]) => cache.get({ name }) && isAbsent(resource))
      .map(([, { resource }]) => resource);
  }

  get stalled(): boolean {
    return this.all.some((cache) => cache.stalled);
  }

  async start(): Promise<void> {
    await Promise.all(this.all.map((cache) => cache.start()));
  }

  stop(): void {
    for (const cache of this.all) cache.stop();
  }
}
