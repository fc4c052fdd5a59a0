import { pace } from "../../../budget/current.ts";
import { parseDuration } from "../../../formats/duration.ts";
import { Problem } from "../../../problem.ts";
import { matchesPattern } from "../../../template/pattern.ts";
import type { Find, RemoteRef } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import type { StoreRef } from "../api/references.ts";
import { Remarks, type RemoteSecret } from "../providers/provider.ts";
import { idOf, type OpenStore } from "../stores/registry.ts";
import { storeNamed, type Named } from "../support.ts";
import type { Values } from "../values/keys.ts";
import type { SyncContext } from "./context.ts";

/** An entry of `data`, or an `extract`, with its store opened and its path checked. */
export interface Located {
  /** The entry and its resolved path, to begin a message. */
  label: string;
  store: OpenStore;
  path: string;
  ref: RemoteRef;
}

/** Any more properties of one item, and each is read on its own. */
const MOST_READ_TOGETHER = 64;

function settled<T>(result: PromiseSettledResult<T> | undefined): T | undefined {
  if (result?.status === "rejected") throw result.reason;
  return result?.value;
}

function sizeOf(secret: RemoteSecret | undefined): number {
  try {
    return secret?.whole().length ?? 0;
  } catch {
    // It has only properties.
    return 64 * 1024;
  }
}

/** One sync's view of the stores. Each path is read once, so entries that share one see the same version. */
export class Reader {
  /** What was noticed outside any provider. */
  readonly remarks = new Remarks();
  readonly #remarks = [this.remarks];
  readonly #stores = new Map<string, Promise<OpenStore>>();
  readonly #reads = new Map<string, Promise<RemoteSecret | undefined>>();

  /** When each provider was first asked. It may answer later reads from what it learnt then. */
  readonly #firstAsked = new Map<OpenStore, number>();

  constructor(private readonly sync: SyncContext) {}

  store(override: StoreRef | undefined): Promise<OpenStore> {
    const named = storeNamed(override ?? this.sync.spec.secretStoreRef);
    const store = this.#stores.get(idOf(named)) ?? this.#open(named);
    this.#stores.set(idOf(named), store);
    return store;
  }

  async #open(named: Named): Promise<OpenStore> {
    const { context, job } = this.sync;
    const store = await context.sources.open(job, named, job.namespace);
    if (store.provider.remarks) this.#remarks.push(store.provider.remarks);
    return store;
  }

  /** All that the reads so far have noticed. */
  noticed(kind: keyof Remarks): string[] {
    return this.#remarks.flatMap((remarks) => [...remarks[kind]]);
  }

  async locate(entry: string, ref: RemoteRef, override: StoreRef | undefined): Promise<Located> {
    const store = await this.store(override);
    const path = await within(entry, () => store.provider.locate(ref.key));
    const label = `${entry} at ${path}`;
    await within(label, () => store.resolve(ref.key));
    return { label, store, path, ref };
  }

  secret({ store, path, ref, label }: Located): Promise<RemoteSecret | undefined> {
    const { provider } = store;
    const property = provider.readsByProperty ? (ref.property ?? "") : undefined;
    const options = { version: ref.version, metadata: ref.metadataPolicy === "Fetch" };
    const idFor = (name?: string) => [path, store.id, JSON.stringify({ ...options, name })].join("\n");
    const read = (name?: string) => provider.read(ref.key, { ...options, property: name || undefined });
    if (!this.#reads.has(idFor(property))) {
      // A user name and its password must come from one version of their item.
      const together =
        property === undefined || provider.sharesNoReads ? [property] : this.#propertiesOf(ref.key, property);
      const results = this.#share(
        store,
        [ref.key, options, together],
        () => Promise.allSettled(together.map(read)),
        (all) => all.reduce((sum, each) => sum + (each.status === "fulfilled" ? sizeOf(each.value) : 0), 0),
      );
      for (const [index, name] of together.entries()) {
        const reading = results.then((all) => settled(all[index]));
        // It may fail while `within` is still waiting for a slice, or never be asked for.
        reading.catch(() => undefined);
        this.#reads.set(idFor(name), reading);
      }
    }
    return within(label, () => this.#reads.get(idFor(property)));
  }

  /** The secrets that match, and that this namespace may read. */
  find(store: OpenStore, query: Find): Promise<Values | undefined> {
    const wanted = async (name: string, path: string) => {
      await pace();
      return store.allows(path) && matchesPattern(query.name?.regexp ?? "", name);
    };
    return this.#share(
      store,
      [query, store.limitsPaths && this.sync.job.namespace],
      async () => store.provider.find?.(query, wanted),
      (found) => [...(found ?? [])].reduce((sum, [name, value]) => sum + 128 + name.length + value.length, 0),
    );
  }

  #propertiesOf(key: string, first: string): string[] {
    const named = (this.sync.spec.data ?? []).flatMap(({ remoteRef }) =>
      remoteRef.key === key ? (remoteRef.property ?? "") : [],
    );
    const all = [...new Set([...named, first])].sort();
    return all.length > MOST_READ_TOGETHER ? [first] : all;
  }

  #share<Result>(store: OpenStore, asked: unknown, ask: () => Promise<Result>, size: (result: Result) => number) {
    const { context, job, spec, created } = this.sync;
    const sharing = store.sharing();
    // A value is created by check-and-set against what this very provider has read.
    if (sharing === undefined || created.asked) return ask();
    const { corrections, omissions } = store.provider.remarks ?? new Remarks();
    return context.reads.get({
      id: `${sharing} ${JSON.stringify(asked)}`,
      object: job.key,
      notBefore: job.queuedAt(),
      patienceMs: (parseDuration(spec.refreshInterval) || Infinity) / 10,
      read: () => {
        if (!this.#firstAsked.has(store)) this.#firstAsked.set(store, performance.now());
        return ask();
      },
      sharedSince: () =>
        store.sharing() === sharing && corrections.size + omissions.size === 0
          ? this.#firstAsked.get(store)
          : undefined,
      sizeOf: size,
    });
  }

  /** An entry's raw value, or nothing when the secret or the property is absent. */
  async value(entry: Located): Promise<Buffer | undefined> {
    const secret = await this.secret(entry);
    const { property } = entry.ref;
    return within(entry.label, () => (property ? secret?.property(property) : secret?.whole()));
  }

  /** After a write. Two stores may lead to one path. */
  forget(path: string): void {
    for (const id of this.#reads.keys()) if (id.startsWith(`${path}\n`)) this.#reads.delete(id);
  }

  /** Says what exactly is absent. */
  async absence(entry: Located): Promise<Problem> {
    const { property = "", version } = entry.ref;
    const what = (await this.secret(entry))
      ? `the secret has no property "${property}". Add it, or correct the property.`
      : `there is no such secret${version ? ` with version ${version}` : ""}. Put it there, or correct the key.`;
    return new Problem("Missing", `${entry.label}: ${what}`);
  }
}
