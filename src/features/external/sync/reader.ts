import { pace } from "../../../budget/current.ts";
import { parseDuration } from "../../../formats/duration.ts";
import { Problem } from "../../../problem.ts";
import { matchesPattern } from "../../../template/pattern.ts";
import type { Find, RemoteRef } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import type { StoreRef } from "../api/references.ts";
import { Remarks, type Provider, type RemoteSecret } from "../providers/provider.ts";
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

/** What one call of a provider reads. */
interface Part {
  key: string;
  property?: string | undefined;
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

  secret({ store, ref, label }: Located): Promise<RemoteSecret | undefined> {
    const { provider } = store;
    const property = provider.readsByProperty ? (ref.property ?? "") : undefined;
    const options = { version: ref.version, metadata: ref.metadataPolicy === "Fetch" };
    const asked = { key: ref.key, property };
    const idFor = ({ key, property }: Part) =>
      [provider.locate(key), store.id, JSON.stringify({ ...options, property })].join("\n");
    const read = ({ key, property }: Part) => provider.read(key, { ...options, property: property || undefined });
    if (!this.#reads.has(idFor(asked))) {
      const together = this.#readTogether(provider, asked);
      const results = this.#share(
        store,
        [options, together],
        () => Promise.allSettled(together.map(read)),
        (all) => all.reduce((sum, each) => sum + (each.status === "fulfilled" ? sizeOf(each.value) : 0), 0),
      );
      for (const [index, part] of together.entries()) {
        const reading = results.then((all) => settled(all[index]));
        // It may fail while `within` is still waiting for a slice, or never be asked for.
        reading.catch(() => undefined);
        this.#reads.set(idFor(part), reading);
      }
    }
    return within(label, () => this.#reads.get(idFor(asked)));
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

  /** A user name and its password must come from one version of their item, or of a store that is read whole. */
  #readTogether(provider: Provider, asked: Part): Part[] {
    const { data = [], dataFrom = [] } = this.sync.spec;
    const refs = data.map(({ remoteRef }) => remoteRef);
    if (provider.readsAllKeys) {
      const keys = [...refs, ...dataFrom.flatMap(({ extract }) => extract ?? []), asked].map(({ key }) => key);
      return [...new Set(keys)].sort().map((key) => ({ key }));
    }
    if (asked.property === undefined || provider.sharesNoReads) return [asked];
    const named = refs.flatMap(({ key, property = "" }) => (key === asked.key ? property : []));
    const all = [...new Set([...named, asked.property])].sort();
    return all.length > MOST_READ_TOGETHER ? [asked] : all.map((property) => ({ key: asked.key, property }));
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
