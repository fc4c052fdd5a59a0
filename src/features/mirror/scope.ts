import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { NAMESPACES } from "../../kube/objects.ts";
import { limitsOf, type Options } from "./flags.ts";
import type { Place } from "./rules.ts";

/** The namespaces and sources that this install mirrors between. */
export class MirrorScope {
  readonly namespaces: Cache;
  readonly limits: ReturnType<typeof limitsOf>;

  constructor(
    private readonly runtime: Runtime,
    options: Options,
  ) {
    this.namespaces = runtime.metadata(NAMESPACES);
    this.limits = limitsOf(options, runtime.namespaces, runtime.labelSelector);
  }

  /** Returns nothing for a namespace that is left out or is being deleted. */
  place(name: string): Place | undefined {
    const metadata = this.namespaces.get({ name })?.metadata;
    return this.limits.serves(name) && !metadata?.deletionTimestamp ? { name, metadata } : undefined;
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

  #listsNamespaces(): boolean {
    return this.namespaces.stateOf() === "synced";
  }
}
