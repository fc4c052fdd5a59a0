// In a peer run, the peer makes its part of the estate. Otherwise Sealwright makes all of it.
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { tokenGenerator, tokensIssued } from "../external/behaviours/generating.ts";
import { to } from "../external/behaviours/pushing.ts";
import { API, conditionOf, entry, generated, serve, tenant } from "../external/world.ts";
import { certificateOf, sealedSecret } from "../sealed/sealing.ts";
import {
  eventually,
  EXTERNAL_PEER_ARGS,
  idle,
  extension,
  onPeer,
  peerFeature,
  sealwright,
  startCluster,
  startOperator,
  startPeer,
} from "../support/index.ts";

const REFLECTOR = "reflector.v1.k8s.emberstack.com/";
const VALUE = "made-up-value";

let cluster, t, copies, makers, seal;

beforeAll(async () => {
  cluster = await startCluster({ crds: onPeer ? "upstream" : "ours", vault: true });
  const features = ["sealed", "mirror", "external"].filter((name) => name !== peerFeature);
  const args = peerFeature === "sealed" ? ["--key-size=2048"] : EXTERNAL_PEER_ARGS;
  makers = [
    await startOperator(cluster, { args: [`--features=${features}`] }),
    ...(onPeer ? [await startPeer(cluster, { args })] : []),
  ];
  const certificate = await certificateOf(makers.at(peerFeature === "sealed" ? 1 : 0));
  t = await tenant({ cluster });
  copies = await cluster.namespace();
  seal = (name, values, template?) => cluster.apply(sealedSecret(certificate, t.ns, name, values, { template }));

  await Promise.all([
    t.put("app", { password: `${VALUE}-1`, user: "shop" }),
    t.put("doomed", { a: VALUE }),
    t.put("lost", { a: VALUE }),
  ]);
  await Promise.all([t.generator("Password", "pw"), tokenGenerator(t), t.ready("vault", "SecretStore")]);
  await seal("steady", { a: VALUE });
  await seal("both", { p: VALUE }, { data: { p: "db://{{ .p }}" } });
  await seal("retyped", { username: VALUE });
  await seal("source", { password: `${VALUE}-1`, other: VALUE }, mirrored());
  const declared = {
    same: { data: [entry("user", t.key())] },
    changed: { dataFrom: [{ extract: { key: t.key() } }] },
    doomed: { dataFrom: [{ extract: { key: t.key("doomed") } }], target: { deletionPolicy: "Delete" } },
    lost: { data: [entry("a", t.key("lost"))] },
    once: { refreshPolicy: "CreatedOnce", data: [entry("password", t.key())] },
    random: {
      data: [entry("user", t.key())],
      dataFrom: [generated("Password", "pw")],
      target: { template: { mergePolicy: "Merge", data: { url: "pg://{{ .password }}", name: "{{ .user }}" } } },
    },
    token: {
      dataFrom: [generated("VaultDynamicSecret", "token")],
      target: { template: { data: { t: "{{ .client_token }}" } } },
    },
  };
  for (const [name, spec] of Object.entries(declared)) await t.externalSecret(name, spec);
  await eventually(async () => expect(await cluster.get("Secret", copies, "source")).toBeDefined());
  await t.pushSecret("push", { data: [to(t.key("pushed"), "password"), to(t.key("pushed"), "other")] });
  await Promise.all([...Object.keys(declared).map((name) => t.ready(name)), t.ready("push", "PushSecret")]);
  await idle(makers[0]);
});
afterAll(() => cluster?.stop());

function mirrored() {
  const annotations = {
    "reflection-allowed": "true",
    "reflection-auto-enabled": "true",
    "reflection-allowed-namespaces": copies,
  };
  return {
    metadata: {
      annotations: Object.fromEntries(Object.entries(annotations).map(([name, text]) => [REFLECTOR + name, text])),
    },
  };
}

const diff = (...args) =>
  sealwright(["diff", ...args], { env: { KUBECONFIG: cluster.controlPlane.operatorKubeconfig } });

/** Each Secret's type and data, what has been pushed, and the objects that are not Ready. */
async function state() {
  const secrets = [...(await cluster.list("Secret", t.ns)), ...(await cluster.list("Secret", copies))];
  const failing = (await cluster.list("ExternalSecret", t.ns)).filter(
    (object) => conditionOf(object)?.status === "False",
  );
  return {
    secrets: new Map(
      secrets.map(({ metadata, type, data }) => [`${metadata.namespace}/${metadata.name}`, { type, data }]),
    ),
    pushed: (await t.stored("pushed")).data,
    failing: failing.map(({ metadata }) => metadata.name),
  };
}

function keysBetween(before = {}, after = {}) {
  return {
    added: Object.keys(after).filter((key) => !(key in before)),
    changed: Object.keys(after).filter((key) => key in before && before[key] !== after[key]),
    removed: Object.keys(before).filter((key) => !(key in after)),
  };
}

test("beside the running tools, it exits 0 where no data would change", async () => {
  const { code, stdout, stderr } = await diff("--features=mirror");
  expect([code, stdout]).toEqual([0, ""]);
  expect(stderr).toMatch(/Checked \d+ objects\. No data would change/);
});

