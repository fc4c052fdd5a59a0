// One cluster with all four tools is moved by running the commands that `migrate` prints, in order.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createdBy, DATA_HASH, dataHash, versionOf } from "../../src/features/external/sync/upstream.ts";
import { sealingKey } from "../cli/workspace.ts";
import {
  base64Of,
  eventually,
  freePort,
  idle,
  output,
  parseYaml,
  pathWith,
  ROOT,
  run,
  SEALWRIGHT,
  sealwright,
  startCluster,
  startOperator,
  textOf,
} from "../support/index.ts";
import {
  CRD,
  deployment,
  external,
  helm,
  inGroup,
  migrate,
  MIRROR,
  object,
  oldCrds,
  reading,
  release,
  rolesOf,
  webhooks,
} from "./old-tools.ts";

const CLEANUP = "externalsecrets.external-secrets.io/externalsecret-cleanup";
const ESO_IMAGE = "ghcr.io/external-secrets/external-secrets:v2.9.0";

let cluster, old, before, crdsBefore, shell;

const vector = (name) => parseYaml(readFileSync(`${ROOT}test/encrypted/vectors/${name}.yaml`, "utf8"))[0];
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }],
});
const secret = (key, values, metadata?, type?) =>
  object("v1", "Secret", key, { type, data: base64Of(values) }, metadata);

/** Every Secret but Helm's own records. */
async function secrets() {
  const all = await cluster.list("Secret", "", { fieldSelector: "type!=helm.sh/release.v1" });
  return Object.fromEntries(
    all.map(({ metadata: { namespace, name, uid }, type, data }) => [`${namespace}/${name}`, { uid, type, data }]),
  );
}
const crds = async () =>
  Object.fromEntries(
    (await cluster.list(CRD)).map(({ metadata }) => [metadata.name, metadata.deletionTimestamp ?? metadata.uid]),
  );

async function expectKubesealToReachUs() {
  const { selector } = (await cluster.get("Deployment", "sealed", "sealwright")).spec;
  expect((await cluster.get("Service", "sealed", "sealed-secrets")).spec.selector).toEqual(selector.matchLabels);
}

/** Runs the commands of a step, as they are printed. */
async function follow(step, { but = /^$/ } = {}) {
  expect(step.state).toBe("due");
  const commands = step.lines.filter((line) => line.startsWith("  ") && !but.test(line));
  await output(run("bash", ["-euc", commands.join("\n")], shell));
}

async function seedSealedSecrets() {
  const args = [
    "--update-status",
    "--key-renew-period",
    "0",
    "--key-prefix",
    "sealed-secrets-key",
    "--listen-addr",
    ":8080",
  ];
  await release(
    cluster,
    "sealed/sealed-secrets",
    [
      deployment("sealed/sealed-secrets", "bitnami/sealed-secrets-controller:0.38.4", { args }),
      object("v1", "Service", "sealed/sealed-secrets", {
        spec: { selector: { app: "sealed-secrets" }, ports: [{ name: "http", port: 8080 }] },
      }),
    ],
    { crds: inGroup(old, "bitnami.com") },
  );
  const { key, certificate, certFile } = await sealingKey();
  const labels = { "sealedsecrets.bitnami.com/sealed-secrets-key": "active" };
  await cluster.create(
    secret(
      "sealed/sealed-secrets-keyabcde",
      { "tls.key": key, "tls.crt": certificate },
      { labels },
      "kubernetes.io/tls",
    ),
  );
  const plain = secret("shop/sealed", { password: "sealed" });
  const sealed = await cluster.create(
    JSON.parse(await output(run("kubeseal", ["--cert", certFile], { input: JSON.stringify(plain) }))),
  );
  await cluster.create(secret("shop/sealed", { password: "sealed" }, ownedBy(sealed)));
}

