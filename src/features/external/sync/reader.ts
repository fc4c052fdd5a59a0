import type { Job } from "../../../converge/controller.ts";
import { Problem } from "../../../problem.ts";
import type { ExternalSecretSpec, RemoteRef } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import type { StoreRef } from "../api/references.ts";
import { Remarks, type RemoteSecret } from "../providers/provider.ts";
import { idOf, type OpenStore, type StoreRegistry } from "../stores/registry.ts";
import { storeNamed, type Named } from "../support.ts";

/** An entry of `data`, or an `extract`, with its store opened and its path checked. */
export interface Located {
  /** The entry and its resolved path, to begin a message. */
  label: string;
  store: OpenStore;
  path: string;
  ref: RemoteRef;
}

/** One sync's view of the stores. Each path is read once, so entries that share one see the same version. */
export class Reader {
  /** What was noticed outside any provider. */
  readonly remarks = new Remarks();
  readonly #remarks = [this.remarks];
  readonly #stores = new Map<string, Promise<OpenStore>>();
  readonly #reads = new Map<string, Promise<RemoteSecret | undefined>>();

  constructor(
    private readonly sources: StoreRegistry,
    private readonly job: Job,
    private readonly spec: ExternalSecretSpec,
  ) {}

  store(override: StoreRef | undefined): Promise<OpenStore> {
    const named = storeNamed(override ?? this.spec.secretStoreRef);
    const store = this.#stores.get(idOf(named)) ?? this.#open(named);
    this.#stores.set(idOf(named), store);
    return store;
  }

  async #open(named: Named): Promise<OpenStore> {
    const store = await this.sources.open(this.job, named, this.job.namespace);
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
    const property = store.provider.readsByProperty ? ref.property : undefined;
    const options = { version: ref.version, metadata: ref.metadataPolicy === "Fetch", property };
    const id = [path, store.id, JSON.stringify(options)].join("\n");
    const reading = this.#reads.get(id) ?? store.provider.read(ref.key, options);
    this.#reads.set(id, reading);
    // It may fail while `within` is still waiting for a slice.
    reading.catch(() => undefined);
    return within(label, () => reading);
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
