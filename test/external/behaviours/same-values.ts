// The edges at which a key, a search or a value could be read in more than one way.
import { expect, test } from "vitest";
import { differs, eventually } from "../../support/index.ts";
import { conditionOf, entry, generated, type World } from "../world.ts";
import { tokenGenerator } from "./generating.ts";
import { withRemoteNamespace } from "./kubernetes.ts";

const ANY = { regexp: "." };

export function sameValues(world: World) {
  /** A tenant with a mount of its own, which has a folder of the mount's name. */
  async function withNestedFolder() {
    const t = await world.tenant();
    await t.mount();
    const put = async (name, v) => {
      await t.vault.request("POST", `${t.ns}/data/${name}`, { data: { v } });
      await t.vault.request("POST", `${t.ns}/metadata/${name}`, { custom_metadata: { v } });
    };
    await Promise.all([put("db", "top"), put(`${t.ns}/db`, "nested"), put("apps/a", "a")]);
    await t.vaultStore("vault", { path: t.ns });
    await t.vaultStore("slashed", { path: `${t.ns}/` });
    await t.store("bao", { openBao: t.vaultProvider({ path: t.ns }).vault });
    return t;
  }
  const from = (name, data) => ({ ...data, sourceRef: { storeRef: { name } } });

  test("Vault takes the store's path off a key only where it is repeated to the letter, and openBao never", async () => {
    const t = await withNestedFolder();
    await t.externalSecret("app", {
      data: [
        entry("repeated", `${t.ns}/db`, "v"),
        entry("slash", `/${t.ns}/db`, "v"),
        entry("metadata", `${t.ns}/db`, "v", { metadataPolicy: "Fetch" }),
        from("slashed", entry("slashed", `${t.ns}/db`, "v")),
        from("bao", entry("bao", `${t.ns}/db`, "v")),
      ],
    });
    await t.holds("app", { repeated: "top", slash: "nested", metadata: "nested", slashed: "nested", bao: "nested" });
  });

  test("Vault names what it finds by the path as written, and openBao lists one level", async () => {
    const t = await withNestedFolder();
    await t.externalSecret("app", {
      dataFrom: [
        { find: { path: "apps/", name: ANY } },
        { find: { path: "", name: { regexp: "^/db$" } } },
        from("bao", { find: { name: { regexp: "(db|a)$" } }, rewrite: [{ regexp: { source: "^", target: "bao-" } }] }),
      ],
    });
    await t.holds("app", { apps__a: '{"v":"a"}', _db: '{"v":"top"}', "bao-db": '{"v":"top"}' });
  });

  test("a secret that a search finds is read where it was found", differs("found-in-place"), async () => {
    const t = await withNestedFolder();
    await t.externalSecret("app", { dataFrom: [{ find: { path: t.ns, name: ANY } }] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ [`${t.ns}_db`]: '{"v":"nested"}' });
  });

  async function withKv1(body) {
    const t = await world.tenant();
    await t.mount("1");
    await fetch(`${t.vault.url}/v1/${t.ns}/app`, { method: "POST", headers: { "x-vault-token": t.vault.token }, body });
    await t.vaultStore("vault", { path: t.ns, version: "v1" });
    return t;
  }

  test("a number is spelt as Vault spells it, and what is extracted as Go writes it", async () => {
    const inner = JSON.stringify('{"o": {"z": 1.50, "a": "<"}, "n": 1e3}');
    const t = await withKv1(`{"v":1.10,"small":1e-7,"deep":{"v":1.10},"text":${inner}}`);
    await t.externalSecret("app", {
      dataFrom: [{ extract: { key: "app", property: "text" } }],
      data: [entry("v", "app"), entry("small", "app"), entry("deep", "app", "deep.v")],
    });
    await t.holds("app", { v: "1.10", small: "1e-7", deep: "1.1", o: '{"a":"\\u003c","z":1.5}', n: "1000" });
  });

  test("fake: a property that is no path is taken as a name", differs("accepts-more"), async () => {
    const t = await world.tenant();
    await t.store(t.ns, { fake: { data: [{ key: "app", value: '{"a.b":"one"}' }] } });
    await t.externalSecret("app", { secretStoreRef: { name: t.ns }, data: [entry("key", "app", "a.b")] });
    await t.holds("app", { key: "one" });
  });

  test("an extracted integer keeps every digit", differs("large-integers"), async () => {
    const t = await withKv1('{"id":12345678901234567891}');
    await t.externalSecret("app", { dataFrom: [{ extract: { key: "app" } }] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ id: "12345678901234567891" });
  });

  async function rendered(literal) {
    const t = await world.tenant();
    await t.put("app", { a: "1" });
    await t.externalSecret("app", {
      data: [entry("a", t.key())],
      target: { template: { templateFrom: [{ literal }] } },
    });
    await t.ready("app");
    return t.data("app");
  }

  test("null in a templateFrom map is empty", async () =>
    expect(await rendered("a: null\nb: ~\nc:\nd: 'null'")).toEqual({ a: "", b: "", c: "", d: "null" }));

  test("other scalars in a templateFrom map keep their spelling", differs("template-scalars"), async () =>
    expect(await rendered("a: 007\nb: yes")).toEqual({ a: "007", b: "yes" }),
  );

  test("fake: nearly-JSON, repeated names, paths before names, and names that are converted before a rewrite", async () => {
    const t = await world.tenant();
    const values = {
      pasted: '{"pem": "a\nb",}',
      repeated: '{"a":"1","a":"2"}',
      dotted: '{"a.b":"literal","a":{"b":"nested"}}',
      "/app/a": "found",
    };
    await t.store("fake", { fake: { data: Object.entries(values).map(([key, value]) => ({ key, value })) } });
    await t.externalSecret("app", {
      secretStoreRef: { name: "fake" },
      dataFrom: [
        {
          find: { path: "elsewhere", name: { regexp: "^/app" } },
          rewrite: [{ regexp: { source: "^_app_", target: "x-" } }],
        },
      ],
      data: [entry("pem", "pasted"), entry("a", "repeated"), entry("a.b", "dotted")],
    });
    await t.holds("app", { pem: "a\nb", a: "1", "a.b": "nested", "x-a": "found" });
  });

  test("kubernetes: find ignores its path, and its name beside tags; absent labels are null", async () => {
    const { t, remote, secretStoreRef } = await withRemoteNamespace(world, ["get", "list"]);
    await remote.secret("db", { a: "1" });
    await remote.secret("tagged", { b: "2" }, { labels: { shared: "yes" } });
    await t.externalSecret("app", {
      secretStoreRef,
      dataFrom: [
        { find: { path: "other", name: { regexp: "^db$" } } },
        { find: { tags: { shared: "yes" }, name: { regexp: "none" } } },
      ],
      data: [entry("labels", "db", "labels", { metadataPolicy: "Fetch" })],
    });
    await t.holds("app", { db: '{"a":"1"}', tagged: '{"b":"2"}', labels: "null" });
  });

  test("kubernetes: find leaves out a binary Secret, and names it", differs("binary-find"), async () => {
    const { t, remote, secretStoreRef } = await withRemoteNamespace(world, ["get", "list"]);
    await remote.secret("app-text", { a: "1" });
    await remote.secret("app-binary", { a: Buffer.of(255) });
    const find = (regexp) => ({ secretStoreRef, dataFrom: [{ find: { name: { regexp } } }] });
    await t.externalSecret("app", find("^app"));
    await t.ready("app");
    expect(await t.data("app")).toEqual({ "app-text": '{"a":"1"}' });
    await t.event("app", "LeftOut", /"app-binary" holds bytes/);
    await t.externalSecret("app", { ...find("binary"), target: { deletionPolicy: "Delete" } });
    await t.failing("app", /every match was left out/);
    expect(await t.data("app")).toBeDefined();
  });

  test("a store that can read nothing is not valid", async () => {
    const { t } = await withRemoteNamespace(world, ["list"]);
    await t.store("bao", { openBao: t.vaultProvider({ path: "nowhere" }).vault });
    expect((await t.failing("remote", /may not "get" secrets/, "SecretStore")).reason).toBe("InvalidProviderConfig");
    expect((await t.failing("bao", /no secrets engine/, "SecretStore")).reason).toBe("InvalidProviderConfig");
  });

  test("a Vault token has identity_policies, and a changed generator is followed at the next sync", async () => {
    const t = await world.tenant();
    await tokenGenerator(t);
    const template = { data: { p: "{{ .identity_policies }}", ttl: "{{ .lease_duration }}" } };
    const spec = {
      refreshPolicy: "OnChange",
      dataFrom: [generated("VaultDynamicSecret", "token")],
      target: { template },
    };
    for (const seconds of ["600", "900"]) {
      await t.patch("VaultDynamicSecret", "token", { spec: { parameters: { ttl: seconds } } });
      await t.settled();
      await t.externalSecret("app", spec, { labels: { seconds } });
      await t.holds("app", { p: "", ttl: seconds });
    }
  });

  // KV v1 stands in for a database engine: it gives the same fields, and no lease.
  test("a static role is read again once Vault has rotated it", differs("credential-end"), async () => {
    const role = (password, ttl) => ({ password, ttl, last_vault_rotation: "2026-01-01T00:00:00Z" });
    const t = await withKv1(JSON.stringify(role("one", 2)));
    await t.generator("VaultDynamicSecret", "role", { provider: t.vaultProvider().vault, path: `${t.ns}/app` });
    await t.externalSecret("app", { dataFrom: [generated("VaultDynamicSecret", "role")] });
    await t.holds("app", expect.objectContaining({ password: "one" }));
    await t.ready("app");
    await t.settled();
    await t.vault.request("POST", `${t.ns}/app`, role("two", 3600));
    await t.holds("app", expect.objectContaining({ password: "two" }));
  });

  test("target.manifest fills a ConfigMap, heals it, and deletes it with its values", async () => {
    const t = await world.tenant();
    await t.put("app", { host: "db", password: "one" });
    const manifest = { apiVersion: "v1", kind: "ConfigMap" };
    const dataFrom = [{ extract: { key: t.key() } }];
    const holds = (name, data) => eventually(async () => expect((await t.get("ConfigMap", name))?.data).toEqual(data));
    await t.externalSecret("plain", { dataFrom, target: { manifest, deletionPolicy: "Delete" } });
    const template = { mergePolicy: "Merge", data: { url: "pg://{{ .host }}" } };
    await t.externalSecret("app", { dataFrom, target: { manifest, template } });
    await holds("app", { url: "pg://db" });
    expect(conditionOf(await t.ready("app")).reason).toBe("ResourceSynced");
    expect((await t.get("ConfigMap", "app")).metadata).toMatchObject({
      ownerReferences: [{ kind: "ExternalSecret", name: "app" }],
      annotations: {
        "reconcile.external-secrets.io/data-hash": "68c4c3c5272e48a276345c6eaf7d3df5416ef9cbf20244723330f466",
      },
    });
    await t.patch("ConfigMap", "app", { data: { url: "edited" } });
    await holds("app", { url: "pg://db" });
    await holds("plain", { host: "db", password: "one" });
    expect(await t.data("plain")).toBeUndefined();
    await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
    await t.force("plain");
    await holds("plain", undefined);
  });
}
