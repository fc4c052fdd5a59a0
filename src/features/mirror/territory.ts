import type { Runtime } from "../../converge/feature.ts";
import type { Cache } from "../../kube/cache.ts";
import { NAMESPACES, type ObjectMeta } from "../../kube/objects.ts";
import { matchesLabels, parseSelector, type Requirement } from "../../kube/selector.ts";
import { globs, type Options } from "./flags.ts";
import type { Place } from "./rules.ts";

/** The namespaces and sources that this install mirrors between. */
export class Territory {
  readonly namespaces: Cache;
  readonly #excluded: (name: string) => boolean;
  readonly #maySource: (name: string) => boolean;
  readonly #shard: Requirement[];

  constructor(
    private readonly runtime: Runtime,
    { mirrorExcludeNamespaces, mirrorSourceNamespaces }: Options,
  ) {
    this.namespaces = runtime.metadata(NAMESPACES);
    this.#excluded = globs(mirrorExcludeNamespaces);
    this.#maySource = mirrorSourceNamespaces.length > 0 ? globs(mirrorSourceNamespaces) : () => true;
    this.#shard = parseSelector(runtime.labelSelector) ?? [];
  }

  /** Returns nothing for a namespace that is left out or is being deleted. */
  place(name: string): Place | undefined {
    const metadata = this.namespaces.get({ name })?.metadata;
    return this.#serves(name) && !metadata?.deletionTimestamp ? { name, metadata } : undefined;
  }

  /** False for a namespace that is gone, or that the cache has yet to see. Its arrival brings an offer. */
  exists({ metadata }: Place): boolean {
    return metadata !== undefined || !this.#listsNamespaces();
  }

  /** An install that may not list Namespaces still knows the names of those that it serves. */
  places(): Place[] {
    const names = this.#listsNamespaces()
      ? [...this.namespaces.values()].map(({ metadata }) => metadata.name)
      : (this.runtime.namespaces ?? []);
    return names.flatMap((name) => this.place(name) ?? []);
  }

  /** The namespace as the API server has it now. */
  async freshPlace(name: string): Promise<Place> {
    return {
      name,
      metadata: this.#listsNamespaces() ? (await this.runtime.client.get(NAMESPACES, { name }))?.metadata : undefined,
    };
  }

  /** Why no source may live in this namespace. */
  barsSourcesIn(namespace: string): string | undefined {
    if (!this.#serves(namespace)) return `namespace "${namespace}" is left out by the operator's flags.`;
    return this.#maySource(namespace) ? undefined : `namespace "${namespace}" is not in --mirror-source-namespaces.`;
  }

  /** False for a source that `--label-selector` leaves to another install. */
  isOurs(source: ObjectMeta): boolean {
    return matchesLabels(this.#shard, source.labels);
  }

  #serves(name: string): boolean {
    return !this.#excluded(name) && (this.runtime.namespaces?.includes(name) ?? true);
  }

  #listsNamespaces(): boolean {
    return this.namespaces.stateOf() === "synced";
  }
}
