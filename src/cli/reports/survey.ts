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
import { operatorsIn, runs } from "../installed.ts";
import { readOptions, type AllOptions } from "../run.ts";
import { warn } from "../terminal.ts";

export interface Listing<T> {
  items: T[];
  get(name: ObjectName): T | undefined;
  /** Whether an object's absence from this namespace means that it does not exist. */
  covers(namespace: string): boolean;
}

const LISTED_NAMES = 8;

/** A look at the cluster with the user's own rights. Each list is read once, and what may not be read is said. */
export class Survey {
  readonly #listings = new Map<string, Promise<Listing<KubeObject>>>();
  readonly #defaults = readOptions([]);

  /** @param home the namespace to settle for when a list of all of them is forbidden. */
  static async open(client: Client, home: string, flags: { controllerNamespace: string; output: string }) {
    const operators = await operatorsIn(client, flags.controllerNamespace);
    return new Survey(client, home, flags.controllerNamespace, operators, flags.output === "json");
  }

  private constructor(
    readonly client: Client,
    readonly home: string,
    readonly operatorNamespace: string,
    private readonly operators: AllOptions[],
    private readonly wholeLists: boolean,
  ) {}

  /** The flags of the operator that runs a feature. Where none or several are known to, the defaults. */
  flagsOf(feature: "sealed" | "encrypted" | "mirror"): AllOptions {
    const [only, other] = this.operators.filter((operator) => runs(operator, feature));
    return only && !other ? only : this.#defaults;
  }

  /** Names for a line of text, cut short when they are many and a person will read them. */
  listed(names: string[]): string {
    if (this.wholeLists || names.length <= LISTED_NAMES) return names.join(", ");
    return `${names.slice(0, LISTED_NAMES).join(", ")} and ${names.length - LISTED_NAMES} more`;
  }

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
