import type { RecreatePolicy } from "../converge/desired.ts";
import { Guard, type GuardOptions } from "../converge/guard.ts";
import { readRecord } from "../converge/record.ts";
import type { PlanContext } from "../converge/refusals.ts";
import { decodeTarget, resourceOf, type Target, type TargetName } from "../converge/target.ts";
import type { Client, ListOptions } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import {
  apiVersionOf,
  CONFIG_MAPS,
  keyOf,
  NAMESPACES,
  qualifiedName,
  SECRETS,
  type DataObject,
  type KubeObject,
  type ObjectName,
  type Resource,
} from "../kube/objects.ts";

export interface Listing<T> {
  items: T[];
  get(name: ObjectName): T | undefined;
  /** Whether an object's absence from this namespace means that it does not exist. */
  covers(namespace: string): boolean;
}

/** The flags of an operator, as far as they are known. A feature's own flags are there too. */
export interface OperatorSettings extends Pick<GuardOptions, "protectedSecrets" | "allowTokenSecrets"> {
  /** Absent for all. */
  served: readonly string[] | undefined;
  labelSelector: string;
  recreate: RecreatePolicy;
}

interface ReaderOptions {
  /** The namespace to settle for when a list of all of them is forbidden. */
  home: string;
  operatorNamespace: string;
  settingsOf: (feature: string) => OperatorSettings;
  wholeLists: boolean;
  warn: (message: string) => void;
}

const LISTED_NAMES = 8;

/** Reads the cluster with the user's own rights. Each list is read once, and one that is forbidden gives a warning. */
export class ClusterReader {
  readonly #listings = new Map<string, Promise<Listing<KubeObject>>>();
  readonly #warned = new Set<string>();

  constructor(
    private readonly client: Client,
    readonly options: ReaderOptions,
  ) {}

  /** What the operator that runs a feature would tell `plan`. */
  planContext(feature: string, writer: string, live: Target | undefined): PlanContext {
    const settings = this.options.settingsOf(feature);
    const guard = new Guard({ ...settings, namespace: this.options.operatorNamespace });
    const otherWriters = new Map([...readRecord(live?.metadata)].filter(([name]) => name !== writer));
    return { guard, recreate: settings.recreate, otherWriters };
  }

  /** A target with its values, for `plan` to compare. They are never shown. */
  async readTarget(name: TargetName): Promise<Target | undefined> {
    const object = await this.peek<DataObject>(resourceOf(name.kind), name);
    return object && decodeTarget(name.kind, object);
  }

  /** Names for a line of text, cut short when they are many and a person will read them. */
  listed(names: string[]): string {
    if (this.options.wholeLists || names.length <= LISTED_NAMES) return names.join(", ");
    return `${names.slice(0, LISTED_NAMES).join(", ")} and ${names.length - LISTED_NAMES} more`;
  }

  /** Secrets, ConfigMaps and Namespaces come as metadata alone. A kind with no CRD has no objects. `quiet` gives no warning. */
  list<T extends KubeObject = KubeObject>(
    resource: Resource,
    namespace?: string,
    { quiet = false } = {},
  ): Promise<Listing<T>> {
    const scope = resource.namespaced ? namespace : undefined;
    const id = `${resource.kind} ${scope ?? ""}`;
    const listing = this.#listings.get(id) ?? this.#read(resource, scope, quiet);
    this.#listings.set(id, listing);
    return listing as Promise<Listing<T>>;
  }

  /** Whether a list that has been asked for would have shown an object of this kind in this namespace. */
  async hasListed(kind: string, namespace = ""): Promise<boolean> {
    const listings = [...this.#listings].filter(([id]) => id.startsWith(`${kind} `)).map(([, listing]) => listing);
    return (await Promise.all(listings)).some((listing) => listing.covers(namespace));
  }

  /** For a caller that says in its own words what was left out. Undefined if the list is forbidden. */
  tryList<T extends KubeObject>(resource: Resource, options: ListOptions): Promise<T[] | undefined> {
    return this.client.list<T>(resource, options).catch((error: unknown) => {
      if (hasStatus(error, 403, 404)) return error.status === 404 ? [] : undefined;
      throw error;
    });
  }

  /** A list of a kind with no CRD is forbidden, and not absent, to a user with few rights. Discovery is open to all. */
  async isServed(resource: Resource): Promise<boolean> {
    const path = `/apis/${apiVersionOf(resource)}`;
    const reply = resource.group ? await this.client.request({ method: "GET", path }) : undefined;
    return reply?.status !== 404 && (reply?.status !== 200 || reply.body.includes(`"${resource.plural}"`));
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

  async #read(resource: Resource, namespace: string | undefined, quiet: boolean): Promise<Listing<KubeObject>> {
    const { home } = this.options;
    const warn = (message: string): void => {
      if (quiet || this.#warned.has(message)) return;
      this.#warned.add(message);
      this.options.warn(message);
    };
    const metadataOnly = [SECRETS, CONFIG_MAPS, NAMESPACES].includes(resource);
    const attempts = namespace === undefined && resource.namespaced ? [undefined, home] : [namespace];
    for (const scope of attempts) {
      const items = await this.tryList(resource, { namespace: scope, metadataOnly });
      if (!items) continue;
      if (scope !== namespace)
        warn(`you may list ${qualifiedName(resource)} only in "${home}", so the rest are left out`);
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
