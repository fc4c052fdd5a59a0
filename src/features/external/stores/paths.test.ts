import { expect, test } from "vitest";
import { apiPath, splitKey } from "../providers/vault/paths.ts";
import { isUnder } from "./paths.ts";

const vault = (path, version = "v2") => ({
  locate: (key) => apiPath({ version }, splitKey({ path, version }, key), "data"),
});

test.for([
  ["secret", "v2", "a/b", "secret/data/a/b"],
  ["secret", "v2", "secret/a", "secret/data/a"],
  ["secret", "v2", "secret/data/a", "secret/data/a"],
  ["secret", "v2", "data/a", "secret/data/data/a"],
  ["secret/", "v2", "/secrets/a", "secret/data/secrets/a"],
  ["team/kv", "v2", "team/kv/a", "team/kv/data/a"],
  [undefined, "v2", "secret/a/b", "secret/data/a/b"],
  [undefined, "v2", "team/kv/data/a", "team/kv/data/a"],
  ["secret", "v1", "secret/data/a", "secret/data/a"],
  [undefined, "v1", "secret/a", "secret/a"],
])("under path %s of KV %s, the key %s is %s", ([path, version, key, resolved]) =>
  expect(vault(path, version).locate(key)).toBe(resolved),
);

test.for(["a/../b", "./a", "a\nb"])("the key %j is refused", (key) =>
  expect(() => vault("secret").locate(key)).toThrow(/the path has/),
);

test.for([
  ["secret/{namespace}", "shop/db", true],
  ["{namespace}/", "secret/shop/a/b", true],
  ["secret/data/{namespace}/*", "shop/db", true],
  ["secret/*/{namespace}-*", "prod/shop-db", true],
  ["secret", "anything", true],
  ["secret/{namespace}", "shop-2/db", false],
  ["secret/{namespace}/*", "shop", false],
  ["secret/{namespace}", "other/shop", false],
  ["secret/{namespace}", "secret/secret/shop", false],
])("the pattern %s covers %s: %s", ([pattern, key, covered]) => {
  expect(isUnder(vault("secret").locate(key), [pattern], "shop", vault("secret"))).toBe(covered);
});

test("a namespace that is named like the mount gets no more than its own folder", () => {
  const covers = (pattern, namespace) => isUnder("secret/data/shop/db", [pattern], namespace, vault("secret"));
  expect([
    covers("{namespace}", "secret"),
    covers("{namespace}/*", "secret"),
    covers("secret/{namespace}", "data"),
  ]).toEqual([false, false, false]);
});
