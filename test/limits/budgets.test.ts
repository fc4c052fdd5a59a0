// One namespace asks for too much. How long the others then wait is in the benchmark.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { to } from "../external/behaviours/pushing.ts";
import { API, conditionOf, entry, serve, tenant } from "../external/world.ts";
import { certificateOf, sealedSecret, synced } from "../sealed/sealing.ts";
import {
  eventually,
  idle,
  output,
  sealwright,
  secretWith,
  startCluster,
  startOperator,
  startProxy,
} from "../support/index.ts";
import { neighbours, startHogs } from "./hogs.ts";

const ARGS = ["--leader-elect=true", "--reconcile-max-cpu=3s", "--store-timeout=10m"];
const SLOWLY = { timeout: 150_000 };

let cluster, operator, certificate, hog, namespace;
beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  operator = await startOperator(cluster, { args: ARGS });
  certificate = await certificateOf(operator);
  hog = await startHogs(cluster, (namespace = await cluster.namespace()));
});
afterAll(() => (hog?.stop(), cluster?.stop()));

const range = (count) => Array.from({ length: count }, (_, index) => index);
const peakMib = async () => /VmHWM:\s+(\d+)/.exec(await readFile(`/proc/${operator.pid}/status`, "utf8"))[1] / 1024;
const readyOf = async (kind, name) => conditionOf(await cluster.get(kind, namespace, name));
const refused = (kind, name, flag) =>
  eventually(async () => {
    const message = expect.stringContaining(`raise --reconcile-${flag}.`);
    expect(await readyOf(kind, name)).toMatchObject({ status: "False", message });
  }, SLOWLY);

async function expectNeighboursToBeServed() {
  const home = await cluster.namespace();
  const objects = neighbours(sealedSecret(certificate, home, "db", { a: "1" }), hog.sharedStores[0]);
  for (const object of objects) await cluster.create(object);
  await secretWith(cluster, home, "db", { a: "1" });
  await secretWith(cluster, home, "db-external", { auth: expect.stringMatching(/^user:/) });
}

describe("beside a namespace that asks for too much", SLOWLY, () => {
  test("what is too large or too slow is refused, and the message names the limit", async () => {
    for (const name of ["output", "yaml", "large", "rewrite", "patterns", "password"]) await hog.apply(name);
    await expectNeighboursToBeServed();
    await refused("SealedSecret", "output", "max-mib");
    for (const name of ["output-external", "yaml", "large"]) await refused("ExternalSecret", name, "max-mib");
    await refused("ExternalSecret", "rewrite", "max-cpu");
    await eventually(async () => expect((await readyOf("ExternalSecret", "password")).status).toBe("False"), SLOWLY);
    expect((await readyOf("SealedSecret", "output")).reason).toBe("OverBudget");
    const said = async () => (await cluster.events(namespace, "patterns")).map(({ message }) => message).join();
    await eventually(async () => expect(await said()).toMatch(/too complex/), SLOWLY);
  });

  test("a refused object is not fetched again until it changes, though its status is still mended", async () => {
    await idle(operator);
    const before = hog.requestsFor("large");
    await cluster.patch("ExternalSecret", namespace, "large/status", { status: null });
    await refused("ExternalSecret", "large", "max-mib");
    expect(hog.requestsFor("large")).toBe(before);
    await cluster.patch("ExternalSecret", namespace, "large", { metadata: { annotations: { "force-sync": "1" } } });
    await eventually(() => hog.requestsFor("large") > before);
  });

  test("work that hangs or goes on for long leaves workers, stores and threads for the others", async () => {
    for (const name of ["loops", "hanging", "archives", "slow"]) await hog.apply(name);
    await expectNeighboursToBeServed();
    for (const name of ["hanging-0", "hanging-299", "slow"])
      expect(await readyOf("ExternalSecret", name)).toBeUndefined();
  });

  test("deleting its objects ends their work", async () => {
    await hog.remove();
    await eventually(() => idle(operator), SLOWLY);
  });

  test("an admission webhook that hangs for it holds up no other namespace", async () => {
    await hog.apply("webhook");
    await expectNeighboursToBeServed();
    const objects = await cluster.list("SealedSecret", namespace);
    expect(objects.filter((object) => !conditionOf(object)).length).toBeGreaterThan(16);
    await hog.remove();
  });

  test("through all that, the operator kept its Lease and stayed under 512 MiB", async () => {
    expect(operator.logs()).not.toMatch(/no longer the leader|internal error/);
    expect(await peakMib()).toBeLessThan(512);
  });
});

test("objects that are large but ordinary still sync, many at once", SLOWLY, async () => {
  const t = await tenant({ cluster });
  const blob = "x".repeat(700_000);
  await t.put("blob", { blob });
  const names = range(20).map((index) => `k${index}`);
  const template = { data: { blob: "{{ .blob | b64enc | b64dec | trim }}" } };
  for (const name of names)
    await t.externalSecret(name, { data: [entry("blob", t.key("blob"))], target: { template } });
  const keys = range(500).map((index) => `key${index}`);
  const data = Object.fromEntries(keys.map((key) => [`${key}.url`, `pg://{{ .${key} | urlquery }}@db`]));
  const values = Object.fromEntries(keys.map((key) => [key, key]));
  await cluster.apply(sealedSecret(certificate, t.ns, "wide", values, { template: { data } }));
  for (const name of names) await t.ready(name);
  await synced(cluster, t.ns, "wide", "True");
  expect([(await t.data("k19")).blob === blob, (await t.data("wide"))["key499.url"]]).toEqual([true, "pg://key499@db"]);
});

