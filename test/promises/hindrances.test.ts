// The promises while one watch is behind the others, or the API server refuses our writes.
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { entry, tenant } from "../external/world.ts";
import { journalOf } from "../faults/rig.ts";
import { autoSource } from "../mirror/mirroring.ts";
import { eventually, gone, idle, secretWith, startApiProxy, startCluster, startOperator } from "../support/index.ts";
import { features, reportsFailure, reportsSuccess, servingAll, subjects } from "./subject.ts";

const A = { a: "1" };

let cluster, proxy, operator;
const drivers = new Map();
beforeAll(async () => {
  cluster = await startCluster({ features, vault: true });
  proxy = await startApiProxy(cluster);
  operator = await startOperator(cluster, servingAll({ kubeconfig: proxy.kubeconfig }));
  for (const subject of subjects) drivers.set(subject, await subject.prepare(cluster, operator, cluster.vault.url));
});
afterEach(() => (proxy.interfere = undefined));
afterAll(() => (proxy?.stop(), cluster?.stop()));

async function settle(subject) {
  const namespace = await cluster.namespace();
  await drivers.get(subject).declare(namespace, "db", { values: A });
  await secretWith(cluster, namespace, "db", A);
  await reportsSuccess(cluster, subject, namespace, "db");
  return namespace;
}

/** Stops the watches whose URL matches, while the others go on. Resolves to a function that lets them catch up. */
async function stall(pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const expected = proxy.openWatches();
  let back = 0;
  proxy.interfere = ({ isWatch, url }) => {
    if (isWatch) back++;
    return isWatch && pattern.test(url) ? released : undefined;
  };
  proxy.endWatches();
  await eventually(() => back >= expected);
  return () => release();
}

test("2. a Secret that its owner left with --cascade=orphan is not taken back by a cache that is behind", async () => {
  const owned = subjects.filter(({ kind }) => kind);
  const namespaces = await Promise.all(owned.map(settle));
  await idle(operator);
  const release = await stall(/\/(sealed|encrypted|external)secrets\?/);
  try {
    for (const [index, { kind }] of owned.entries()) {
      await cluster.kubectl(["delete", kind, "db", "-n", namespaces[index], "--cascade=orphan", "--wait=false"]);
      await eventually(async () => {
        const object = await cluster.get(kind, namespaces[index], "db");
        expect(object?.metadata.finalizers ?? []).not.toContain("orphan");
      });
    }
    await idle(operator);
  } finally {
    release();
  }
  await idle(operator);
  for (const namespace of namespaces) {
    const writes = (await cluster.writes(namespace)).filter(({ resource }) => resource === "secrets");
    expect(writes.map(({ verb }) => verb)).toEqual(["create"]);
    expect((await secretWith(cluster, namespace, "db", A)).metadata.ownerReferences).toBeUndefined();
  }
});

test("6. a repair that the API server refuses is not blamed on another writer", async () => {
  const namespaces = await Promise.all(subjects.map(settle));
  const refused = new Map(namespaces.map((namespace) => [`/api/v1/namespaces/${namespace}/secrets`, 0]));
  proxy.interfere = ({ method, url }) => {
    const [path] = url.split("?");
    if (method !== "POST" || !refused.has(path)) return undefined;
    refused.set(path, refused.get(path) + 1);
    return { status: 403 };
  };
  for (const namespace of namespaces) await cluster.delete("Secret", namespace, "db");
  // Each edit is a reason to try again at once.
  for (let edit = 0; [...refused.values()].some((count) => count < 8); edit++)
    for (const [index, { kind }] of subjects.entries()) {
      const place = kind ? [kind, namespaces[index], "db"] : ["Namespace", "", namespaces[index]];
      await cluster.patch(...place, { metadata: { finalizers: edit % 2 ? ["example.com/edit"] : null } });
      expect(operator.logs().match(/.*"Contested".*/g)).toBeNull();
    }
  for (const [index, subject] of subjects.entries())
    await reportsFailure(cluster, subject, namespaces[index], "db", /403/);
  proxy.interfere = undefined;
});

