import { expect, test } from "vitest";
import { differs, eventually, extension, onPeer } from "../../support/index.ts";
import { conditionOf, entry, type World } from "../world.ts";

export const to = (remoteKey, property?, secretKey = property, more = {}) => ({
  match: { secretKey, remoteRef: { remoteKey, property } },
  ...more,
});

/** The part of an entry that gives a store its options. */
export const withOptions = (spec) => ({
  metadata: { apiVersion: "kubernetes.external-secrets.io/v1alpha1", kind: "PushSecretMetadata", spec },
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

  test(
    "a change of the source is pushed at once, in one write that keeps other properties and metadata",
    differs("wakes-at-once"),
    async () => {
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
    },
  );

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
          storeRef: onPeer ? { labelSelector: selector } : { name: "labelled" },
          match: { regexp: "^json$" },
          rewrite: [{ regexp: { source: "^", target: `${t.ns}/` } }],
        },
      ],
    });
    await has("whole", { user: "shop", password: "one", json: expect.any(String) });
    await has("json", { url: "pg://shop", n: 1.5 });
    await t.refresh("push", "PushSecret");
    // The peer takes 1.50 for a change from 1.5, and writes at each refresh.
    if (!onPeer) expect((await t.stored("json")).metadata.version).toBe(1);
  });

  test("a dataTo bundle is pushed beside an entry for the whole Secret", differs("bundle-beside-whole"), async () => {
    const { t, push } = await setUp();
    const bundle = { storeRef: { name: "vault" }, match: { regexp: "^user$" }, remoteKey: t.key("bundle") };
    await push({ data: [to(t.key("whole"))], dataTo: [bundle] });
    expect((await t.stored("bundle"))?.data).toEqual({ user: "shop" });
  });

  test("an entry that fails holds up no other remote secret", differs("partial-push"), async () => {
    const { t } = await setUp();
    await t.pushSecret("push", { data: [to(t.key("bare"), undefined, "user"), to(t.key(), "password")] });
    await t.failing("push", /not a JSON object/, "PushSecret");
    expect((await t.stored("app"))?.data).toEqual({ password: "one" });
  });

  test("a whole Secret reaches a fake store as JSON", differs("fake-pushes"), async () => {
    const { t, push } = await setUp();
    await t.store(t.ns, { fake: { data: [] } });
    await push({ secretStoreRefs: [{ name: t.ns }], data: [to("app")] });
    await t.externalSecret("app", { secretStoreRef: { name: t.ns }, data: [entry("whole", "app", "")] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ whole: '{"password":"one","user":"shop"}' });
  });

  test(
    "bytes that Vault cannot hold, an absent key and a duplicate destination are refused",
    differs("exact-pushes"),
    async () => {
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
    },
  );

  test(
    "a secret that is a stranger's, or another namespace's, is neither written nor deleted",
    differs("one-holder"),
    async () => {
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
    },
  );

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

  test(
    "Delete removes a dropped entry, a deleted source's values, and the rest with the PushSecret",
    differs("wakes-at-once"),
    async () => {
      const { t, push, has } = await setUp();
      const { metadata } = await push({
        deletionPolicy: "Delete",
        data: [to(t.key(), "user"), to(t.key(), "password")],
      });
      expect(metadata.finalizers).toEqual(["pushsecret.externalsecrets.io/finalizer"]);
      await push({ deletionPolicy: "Delete", data: [to(t.key(), "user")] });
      await has("app", { user: "shop" });
      await t.remove("Secret", "source");
      expect((await t.failing("push", /does not exist/, "PushSecret")).reason).toBe("SourceDeleted");
      await t.force("push", "PushSecret");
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
    },
  );

  test(
    "another store, another spelling or another PushSecret for the same place deletes nothing",
    differs("one-holder"),
    async () => {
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
    },
  );

  test(
    "a generated value is pushed once, reaches an added entry unchanged, and changes when asked",
    differs("keeps-generated"),
    async () => {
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
    },
  );

  test("an edit after a refresh is no request for new values", differs("keeps-generated"), async () => {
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
    differs("keeps-generated"),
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

  test(
    "KV v1 keeps every digit of a number, and its mark's field is not pushed to",
    differs("exact-pushes"),
    async () => {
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
    },
  );

  test("the manual's Vault policies are enough to push, find and delete", extension, async () => {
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

  test("with refreshInterval 0, only an edit of the PushSecret touches the store again", async () => {
    const { t, push, has } = await setUp();
    await push({ refreshInterval: "0s", deletionPolicy: "Delete", data: [to(t.key(), "password")] });
    await push({ data: [to(t.key("witness"), "password")] }, "witness");
    await t.put("app", { password: "rotated" });
    await t.secret("source", { password: "two" });
    await t.nudge("witness", "PushSecret");
    await has("witness", { password: "two" });
    await t.remove("Secret", "source");
    await t.nudge("witness", "PushSecret");
    await t.failing("witness", /does not exist/, "PushSecret");
    await t.secret("source", { password: "three" });
    await has("witness", { password: "three" });
    await t.settled();
    expect(await t.stored("app")).toMatchObject({ data: { password: "rotated" }, metadata: { version: 2 } });
    await t.refresh("push", "PushSecret");
    await has("app", { password: "three" });
  });

  test(
    "a source or a key that is absent between two refreshes keeps its history in the store",
    differs("wakes-at-once"),
    async () => {
      const { t, push, has } = await setUp();
      const spec = {
        deletionPolicy: "Delete",
        dataTo: [{ storeRef: { name: "vault" }, rewrite: [{ regexp: { source: "^", target: `${t.ns}/` } }] }],
      };
      await t.secret("source", { a: '{"n":1}', b: '{"n":1}' });
      await push(spec);
      await t.remove("Secret", "source");
      await t.failing("push", /does not exist/, "PushSecret");
      await t.secret("source", { a: '{"n":2}' });
      await has("a", { n: 2 });
      await t.ready("push", "PushSecret");
      expect([(await t.stored("a")).metadata.version, (await t.stored("b"))?.data]).toEqual([2, { n: 1 }]);
      await push({ ...spec, refreshInterval: "2s" });
      await has("b", undefined);
      await t.remove("Secret", "source");
      await has("a", undefined);
    },
  );

  test.for([
    { title: "one property", first: "password", second: "password" },
    { title: "a whole secret, then a property", first: undefined, second: "password" },
    { title: "a property, then the whole secret", first: "password", second: undefined },
    { title: "one property through two stores", first: "password", second: "password", store: "other" },
  ])(
    "$title: the second PushSecret is refused until the holder goes",
    differs("one-holder"),
    async ({ first, second, store = "vault" }) => {
      const { t, push, has } = await setUp();
      await t.vaultStore("other", { path: undefined });
      await t.secret("source", { password: "one" });
      await t.secret("rival", { password: "two" });
      await push({ data: [to(t.key(), first)] }, "holder");
      await t.pushSecret("second", {
        secretStoreRefs: [{ name: store }],
        selector: { secret: { name: "rival" } },
        data: [to(`secret/${t.key()}`, second)],
      });
      await t.failing("second", new RegExp(`held by PushSecret "${t.ns}/holder"`), "PushSecret");
      await t.refresh("holder", "PushSecret");
      expect(await t.stored("app")).toMatchObject({ data: { password: "one" }, metadata: { version: 1 } });
      await t.remove("PushSecret", "holder");
      await has("app", { password: "two" });
    },
  );

  test("of PushSecrets that are applied together, one becomes the holder", differs("one-holder"), async () => {
    const { t } = await setUp();
    const names = ["a", "b", "c", "d"];
    await t.secret("source", Object.fromEntries(names.map((name) => [name, name])));
    await Promise.all(names.map((name) => t.pushSecret(name, { data: [to(t.key(), "password", name)] })));
    const { data } = await eventually(async () => (await t.stored("app")) ?? expect.unreachable());
    for (const name of names.filter((name) => name !== data.password))
      await t.failing(name, new RegExp(`held by PushSecret "${t.ns}/${data.password}"`), "PushSecret");
    expect((await t.stored("app")).metadata.version).toBe(1);
  });

  test(
    "a PushSecret that agreed with the holder is refused once their values differ",
    differs("one-holder"),
    async () => {
      const { t, push } = await setUp();
      await t.secret("copy", { password: "one" });
      await push({ data: [to(t.key(), "password")] }, "holder");
      await push({ selector: { secret: { name: "copy" } }, data: [to(t.key(), "password")] }, "second");
      await t.secret("source", { password: "two" });
      await t.failing("second", /held by PushSecret ".*holder"/, "PushSecret");
      expect((await t.stored("app")).data).toEqual({ password: "two" });
    },
  );

  test("a store that is being deleted is still validated while a PushSecret holds it", async () => {
    const { t, push } = await setUp();
    await push({ deletionPolicy: "Delete", data: [to(t.key(), "password")] });
    await eventually(async () => expect((await t.get("SecretStore", "vault")).metadata.finalizers).toHaveLength(1));
    await t.remove("SecretStore", "vault");
    await t.secret("root", { token: "revoked" });
    await t.nudge("vault", "SecretStore");
    await t.failing("vault", /403/, "SecretStore");
  });

  test("a selector that matches no Secret is Synced and removes nothing, and another store's push options are ignored by Vault", async () => {
    const { t, push, has } = await setUp();
    const metadata = {
      apiVersion: "kubernetes.external-secrets.io/v1alpha1",
      kind: "PushSecretMetadata",
      spec: { description: "for AWS" },
    };
    const selector = { secret: { selector: { matchLabels: { push: "yes" } } } };
    await push({ selector, deletionPolicy: "Delete", data: [to(t.key(), "password", "password", { metadata })] });
    await t.secret("source", { password: "one" }, { labels: { push: "yes" } });
    await t.nudge("push", "PushSecret");
    await has("app", { password: "one" });
    await t.remove("Secret", "source");
    await t.settled();
    await t.refresh("push", "PushSecret");
    await has("app", { password: "one" });
  });

  test("the properties ca and ca.crt can have different holders", async () => {
    const { t, push, has } = await setUp();
    await t.secret("source", { ca: "1", "ca.crt": "2" });
    await push({ data: [to(t.key(), "ca")] }, "one");
    await push({ data: [to(t.key(), "ca.crt")] }, "two");
    await has("app", { ca: "1", "ca.crt": "2" });
  });

  test("a dataTo rewrite may drop some keys", differs("accepts-more"), async () => {
    const { t, push, has } = await setUp();
    await t.secret("source", { kept: '{"n":"1"}', skip: '{"n":"2"}' });
    const rewrite = [
      { regexp: { source: "^skip$", target: "" } },
      { regexp: { source: "^(.+)$", target: t.key("${1}") } },
    ];
    await push({ dataTo: [{ storeRef: { name: "vault" }, rewrite }] });
    await has("kept", { n: "1" });
    expect(await t.stored("skip")).toBeUndefined();
  });

  test("a generated value outlives the renaming of its store", differs("keeps-generated"), async () => {
    const { t, push } = await setUp();
    await t.generator("Password", "pw");
    const spec = { selector: { generatorRef: { kind: "Password", name: "pw" } }, data: [to(t.key(), "password")] };
    await push(spec, "push");
    const before = await t.stored("app");
    await t.vaultStore("renamed", {});
    await t.remove("SecretStore", "vault");
    await t.gone("SecretStore", "vault");
    await push({ ...spec, secretStoreRefs: [{ name: "renamed" }] }, "push");
    expect((await t.stored("app")).data).toEqual(before.data);
  });

  test.for(['{{ index . "password" }}', "{{ range . }}{{ . }}{{ end }}"])(
    "a password that was pushed only as %s is not joined by another, until a refresh makes both",
    differs("keeps-generated"),
    async (text) => {
      const { t, push } = await setUp();
      await t.generator("Password", "pw");
      const spec = (...keys) => ({
        refreshInterval: "0s",
        selector: { generatorRef: { kind: "Password", name: "pw" } },
        template: { data: { url: `pg://${text}` } },
        data: keys.map((key) => to(t.key(), key)),
      });
      await push(spec("url"), "push");
      await t.pushSecret("push", spec("url", "password"));
      await t.failing("push", /cannot be read back/, "PushSecret");
      await t.refresh("push", "PushSecret");
      const { url, password } = (await t.stored("app")).data;
      expect(url).toBe(`pg://${password}`);
    },
  );

  test(
    "a PushSecret that pushes nothing of what it declares is not Ready",
    differs("nothing-is-not-ready"),
    async () => {
      const { t } = await setUp();
      await t.generator("Password", "pw");
      await t.put("theirs", { password: "precious" });
      const storeRef = { name: "vault" };
      const cases = {
        unmatched: [{ dataTo: [{ storeRef, match: { regexp: "^none$" } }] }, /dataTo matches no key/],
        emptied: [{ dataTo: [{ storeRef, rewrite: [{ regexp: { source: "(.+)", target: "$1_PROD" } }] }] }, /empty/],
        storeless: [{ dataTo: [{ storeRef: { labelSelector: { matchLabels: { no: "store" } } } }] }, /matches none/],
        stranger: [
          { selector: { generatorRef: { kind: "Password", name: "pw" } }, data: [to(t.key("theirs"), "password")] },
          /was not pushed/,
        ],
      };
      for (const [name, [spec, message]] of Object.entries(cases)) {
        await t.pushSecret(name, spec);
        await t.failing(name, message, "PushSecret");
      }
    },
  );

  test.for(["Replace", "IfNotExists"])(
    "under %s, edits, a failing store and an added entry all make do with one credential",
    differs("keeps-generated"),
    async (updatePolicy) => {
      const { t, push, has } = await setUp();
      await t.vault.request("POST", `auth/token/roles/${t.ns}`, {});
      const path = `auth/token/create/${t.ns}`;
      const { vault: provider } = t.vaultProvider();
      const parameters = { ttl: "1h", policies: ["default"] };
      await t.generator("VaultDynamicSecret", "token", {
        provider,
        path,
        method: "POST",
        resultType: "Auth",
        parameters,
      });
      await t.vaultStore("late", { path: t.ns });
      const spec = {
        updatePolicy,
        secretStoreRefs: [{ name: "vault" }, { name: "late" }],
        selector: { generatorRef: { kind: "VaultDynamicSecret", name: "token" } },
        data: [to(t.key(), "client_token"), to(t.key(), "accessor")],
      };
      await t.pushSecret("push", spec);
      await t.failing("push", /no secrets engine/, "PushSecret");
      // IfNotExists must hear from every store before it knows that a value is due.
      expect(await t.audit(path)).toHaveLength(updatePolicy === "Replace" ? 1 : 0);
      await t.mount();
      await t.pushSecret("push", spec, { labels: { team: "shop" } });
      await t.ready("push", "PushSecret");
      const { data } = await t.stored("app");
      await push({ ...spec, refreshInterval: "2h" });
      await push({ ...spec, data: [...spec.data, to(t.key("copy"), "accessor")] });
      await has("copy", { accessor: data.accessor });
      if (updatePolicy === "IfNotExists") await t.refresh("push", "PushSecret");
      const late = await t.vault.request("GET", `${t.ns}/data/app`);
      expect([(await t.stored("app")).data, late.data.data]).toEqual([data, data]);
      expect(await t.audit(path)).toHaveLength(1);
    },
  );

  test("a key pair that lost one half in the store is replaced whole", async () => {
    const { t, push } = await setUp();
    await t.generator("SSHKey", "pair", { keyType: "ed25519" });
    const spec = {
      selector: { generatorRef: { kind: "SSHKey", name: "pair" } },
      data: [to(t.key(), "privateKey"), to(t.key(), "publicKey")],
    };
    await push(spec);
    const { publicKey } = (await t.stored("app")).data;
    await t.put("app", { publicKey });
    await push({ ...spec, refreshInterval: "2h" });
    const { data } = await t.stored("app");
    expect([Object.keys(data), data.publicKey === publicKey]).toEqual([["privateKey", "publicKey"], false]);
  });

  test(
    "an edited template is rendered from the stored values, or reported when they are not there",
    differs("keeps-generated"),
    async () => {
      const { t, push, has } = await setUp();
      await t.generator("Password", "pw");
      const spec = (name, scheme, ...keys) => ({
        selector: { generatorRef: { kind: "Password", name: "pw" } },
        template: { data: { url: `${scheme}://{{ .password }}` } },
        data: keys.map((key) => to(t.key(name), key)),
      });
      await push(spec("app", "pg", "url", "password"));
      const { password } = (await t.stored("app")).data;
      await push(spec("app", "mysql", "url", "password"));
      await has("app", { password, url: `mysql://${password}` });

      await push(spec("hidden", "pg", "url"), "hidden");
      await push({ ...spec("hidden", "pg", "url"), refreshInterval: "2h" }, "hidden");
      await t.pushSecret("hidden", spec("hidden", "mysql", "url"));
      await t.failing("hidden", /cannot be read back/, "PushSecret");
      expect((await t.stored("hidden")).metadata.version).toBe(1);
    },
  );
}
