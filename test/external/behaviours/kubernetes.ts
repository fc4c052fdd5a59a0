import { writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { differs, onPeer } from "../../support/index.ts";
import { selfSigned } from "../certificates.ts";
import { base64, entry, type World } from "../world.ts";
import { to } from "./pushing.ts";

/** A tenant whose store "remote" leads to another namespace, through a ServiceAccount with these verbs there. */
export async function withRemoteNamespace(world: World, verbs) {
  const [t, remote] = await Promise.all([world.tenant(), world.tenant()]);
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "reader", namespace: remote.ns } };
  await t.serviceAccount("reader");
  await t.cluster.create({ ...rbac, kind: "Role", rules: [{ apiGroups: [""], resources: ["secrets"], verbs }] });
  await t.cluster.create({
    ...rbac,
    kind: "RoleBinding",
    roleRef: { kind: "Role", name: "reader" },
    subjects: [{ kind: "ServiceAccount", name: "reader", namespace: t.ns }],
  });
  // The peer finds this cluster only from inside it.
  const server = onPeer ? { url: t.cluster.server, caBundle: base64(t.cluster.ca) } : undefined;
  await t.store("remote", {
    kubernetes: { remoteNamespace: remote.ns, server, auth: { serviceAccount: { name: "reader" } } },
  });
  return { t, remote, secretStoreRef: { name: "remote" } };
}