test.each(subjects.filter(({ kind }) => kind))(
  "6. a status that someone spoils in the middle of a turn is put right: $name",
  async (subject) => {
    const [namespace, witness] = [await settle(subject), await cluster.namespace()];
    await idle(operator);
    let spoilt;
    proxy.interfere = async ({ method, url }) => {
      if (spoilt || method !== "GET" || !url.endsWith(`/${namespace}/secrets/db`)) return;
      spoilt = (async () => {
        await cluster.patch(subject.kind, namespace, "db/status", { status: null });
        // A later change on the same watch shows that this one has arrived.
        await drivers.get(subject).declare(witness, "db", { values: A });
        await secretWith(cluster, witness, "db", A);
      })();
      await spoilt;
    };
    await cluster.patch("Secret", namespace, "db", { metadata: { labels: { touched: "1" } } });
    await eventually(() => spoilt ?? false);
    await reportsSuccess(cluster, subject, namespace, "db");
  },
);

async function expectJournalToBeDropped({ metadata, ...secret }) {
  const { namespace, name, labels, annotations, uid, resourceVersion } = metadata;
  const saved = {
    v: 1,
    target: { kind: "Secret", namespace, name },
    old: { uid, resourceVersion },
    next: { ...secret, metadata: { namespace, name, labels, annotations } },
    fieldManager: "sealwright",
    managers: [],
  };
  const journal = { namespace: "kube-system", name: journalOf(namespace, name) };
  const before = await cluster.writes(namespace);
  await cluster.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { ...journal, labels: { "sealwright.dev/journal": "sealwright" } },
    data: { "journal.json.gz": gzipSync(JSON.stringify(saved)).toString("base64") },
  });
  await gone(cluster, "Secret", journal.namespace, journal.name);
  const writes = (await cluster.writes(namespace)).slice(before.length);
  expect(writes.filter(({ resource, verb }) => resource === "secrets" && verb === "create")).toEqual([]);
}

test.each(subjects)(
  "2. a journal that a former leader left does not bring back a deleted Secret: $name",
  async (subject) => {
    const namespace = await settle(subject);
    const name = "db";
    const secret = await cluster.get("Secret", namespace, name);
    await (subject.kind
      ? cluster.delete(subject.kind, namespace, name)
      : cluster.delete("Secret", `${namespace}-source`, name));
    await gone(cluster, "Secret", namespace, name);
    await expectJournalToBeDropped(secret);
  },
);

test("2. a journal does not bring back a Secret that deletionPolicy: Delete removed", async () => {
  const t = await tenant({ cluster });
  await t.put("app", { password: "revoked" });
  await t.externalSecret("app", { target: { deletionPolicy: "Delete" }, data: [entry("password", t.key())] });
  await t.ready("app");
  const secret = await t.get("Secret", "app");
  await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
  await t.refresh("app");
  await t.gone("Secret", "app");
  await expectJournalToBeDropped(secret);
});

test("a namespace that went while the Secrets' watch was behind is not asked for a mirror for ever", async () => {
  const [home, doomed] = [await cluster.namespace(), await cluster.namespace()];
  await cluster.create(autoSource(home, "late", doomed, A));
  await secretWith(cluster, doomed, "late", A);
  await idle(operator);
  const release = await stall(/\/v1\/secrets\?/);
  try {
    await cluster.delete("Namespace", "", doomed);
    await gone(cluster, "Namespace", "", doomed);
    await idle(operator);
  } finally {
    release();
  }
  // A later change on the same watch shows that the deletion has arrived.
  const witness = await cluster.namespace();
  await cluster.create(autoSource(home, "witness", witness, A));
  await secretWith(cluster, witness, "witness", A);
  await idle(operator);
  expect(operator.logs().match(new RegExp(`.*"warn".*${doomed}/late.*`, "g"))).toBeNull();
});

test("6. a finalizer that cannot be released is reported, and released later", async () => {
  const subject = subjects.find(({ kind }) => kind === "ExternalSecret");
  const namespace = await settle(subject);
  const finalizers = ["externalsecrets.external-secrets.io/externalsecret-cleanup"];
  proxy.interfere = ({ method, url }) =>
    method !== "GET" && url.split("?")[0].endsWith(`/${namespace}/externalsecrets/db`) ? { status: 403 } : undefined;
  await cluster.patch("ExternalSecret", namespace, "db", { metadata: { finalizers } });
  await cluster.delete("ExternalSecret", namespace, "db");
  await reportsFailure(cluster, subject, namespace, "db", /403/);
  proxy.interfere = undefined;
  await gone(cluster, "ExternalSecret", namespace, "db");
});
