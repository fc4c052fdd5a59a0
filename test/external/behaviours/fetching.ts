import { expect, test } from "vitest";
import { eventually, extension, onPeer } from "../../support/index.ts";
import { base64, entry, serve, type World } from "../world.ts";

export function fetching(world: World) {
  test("properties, whole secrets, versions and metadata are spelt as External Secrets Operator spells them", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "old" });
    await t.put("app", { password: "a<b", "a.b": "literal", a: { b: "nested", c: [1, true] }, port: 5432, none: null });
    await t.vault.request("POST", `secret/metadata/${t.key()}`, { custom_metadata: { team: "shop" } });
    await t.externalSecret("app", {
      data: [
        entry("password", t.key()),
        entry("literal", `secret/${t.key()}`, "a.b"),
        entry("item", `secret/data/${t.key()}`, "a.c.1"),
        entry("a", t.key()),
        entry("port", t.key()),
        entry("none", t.key()),
        entry("whole", t.key(), ""),
        entry("old", t.key(), "password", { version: "1" }),
        entry("team", t.key(), "team", { metadataPolicy: "Fetch" }),
      ],
    });
    await t.holds("app", {
      password: "a<b",
      literal: "literal",
      item: "true",
      a: '{"b":"nested","c":[1,true]}',
      port: "5432",
      none: "",
      whole: '{"a":{"b":"nested","c":[1,true]},"a.b":"literal","none":null,"password":"a\\u003cb","port":5432}',
      old: "old",
      team: "shop",
    });
    const { status } = await t.ready("app");
    expect(status).toMatchObject({
      binding: { name: "app" },
      conditions: [{ reason: "SecretSynced", message: "secret synced" }],
    });
    const reads = (await t.audit(`secret/data/${t.key()}`)).filter(({ request }) => request.operation === "read");
    if (!onPeer) expect(reads, "one read of the path, and one of the pinned version").toHaveLength(2);
    expect((await t.ready("vault", "SecretStore")).status).toMatchObject({
      capabilities: "ReadWrite",
      conditions: [{ reason: "Valid" }],
    });
  });

  test("extract, find, rewrite and decoding combine, and later entries win", async () => {
    const t = await world.tenant();
    const binary = Buffer.from([0, 255, 254]);
    await t.put("app", { "db/user": "shop", shared: "from extract", constructor: "legal" });
    await t.put("team/a", { x: "1" });
    await t.put("team/deep/b", { y: "2" });
    await t.put("team/gone", { z: "3" });
    await t.put("encoded", { bytes: base64(binary), shared: "from data" });
    await t.vault.request("DELETE", `secret/data/${t.key("team/gone")}`);
    await t.vault.request("POST", `secret/metadata/${t.key("team/a")}`, { custom_metadata: { tier: "web" } });
    const team = { path: t.key("team"), name: { regexp: "." } };
    await t.externalSecret("app", {
      dataFrom: [
        { extract: { key: t.key() } },
        { find: team, rewrite: [{ regexp: { source: ".*/(?P<last>.*)", target: "${last}_json" } }] },
        { find: team, rewrite: [{ merge: {} }] },
        { find: { path: t.ns, tags: { tier: "web" }, conversionStrategy: "Unicode" } },
      ],
      data: [
        entry("shared", t.key("encoded")),
        entry("bytes", t.key("encoded"), "bytes", { decodingStrategy: "Base64" }),
      ],
    });
    await t.holds("app", {
      db_user: "shop",
      constructor: "legal",
      shared: "from data",
      a_json: '{"x":"1"}',
      b_json: '{"y":"2"}',
      x: "1",
      y: "2",
      [`${t.ns}_U002f_team_U002f_a`]: '{"x":"1"}',
      bytes: expect.any(String),
    });
    expect((await t.get("Secret", "app")).data.bytes).toBe(base64(binary));
  });

  test("KV v1, an openBao block, a store without a path and a fake store serve one Secret", async () => {
    const t = await world.tenant();
    await t.mount("1");
    await t.vault.request("POST", `${t.ns}/old`, { v1: "one" });
    await t.put("app", { bao: "two", bare: "three" });
    await t.vaultStore("v1", { path: t.ns, version: "v1" });
    await t.store("bao", { openBao: t.vaultProvider().vault });
    await t.vaultStore("bare", { path: undefined });
    await t.store("fake", { fake: { data: [{ key: "k", value: '{"fake":"four"}', version: "v2" }] } });
    const from = (name, ...rest) => ({ ...entry(name, ...rest), sourceRef: { storeRef: { name } } });
    await t.externalSecret("app", {
      data: [
        from("v1", "old"),
        from("bao", t.key()),
        from("bare", `secret/${t.key()}`),
        from("fake", "k", "fake", { version: "v2" }),
      ],
    });
    await t.holds("app", { v1: "one", bao: "two", bare: "three", fake: "four" });
  });

  test("templates make keys, labels and the type, and follow their sources", async () => {
    const t = await world.tenant();
    await t.put("app", { user: "shop", password: "007" });
    const configMap = (text) =>
      t.cluster.apply({
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "parts", namespace: t.ns },
        data: { url: text },
      });
    await configMap("pg://{{ .USER }}");
    await t.secret("parts", { pairs: "pin: {{ .PASSWORD | quote }}\nusername: overridden" });
    const template = {
      type: "kubernetes.io/basic-auth",
      metadata: { labels: { user: "{{ .USER }}" } },
      data: { username: "{{ .USER | upper }}" },
      templateFrom: [
        { configMap: { name: "parts", items: [{ key: "url" }] } },
        { secret: { name: "parts", items: [{ key: "pairs", templateAs: "KeysAndValues" }] } },
        { literal: "note: by-{{ .USER }}", target: "Annotations" },
      ],
    };
    const dataFrom = [{ extract: { key: t.key() }, rewrite: [{ transform: { template: "{{ .value | upper }}" } }] }];
    await t.externalSecret("app", { dataFrom, target: { template } }, { labels: { own: "not-copied" } });
    await t.holds("app", { username: "SHOP", url: "pg://shop", pin: "007" });
    const secret = await t.get("Secret", "app");
    expect(secret).toMatchObject({
      type: template.type,
      metadata: { labels: { user: "shop" }, annotations: { note: "by-shop" } },
    });
    expect(secret.metadata.labels.own).toBeUndefined();

    await configMap("mysql://{{ .USER }}");
    await t.nudge("app");
    await t.holds("app", { username: "SHOP", url: "mysql://shop", pin: "007" });
    await t.patch("ExternalSecret", "app", { spec: { target: { template: { mergePolicy: "Merge" } } } });
    await t.holds("app", { username: "SHOP", url: "mysql://shop", pin: "007", USER: "shop", PASSWORD: "007" });
    await configMap("{{ .absent }}");
    await t.nudge("app");
    await t.failing("app", /absent/);
    expect((await t.data("app")).url).toBe("mysql://shop");
  });

  test("each fault has its own message, which names the entry and the path", async () => {
    const t = await world.tenant();
    await t.mount("1");
    await t.put("app", { password: "hunter2" });
    await t.vaultStore("denied", { auth: await t.limitedTo({ "secret/data/other": ["read"] }) });
    await t.vaultStore("too-new", { path: t.ns });
    await t.vaultStore("too-old", { version: "v1" });
    await t.vaultStore("unmounted", { path: "nowhere" });
    const cases = [
      [
        "vault",
        entry("password", t.key("none")),
        `^data\\[0\\] \\(password\\) at secret/data/${t.key("none")}: there is no such secret`,
      ],
      ["vault", entry("pin", t.key()), `at secret/data/${t.key()}: the secret has no property "pin"`],
      ["denied", entry("password", t.key()), `403.*"read" capability on secret/data/${t.key()}`],
      ["too-new", entry("password", "app"), `at ${t.ns}/data/app: the mount is KV v1.*Set version: v1`],
      ["too-old", entry("password", t.key()), "the mount is KV v2.*Set version: v2"],
      ["unmounted", entry("password", "app"), "no secrets engine is mounted"],
      ["absent", entry("password", "app"), 'SecretStore "absent": it does not exist'],
      ["vault", entry("password", t.key(), "password", { decodingStrategy: "Base64" }), "not padded Base64"],
    ];
    await Promise.all(
      cases.map(async ([name, data, message], index) => {
        await t.externalSecret(`case-${index}`, { secretStoreRef: { name }, data: [data] });
        const ready = await t.failing(`case-${index}`, new RegExp(message));
        expect(ready.reason).toBe("SecretSyncedError");
        expect(ready.message).not.toContain("hunter2");
      }),
    );
    await t.event("case-0", "UpdateFailed", /no such secret/);
    await t.vaultStore("absent", {});
    await t.failing("case-6", /no such secret/);
  });

  test("an optional entry may be absent, but not unreadable", extension, async () => {
    const t = await world.tenant();
    await t.put("app", { user: "shop" });
    await t.put("private", { pin: "1" });
    await t.vaultStore("vault", { auth: await t.limitedTo({ [`secret/data/${t.key()}*`]: ["read"] }) });
    const annotations = { "sealwright.dev/optional-keys": `token, pin, other, ${t.key("app-extra")}` };
    const data = [entry("user", t.key()), entry("token", t.key()), entry("other", t.key("app-none"))];
    await t.externalSecret("app", { data, dataFrom: [{ extract: { key: t.key("app-extra") } }] }, { annotations });
    await t.holds("app", { user: "shop" });
    await t.externalSecret("app", { data: [...data, entry("pin", t.key("private"))] }, { annotations });
    await t.failing("app", /403/);
  });

  test("Delete removes nothing for Vault's absent metadata, or for anything absent in an openBao store", async () => {
    const t = await world.tenant();
    await t.put("team/app", { password: "one" });
    await t.store("bao", { openBao: t.vaultProvider().vault });
    const key = t.key("team/app");
    const secretStoreRef = { name: "bao" };
    const cases = {
      metadata: { data: [entry("version", key, "current_version", { metadataPolicy: "Fetch" })] },
      data: { secretStoreRef, data: [entry("password", key)] },
      extract: { secretStoreRef, dataFrom: [{ extract: { key } }] },
      find: { secretStoreRef, dataFrom: [{ find: { path: t.key("team"), name: { regexp: "." } } }] },
    };
    // The peer's search reads from the mount's root, and so never succeeds here.
    if (onPeer) delete cases.find;
    for (const [name, spec] of Object.entries(cases)) {
      await t.externalSecret(name, { ...spec, target: { deletionPolicy: "Delete" } });
      await t.ready(name);
    }
    await t.vault.request("DELETE", `secret/metadata/${key}`);
    for (const name of Object.keys(cases)) {
      await t.force(name);
      await t.failing(name, /there is no (such )?secret/);
      expect(await t.data(name)).toBeDefined();
    }
    if (onPeer) return;
    await t.externalSecret("made", cases.data, { annotations: { create: "true" } });
    await t.holds("made", { password: expect.any(String) });
  });

  test("a store that hangs delays only its own objects", extension, async (context) => {
    const t = await world.tenant();
    let waiting = 0;
    const server = await serve(
      context,
      (request, response) => void (request.url.includes("/auth/") ? response.end("{}") : waiting++),
    );
    await t.vaultStore("slow", { server });
    const slow = { secretStoreRef: { name: "slow" }, data: [entry("password", "app")] };
    await Promise.all(Array.from({ length: 12 }, (_, index) => t.externalSecret(`slow-${index}`, slow)));
    await eventually(() => expect(waiting).toBe(8));
    await t.put("app", { password: "quick" });
    await t.externalSecret("app", { data: [entry("password", t.key())] });
    await t.holds("app", { password: "quick" });
    expect(waiting, "--store-concurrency").toBe(8);
    await Promise.all(Array.from({ length: 12 }, (_, index) => t.remove("ExternalSecret", `slow-${index}`)));
  });

  test("what we lack is refused by name, its fields are kept, and its Secret is left", extension, async () => {
    const t = await world.tenant();
    await t.secret("app", { password: "kept" });
    await t.store("ibm", { ibm: { serviceUrl: "https://ibm.invalid", auth: { containerAuth: { profile: "shop" } } } });
    await t.store("acm", { aws: { service: "CertificateManager", region: "eu-west-1" } });
    const data = [entry("password", "app")];
    await t.externalSecret("app", { secretStoreRef: { name: "ibm" }, data });
    await t.externalSecret("other", { data, target: { manifest: { apiVersion: "apps/v1", kind: "Deployment" } } });
    await t.externalSecret("token", {
      dataFrom: [{ sourceRef: { generatorRef: { kind: "Grafana", name: "ci" } } }],
    });
    await t.failing("app", /does not support the provider "ibm"/);
    await t.failing("other", /target\.manifest/);
    await t.failing("token", /the generator "Grafana"/);
    await t.failing("acm", /AWS service "CertificateManager"/, "SecretStore");
    expect((await t.failing("ibm", /"ibm"/, "SecretStore")).reason).toBe("InvalidProviderConfig");
    expect((await t.get("SecretStore", "ibm")).spec.provider).toMatchObject({
      ibm: { serviceUrl: "https://ibm.invalid", auth: { containerAuth: { profile: "shop" } } },
    });
    expect(await t.data("app")).toEqual({ password: "kept" });
  });

  test("a store of another controller class, and its ExternalSecrets, are not touched", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    await t.store("theirs", t.vaultProvider(), { controller: "other" });
    await t.externalSecret("app", { secretStoreRef: { name: "theirs" }, data: [entry("password", t.key())] });
    await t.settled();
    expect(await t.data("app")).toBeUndefined();
    expect((await t.cluster.writes(t.ns)).filter(({ name }) => name === "theirs")).toEqual([]);
    await t.store("theirs", t.vaultProvider(), { controller: "default" });
    await t.nudge("app");
    await t.holds("app", { password: "one" });
  });

  test("External Secrets Operator's metrics are exported under their own names", extension, async () => {
    const t = await world.tenant();
    await t.externalSecret("app", { data: [entry("password", t.key())] });
    await t.failing("app", /no such secret/);
    const labels = `name="app",namespace="${t.ns}"`;
    const scrape = async () => (await fetch(world.operator.metricsUrl)).text();
    await eventually(async () => {
      const text = await scrape();
      expect(text).toMatch(
        new RegExp(`externalsecret_status_condition{.*"${t.ns}".*condition="Ready",status="False"} 1`),
      );
      for (const name of ["sync_calls_total", "sync_calls_error", "reconcile_duration"])
        expect(text).toContain(`externalsecret_${name}{${labels}}`);
      expect(text).toContain(
        'externalsecret_provider_api_calls_count{provider="HashiCorp/Vault",call="ReadSecretData",status="success"}',
      );
      expect(text).toContain('sealwright_store_request_duration_seconds_count{provider="vault"');
    });
    await t.remove("ExternalSecret", "app");
    await eventually(async () => expect(await scrape()).not.toContain(labels));
  });

  if (world.crds === "ours") {
    test("v1beta1 manifests are served", async () => {
      const t = await world.tenant();
      await t.put("app", { password: "one" });
      await t.object("external-secrets.io/v1beta1", "SecretStore", "old", { provider: t.vaultProvider() });
      await t.object("external-secrets.io/v1beta1", "ExternalSecret", "app", {
        secretStoreRef: { name: "old" },
        data: [entry("password", t.key())],
      });
      await t.holds("app", { password: "one" });
    });
  }
}
