import { mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cache } from "../../src/kube/cache.ts";
import { Client, connect } from "../../src/kube/client.ts";
import { inCluster, loadCredentials } from "../../src/kube/credentials.ts";
import { Events } from "../../src/kube/events.ts";
import { silentLog } from "../../src/kube/log.ts";
import { CONFIG_MAPS, NAMESPACES, SECRETS } from "../../src/kube/objects.ts";
import { Transport } from "../../src/kube/transport.ts";
import { eventually, idle, startApiProxy, startCluster, startOperator, startProxy } from "../support/index.ts";

const DEFAULT = { name: "default" };

let cluster, proxy;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  proxy = await startApiProxy(cluster);
});
afterEach(() => (proxy.interfere = undefined));
afterAll(() => (proxy?.stop(), cluster?.stop()));

function clientOf(credentials, pingMs?) {
  const client = new Client(new Transport(credentials, pingMs));
  onTestFinished(() => client.close());
  return client;
}
const proxied = async (pingMs?) => clientOf(await loadCredentials({ kubeconfig: proxy.kubeconfig }), pingMs);
const file = async (name, content) => (
  await writeFile(join(cluster.folder, name), content),
  join(cluster.folder, name)
);
const configMap = (namespace, name) =>
  cluster.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name } });

/** The cluster comes from a second file, as KUBECONFIG allows. */
async function credentialsFor(user) {
  const mine = await file("user.yaml", JSON.stringify({ users: [{ name: "sealwright-sandbox", user }] }));
  return loadCredentials({}, { ...process.env, KUBECONFIG: [mine, "/absent", cluster.kubeconfig].join(delimiter) });
}

async function follow(client) {
  const namespace = await cluster.namespace();
  const cache = new Cache(client, CONFIG_MAPS, silentLog, { namespaces: [namespace] });
  onTestFinished(() => cache.stop());
  await configMap(namespace, "first");
  await cache.start();
  const holds = (...names) =>
    eventually(() => expect([...cache.values()].map(({ metadata }) => metadata.name).sort()).toEqual(names));
  return { namespace, cache, holds };
}

test("a rotated token is picked up, from a tokenFile and from a Pod's service account", async () => {
  await mkdir(join(cluster.folder, "pod"));
  await Promise.all([file("pod/ca.crt", cluster.ca), file("pod/namespace", "home\n")]);
  const pod = inCluster(
    { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(cluster.server).port },
    join(cluster.folder, "pod"),
  );
  expect(pod.namespace).toBe("home");
  for (const client of [clientOf(pod), clientOf(await credentialsFor({ tokenFile: "pod/token" }))]) {
    await file("pod/token", "expired");
    await expect(client.get(NAMESPACES, DEFAULT)).rejects.toMatchObject({ status: 401 });
    await file("pod/token", `${cluster.token}\n`);
    expect(await client.get(NAMESPACES, DEFAULT)).toMatchObject({ metadata: DEFAULT });
  }
});

test("an exec plugin runs once for many concurrent requests, which pass one connection's hundred streams", async () => {
  const runs = await file("runs", "");
  const exec = {
    command: "sh",
    args: ["-c", `echo >> ${runs}; echo "{\\"status\\":{\\"token\\":\\"$TOKEN\\"}}"`],
    env: [{ name: "TOKEN", value: cluster.token }],
  };
  const client = clientOf(await credentialsFor({ exec }));
  const found = await Promise.all(Array.from({ length: 250 }, () => client.get(NAMESPACES, DEFAULT)));
  expect([found.filter(Boolean).length, await readFile(runs, "utf8")]).toEqual([250, "\n"]);
});

test("bad credentials are explained without quoting them, and an unknown CA is not trusted", async () => {
  const broken = await file("broken.yaml", "users: [{ token: hunter2");
  await expect(connect({ kubeconfig: broken })).rejects.toThrow(/^\S+broken.yaml is not a valid kubeconfig\. [^{]*$/);
  await expect(connect({ kubeconfig: cluster.kubeconfig, context: "typo" })).rejects.toThrow(/no context "typo"/);
  await expect(
    clientOf(await credentialsFor({ exec: { command: "absent-plugin" } })).get(NAMESPACES, DEFAULT),
  ).rejects.toThrow(/could not be started/);
  const untrusting = clientOf({ ...(await credentialsFor({ token: cluster.token })), ca: undefined });
  await expect(untrusting.get(NAMESPACES, DEFAULT)).rejects.toThrow(/SELF_SIGNED/);
});

test("a server that speaks only HTTP/1.1 is listed and watched too", async () => {
  const plain = await startProxy(cluster.server, { cert: cluster.ca });
  onTestFinished(() => plain.stop());
  const { namespace, holds } = await follow(
    clientOf(await loadCredentials({ kubeconfig: cluster.kubeconfig, server: plain.url })),
  );
  await configMap(namespace, "second");
  await holds("first", "second");
});

test("a list is read in pages, and a 429 is tried again after its Retry-After", async () => {
  const namespace = await cluster.namespace();
  await Promise.all(Array.from({ length: 45 }, (_, index) => configMap(namespace, `c${index}`)));
  const seen = [];
  proxy.interfere = ({ url }) =>
    seen.push({ url, at: performance.now() }) === 2 ? { status: 429, headers: { "retry-after": "1" } } : undefined;
  expect(await (await proxied()).list(CONFIG_MAPS, { namespace })).toHaveLength(45);
  expect(seen.map(({ url }) => url.includes("continue="))).toEqual([false, true, true]);
  expect(seen[2].at - seen[1].at).toBeGreaterThan(990);
});

test("where large objects follow many small ones, the page is given up and read again in small ones", async () => {
  const namespace = await cluster.namespace();
  const names = Array.from({ length: 130 }, (_, index) => `c${1000 + index}`);
  for (const [index, name] of names.entries()) {
    const data = index < 110 ? {} : { blob: "x".repeat(1_000_000) };
    await cluster.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name }, data });
  }
  const pages = [];
  for await (const { items } of (await proxied()).pages(CONFIG_MAPS, { namespace })) pages.push(items);
  expect(pages.flat().map(({ metadata }) => metadata.name)).toEqual(names);
  expect(Math.max(...pages.map((items) => JSON.stringify(items).length))).toBeLessThan(16 * 2 ** 20);
});

