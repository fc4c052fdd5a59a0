// What one workload goes through, with the real workload controllers. All tests share an operator, so they run together.
import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, idle, metric, startCluster, startOperator } from "../support/index.ts";
import { AUTO, BASELINE, fromAll, fromKey, MARK, QUICK, R, ROLLOUT_CRD, scene, source } from "./workloads.ts";

let cluster, operator;
/** The namespaces in which no new Pod becomes ready. */
const broken = new Set();

beforeAll(async () => {
  cluster = await startCluster({ crds: "none", workloads: true });
  await cluster.controlPlane.api.installCrds([ROLLOUT_CRD]);
  cluster.kubelet.starts = ({ metadata }) => !broken.has(metadata.namespace);
  const flags = ["--restart-concurrency=100", "--restart-jobs", "--is-argo-rollouts"];
  operator = await startOperator(cluster, { args: [...QUICK, ...flags] });
});
afterAll(() => cluster?.stop());

const it = (title, play) => test.concurrent(title, async () => play(await scene(cluster)));

/** Shows that the operator has acted on all that was done before. */
async function caughtUp(t) {
  const name = `later-${Math.random().toString(36).slice(2, 8)}`;
  await t.set({ a: "1" }, name);
  await t.deploy(name, { container: fromAll(name), replicas: 0 });
  await t.set({ a: "2" }, name);
  await t.restarted(name);
}

it("a restart names the keys, tells no value, and is done only when the last old Pod has gone", async (t) => {
  await t.deploy("web");
  expect(await t.restarts("web")).toBe(0);
  const [{ metadata }] = await t.pods("web");
  await cluster.patch("v1/Pod", t.ns, metadata.name, { metadata: { finalizers: ["example.com/slow"] } });
  await t.set({ password: "hunter2", user: "app", extra: "1" });
  await t.event("web", "Reloaded", /Secret "db" \(extra, password\) changed/);
  await eventually(async () => {
    expect((await cluster.get("v1/Pod", t.ns, metadata.name)).metadata.deletionTimestamp).toBeDefined();
    expect((await t.get("web")).status).toMatchObject({ replicas: 1, updatedReplicas: 1, availableReplicas: 1 });
  });
  await caughtUp(t);
  expect((await t.baseline("web")).restart).toMatchObject({ causes: ["Secret/db"] });

  await cluster.patch("v1/Pod", t.ns, metadata.name, { metadata: { finalizers: null } });
  await t.restarted("web");
  await t.event("web", "RestartFinished");
  const shown = JSON.stringify([await t.get("web"), await cluster.events(t.ns)]) + operator.logs();
  const digests = ["sha1", "sha256"].flatMap((name) =>
    ["hex", "base64", "base64url"].map((spelling) => hash(name, "hunter2", spelling).slice(0, 10)),
  );
  for (const telling of ["hunter2", btoa("hunter2"), ...digests]) expect(shown).not.toContain(telling);
});

it("two workloads have different digests of one value, and one that stops asking loses its baseline", async (t) => {
  for (const name of ["a", "b"]) await t.deploy(name, { replicas: 0 });
  expect((await t.baseline("a")).sources).not.toEqual((await t.baseline("b")).sources);
  await cluster.patch("Deployment", t.ns, "a", { metadata: { annotations: { [`${R}auto`]: null } } });
  await eventually(async () => expect(await t.baseline("a")).toBeNull());
});

it("a new reference, and a source that comes back as it was, restart nothing", async (t) => {
  await t.set({ a: "1" }, "other");
  await t.deploy("web", { annotations: { [`secret.${R}reload`]: "db" } });
  await cluster.patch("Deployment", t.ns, "web", { metadata: { annotations: { [`secret.${R}reload`]: "db,oth.r" } } });
  await eventually(async () => expect((await t.baseline("web")).sources).toHaveLength(2));
  for (const name of ["db", "other"]) await cluster.delete("Secret", t.ns, name);
  await caughtUp(t);
  await t.set({ password: "first", user: "app" });
  await caughtUp(t);
  expect(await t.restarts("web")).toBe(0);
  await t.set({ a: "2" }, "other");
  await t.restarted("web");
});

it("a restart is held while new Pods could not start, and an optional key's arrival is a change", async (t) => {
  await t.deploy("strict", { container: fromKey("password") });
  await t.deploy("lenient", { container: fromKey("token", "db", { optional: true }) });
  await t.set({ token: "1" });
  await t.event("strict", "RestartHeld", /key "password" of Secret "db" does not exist/);
  await t.restarted("lenient");
  expect(await t.restarts("strict")).toBe(0);
  await t.set({ token: "1", password: "second" });
  await t.restarted("strict");
});