test("it fails when it may not see everything", async () => {
  await t.serviceAccount("blind");
  const { code, stderr } = await sealwright(["diff"], {
    env: { KUBECONFIG: await cluster.kubeconfigFor(t.ns, "blind") },
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/could not list .*that right is missing/)]);
});

test("it lists exactly what a takeover and a refresh then change, shows no value, and writes nothing", async () => {
  await Promise.all(makers.map((maker) => maker.stop()));
  await t.put("app", { password: `${VALUE}-2`, user: "shop", port: "1" });
  for (const name of ["doomed", "lost"]) await t.vault.request("DELETE", `secret/metadata/${t.key(name)}`);
  await seal("retyped", { username: VALUE }, { type: "kubernetes.io/basic-auth" });
  await seal("source", { password: `${VALUE}-2`, other: VALUE }, mirrored());
  await seal("salted", { p: VALUE }, { data: { hash: '{{ htpasswd "u" .p }}' } });
  const externalSecretSpec = { secretStoreRef: { name: "vault" }, data: [entry("user", t.key())] };
  await t.object(API, "ClusterExternalSecret", "child", { externalSecretSpec, namespaces: [t.ns] });

  const before = await state();
  const vaultWrites = async () =>
    (await readFile(t.vault.auditLog, "utf8")).match(/"operation":"(create|update|delete|patch)"/g).length;
  const writes = async () => [(await cluster.writes()).length, await vaultWrites(), await tokensIssued(t)];
  const writtenBefore = await writes();
  const [text, json] = [await diff(), await diff("-o", "json")];
  expect([text.code, json.code, await writes()]).toEqual([1, 1, writtenBefore]);
  expect(text.stdout + json.stdout).not.toMatch(new RegExp(`${VALUE}|${btoa(VALUE).slice(0, 12)}`));
  expect(text.stdout).toContain(
    `Secret ${t.ns}/random (from ExternalSecret/random)\n           changed: password (random), url (random)`,
  );

  const operator = await startOperator(cluster);
  await idle(operator);
  for (const kind of ["ExternalSecret", "PushSecret"])
    for (const { metadata } of await cluster.list(kind, t.ns)) await t.force(metadata.name, kind);
  await idle(operator);
  const after = await state();

  const { changes } = JSON.parse(json.stdout);
  const of = (...actions) => changes.filter(({ action }) => actions.includes(action));
  const listed = of("create", "change", "recreate", "delete")
    .filter(({ kind }) => kind === "Secret")
    .map(({ namespace, name, action, keys: { random, ...keys } }) => [`${namespace}/${name}`, { action, ...keys }]);
  const happened = [...new Set([...before.secrets.keys(), ...after.secrets.keys()])].flatMap((key) => {
    const [was, is] = [before.secrets.get(key), after.secrets.get(key)];
    const action = !was ? "create" : !is ? "delete" : was.type === is.type ? "change" : "recreate";
    return isDeepStrictEqual(was, is) ? [] : [[key, { action, ...keysBetween(was?.data, is?.data) }]];
  });
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(happened));
  expect(listed.map(([key]) => key.split("/")[1]).sort()).toEqual([
    ...(peerFeature === "sealed" && process.env.PEER_VERSION === "0.36" ? ["both"] : []),
    ...["changed", "child", "doomed", "random", "retyped", "salted", "source", "source", "token"],
  ]);
  expect(of("push")).toMatchObject([
    { name: "push", keys: { changed: keysBetween(before.pushed, after.pushed).changed } },
  ]);
  expect(of("refuse").map(({ name }) => name)).toEqual(after.failing);
  expect(of("create")).toContainEqual(
    expect.objectContaining({ kind: "ExternalSecret", origin: "ClusterExternalSecret/child" }),
  );
  expect(changes.flatMap(({ name, keys }) => keys?.random.map((key) => `${name} ${key}`) ?? [])).toEqual([
    "random password",
    "random url",
    "salted hash",
    "token t",
  ]);
  await operator.stop();
});

test("a value that would be created, or a first credential, is listed and not made", async () => {
  await t.externalSecret("made", { data: [entry("password", t.key("made"))] }, { annotations: { create: "true" } });
  await t.externalSecret("first", { dataFrom: [generated("VaultDynamicSecret", "token")] });
  const issued = await tokensIssued(t);
  const { changes } = JSON.parse((await diff("--features=external", `--namespaces=${t.ns}`, "-o", "json")).stdout);
  expect(changes.filter(({ action }) => action === "generate")).toMatchObject([
    { name: "first", message: expect.stringContaining("would issue a new credential") },
    { name: "made", message: expect.stringContaining("would be created in the store") },
  ]);
  expect([await t.stored("made"), await tokensIssued(t)]).toEqual([undefined, issued]);
});

const changesIn = async ({ ns }, ...args) =>
  JSON.parse((await diff("-o", "json", ...args)).stdout).changes.filter(({ namespace }) => namespace === ns);