test("a cache of all namespaces gives one namespace's objects, as they come, change and go", async () => {
  const [here, there] = [await cluster.namespace(), await cluster.namespace()];
  await Promise.all([configMap(here, "listed"), configMap(here, "doomed"), configMap(there, "other")]);
  const cache = new Cache(await proxied(), CONFIG_MAPS, silentLog, { fieldSelector: "metadata.namespace!=default" });
  onTestFinished(() => cache.stop());
  await cache.start();
  await configMap(here, "watched");
  await cluster.patch("ConfigMap", here, "listed", { data: { a: "1" } });
  await cluster.delete("ConfigMap", here, "doomed");
  await cluster.delete("ConfigMap", there, "other");
  const contents = (namespace) => Array.from(cache.values(namespace), ({ metadata, data }) => [metadata.name, data]);
  await eventually(() => expect(contents(there)).toEqual([]));
  expect(contents(here)).toEqual([
    ["listed", { a: "1" }],
    ["watched", undefined],
  ]);
});

test.each([
  ["ends", () => proxy.endWatches()],
  ["expires", () => proxy.endWatches({ expired: true })],
  ["goes silent", () => (proxy.freeze(), proxy.endWatches())],
])("a cache misses nothing when its watch %s, and outlasts 500s", async (_what, fault) => {
  const { namespace, holds } = await follow(await proxied(500));
  await eventually(() => proxy.openWatches() > 0);
  proxy.holdEvents();
  await cluster.delete("ConfigMap", namespace, "first");
  await configMap(namespace, "second");
  let failures = 0;
  proxy.interfere = () => (failures++ < 2 ? { status: 500 } : undefined);
  fault();
  await holds("second");
});

test("a write of ours is seen at once, and a late event does not undo it", async () => {
  const client = await proxied();
  const { namespace, cache, holds } = await follow(client);
  const seen = [];
  cache.onChange(({ next }) => seen.push(next?.data?.a));
  await eventually(() => proxy.openWatches() > 0);
  proxy.holdEvents();
  await cluster.patch("ConfigMap", namespace, "first", { data: { a: "older" } });
  cache.observe(await client.patch(CONFIG_MAPS, { namespace, name: "first" }, { data: { a: "ours" } }));
  await configMap(namespace, "second");
  proxy.releaseEvents();
  await holds("first", "second");
  expect(seen).toEqual(["ours", undefined]);
});

test("a delete spares an object that has changed since it was read", async () => {
  const namespace = await cluster.namespace();
  const read = await configMap(namespace, "c");
  await cluster.patch("ConfigMap", namespace, "c", { data: { a: "1" } });
  await expect((await proxied()).delete(CONFIG_MAPS, read)).rejects.toMatchObject({ status: 409 });
});

test("repeats of an Event raise its count, and a standing Warning is not written again after a restart", async () => {
  const [namespace, client] = [await cluster.namespace(), await proxied()];
  const object = { metadata: { namespace, name: "db", uid: "1" } };
  const events = new Events(client, silentLog);
  for (const recorder of [events, events, new Events(client, silentLog)]) {
    recorder.warning(SECRETS, object, "Broken", "still");
    if (recorder === events) recorder.normal(SECRETS, object, "Done", "again");
    await recorder.flush();
  }
  expect(Object.fromEntries((await cluster.events(namespace)).map(({ reason, count }) => [reason, count]))).toEqual({
    Broken: 1,
    Done: 2,
  });
});

test("the operator asks only for the metadata of Secrets that are not its business", async () => {
  const namespace = await cluster.namespace();
  await cluster.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name: "unrelated" },
    stringData: { a: "1" },
  });
  const reads = [];
  proxy.interfere = ({ url, accept }) =>
    void (/\/secrets\b/.test(url) && !url.includes("/kube-system/") && reads.push({ url, accept }));
  const operator = await startOperator(cluster, { kubeconfig: proxy.kubeconfig });
  await idle(operator);
  expect(reads.some(({ url }) => url.includes("allowWatchBookmarks=true"))).toBe(true);
  expect(reads.filter(({ accept }) => !accept?.includes("as=PartialObjectMetadata"))).toEqual([]);
  expect(await operator.stop()).toMatchObject({ code: 0 });
});

test("a kubeconfig's as-user-extra is sent", async () => {
  const extra = { "example.com/scopes": ["view", "edit"] };
  const client = clientOf(await credentialsFor({ token: cluster.token, as: "jane", "as-user-extra": extra }));
  const review = { method: "POST", path: "/apis/authentication.k8s.io/v1/selfsubjectreviews", body: "{}" };
  const { body } = await client.request({ ...review, headers: { "content-type": "application/json" } });
  expect(JSON.parse(body).status.userInfo).toMatchObject({ username: "jane", extra });
});