test(
  "wide objects still sync: many items of one ConfigMap, and a thousand properties of one secret",
  SLOWLY,
  async () => {
    const t = await tenant({ cluster });
    const data = Object.fromEntries(range(80).map((index) => [`file${index}`, "x".repeat(6000)]));
    await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: t.ns, name: "files" }, data });
    const templateFrom = [{ configMap: { name: "files", items: Object.keys(data).map((key) => ({ key })) } }];
    await t.secret("source", { a: "x".repeat(600) });
    const properties = range(1000).map((index) => `k${index}.txt`);
    await t.pushSecret("push", { data: properties.map((property) => to(t.key(), property, "a")) });
    await eventually(() => t.ready("push", "PushSecret"), SLOWLY);
    await t.externalSecret("wide", { data: properties.map((property) => entry(property, t.key())) });
    await t.externalSecret("files", { data: [entry("k0.txt", t.key())], target: { template: { templateFrom } } });
    for (const name of ["wide", "files"]) await t.ready(name);

    const reads = async () => (await readFile(cluster.vault.auditLog, "utf8")).split(`/data/${t.key()}"`).length;
    const before = await reads();
    await output(sealwright(["refresh", "push", "-n", t.ns], { env: cluster.env }));
    const made = (await reads()) - before;
    expect(made).toBeGreaterThan(0);
    expect(made).toBeLessThan(20);
  },
);

test("many objects of a store that is down fail one by one", SLOWLY, async (context) => {
  const t = await tenant({ cluster });
  await t.vaultStore("vault", {
    server: await serve(context, (_request, response) => response.writeHead(503).end("{}")),
  });
  const data = range(3).map((index) => entry(`k${index}`, `path${index}`));
  await Promise.all(range(60).map((index) => t.externalSecret(`app-${index}`, { data })));
  for (const index of range(60)) await t.failing(`app-${index}`, /503/);
  await cluster.request("DELETE", `/apis/${API}/namespaces/${t.ns}/externalsecrets`);
  expect(operator.logs()).not.toContain("internal error");
});

test("many objects that read one large Secret do not all hold it at once", SLOWLY, async () => {
  const t = await tenant({ cluster });
  await t.secret("source", { a: "1", padding: "x".repeat(1_000_000) });
  for (const index of range(15)) await t.store(`store-${index}`, { fake: { data: [] } });
  await operator.stop();
  const spec = (index) => ({
    secretStoreRefs: [{ name: `store-${index % 15}` }],
    data: [to(`k${index}`, undefined, "a")],
  });
  await Promise.all(range(225).map((index) => t.pushSecret(`push-${index}`, spec(index))));
  await operator.restart({ args: [] });
  await eventually(
    async () => (await cluster.list("PushSecret", t.ns)).every((each) => conditionOf(each).status === "True"),
    SLOWLY,
  );
  expect(await peakMib()).toBeLessThan(512);
  await cluster.request("DELETE", `/apis/external-secrets.io/v1alpha1/namespaces/${t.ns}/pushsecrets`);
});

test("a refused edit leaves the Secret as it was, and the flags move the limits", SLOWLY, async () => {
  const home = await cluster.namespace();
  const declare = (data) => cluster.apply(sealedSecret(certificate, home, "db", { a: "1" }, { template: { data } }));
  await declare({});
  await secretWith(cluster, home, "db", { a: "1" });
  await operator.stop("SIGKILL");
  await operator.restart({ args: ["--reconcile-max-mib=2", "--reconcile-timeout=3s"] });
  await declare({ size: '{{ repeat 3000000 "x" | len }}' });
  await synced(cluster, home, "db", "False", /more than 2 MiB/);
  await secretWith(cluster, home, "db", { a: "1" });
  await hog.apply("slow");
  await refused("ExternalSecret", "slow", "timeout");
  const requests = hog.requestsFor("slow");
  await eventually(() => hog.requestsFor("slow") > requests);
  await hog.remove();

  await operator.restart({ args: [] });
  await secretWith(cluster, home, "db", { a: "1", size: "3000000" });
});

test("a push whose reply comes after the deadline is still recorded", async (context) => {
  await operator.restart({ args: ["--reconcile-timeout=5s"] });
  const t = await tenant({ cluster });
  let writes = 0;
  const proxy = await startProxy(cluster.vault.url);
  context.onTestFinished(() => proxy.stop());
  // Only the first write gets through, so no later reconcile can mend the status.
  proxy.interfere = ({ method, url }) =>
    writes ? { status: 403 } : method === "POST" && url.includes("/data/") && ++writes ? sleep(5500) : undefined;
  await t.vaultStore("vault", { server: proxy.url });
  await t.secret("source", { a: "1" });
  await t.pushSecret("push", { data: [to(t.key(), "a")] });
  await eventually(async () => expect((await t.get("PushSecret", "push")).status.syncedPushSecrets).toBeDefined());
  expect((await t.stored("app")).data).toEqual({ a: "1" });
});
