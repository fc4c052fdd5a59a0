import fc from "fast-check";
import { expect, test } from "vitest";
import { CacheIndex } from "./cache-index.ts";

const TERMS = ["x", "y", ""];
const change = fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom(...TERMS, undefined, "deleted"));

test("after any changes, an index gives what a search of the cache would", () => {
  const property = fc.property(fc.array(change, { maxLength: 30 }), (changes) => {
    const objects = new Map();
    let notify;
    const index = new CacheIndex({ onChange: (listener) => (notify = listener) }, ({ term }) => term);
    for (const [version, [key, term]] of changes.entries()) {
      const [previous, next] = [objects.get(key), term === "deleted" ? undefined : { key, term, version }];
      objects.set(key, next);
      notify({ key, previous, next });
    }
    for (const term of TERMS)
      expect(new Set(index.get(term))).toEqual(new Set([...objects.values()].filter((each) => each?.term === term)));
  });
  fc.assert(property, { seed: 1 });
});
