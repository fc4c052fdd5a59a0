import { afterAll, beforeAll, expect, test } from "vitest";
import { certificateOf, KEY_LABEL, sealedSecret } from "../sealed/sealing.ts";
import { base64Of, eventually, gone, idle, secretWith, startCluster, startOperator } from "../support/index.ts";
import { autoSource, placeholder, reflector, REFLECTOR, source, warning } from "./mirroring.ts";

const A = { a: "1" };
const FLAGS = [
  "--features=sealed,mirror",
  "--mirror-exclude-namespaces=excluded-*",
  "--mirror-source-namespaces=test-*,excluded-*,kube-system",
];

let cluster, operator;
beforeAll(async () => {
  cluster = await startCluster();
  operator = await startOperator(cluster, { args: [...FLAGS, "--mirror-allow-labels"] });
});
afterAll(() => cluster?.stop());

const namespaces = (count) => Promise.all(Array.from({ length: count }, () => cluster.namespace()));
const annotate = (namespace, name, annotations) =>
  cluster.patch("Secret", namespace, name, { metadata: { annotations } });
const has = (namespace, name, values = A) => secretWith(cluster, namespace, name, values);
const lacks = (namespace, name) => gone(cluster, "Secret", namespace, name);

test.concurrent("automatic mirrors follow namespaces as they come, are relabelled and opt out", async () => {
  const [home, listed] = await namespaces(2);
  const selector = reflector({ "reflection-auto-namespaces-selector": `team in (${home}),!legacy` });
  const { metadata } = await cluster.create(
    autoSource(home, "db", `nothing, ${listed}`, A, { annotations: selector, labels: { private: "1" } }),
  );
  const mirror = await has(listed, "db");
  expect(mirror.metadata.annotations).toMatchObject(
    reflector({ reflects: `${home}/db`, "auto-reflects": "True", "reflected-version": metadata.resourceVersion }),
  );
  expect([mirror.metadata.labels, mirror.metadata.ownerReferences]).toEqual([undefined, undefined]);

  const late = await cluster.namespace({ labels: { team: home } });
  for (const [away, back] of [
    [{ labels: { legacy: "1" } }, { labels: { legacy: null } }],
    [{ annotations: { "sealwright.dev/accept-mirrors": "false" } }, { annotations: null }],
  ]) {
    await has(late, "db");
    await cluster.patch("Namespace", "", late, { metadata: away });
    await lacks(late, "db");
    await cluster.patch("Namespace", "", late, { metadata: back });
  }
  await has(late, "db");
  await eventually(async () => {
    expect((await cluster.events(home, "db")).map(({ reason }) => reason).sort()).toEqual([
      "MirrorDeleted",
      "Mirrored",
    ]);
    expect(await cluster.events(listed, "db")).toMatchObject([
      { reason: "Mirrored", message: `created Secret "db" from "${home}/db"` },
    ]);
  });
});

test.concurrent("a namespace that is being deleted gets no mirror back", async () => {
  const [home, doomed, witness] = await namespaces(3);
  await cluster.create(autoSource(home, "db", `${doomed},${witness}`, A));
  await has(doomed, "db");
  await cluster.delete("Namespace", "", doomed);
  await lacks(doomed, "db");
  await cluster.patch("Secret", home, "db", { data: base64Of({ a: "2" }) });
  await has(witness, "db", { a: "2" });
  expect((await cluster.writes(doomed)).filter(({ resource }) => resource === "secrets")).toHaveLength(1);
});

test.concurrent.each([
  ["is deleted", (home) => cluster.delete("Secret", home, "db")],
  ["withdraws its permission", (home) => annotate(home, "db", reflector({ "reflection-allowed": "false" }))],
  ["switches auto off", (home) => annotate(home, "db", reflector({ "reflection-auto-enabled": null }))],
  ["narrows its list", (home) => annotate(home, "db", reflector({ "reflection-auto-namespaces": "," }))],
])("when a source %s, only its automatic mirrors are deleted", async (_what, act) => {
  const [home, automatic, byHand, stranger, otherHome, otherMirror] = await namespaces(6);
  await cluster.create(placeholder(byHand, "db", `${home}/db`));
  const theirs = await cluster.create({
    ...source(stranger, "db", { theirs: "t" }),
    metadata: { namespace: stranger, name: "db" },
  });
  await cluster.create(autoSource(otherHome, "db", otherMirror, { other: "o" }));
  await has(otherMirror, "db", { other: "o" });
  await cluster.create(autoSource(home, "db", [automatic, byHand, stranger, otherHome, otherMirror].join(), A));
  const copied = await has(automatic, "db");
  await cluster.create({
    ...copied,
    metadata: { namespace: automatic, name: "renamed", annotations: copied.metadata.annotations },
  });
  await has(byHand, "db");
  await warning(cluster, home, "db", new RegExp(`already exists in namespace "${stranger}"`));

  await act(home);
  await lacks(automatic, "db");
  await Promise.all([
    has(byHand, "db"),
    has(automatic, "renamed"),
    has(otherHome, "db", { other: "o" }),
    has(otherMirror, "db", { other: "o" }),
  ]);
  expect(await cluster.get("Secret", stranger, "db")).toEqual(theirs);
});