async function seedSecreter() {
  await cluster.controlPlane.api.installCrds(inGroup(old, "amaiz.com"));
  await cluster.create(
    deployment("secreter/secreter", "amaiz/secreter:v0.0.4", { env: [{ name: "WATCH_NAMESPACE" }] }),
  );
  const [config, store] = [await cluster.create(vector("config")), vector("keystore")];
  await cluster.create({ ...store, metadata: { ...store.metadata, ...ownedBy(config) } });
  await cluster.patch("Secret", "secreter", "vectors-keystore", {
    metadata: {
      labels: { team: "a", "applyset.kubernetes.io/part-of": "applyset-1", "kustomize.toolkit.fluxcd.io/name": "a" },
      annotations: { "kubectl.kubernetes.io/last-applied-configuration": "{}" },
    },
  });
  const encrypted = await cluster.create(vector("01-simple"));
  await cluster.create(
    secret(
      "vectors/simple",
      { password: "made-up-password" },
      { labels: { encryptionConfigRef: "vectors" }, ...ownedBy(encrypted) },
    ),
  );
}

async function seedReflector() {
  const env = [{ name: "ES_Reflector__Watcher__ExcludedNamespaces", value: "tmp-*" }];
  await release(cluster, "kube-system/reflector", [
    deployment("kube-system/reflector", "emberstack/kubernetes-reflector:10.0.63", { env }),
  ]);
  const annotations = {
    [`${MIRROR}reflection-allowed`]: "true",
    [`${MIRROR}reflection-allowed-namespaces`]: "vectors",
    [`${MIRROR}reflection-auto-enabled`]: "true",
  };
  const source = await cluster.create(secret("shop/shared", { a: "shared" }, { annotations }));
  const link = {
    [`${MIRROR}reflects`]: "shop/shared",
    [`${MIRROR}auto-reflects`]: "True",
    [`${MIRROR}reflected-version`]: source.metadata.resourceVersion,
  };
  await cluster.create(secret("vectors/shared", { a: "shared" }, { annotations: link }));
}

async function seedExternalSecrets() {
  const key = "external-secrets/external-secrets";
  const chart = [
    ...inGroup(old, "external-secrets.io"),
    deployment(key, ESO_IMAGE),
    deployment(`${key}-webhook`, ESO_IMAGE, { args: ["webhook"] }),
    ...rolesOf("external-secrets"),
  ];
  await release(cluster, key, chart);
  await cluster.create(
    object("generators.external-secrets.io/v1alpha1", "Password", "shop/random", {
      spec: { length: 20, noUpper: false, allowRepeat: true },
    }),
  );
  const generated = { dataFrom: [{ sourceRef: { generatorRef: { kind: "Password", name: "random" } } }] };
  for (const [name, spec] of Object.entries({ fetched: reading("store", "ClusterSecretStore"), generated })) {
    const made = await cluster.create(external("ExternalSecret", `shop/${name}`, spec, { finalizers: [CLEANUP] }));
    const labels = {
      "reconcile.external-secrets.io/managed": "true",
      "reconcile.external-secrets.io/created-by": createdBy(made.metadata),
    };
    const annotations = { [DATA_HASH]: dataHash(new Map([["password", Buffer.from(name)]])) };
    await cluster.create(secret(`shop/${name}`, { password: name }, { labels, annotations, ...ownedBy(made) }));
    const refreshTime = new Date().toISOString().replace(/\.\d+/, "");
    const conditions = [{ type: "Ready", status: "True", reason: "SecretSynced" }];
    await cluster.patch("ExternalSecret", "shop", `${name}/status`, {
      status: { refreshTime, syncedResourceVersion: versionOf(made.metadata), conditions },
    });
  }
  // A second revision, which also holds a store, as the chart's extraObjects do.
  const store = external("ClusterSecretStore", "store", {
    provider: { fake: { data: [{ key: "db", value: "fetched" }] } },
  });
  await release(cluster, key, [...chart, store, ...webhooks(await freePort())]);
  await cluster.patch("Namespace", "", "shop", {
    metadata: { finalizers: ["example.com/mine", "externalsecrets.external-secrets.io/ces-all"] },
  });
}

beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  for (const name of ["shop", "secreter", "vectors"]) await cluster.namespace({ name });
  old = await oldCrds();
  await Promise.all([seedSealedSecrets, seedSecreter, seedReflector, seedExternalSecrets].map((seed) => seed()));
  [before, crdsBefore] = [await secrets(), await crds()];

  const cwd = join(cluster.folder, "user");
  mkdirSync(cwd);
  symlinkSync(`${ROOT}deploy`, join(cwd, "deploy"));
  symlinkSync(SEALWRIGHT, join(cwd, "sealwright"));
  const PATH = [cwd, await pathWith("helm", "kubectl"), dirname(process.execPath)].join(delimiter);
  shell = { cwd, env: { ...cluster.env, PATH, XDG_CACHE_HOME: cwd, XDG_CONFIG_HOME: cwd } };
}, 240_000);
afterAll(() => cluster?.stop());

test("the report is the one in the manual", async () => {
  const shown = readFileSync(`${ROOT}docs/migrating.md`, "utf8").split("$ sealwright migrate\n")[1].split("```")[0];
  const text = await output(sealwright(["migrate"], { env: cluster.env }));
  // How many CRDs there are depends on whose stand in for External Secrets Operator's.
  expect(text.replace(/\d+ CRDs/g, "CRDs")).toBe(shown.replace(/\d+ CRDs/g, "CRDs"));
});

test("while the old controllers run, --apply only protects", async () => {
  const { step } = await migrate(cluster);
  await follow(step["back-up"]);
  const isDiff = /sealwright diff/;
  const diff = await run("bash", ["-c", step.diff.lines.find((line) => isDiff.test(line))], shell);
  // The generated password is on an interval, so the next refresh rotates it under either controller.
  expect([diff.code, diff.stderr]).toEqual([1, expect.stringContaining("1 to change")]);
  expect(diff.stdout).toMatch(/^change +Secret shop\/generated .*\n +changed: password \(random\)$/m);
  await follow(step.diff, { but: isDiff });
  expect(await cluster.list("batch/v1/Job", "sealed")).toHaveLength(1);
  const { states } = await migrate(cluster, "--apply", "--yes");
  expect(states).toMatchObject({
    keep: "done",
    detach: "done",
    "clean-up": "waiting",
    "hand-over": "waiting",
    remove: "waiting",
  });
  expect(await cluster.list("ValidatingWebhookConfiguration")).toHaveLength(2);
  const { ownerReferences, labels, annotations } = (await cluster.get("Secret", "secreter", "vectors-keystore"))
    .metadata;
  expect(ownerReferences).toBeUndefined();
  expect(labels).toEqual({ ...vector("keystore").metadata.labels, team: "a" });
  expect(Object.keys(annotations)).toEqual(["keyStoreCheckSum"]);
}, 120_000);

test("the chart installs beside the old CRDs with the printed values, and serves everything", async () => {
  const labels = { app: "external-secrets" };
  await cluster.create(object("v1", "ServiceAccount", "external-secrets/default"));
  await cluster.create(
    object("v1", "Pod", "external-secrets/last", { spec: { containers: [{ name: "a", image: "a" }] } }, { labels }),
  );
  await follow((await migrate(cluster)).step.stop);
  expect((await migrate(cluster)).step.stop.text).toContain(
    "Wait for the Pods of Deployment external-secrets/external-secrets",
  );
  await cluster.delete("Pod", "external-secrets", "last");

  await follow((await migrate(cluster)).step.install, { but: /sealwright status/ });
  const { args } = (await cluster.get("Deployment", "sealed", "sealwright")).spec.template.spec.containers[0];
  await startOperator(cluster, {
    args: args.slice(1).filter((arg) => !arg.startsWith("--listen")),
    kubeconfig: await cluster.kubeconfigFor("sealed", "sealwright"),
    env: { POD_NAMESPACE: "sealed" },
  });
  await follow((await migrate(cluster)).step.redirect);
  await expectKubesealToReachUs();
  expect((await migrate(cluster)).states).toMatchObject({ diff: "done", redirect: "done" });
  await eventually(() =>
    output(sealwright(["status", "-A", "--exit-code", "--controller-namespace=sealed"], { env: cluster.env })),
  );
  await eventually(async () => {
    for (const name of ["sealed", "fetched", "generated"])
      expect((await cluster.get("Secret", "shop", name)).metadata.annotations).toHaveProperty([
        "sealwright.dev/record",
      ]);
  });
  expect(await secrets()).toMatchObject(before);
}, 120_000);