it("a pause period gathers changes into one restart, and never pauses the Deployment", async (t) => {
  const period = `deployment.${R}pause-period`;
  await t.deploy("web", { annotations: { ...AUTO, [period]: "1h" } });
  for (const password of ["a", "b"]) {
    await t.set({ password });
    await caughtUp(t);
  }
  await t.event("web", "RestartScheduled", /waits until/);
  expect([(await t.get("web")).spec.paused, await t.restarts("web")]).toEqual([undefined, 0]);
  await cluster.patch("Deployment", t.ns, "web", { metadata: { annotations: { [period]: "soon" } } });
  await t.event("web", "ReloadFail", /pause-period must be a duration/);
  await cluster.patch("Deployment", t.ns, "web", { metadata: { annotations: { [period]: "2s" } } });
  await t.restarted("web");
});

it("a restart waits for its window, unless the old value ends before that", async (t) => {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const within = (window) => ({ annotations: { ...AUTO, "sealwright.dev/restart-window": window } });
  await t.deploy("closed", within(`0 ${hour} * * * 1h`));
  await t.deploy("open", within(`0 ${hour} * * * 1h; 0 0 * * * 25h Asia/Tokyo`));
  await t.deploy("wrong", within("0 2 * * * 1h Mars/Olympus"));
  await t.set({ password: "second" });
  await t.restarted("open");
  await t.event("closed", "RestartScheduled", new RegExp(`until .*T0?${hour}:00:00Z`));
  await t.event("wrong", "ReloadFail", /restart-window must be/);
  expect(await t.restarts("closed")).toBe(0);
  await t.set({ password: "second" }, "db", { annotations: { "sealwright.dev/restart-by": new Date().toISOString() } });
  for (const name of ["closed", "wrong"]) await t.restarted(name);
});

it("sealwright.dev/paused on a workload puts its restart off", async (t) => {
  await t.deploy("web");
  const pause = (value) =>
    cluster.patch("Deployment", t.ns, "web", { metadata: { annotations: { "sealwright.dev/paused": value } } });
  await pause("true");
  await t.event("web", "Paused");
  await t.set({ password: "second" });
  await caughtUp(t);
  expect(await t.restarts("web")).toBe(0);
  await pause(null);
  await t.restarted("web");
});

it("a StatefulSet and a DaemonSet are followed to their end", async (t) => {
  await cluster.create({ apiVersion: "v1", kind: "Node", metadata: { name: "one" } });
  await cluster.patch("Node", "", "one", { spec: { taints: null } });
  await t.deploy("set", { kind: "StatefulSet", replicas: 2 });
  await t.deploy("agent", { kind: "DaemonSet" });
  await eventually(async () => expect((await t.get("agent")).status.numberAvailable).toBe(1));
  await t.set({ password: "second" });
  for (const [name, count] of [
    ["set", 2],
    ["agent", 1],
  ]) {
    await t.event(name, "RestartFinished");
    const marks = (await t.pods(name)).map(({ metadata }) => metadata.annotations?.[MARK]);
    expect(marks).toEqual(Array(count).fill(await t.mark(name)));
  }
});

it("a rollout that needs a person is reported, and ends when they have acted", async (t) => {
  await t.deploy("manual", { kind: "StatefulSet", spec: { updateStrategy: { type: "OnDelete" } } });
  await t.deploy("part", {
    kind: "StatefulSet",
    replicas: 2,
    spec: { updateStrategy: { rollingUpdate: { partition: 1 } } },
  });
  await t.deploy("paused");
  await cluster.patch("Deployment", t.ns, "paused", { spec: { paused: true } });
  await t.set({ password: "second" });
  await t.event("manual", "RestartWaiting", /OnDelete/);
  await t.event("part", "RestartWaiting", /partition keeps 1/);
  await t.event("paused", "RestartWaiting", /is paused/);
  expect(await metric(operator, "sealwright_restarts", "waiting")).toBeGreaterThanOrEqual(3);
  await cluster.delete("v1/Pod", t.ns, "manual-0");
  await cluster.patch("Deployment", t.ns, "paused", { spec: { paused: false } });
  for (const name of ["manual", "paused"]) await t.event(name, "RestartFinished");
});

it("a mark that is removed before the rollout ends is reported", async (t) => {
  await t.deploy("web");
  broken.add(t.ns);
  await t.set({ password: "second" });
  await eventually(async () => expect(await t.pods("web")).toHaveLength(2));
  await cluster.patch("Deployment", t.ns, "web", { spec: { template: { metadata: { annotations: null } } } });
  await t.event("web", "RestartWaiting", /someone removed sealwright.dev\/restart/);
});