test("a KV v1 store that leads to another engine is not read, since a read there can issue a credential", async () => {
  const own = await tenant({ cluster });
  await own.mount("1");
  await own.vault.request("POST", `${own.ns}/app`, { a: VALUE });
  await own.vault.request("POST", `sys/mounts/${own.ns}-totp`, { type: "totp" });
  await own.vault.request("POST", `${own.ns}-totp/keys/app`, { generate: true, issuer: "i", account_name: "a" });
  await own.vaultStore("v1", { version: "v1", path: undefined });
  const secretStoreRef = { name: "v1" };
  await own.externalSecret("code", { secretStoreRef, data: [entry("code", `${own.ns}-totp/code/app`)] });
  await own.externalSecret("plain", { secretStoreRef, data: [entry("a", `${own.ns}/app`)] });
  expect(await changesIn(own, `--namespaces=${own.ns}`)).toMatchObject([
    { name: "code", action: "generate" },
    { name: "plain", action: "create" },
  ]);
  expect((await own.audit(`${own.ns}-totp/code`)).filter(({ request }) => !request.path.startsWith("sys/"))).toEqual(
    [],
  );
});

test("it ends though a store takes longer to answer than the refresh interval", async (context) => {
  const own = await tenant({ cluster });
  let reads = 0;
  const server = await serve(context, ({ url }, response) => {
    const body = JSON.stringify({ data: { data: { a: VALUE }, metadata: { version: 1 } } });
    // The later replies come at once, so that a run which keeps asking still ends.
    setTimeout(() => response.end(body), url.includes("/data/") && ++reads < 5 ? 1200 : 0);
  });
  await own.vaultStore("vault", { server });
  await own.externalSecret("slow", { refreshInterval: "1s", data: [entry("a", "app")] });
  expect(await changesIn(own, `--namespaces=${own.ns}`)).toMatchObject([{ name: "slow", action: "create" }]);
  expect(reads).toBeLessThan(3);
  await own.remove("ExternalSecret", "slow");
});

test(
  "it follows a change to a credential's mirror and a deleted child's values, and lists no settled child",
  extension,
  async () => {
    const own = await tenant({ cluster });
    await own.put("app", { user: "shop" });
    await own.secret("source", { password: VALUE });
    await tokenGenerator(own);
    const operator = await startOperator(cluster);
    const template = { ...mirrored(), data: { t: "{{ .client_token }}" } };
    await own.externalSecret("issued", { dataFrom: [generated("VaultDynamicSecret", "token")], target: { template } });
    const externalSecretSpec = { secretStoreRef: { name: "vault" }, data: [entry("user", own.key())] };
    const refreshed = { annotations: { "force-sync": "1" } };
    await own.object(API, "ClusterExternalSecret", "settled", { externalSecretSpec, namespaces: [own.ns] }, refreshed);
    const pushSecretSpec = {
      secretStoreRefs: [{ name: "vault" }],
      selector: { secret: { name: "source" } },
      deletionPolicy: "Delete",
      data: [to(own.key("pushed"), "password")],
    };
    const pushFrom = (name) =>
      own.object("external-secrets.io/v1alpha1", "ClusterPushSecret", "leaving", {
        pushSecretSpec,
        namespaceSelectors: [{ matchLabels: { "kubernetes.io/metadata.name": name } }],
      });
    await pushFrom(own.ns);
    await Promise.all([own.ready("issued"), own.ready("settled"), own.ready("leaving", "PushSecret")]);
    await eventually(async () => expect(await cluster.get("Secret", copies, "issued")).toBeDefined());
    await idle(operator);
    await operator.stop();
    await pushFrom("nowhere");

    const { changes } = JSON.parse((await diff("-o", "json")).stdout);
    const named = (wanted) => changes.filter(({ name }) => name === wanted);
    expect.soft(named("settled")).toEqual([]);
    expect.soft(named("leaving").map(({ action }) => action)).toEqual(["delete", "remove"]);
    const rotated = { action: "change", keys: { changed: ["t"], random: ["t"] } };
    expect(named("issued")).toMatchObject([rotated, rotated]);
  },
);

test("it says so when the operator's key is in another namespace than the one that it was given", async () => {
  const warningsOf = async (...args) =>
    JSON.parse((await diff("--features=external", "-o", "json", ...args)).stdout).warnings.filter(
      ({ reason }) => reason === "KeysElsewhere",
    );
  expect(await warningsOf(`--controller-namespace=${copies}`)).toMatchObject([
    { message: expect.stringContaining("--controller-namespace=kube-system") },
  ]);
  expect(await warningsOf()).toEqual([]);
});

test("objects under a CRD that serves only another version are not passed over in silence", async () => {
  const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/externalsecrets.external-secrets.io";
  const { body: crd } = await cluster.request("GET", path);
  const versions = crd.spec.versions.filter(({ name }) => name === "v1");
  crd.spec.versions = versions.flatMap((v1) => [
    { ...v1, served: false },
    { ...v1, name: "v1beta1", storage: false },
  ]);
  await cluster.request("PUT", path, crd);
  await eventually(async () => {
    const { code, stdout } = await diff("--features=external", `--namespaces=${copies}`);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/refuse .*externalsecrets.*\n.*does not serve v1/)]);
  });
});
