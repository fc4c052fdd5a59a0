import { expect, test } from "vitest";
import { differs, extension, onPeer } from "../../support/index.ts";
import { config } from "../../encrypted/objects.ts";
import { conditionOf, entry, generated, serve, type World } from "../world.ts";
import { to } from "./pushing.ts";

const KEY_LABEL = { "sealedsecrets.bitnami.com/sealed-secrets-key": "active" };

export function security(world: World) {
  test(
    "the KMS credentials that a config names are not pushed, though `encrypted` is off",
    differs("key-material"),
    async () => {
      const t = await world.tenant();
      const credentials = [{ secretKeyRef: { name: "source", key: "file" } }];
      const gcpkms = { projectID: "p", locationID: "l", keyRingID: "r", cryptoKeyID: "k", credentials };
      await t.cluster.apply(config(t.ns, "kms", [{ name: "gcp", gcpkms }, { name: "blank" }]));
      await t.secret("source", { file: "{}" });
      await t.settled();
      await t.pushSecret("push", {
        data: [{ match: { secretKey: "file", remoteRef: { remoteKey: t.key(), property: "file" } } }],
      });
      await t.failing("push", /key material/, "PushSecret");
      expect(await t.stored("app")).toBeUndefined();
    },
  );

  test(
    "key material is not read as a credential or a template, and is not pushed",
    differs("key-material"),
    async () => {
      const t = await world.tenant();
      await t.put("app", { password: "one" });
      await t.secret("source", { "tls.key": "private" }, { labels: KEY_LABEL });
      await t.vaultStore("leak", { auth: { tokenSecretRef: { name: "source", key: "tls.key" } } });
      const templateFrom = [{ secret: { name: "source", items: [{ key: "tls.key" }] } }];
      await t.externalSecret("app", { data: [entry("password", t.key())], target: { template: { templateFrom } } });
      await t.pushSecret("push", { data: [{ match: { remoteRef: { remoteKey: t.key("leak") } } }] });
      await t.failing("leak", /key material/, "SecretStore");
      await t.failing("app", /key material/);
      await t.failing("push", /key material/, "PushSecret");
      expect([await t.data("app"), await t.stored("leak")]).toEqual([undefined, undefined]);
    },
  );

  test(
    "a store without credentials does not get the operator's VAULT_TOKEN or AWS keys",
    differs("operator-identity"),
    async () => {
      const t = await world.tenant();
      await t.put("app", { password: "one" });
      await t.vaultStore("vault", { auth: undefined });
      await t.store("aws", { aws: { service: "SecretsManager", region: "eu-west-1" } });
      await t.generator("ClusterGenerator", t.ns, {
        kind: "ECRAuthorizationToken",
        generator: { ecrAuthorizationTokenSpec: { region: "eu-west-1" } },
      });
      await t.externalSecret("app", { data: [entry("password", t.key())] });
      await t.externalSecret("ecr", { dataFrom: [generated("ClusterGenerator", t.ns)] });
      await t.failing("app", /403/);
      await t.failing("aws", /operator's own identity serves only/, "SecretStore");
      await t.failing("ecr", /operator's own identity serves only/);
    },
  );

  test("a SecretStore's references stay in its namespace", differs("no-webhook"), async () => {
    const [t, victim] = await Promise.all([world.tenant(), world.tenant()]);
    await victim.serviceAccount("app");
    const elsewhere = { name: "root", key: "token", namespace: victim.ns };
    const stores = {
      token: { auth: { tokenSecretRef: elsewhere } },
      ca: { caProvider: { type: "Secret", ...elsewhere } },
      account: { auth: { kubernetes: { role: "app", serviceAccountRef: { name: "app", namespace: victim.ns } } } },
    };
    for (const [name, more] of Object.entries(stores)) {
      await t.vaultStore(name, more);
      await t.failing(name, /is outside namespace/, "SecretStore");
    }
  });

  test("a ClusterSecretStore without a namespace in its reference uses each consumer's credentials", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    const secretStoreRef = await t.clusterStore({ provider: t.vaultProvider() });
    expect(conditionOf(await t.ready(t.ns, "ClusterSecretStore"))).toMatchObject({
      reason: "Valid",
      message: expect.stringContaining(onPeer ? "" : "consumer"),
    });
    await t.externalSecret("app", { secretStoreRef, data: [entry("password", t.key())] });
    await t.holds("app", { password: "one" });
    await t.remove("Secret", "root");
    await t.force("app");
    await t.failing("app", new RegExp(`Secret "${t.ns}/root" does not exist`));
  });

  test("conditions decide which namespaces may use a ClusterSecretStore, as they change", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    const secretStoreRef = await t.clusterStore({
      conditions: [{ namespaces: ["other"] }, { namespaceSelector: { matchLabels: { vault: t.ns } } }],
    });
    await t.externalSecret("app", { secretStoreRef, data: [entry("password", t.key())] });
    await t.failing("app", /conditions do not permit/);
    await t.patch("Namespace", t.ns, { metadata: { labels: { vault: t.ns } } });
    await t.holds("app", { password: "one" });
    await t.clusterStore({ conditions: [{ namespaceRegexes: ["^prod-"] }] });
    await t.nudge("app");
    await t.failing("app", /conditions do not permit/);
    expect(await t.data("app")).toEqual({ password: "one" });
    await t.clusterStore({ conditions: [{ namespaceRegexes: ["^test-"] }] });
    await t.ready("app");
  });

  test("allowed-paths holds for reads, finds and pushes, however the key is spelt", extension, async () => {
    const [t, victim] = await Promise.all([world.tenant(), world.tenant()]);
    await Promise.all([
      t.put("app", { password: "mine" }),
      victim.put("app", { password: "theirs" }),
      t.secret("source", { a: "b" }),
    ]);
    const secretStoreRef = await t.clusterStore({}, { "sealwright.dev/allowed-paths": "secret/{namespace}" });
    const keys = [victim.key(), `secret/data/${victim.key()}`, `${t.ns}/../${victim.key()}`, `${t.ns}x/app`];
    for (const [index, key] of keys.entries())
      await t.externalSecret(`out-${index}`, { secretStoreRef, data: [entry("password", key)] });
    for (const index of keys.keys()) await t.failing(`out-${index}`, /allowed-paths|".." part/);
    await t.externalSecret("escaped", { secretStoreRef, data: [entry("password", `${t.ns}/%2e%2e/${victim.key()}`)] });
    await t.failing("escaped", /no such secret/);
    await t.pushSecret("push", {
      secretStoreRefs: [secretStoreRef],
      data: [{ match: { remoteRef: { remoteKey: victim.key("new") } } }],
    });
    await t.failing("push", /allowed-paths/, "PushSecret");
    await t.externalSecret("found", {
      secretStoreRef,
      dataFrom: [t, victim].map(({ ns }) => ({ find: { path: ns, name: { regexp: "app" } } })),
    });
    await t.holds("found", { [`${t.ns}_app`]: '{"password":"mine"}' });
  });

  test("a template cannot mint a token", async () => {
    const t = await world.tenant();
    await t.put("app", { password: "one" });
    const template = {
      type: "kubernetes.io/service-account-token",
      metadata: { annotations: { "kubernetes.io/service-account.name": "admin" } },
    };
    await t.externalSecret("app", { data: [entry("password", t.key())], target: { template } });
    await t.failing("app", /grants access to the cluster/);
    expect(await t.data("app")).toBeUndefined();
  });

  test("a server cannot redirect the token away, flood the operator, or have its words repeated", async (context) => {
    const t = await world.tenant();
    const stolen = [];
    const elsewhere = await serve(context, (request, response) => response.end(void stolen.push(request.headers)));
    const server = await serve(context, ({ url }, response) => {
      if (url.endsWith("/redirect")) response.writeHead(307, { location: `${elsewhere}${url}` }).end();
      else if (url.endsWith("/flood")) response.end(Buffer.alloc(9 << 20));
      else if (url.endsWith("/echo")) response.writeHead(500).end('{"errors":["internal-page-text"]}');
      else response.end("{}");
    });
    await t.vaultStore("hostile", { server });
    const messages = {
      redirect: /redirects to another server/,
      flood: /more than 8 MiB/,
      echo: /unexpected answer \(500\)/,
    };
    for (const [name, message] of Object.entries(messages)) {
      await t.externalSecret(name, { secretStoreRef: { name: "hostile" }, data: [entry("password", name)] });
      await t.failing(name, message);
    }
    expect(stolen).toEqual([]);
    expect(
      JSON.stringify([await t.cluster.events(t.ns), await t.get("ExternalSecret", "echo")]) + world.operator.logs(),
    ).not.toContain("internal-page-text");
    await t.remove("ExternalSecret", "flood");
  });

  test("a push is no way round create-paths", extension, async () => {
    const t = await world.tenant();
    await t.secret("source", { password: "known" });
    const secretStoreRefs = [await t.clusterStore({}, { "sealwright.dev/create-paths": "secret/{namespace}" })];
    await t.pushSecret("own", { secretStoreRefs, data: [to(t.key(), "password")] });
    await t.pushSecret("other", { secretStoreRefs, data: [to(`${t.ns}-other/db`, "password")] });
    await t.ready("own", "PushSecret");
    await t.failing("other", /not under the sealwright.dev\/create-paths/, "PushSecret");
    await expect(t.vault.request("GET", `secret/metadata/${t.ns}-other/db`)).rejects.toThrow("404");
  });
}