it("the mark outlasts a server-side apply, and an old baseline that is applied again restarts nothing", async (t) => {
  await t.deploy("web", { manager: "kustomize-controller" });
  const exported = { ...AUTO, [BASELINE]: (await t.get("web")).metadata.annotations[BASELINE] };
  await t.set({ password: "second" });
  await t.restarted("web");
  const [mark, { sources }] = [await t.mark("web"), await t.baseline("web")];
  await t.deploy("web", { manager: "kustomize-controller", annotations: exported });
  await eventually(async () => expect((await t.baseline("web")).sources).toEqual(sources));
  expect([await t.mark("web"), await t.restarts("web")]).toEqual([mark, 1]);
});

it("Reloader's marks stay, one that is behind is reported, and its pause is ended", async (t) => {
  const marked = (text) => ({ env: [{ name: "STAKATER_DB_SECRET", value: hash("sha1", text) }], ...fromAll() });
  await t.deploy("current", { container: marked("password=first;user=app") });
  await t.deploy("behind", { container: marked("password=older;user=app") });
  await t.event("behind", "MissedChange", /Secret "db" has changed since Reloader/);
  const pausedAt = { [`deployment.${R}paused-at`]: "2020-01-01T00:00:00Z" };
  await cluster.patch("Deployment", t.ns, "current", { metadata: { annotations: pausedAt }, spec: { paused: true } });
  await eventually(async () => expect((await t.get("current")).spec.paused).toBeUndefined());
  await caughtUp(t);
  expect([await t.events("current", "MissedChange"), await t.restarts("current"), await t.restarts("behind")]).toEqual([
    [],
    0,
    0,
  ]);
});

it("a Job is started only for a CronJob or Job that lists the source", async (t) => {
  const listing = { [`secret.${R}reload`]: "db" };
  await t.deploy("hook", { kind: "CronJob", podAnnotations: listing, annotations: {}, spec: { suspend: true } });
  const original = await t.deploy("once", { kind: "Job", annotations: listing });
  await t.deploy("nightly", { kind: "CronJob", isRecorded: false });
  const owners = async () =>
    (await cluster.list("batch/v1/Job", t.ns))
      .flatMap(({ metadata }) => metadata.ownerReferences?.[0].name ?? [])
      .sort();
  await t.set({ password: "second" });
  await eventually(async () => expect(await owners()).toEqual(["hook", "once"]));
  await t.set({ password: "third" });
  await eventually(async () => expect(await t.pods("once")).toHaveLength(3));
  await caughtUp(t);
  expect(await owners()).toEqual(["hook", "hook", "once", "once"]);
  expect((await t.get("once")).metadata.uid).toBe(original.metadata.uid);
});

// Argo's controller is not among the programs that the tests run, so the test writes the status that it would.
it("a Rollout is followed by its phase, and one with a workloadRef is restarted through restartAt", async (t) => {
  const report = async (name, status) => {
    const { metadata, spec } = await t.get(name);
    const observed = { observedGeneration: String(metadata.generation), restartedAt: spec.restartAt, ...status };
    await cluster.patch("Rollout", t.ns, `${name}/status`, { status: observed });
  };
  await t.deploy("canary", { kind: "Rollout" });
  await t.deploy("referring", {
    kind: "Rollout",
    annotations: { [`secret.${R}reload`]: "db" },
    spec: { template: undefined },
  });
  await t.set({ password: "second" });
  for (const name of ["canary", "referring"]) await t.event(name, "Reloaded");
  expect((await t.get("referring")).spec).toEqual({
    replicas: 1,
    restartAt: expect.any(String),
    selector: expect.any(Object),
  });
  await report("canary", { phase: "Paused" });
  await t.event("canary", "RestartWaiting");
  await report("canary", { phase: "Degraded" });
  await t.event("canary", "RestartStalled", /Degraded/);
  for (const name of ["canary", "referring"]) {
    await report(name, { phase: "Healthy" });
    await t.event(name, "RestartFinished");
  }
});

it("key material is never read, and a ConfigMap's binary keys count", async (t) => {
  await t.set({ a: "1" }, "key", { labels: { "sealwright.dev/key-material": "yes" } });
  const files = (text) => ({ ...source("ConfigMap", t.ns, "files", {}), binaryData: { ["__proto__"]: btoa(text) } });
  await cluster.apply(files("\xff"));
  await t.deploy("web", { annotations: { [`secret.${R}reload`]: "key", [`configmap.${R}reload`]: "files" } });
  await t.event("web", "KeyMaterial");
  await cluster.apply(files("\xfe"));
  await t.event("web", "Reloaded", /ConfigMap "files" \(__proto__\)/);
  const reads = (await cluster.requests()).filter(({ namespace, name }) => namespace === t.ns && name === "key");
  expect(reads).toEqual([]);
});

test("after all that, a restart of the operator changes no workload", async () => {
  await idle(operator);
  const count = async () => (await cluster.writes()).filter(({ resource }) => resource !== "events").length;
  const before = await count();
  await operator.restart();
  await idle(operator);
  expect(await count()).toBe(before);
});
