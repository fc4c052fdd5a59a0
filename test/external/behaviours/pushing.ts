import { expect, test } from "vitest";
import { eventually } from "../../support/index.ts";
import { conditionOf, type World } from "../world.ts";

export const to = (remoteKey, property?, secretKey = property, more = {}) => ({
  match: { secretKey, remoteRef: { remoteKey, property } },
  ...more,
});

export function pushing(world: World) {
  async function setUp() {
    const t = await world.tenant();
    await t.secret("source", { user: "shop", password: "one" });
    return {
      t,
      async push(spec, name = "push") {
        await t.pushSecret(name, spec);
        return t.ready(name, "PushSecret");
      },
      has: (name, data) => eventually(async () => expect((await t.stored(name))?.data).toEqual(data)),
    };
  }

  test("a change of the source is pushed at once, in one write that keeps other properties and metadata", async () => {
    const { t, push, has } = await setUp();
    const { status, metadata } = await push({ data: [to(t.key(), "user"), to(t.key(), "password")] });
    expect(Object.keys(status.syncedPushSecrets["SecretStore/vault"])).toEqual([
      `${t.key()}/password`,
      `${t.key()}/user`,
    ]);
    expect([conditionOf({ status }).reason, metadata.finalizers]).toEqual(["Synced", undefined]);
    const first = await t.stored("app");
    expect(first.metadata).toMatchObject({ version: 1, custom_metadata: { "managed-by": "external-secrets" } });

    const tags = { ...first.metadata.custom_metadata, team: "shop" };
    await t.vault.request("POST", `secret/metadata/${t.key()}`, { custom_metadata: tags, cas_required: true });
    await t.vault.request("POST", `secret/data/${t.key()}`, {
      data: { ...first.data, port: 5432 },
      options: { cas: 1 },
    });
    await t.secret("source", { user: "shop", password: "two" });
    await has("app", { user: "shop", password: "two", port: 5432 });
    await t.refresh("push", "PushSecret");
    expect((await t.stored("app")).metadata).toMatchObject({ version: 3, custom_metadata: tags });
    await t.remove("PushSecret", "push");
    await t.settled();
    expect(await t.stored("app")).toBeDefined();
  });

  test("a whole Secret, a template, dataTo and selectors each reach their place", async () => {
    const { t, push, has } = await setUp();
    await t.secret("source", { user: "shop", password: "one" }, { labels: { push: "yes" } });
    await t.store("labelled", t.vaultProvider(), {}, { labels: { push: "yes" } });
    const selector = { matchLabels: { push: "yes" } };
    await push({
      secretStoreRefs: [{ labelSelector: selector }],
      selector: { secret: { selector } },
      template: { data: { json: '{"url": "pg://{{ .user }}", "n": 1.50}' } },
      data: [to(t.key("whole"))],
      dataTo: [
        {
          storeRef: { name: "labelled" },
          match: { regexp: "^json$" },
          rewrite: [{ regexp: { source: "^", target: `${t.ns}/` } }],
        },
        { storeRef: { labelSelector: selector }, match: { regexp: "^(user|password)$" }, remoteKey: t.key("bundle") },
      ],
    });
    await has("whole", { user: "shop", password: "one", json: expect.any(String) });
    await has("json", { url: "pg://shop", n: 1.5 });
    await has("bundle", { user: "shop", password: "one" });
    await t.refresh("push", "PushSecret");
    expect((await t.stored("json")).metadata.version).toBe(1);
  });

  test("bytes that Vault cannot hold, an absent key and a duplicate destination are refused", async () => {
    const { t } = await setUp();
    await t.secret("source", { user: "shop", binary: Buffer.of(0xff, 0xfe), json: '{"id":9007199254740993}' });
    const cases = {
      key: [[to(t.key(), "binary")], /not UTF-8/],
      whole: [[to(t.key())], /"binary" is not UTF-8/],
      bare: [[to(t.key(), undefined, "user")], /not a JSON object.*Set remoteRef.property/],
      rounded: [[to(t.key(), undefined, "json")], /a number that KV v2 would round/],
      absent: [[to(t.key(), "pin")], /no key "pin"/],
      twice: [[to(t.key(), "user"), to(t.key(), "user", "binary")], /two values would be pushed/],
    };
    for (const [name, [data, message]] of Object.entries(cases)) {
      await t.pushSecret(name, { data });
      expect((await t.failing(name, message, "PushSecret")).reason).toBe("Errored");
    }
    await expect(t.vault.request("GET", `secret/metadata/${t.key()}`)).rejects.toThrow("404");
  });

  test("a secret that is a stranger's, or another namespace's, is neither written nor deleted", async () => {
    const [{ t }, other] = await Promise.all([setUp(), setUp()]);
    await t.put("app", { password: "precious" });
    await other.t.secret("source", { password: "theirs" });
    await other.push({ data: [to(t.key("taken"), "password")] });
    await t.pushSecret("push", { deletionPolicy: "Delete", data: [to(t.key(), "password")] });
    await t.pushSecret("taken", { deletionPolicy: "Delete", data: [to(t.key("taken"), "password")] });
    await t.failing("push", /was not pushed, so it is left alone/, "PushSecret");
    await t.failing("taken", /pushed from another namespace/, "PushSecret");
    await t.patch("PushSecret", "push", { spec: { updatePolicy: "IfNotExists" } });
    await t.ready("push", "PushSecret");
    for (const name of ["push", "taken"]) await t.remove("PushSecret", name).then(() => t.gone("PushSecret", name));
    expect([(await t.stored("app")).data, (await t.stored("taken")).data]).toEqual([
      { password: "precious" },
      { password: "theirs" },
    ]);
  });

  test("a secret that upstream pushed is ours, and IfNotExists fills only what is absent", async () => {
    const { t, push, has } = await setUp();
    await t.put("app", { password: "older" });
    // Upstream put the mark here for a key that repeats the store's path.
    await t.vault.request("POST", `secret/metadata/secret/${t.key()}`, {
      custom_metadata: { "managed-by": "external-secrets" },
    });
    await push({
      updatePolicy: "IfNotExists",
      data: [to(`secret/${t.key()}`, "user"), to(`secret/${t.key()}`, "password")],
    });
    await has("app", { user: "shop", password: "older" });
  });

  test("Delete removes a dropped entry, a deleted source's values, and the rest with the PushSecret", async () => {
    const { t, push, has } = await setUp();
    const { metadata } = await push({ deletionPolicy: "Delete", data: [to(t.key(), "user"), to(t.key(), "password")] });
    expect(metadata.finalizers).toEqual(["pushsecret.externalsecrets.io/finalizer"]);
    await push({ deletionPolicy: "Delete", data: [to(t.key(), "user")] });
    await has("app", { user: "shop" });
    await t.remove("Secret", "source");
    expect((await t.failing("push", /does not exist/, "PushSecret")).reason).toBe("SourceDeleted");
    await has("app", undefined);
    await t.secret("source", { user: "again" });
    await has("app", { user: "again" });
    await t.ready("push", "PushSecret");

    await eventually(async () =>
      expect((await t.get("SecretStore", "vault")).metadata.finalizers).toEqual([
        "secretstore.externalsecrets.io/finalizer",
      ]),
    );
    await t.remove("SecretStore", "vault");
    await t.remove("PushSecret", "push");
    await Promise.all([t.gone("PushSecret", "push"), t.gone("SecretStore", "vault")]);
    await has("app", undefined);
  });

  test("another store, another spelling or another PushSecret for the same place deletes nothing", async () => {
    const { t, push } = await setUp();
    await t.vaultStore("other", { server: t.vault.url.replace("127.0.0.1", "localhost"), path: undefined });
    await push({ deletionPolicy: "Delete", data: [to(t.key(), "password")] });
    const moved = {
      deletionPolicy: "Delete",
      secretStoreRefs: [{ name: "other" }],
      data: [to(`secret/${t.key()}`, "password")],
    };
    expect(Object.keys((await push(moved)).status.syncedPushSecrets)).toEqual(["SecretStore/other"]);
    await push(moved, "successor");
    await t.remove("PushSecret", "push");
    await t.gone("PushSecret", "push");
    expect(await t.stored("app")).toMatchObject({ data: { password: "one" }, metadata: { version: 1 } });
    await push({ ...moved, data: [to(`secret/${t.key("elsewhere")}`, "password")] }, "successor");
    expect(await t.stored("app")).toBeUndefined();
  });

  test("a generated value is pushed once, reaches an added entry unchanged, and changes when asked", async () => {
    const { t, push } = await setUp();
    await t.generator("Password", "pw");
    const selector = { generatorRef: { kind: "Password", name: "pw" } };
    await push({ selector, data: [to(t.key(), "password")] });
    const { data } = await t.stored("app");
    await push({ selector, data: [to(t.key(), "password"), to(t.key("copy"), "password")] });
    expect([(await t.stored("app")).data, (await t.stored("copy")).data]).toEqual([data, data]);
    await t.refresh("push", "PushSecret");
    expect((await t.stored("app")).data).not.toEqual(data);
    expect((await t.stored("copy")).data).toEqual((await t.stored("app")).data);
  });

  test("an edit after a refresh is no request for new values", async () => {
    const { t, push } = await setUp();
    await t.generator("Password", "pw");
    await push({ selector: { generatorRef: { kind: "Password", name: "pw" } }, data: [to(t.key(), "password")] });
    await t.refresh("push", "PushSecret");
    const { status } = await t.patch("PushSecret", "push", { metadata: { labels: { team: "shop" } } });
    await eventually(async () =>
      expect((await t.get("PushSecret", "push")).status.syncedResourceVersion).not.toBe(status.syncedResourceVersion),
    );
    expect((await t.stored("app")).metadata.version).toBe(2);
  });

  test.for([
    { kind: "SSHKey", spec: { keyType: "ed25519" }, first: "privateKey", added: "publicKey" },
    { kind: "Password", template: { data: { url: "pg://{{ .password }}" } }, first: "url", added: "password" },
  ])(
    "a $added that would not match the pushed $first waits for a refresh",
    async ({ kind, spec, template, first, added }) => {
      const { t } = await setUp();
      await t.generator(kind, "made", spec);
      const declare = (...keys) =>
        t.pushSecret("push", {
          selector: { generatorRef: { kind, name: "made" } },
          template,
          data: keys.map((key) => to(t.key(), key)),
        });
      await declare(first);
      await t.ready("push", "PushSecret");
      const before = await t.stored("app");
      await declare(first, added);
      await t.failing("push", /would not match the others/, "PushSecret");
      expect(await t.stored("app")).toEqual(before);
      await t.refresh("push", "PushSecret");
      const { data, metadata } = await t.stored("app");
      expect([Object.keys(data).length, data[first] === before.data[first], metadata.version]).toEqual([2, false, 2]);
    },
  );

  test("a mark on a longer name does not hand over a stranger's secret", async () => {
    const { t, push } = await setUp();
    await t.put("app", { password: "precious" });
    await push({ data: [to(`secret/secret/${t.key()}`, "password")] }, "longer");
    await t.pushSecret("push", { data: [to(`secret/${t.key()}`, "password")] });
    await t.failing("push", /was not pushed/, "PushSecret");
    expect((await t.stored("app")).data).toEqual({ password: "precious" });
  });

  test("KV v1 keeps every digit of a number, and its mark's field is not pushed to", async () => {
    const { t, push } = await setUp();
    await t.mount("1");
    await t.vaultStore("vault", { path: t.ns, version: "v1" });
    const headers = { "x-vault-token": t.vault.token };
    for (const id of ["9007199254740992", "9007199254740993"]) {
      await t.secret("source", { json: `{"id":${id}}` });
      await push({ data: [to("app", undefined, "json")] });
      await eventually(async () =>
        expect(await (await fetch(`${t.vault.url}/v1/${t.ns}/app`, { headers })).text()).toContain(id),
      );
    }
    await t.pushSecret("mark", { data: [to("app", "custom_metadata", "json")] });
    await t.failing("mark", /marks a pushed secret/, "PushSecret");
  });

  test("the manual's Vault policies are enough to push, find and delete", async () => {
    const { t, push, has } = await setUp();
    const rights = (name, data, metadata) =>
      t.limitedTo({ [`secret/data/${t.ns}/*`]: data, [`secret/metadata/${t.ns}/*`]: metadata }, name);
    const write = ["read", "create", "update"];
    await t.vaultStore("pusher", { auth: await rights("pusher", write, [...write, "delete"]) });
    await t.vaultStore("finder", { auth: await rights("finder", ["read"], ["list"]) });
    await push({ secretStoreRefs: [{ name: "pusher" }], deletionPolicy: "Delete", data: [to(t.key(), "password")] });
    await t.externalSecret("found", { secretStoreRef: { name: "finder" }, dataFrom: [{ find: { path: t.ns } }] });
    await t.holds("found", { [`${t.ns}_app`]: '{"password":"one"}' });
    await t.remove("PushSecret", "push");
    await has("app", undefined);
  });
}