test("after the handover and a real helm uninstall, no Secret's data or UID has changed", async () => {
  const { step } = await migrate(cluster, "--apply", "--yes");
  expect(await cluster.list("ValidatingWebhookConfiguration")).toEqual([]);
  expect((await cluster.get("Namespace", "", "shop")).metadata.finalizers).toEqual(["example.com/mine"]);
  await follow(step.remove);
  expect(await helm(cluster, "list", "-Aq")).toBe("sealwright\n");
  await follow((await migrate(cluster)).step.upgrade);
  await expectKubesealToReachUs();

  expect(await migrate(cluster)).toMatchObject({ tools: [], findings: [], steps: [], afterHandover: [] });
  expect(await crds()).toMatchObject(crdsBefore);
  expect(await cluster.get("ClusterSecretStore", "", "store")).toBeDefined();
  await cluster.create({
    ...external("ExternalSecret", "shop/beta", reading("store", "ClusterSecretStore")),
    apiVersion: "external-secrets.io/v1beta1",
  });
  await eventually(async () =>
    expect(textOf(await cluster.get("Secret", "shop", "beta"))).toEqual({ password: "fetched" }),
  );
  await cluster.operators[0].restart();
  await eventually(() =>
    output(sealwright(["status", "-A", "--exit-code", "--controller-namespace=sealed"], { env: cluster.env })),
  );
  await idle(cluster.operators[0]);
  expect(await secrets()).toMatchObject(before);
}, 120_000);

test("the way back in the manual returns the CRDs to the old chart, and changes no Secret either", async () => {
  await cluster.operators[0].stop();
  const conditions = ["Ready", "Created"].map((type) => ({ type, status: "True" }));
  await cluster.patch("ExternalSecret", "shop", "fetched/status", { status: { conditions } });
  const manual = readFileSync(`${ROOT}docs/migrating.md`, "utf8")
    .split("## The way back")[1]
    .replaceAll("-n kube-system", "-n sealed");
  const [leave, clear, adopt] = Array.from(manual.matchAll(/```sh\n(.*?)```/gs), ([, script]) => script);
  await cluster.create(external("ExternalSecret", "shop/unseen", reading("store", "ClusterSecretStore")));
  await output(run("bash", ["-euo", "pipefail", "-c", leave + clear], shell));

  // The old controllers would never update these.
  expect(await cluster.get("ConfigMap", "sealed", "sealwright-certificate")).toBeUndefined();
  for (const kind of ["SealedSecret", "EncryptedSecret", "SecretEncryptionConfig"])
    expect((await cluster.list(kind)).map(({ status }) => status.conditions)).toEqual([undefined]);
  for (const { spec } of await cluster.list(CRD))
    for (const { status } of await cluster.list(spec.names.kind)) expect(status?.observedGeneration).toBeUndefined();
  expect((await cluster.list("SecretEncryptionConfig"))[0].status.publicKey).toBe(vector("config").status.publicKey);
  const args = adopt.match(/--(take|force)-\w+/g);
  await release(cluster, "external-secrets/external-secrets", inGroup(old, "external-secrets.io"), {
    args,
  });

  expect((await cluster.get("ExternalSecret", "shop", "fetched")).status.conditions).toEqual([conditions[0]]);
  expect((await migrate(cluster)).tools).toMatchObject([
    { installers: ["Helm release external-secrets/external-secrets"] },
  ]);
  expect(await crds()).toMatchObject(crdsBefore);
  expect(await secrets()).toMatchObject(before);
}, 120_000);