export function kubernetes(world: World) {
  const setUp = (verbs) => withRemoteNamespace(world, verbs);

  test("reads with the store's own rights, and hands out no key material", differs("key-material"), async () => {
    const { t, remote, secretStoreRef } = await setUp(["get", "list"]);
    const labels = { shared: "yes" };
    await remote.secret("db", { password: "one", "config.json": "{}", json: '{"a":{"b":2}}' }, { labels });
    await remote.secret(
      "key",
      { "tls.key": "private" },
      { labels: { ...labels, "sealwright.dev/key-material": "yes" } },
    );
    await t.externalSecret("app", {
      secretStoreRef,
      dataFrom: [{ find: { tags: labels } }],
      data: [
        entry("password", "db"),
        entry("config.json", "db"),
        entry("deep", "db", "json.a.b"),
        entry("label", "db", "labels.shared", { metadataPolicy: "Fetch" }),
      ],
    });
    await t.holds("app", {
      password: "one",
      "config.json": "{}",
      deep: "2",
      label: "yes",
      db: expect.stringContaining('"password":"one"'),
    });
    await t.externalSecret("key", { secretStoreRef, data: [entry("tls.key", "key")] });
    await t.failing("key", /key material/);
    await t.externalSecret("made", { secretStoreRef, data: [entry("pin", "db")] }, { annotations: { create: "true" } });
    await t.failing("made", /kubernetes provider does not create values/);
    await t.secret("source", { a: "b" });
    await t.pushSecret("push", { secretStoreRefs: [secretStoreRef], data: [to("copy")] });
    await t.failing("push", /needs "create" on secrets/, "PushSecret");
  });

  test("a token or an inline kubeconfig reaches a named server, and a plugin is never run", async () => {
    const t = await world.tenant();
    const { server, ca, token } = t.cluster;
    const kubeconfig = (user) =>
      JSON.stringify({
        "current-context": "c",
        contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
        clusters: [{ name: "c", cluster: { server, "certificate-authority-data": base64(ca) } }],
        users: [{ name: "u", user }],
      });
    await t.secret("login", {
      token,
      inline: kubeconfig({ token }),
      plugin: kubeconfig({ exec: { command: "true" } }),
      password: "one",
    });
    const ref = (key) => ({ name: "login", key });
    await t.store("token", {
      kubernetes: {
        remoteNamespace: t.ns,
        server: { url: server, caBundle: base64(ca) },
        auth: { token: { bearerToken: ref("token") } },
      },
    });
    for (const name of ["inline", "plugin"])
      await t.store(name, { kubernetes: { remoteNamespace: t.ns, authRef: ref(name) } });
    await t.externalSecret("app", {
      data: ["token", "inline"].map((name) => ({
        ...entry(name, "login", "password"),
        sourceRef: { storeRef: { name } },
      })),
    });
    await t.holds("app", { token: "one", inline: "one" });
    await t.failing("plugin", /Plugins and files are not used/, "SecretStore");
  });

  test("a push carries bytes, the type and labels, and makes no key or token", differs("key-material"), async () => {
    const { t, remote, secretStoreRef } = await setUp(["get", "create", "update", "delete"]);
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "holds the values" };
    await t.secret(
      "source",
      { username: Buffer.of(255) },
      { type: "kubernetes.io/basic-auth", labels: { team: "shop" }, annotations },
    );
    const push = (name, template?) =>
      t.pushSecret(name, { secretStoreRefs: [secretStoreRef], data: [to(name)], template });
    await push("copy");
    await t.ready("copy", "PushSecret");
    const copy = await remote.get("Secret", "copy");
    expect(copy).toMatchObject({
      type: "kubernetes.io/basic-auth",
      data: { username: "/w==" },
      metadata: { labels: { team: "shop" } },
    });
    expect(JSON.stringify(copy)).not.toContain("holds the values");
    await t.refresh("copy", "PushSecret");
    expect((await remote.get("Secret", "copy")).metadata.resourceVersion).toBe(copy.metadata.resourceVersion);
    await push("key", { metadata: { labels: { "sealedsecrets.bitnami.com/sealed-secrets-key": "active" } } });
    await push("token", { type: "kubernetes.io/service-account-token" });
    await t.failing("key", /key material/, "PushSecret");
    await t.failing("token", /grants access to a cluster/, "PushSecret");
  });

  // The sandbox's API server takes no client certificates.
  test("a client certificate is shown to the server", async (context) => {
    const t = await world.tenant();
    const pair = await selfSigned("shop");
    const server = createServer({ ...pair, ca: pair.cert, requestCert: true }, ({ socket, method }, response) => {
      const secret = {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "db" },
        data: { user: base64(socket.getPeerCertificate().subject.CN) },
      };
      const review = { status: { resourceRules: [{ verbs: ["get"], resources: ["secrets"] }] } };
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify(method === "GET" ? secret : review));
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    context.onTestFinished(() => void server.close().closeAllConnections());
    await t.secret("client", pair);
    const cert = { clientCert: { name: "client", key: "cert" }, clientKey: { name: "client", key: "key" } };
    const url = `127.0.0.1:${server.address().port}`;
    await t.store("remote", { kubernetes: { server: { url, caBundle: base64(pair.cert) }, auth: { cert } } });
    await t.externalSecret("app", { secretStoreRef: { name: "remote" }, data: [entry("user", "db")] });
    await t.holds("app", { user: "shop" });
  });

  test("an absent Secret is a deletion only for extract", async () => {
    const { t, remote, secretStoreRef } = await setUp(["get"]);
    await remote.secret("db", { password: "one" });
    const target = { deletionPolicy: "Delete" };
    await t.externalSecret("data", { secretStoreRef, target, data: [entry("password", "db")] });
    await t.externalSecret("extract", { secretStoreRef, target, dataFrom: [{ extract: { key: "db" } }] });
    for (const name of ["data", "extract"]) await t.holds(name, { password: "one" });
    await remote.remove("Secret", "db");
    for (const name of ["data", "extract"]) await t.force(name);
    await t.gone("Secret", "extract");
    await t.failing("data", /no such secret/);
    expect(await t.data("data")).toEqual({ password: "one" });
  });

  test("a PushSecret that changes its own source is slowed down", async () => {
    const t = await world.tenant();
    await t.secret("admin", { token: t.cluster.token });
    const auth = { token: { bearerToken: { name: "admin", key: "token" } } };
    await t.store("own", { kubernetes: { remoteNamespace: t.ns, auth } });
    await t.secret("source", { a: "b" }, { annotations: { "managed-by": "external-secrets" } });
    await t.pushSecret("loop", {
      secretStoreRefs: [{ name: "own" }],
      template: { data: { salt: "{{ randAlphaNum 8 }}" } },
      data: [to("source", "salt")],
    });
    await t.failing("loop", /changes again after each push/, "PushSecret");
    await t.settled();
    const writes = (await t.cluster.writes(t.ns)).filter(({ name }) => name === "source");
    await t.remove("PushSecret", "loop");
    expect(writes.length).toBeLessThan(12);
  });

  test(
    "a pushed Secret gets no tracking mark from its source, and keeps its own and those that are named",
    differs("tracking-marks"),
    async () => {
      const { t, remote, secretStoreRef } = await setUp(["get", "create", "update"]);
      const [FLUX, INSTANCE] = ["kustomize.toolkit.fluxcd.io/name", "app.kubernetes.io/instance"];
      const labels = { team: "shop", [FLUX]: "source", [INSTANCE]: "source" };
      const annotations = { "argocd.argoproj.io/tracking-id": "source" };
      const mark = { "managed-by": "external-secrets" };
      await t.secret("source", { a: "b" }, { labels, annotations });
      await remote.secret("deployed", {}, { labels: { [FLUX]: "own" }, annotations: mark });
      // What release 7dde900 pushed.
      const copied = { name: "copied", namespace: remote.ns, labels, annotations: { ...annotations, ...mark } };
      const file = join(t.cluster.folder, `${t.ns}.json`);
      await writeFile(
        file,
        JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata: copied, data: { a: "Yg==" } }),
      );
      await t.cluster.kubectl(["create", "--field-manager=sealwright", "-f", file]);
      const withOptions = (name, spec) =>
        to(name, undefined, undefined, {
          metadata: { apiVersion: "kubernetes.external-secrets.io/v1alpha1", kind: "PushSecretMetadata", spec },
        });
      await t.pushSecret("push", {
        secretStoreRefs: [secretStoreRef],
        template: { metadata: { labels: { [INSTANCE]: "named" } } },
        data: [
          to("copied"),
          withOptions("deployed", { targetMergePolicy: "Replace" }),
          withOptions("named", { labels: { [FLUX]: "source" } }),
        ],
      });
      await t.ready("push", "PushSecret");
      await t.refresh("push", "PushSecret");
      for (const [name, flux] of [["copied"], ["deployed", "own"], ["named", "source"]]) {
        const { metadata } = await remote.get("Secret", name);
        expect(metadata.labels, name).toEqual({ team: "shop", [INSTANCE]: "named", [FLUX]: flux });
        expect(metadata.annotations, name).not.toHaveProperty(["argocd.argoproj.io/tracking-id"]);
      }
    },
  );
}
