import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import {
  CONFIG_MAPS,
  keyOf,
  NAMESPACES,
  qualifiedName,
  SECRETS,
  type KubeObject,
  type ObjectName,
  type Resource,
} from "../../kube/objects.ts";
import { warn } from "../terminal.ts";

export interface Listing<T> {
  items: T[];
  get(name: ObjectName): T | undefined;
  /** Whether an object's absence from this namespace means that it does not exist. */
  covers(namespace: string): boolean;
}

/** A look at the cluster with the user's own rights. Each list is read once, and what may not be read is said. */
export class Survey {
  readonly #listings = new Map<string, Promise<Listing<KubeObject>>>();

  /** @param home the namespace to settle for when a list of all of them is forbidden. */
  constructor(
    readonly client: Client,
    readonly home: string,
    readonly operatorNamespace: string,
  ) {}

  /** Secrets, ConfigMaps and Namespaces come as metadata alone. A kind with no CRD has no objects. */
  list<T extends KubeObject = KubeObject>(resource: Resource, namespace?: string): Promise<Listing<T>> {
    const id = `${resource.kind} ${namespace ?? ""}`;
    const listing = this.#listings.get(id) ?? this.#read(resource, resource.namespaced ? namespace : undefined);
    this.#listings.set(id, listing);
    return listing as Promise<Listing<T>>;
  }

  /** Undefined when it is absent, or may not be read. */
  async peek<T extends KubeObject>(resource: Resource, name: ObjectName): Promise<T | undefined> {
    try {
      return await this.client.get<T>(resource, name);
    } catch (error) {
      if (hasStatus(error, 403)) return undefined;
      throw error;
    }
  }

  async #read(resource: Resource, namespace: string | undefined): Promise<Listing<KubeObject>> {
    const metadataOnly = [SECRETS, CONFIG_MAPS, NAMESPACES].includes(resource);
    const attempts = namespace === undefined && resource.namespaced ? [undefined, this.home] : [namespace];
    for (const scope of attempts) {
      const items = await this.client.list(resource, { namespace: scope, metadataOnly }).catch((error: unknown) => {
        if (hasStatus(error, 403, 404)) return error.status === 404 ? [] : undefined;
        throw error;
      });
      if (!items) continue;
      if (scope !== namespace)
        warn(`you may list ${qualifiedName(resource)} only in "${this.home}", so the rest are left out`);
      const byKey = new Map(items.map((item) => [keyOf(item.metadata), item]));
      return {
        items,
        get: (name) => byKey.get(keyOf(name)),
        covers: (other) => scope === undefined || other === scope,
      };
    }
    warn(`you may not list ${qualifiedName(resource)}, so they are left out`);
    return { items: [], get: () => undefined, covers: () => false };
  }
}

const BATCH = 32;

/** Maps in order, with only so many requests under way at once. */
export async function inBatches<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH)
    results.push(...(await Promise.all(items.slice(at, at + BATCH).map(work))));
  return results;
}
