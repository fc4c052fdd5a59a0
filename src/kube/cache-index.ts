import type { Cache } from "./cache.ts";
import type { KubeObject } from "./objects.ts";

/** A cache's objects by a term that follows from each, so that finding a few needs no search through all. */
export class CacheIndex<T extends KubeObject = KubeObject> {
  readonly #byTerm = new Map<string, Map<string, T>>();

  /** Make it before the cache starts. An object with no term is left out. */
  constructor(cache: Pick<Cache<T>, "onChange">, termOf: (object: T) => string | undefined) {
    cache.onChange(({ key, previous, next }) => {
      const [before, now] = [previous && termOf(previous), next && termOf(next)];
      if (before !== undefined && before !== now) {
        const objects = this.#byTerm.get(before);
        if (objects?.delete(key) && objects.size === 0) this.#byTerm.delete(before);
      }
      if (next && now !== undefined)
        this.#byTerm.set(now, (this.#byTerm.get(now) ?? new Map<string, T>()).set(key, next));
    });
  }

  get(term: string): T[] {
    return [...(this.#byTerm.get(term)?.values() ?? [])];
  }
}
