import fc from "fast-check";
import { expect, test } from "vitest";
import { CacheIndex } from "./cache-index.ts";
import { Cache } from "./cache.ts";
import { silentLog } from "./log.ts";
import { SECRETS } from "./objects.ts";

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

test("a listener that throws hides no object from an index, and is logged", async () => {
  const items = ["a", "b", "c"].map((name) => ({ metadata: { namespace: "shop", name, resourceVersion: "1" } }));
  const client = { pages: () => [{ items, resourceVersion: "1" }], watch: () => new Promise(() => undefined) };
  const warnings = [];
  const cache = new Cache(client, SECRETS, { ...silentLog, warn: (_fields, message) => warnings.push(message) });
  cache.onChange(({ key }) => key === "shop/a" && JSON.parse("{"));
  const index = new CacheIndex(cache, ({ metadata }) => metadata.namespace);
  await cache.start();
  cache.stop();
  expect([index.get("shop"), warnings]).toEqual([items, ["internal error (SyntaxError)"]]);
});