test.concurrent.each([
  ["reflection-auto-namespaces", "*", /write "\.\*"/],
  ["reflection-allowed-namespaces", "(?!kube-).*", /a lookahead of \.NET/],
  ["reflection-allowed-namespaces-selector", "team in", /not a valid label selector/],
])("a bad %s of %j deletes nothing, reaches nobody new, and gets a Warning", async (annotation, value, message) => {
  const [home, old, fresh] = await namespaces(3);
  await cluster.create(autoSource(home, "db", old, A));
  await has(old, "db");
  await annotate(home, "db", reflector({ "reflection-auto-namespaces": `${old},${fresh}`, [annotation]: value }));
  await warning(cluster, home, "db", message);
  await warning(cluster, old, "db", message);
  await has(old, "db");
  expect(await cluster.get("Secret", fresh, "db")).toBeUndefined();
});

test.concurrent(
  "a hand-made mirror waits for its source, needs its permission on every write, and keeps its data",
  async () => {
    const [home, tenant] = await namespaces(2);
    await cluster.create(placeholder(tenant, "copy", ` ${home} / db `));
    await warning(cluster, tenant, "copy", /does not exist, or is not annotated/);
    await cluster.create(
      source(home, "db", A, {
        annotations: reflector({ "reflection-allowed": " TRUE ", "reflection-allowed-namespaces": "test|test-.*" }),
      }),
    );
    await has(tenant, "copy");
    await cluster.patch("Secret", home, "db", {
      data: base64Of({ a: "2" }),
      metadata: { annotations: reflector({ "reflection-allowed-namespaces": "test" }) },
    });
    await warning(cluster, tenant, "copy", /is not in the source's reflection-allowed-namespaces/);
    await warning(cluster, home, "db", new RegExp(`mirror "${tenant}/copy"`));
    await has(tenant, "copy");
  },
);

test.concurrent("a mirror is no source, and a malformed reflects is reported", async () => {
  const [home, tenant] = await namespaces(2);
  await cluster.create(source(home, "db", A));
  await cluster.create(source(home, "middle", {}, { annotations: reflector({ reflects: `${home}/db` }) }));
  await cluster.create(placeholder(tenant, "end", `${home}/middle`));
  await cluster.create(placeholder(home, "bare", "db"));
  await warning(cluster, tenant, "end", /itself a mirror/);
  await warning(cluster, home, "bare", /must be "namespace\/name"/);
  await Promise.all([has(home, "middle"), has(tenant, "end", {}), has(home, "bare", {})]);
});

test.concurrent("a ConfigMap is mirrored with its binary data, and healed", async () => {
  const [home, tenant] = await namespaces(2);
  const content = { data: { text: "\ufeffgrüße" }, binaryData: { bytes: "AP/+" } };
  await cluster.create({ ...autoSource(home, "settings", tenant, {}), kind: "ConfigMap", ...content });
  const copied = () =>
    eventually(async () => expect(await cluster.get("ConfigMap", tenant, "settings")).toMatchObject(content));
  await copied();
  await cluster.patch("ConfigMap", tenant, "settings", { data: { text: "edited" }, binaryData: null });
  await copied();
});

test.concurrent("mirror-keys shares part of a Secret, and listed metadata is copied unless it tracks", async () => {
  const [home, tenant] = await namespaces(2);
  const annotations = {
    "sealwright.dev/mirror-keys": "ca.crt",
    "sealwright.dev/mirror-labels": "*",
    "sealwright.dev/mirror-annotations":
      "note, argocd.argoproj.io/tracking-id, meta.helm.sh/*, kubectl.*, sealwright.*, reflector.*",
    note: "copied",
    unlisted: "x",
    "argocd.argoproj.io/tracking-id": "x",
    "meta.helm.sh/release-name": "x",
    "kubectl.kubernetes.io/last-applied-configuration": "{}",
  };
  const labels = { team: "a", "app.kubernetes.io/instance": "x", "kustomize.toolkit.fluxcd.io/name": "x" };
  await cluster.create(
    autoSource(
      home,
      "tls",
      tenant,
      { "tls.crt": "c", "tls.key": "k", "ca.crt": "ca" },
      { type: "kubernetes.io/tls", annotations, labels },
    ),
  );
  const { type, metadata } = await has(tenant, "tls", { "ca.crt": "ca" });
  expect([type, metadata.labels]).toEqual(["Opaque", { team: "a" }]);
  const own = ["auto-reflects", "reflected-at", "reflected-version", "reflects"].map((name) => REFLECTOR + name);
  expect(Object.keys(metadata.annotations).sort()).toEqual(["note", ...own, "sealwright.dev/record"]);

  await annotate(home, "tls", { "sealwright.dev/mirror-keys": "tls.*", "sealwright.dev/mirror-labels": null });
  const after = await has(tenant, "tls", { "tls.crt": "c", "tls.key": "k" });
  expect([after.type, after.metadata.labels]).toEqual(["kubernetes.io/tls", undefined]);
});

test.concurrent("the flags keep sources and mirrors out of namespaces, and Helm's releases are ignored", async () => {
  const [home, tenant] = await namespaces(2);
  const [excluded, barred] = [
    await cluster.namespace({ prefix: "excluded" }),
    await cluster.namespace({ prefix: "barred" }),
  ];
  await cluster.create(autoSource(excluded, "out", tenant, A));
  await cluster.create(autoSource(home, "release", tenant, A, { type: "helm.sh/release.v1" }));
  await cluster.create(autoSource(barred, "barred", tenant, A));
  await cluster.create(autoSource(home, "in", `${excluded},${barred},${tenant}`, A));
  await warning(cluster, barred, "barred", /--mirror-source-namespaces/);
  await Promise.all([has(barred, "in"), has(tenant, "in")]);
  expect((await cluster.list("Secret", tenant)).map(({ metadata }) => metadata.name)).toEqual(["in"]);
  expect(await cluster.get("Secret", excluded, "in")).toBeUndefined();
});

test.concurrent(
  "a SealedSecret whose template carries the annotations reaches many namespaces, and through a type change",
  async () => {
    const [home, ...tenants] = await namespaces(13);
    const metadata = { annotations: autoSource(home, "db", tenants.join(), {}).metadata.annotations };
    const certificate = await certificateOf(operator);
    for (const type of ["Opaque", "example.com/other"]) {
      await cluster.apply(sealedSecret(certificate, home, "db", { type }, { template: { metadata, type } }));
      for (const tenant of tenants) expect((await has(tenant, "db", { type })).type).toBe(type);
    }
  },
);

test.concurrent("no mirror carries a key out", async () => {
  const tenant = await cluster.namespace();
  const [{ metadata }] = await cluster.list("Secret", "kube-system", { labelSelector: KEY_LABEL });
  await annotate("kube-system", metadata.name, autoSource("", "", tenant, {}).metadata.annotations);
  await cluster.create(placeholder(tenant, "loot", `kube-system/${metadata.name}`));
  await warning(cluster, tenant, "loot", /key material/);
  await warning(cluster, "kube-system", metadata.name, /key material/);
  expect((await cluster.list("Secret", tenant)).map(({ data }) => data)).toEqual([undefined]);
});

test.concurrent.each([
  ["sealed-secrets-key", {}],
  ["sealed-secrets-keyzzzzz", {}],
  ["sealwright-record-key", {}],
  ["sealwright-journal-1", {}],
  ["labelled", { [KEY_LABEL]: "active" }],
])("no mirror puts %s %j into the key namespace", async (name, labels) => {
  const home = await cluster.namespace();
  await cluster.create(
    autoSource(home, name, "kube-system", A, { labels, annotations: { "sealwright.dev/mirror-labels": "*" } }),
  );
  await warning(cluster, home, name, /key material/);
  expect(await cluster.get("Secret", "kube-system", name)).toBeUndefined();
});

test("without --mirror-allow-labels no label is copied, and the source is told", async () => {
  await idle(operator);
  await operator.restart({ args: FLAGS });
  const [home, tenant] = await namespaces(2);
  await cluster.create(
    autoSource(home, "db", tenant, A, {
      labels: { trusted: "1" },
      annotations: { "sealwright.dev/mirror-labels": "trusted" },
    }),
  );
  expect((await has(tenant, "db")).metadata.labels).toBeUndefined();
  await warning(cluster, home, "db", /--mirror-allow-labels/);
});
