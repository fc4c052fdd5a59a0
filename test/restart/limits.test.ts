// How restarts wait for each other, and what outages do to them. Each test sets the operator's flags, so they run in turn.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import {
  eventually,
  idle,
  metric,
  output,
  sealwright,
  startApiProxy,
  startCluster,
  startOperator,
} from "../support/index.ts";
import { AUTO, fromAll, fromKey, QUICK, R, scene, workload } from "./workloads.ts";

let cluster;
const stall = (isBroken) => (cluster.kubelet.starts = ({ metadata }) => !isBroken(metadata));
const start = (...args) => startOperator(cluster, { args: [...QUICK, ...args] });
const states = (operator, wanted) =>
  eventually(async () => {
    for (const [state, count] of Object.entries(wanted))
      expect(await metric(operator, "sealwright_restarts", `"${state}"`), state).toBe(count);
  });
const marked = async (t, names) => {
  const marks = await Promise.all(names.map((name) => t.mark(name)));
  return names.filter((_name, index) => marks[index]);
};

beforeAll(async () => {
  cluster = await startCluster({ crds: "none", workloads: true });
});
afterEach(async () => {
  await Promise.all(cluster.operators.splice(0).map((operator) => operator.stop()));
  stall(() => false);
  for (const kind of ["Deployment", "CronJob"])
    for (const { metadata } of await cluster.list(kind)) await cluster.delete(kind, metadata.namespace, metadata.name);
});
afterAll(() => cluster?.stop());

test("few restart at once, one namespace leaves room for another, and a new leader keeps the count", async () => {
  const operator = await start("--restart-concurrency=3");
  const [busy, quiet] = [await scene(cluster), await scene(cluster)];
  const names = ["a", "b", "c", "d"];
  await Promise.all([busy, quiet].flatMap((t) => names.map((name) => t.deploy(name))));
  stall(() => true);
  await busy.set({ password: "second" });
  await states(operator, { rolling: 2, due: 2 });
  await quiet.set({ password: "second" });
  await states(operator, { rolling: 3, due: 5 });
  await operator.restart();
  await states(operator, { rolling: 3, due: 5 });
  await idle(operator);
  expect([(await marked(busy, names)).length, (await marked(quiet, names)).length]).toEqual([2, 1]);

  stall(({ namespace }) => namespace === busy.ns);
  for (const name of names) await quiet.restarted(name);
  stall(() => false);
  for (const name of names) await busy.restarted(name);
  await states(operator, { rolling: 0, due: 0 });
});

test("a stalled rollout holds the others until a release, a new value or its recovery", async () => {
  const operator = await start("--restart-concurrency=1", "--restart-timeout=3s");
  const t = await scene(cluster);
  const names = ["a", "b", "c"];
  await t.set({ a: "1" }, "other");
  await Promise.all([
    ...names.map((name) => t.deploy(name)),
    t.deploy("apart", { container: fromAll("other"), replicas: 0 }),
  ]);
  stall(() => true);
  await t.set({ password: "bad" });
  await states(operator, { stalled: 1, held: 2 });
  const [first] = await marked(t, names);
  const waiting = names.find((name) => name !== first);
  await t.event(first, "RestartStalled", /Secret "db" cannot finish/);
  await t.event(waiting, "RestartHeld", new RegExp(`Deployment "${first}" stalled`));
  const explained = await output(sealwright(["explain", `${t.ns}/db`], { env: cluster.env }));
  expect(explained).toContain(`Deployment ${t.ns}/${first}  Failed (RestartStalled)`);
  // It has given up its place, and holds no other source.
  await t.set({ a: "2" }, "other");
  await t.restarted("apart");
  await operator.restart();
  await states(operator, { stalled: 1, held: 2 });

  await t.event(waiting, "RestartHeld");
  const [, command] = /release it: kubectl (.*)/.exec((await t.events(waiting, "RestartHeld"))[0]);
  await cluster.kubectl(command.split(" "));
  await states(operator, { stalled: 2, held: 1 });

  const marks = () => Promise.all(names.map((name) => t.mark(name)));
  const before = await marks();
  await t.set({ password: "still bad" });
  await eventually(async () => expect(await marks()).not.toEqual(before));
  await states(operator, { held: 2 });
  stall(() => false);
  await states(operator, { stalled: 0, held: 0, due: 0, rolling: 0 });
  expect(await marked(t, names)).toEqual(names);
});

test("a recovered rollout holds nothing while an old Pod is slow to end", async () => {
  const operator = await start("--restart-concurrency=1");
  const t = await scene(cluster);
  const names = ["a", "b"];
  await Promise.all(names.map((name) => t.deploy(name, { spec: { progressDeadlineSeconds: 2 } })));
  for (const { metadata } of await cluster.list("v1/Pod", t.ns))
    await cluster.patch("v1/Pod", t.ns, metadata.name, { metadata: { finalizers: ["example.com/slow"] } });
  stall(() => true);
  await t.set({ password: "second" });
  await states(operator, { stalled: 1, held: 1 });
  stall(() => false);
  await eventually(async () => expect(await marked(t, names)).toEqual(names));
});

test("a source that keeps changing does not keep a place for ever", async () => {
  const operator = await start("--restart-concurrency=1", "--restart-timeout=4s");
  const [restless, other] = [await scene(cluster), await scene(cluster)];
  await Promise.all([restless, other].map((t) => t.deploy("web")));
  stall(({ namespace }) => namespace === restless.ns);
  await restless.set({ password: "second" });
  await states(operator, { rolling: 1 });
  await other.set({ password: "second" });
  await eventually(async () => {
    const mark = await restless.mark("web");
    await restless.set({ password: `after ${mark}` });
    expect(await other.mark("web")).toBeDefined();
  });
});

test("a write that always meets a conflict is reported, and gives up its place", async (context) => {
  const proxy = await startApiProxy(cluster);
  context.onTestFinished(() => proxy.stop());
  await startOperator(cluster, { args: [...QUICK, "--restart-concurrency=1"], kubeconfig: proxy.kubeconfig });
  const [refused, other] = [await scene(cluster), await scene(cluster)];
  await Promise.all([refused, other].map((t) => t.deploy("web")));
  proxy.interfere = ({ url, isWrite }) =>
    isWrite && url.includes(`${refused.ns}/deployments`) ? { status: 409 } : undefined;
  await refused.set({ password: "second" });
  await refused.event("web", "ReloadFail");
  await other.set({ password: "second" });
  await other.restarted("web");
});

test("a source that is gone before the watch says so is not asked for again and again", async (context) => {
  const proxy = await startApiProxy(cluster);
  context.onTestFinished(() => proxy.stop());
  const operator = await startOperator(cluster, { args: QUICK, kubeconfig: proxy.kubeconfig });
  const t = await scene(cluster);
  await t.deploy("web");
  let reads = 0;
  proxy.interfere = ({ url }) => (url.includes(`${t.ns}/secrets/db`) && ++reads > 1 ? { status: 404 } : undefined);
  await t.set({ password: "second" });
  await eventually(() => reads > 1);
  await states(operator, { due: 0 });
  await idle(operator);
  expect([reads, await t.mark("web")]).toEqual([3, undefined]);
});

test("--reload-on-create restarts for a source that was awaited, and not for a new reference", async () => {
  const operator = await start("--reload-on-create");
  const t = await scene(cluster);
  await t.deploy("awaiting", { container: fromKey("a", "young", { optional: true }) });
  await t.deploy("edited");
  await t.set({ a: "1" }, "young");
  await t.restarted("awaiting");
  await t.deploy("edited", { container: fromAll("young") });
  await eventually(async () =>
    expect((await t.baseline("edited")).sources).toMatchObject([{ source: "Secret/young" }]),
  );
  await idle(operator);
  expect(await t.mark("edited")).toBeUndefined();
});

test("a workload that was failing before the change holds no other", async () => {
  const operator = await start("--restart-concurrency=1", "--restart-timeout=2s");
  const t = await scene(cluster);
  stall(({ labels }) => labels.app === "failing");
  await cluster.apply(workload(t.ns, "failing"));
  await t.deploy("healthy", { annotations: { ...AUTO, "sealwright.dev/restart-window": "unreadable" } });
  await t.set({ password: "second" });
  await states(operator, { stalled: 1 });
  await t.deploy("healthy");
  await t.restarted("healthy");
});

test("one mirror's stall holds no other namespace, but two do, and so does the original's", async () => {
  const operator = await start("--features=mirror", "--restart-concurrency=1");
  const [home, ...tenants] = await Promise.all([0, 1, 2, 3].map(() => scene(cluster)));
  const mirroring = {
    "reflector.v1.k8s.emberstack.com/reflection-allowed": "true",
    "reflector.v1.k8s.emberstack.com/reflection-auto-enabled": "true",
    "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces": tenants.map(({ ns }) => ns).join(),
  };
  const publish = (a, more = {}) => home.set({ a }, "shared", { annotations: { ...mirroring, ...more } });
  const using = { container: fromAll("shared"), spec: { progressDeadlineSeconds: 2 } };
  await publish("1");
  await Promise.all(tenants.map((t) => t.deploy("web", using)));
  for (const t of tenants) await eventually(async () => expect((await t.baseline("web")).sources).toHaveLength(1));
  stall(() => true);
  await publish("2");
  await states(operator, { stalled: 2, held: 1 });
  const messages = async () => (await Promise.all(tenants.map((t) => t.events("web", "RestartStalled")))).join();
  await eventually(async () => expect(await messages()).toContain("past its progress deadline"));
  stall(() => false);
  for (const t of tenants) await t.restarted("web");

  const pause = (value) =>
    Promise.all(
      tenants.map(({ ns }) =>
        cluster.patch("Deployment", ns, "web", { metadata: { annotations: { "sealwright.dev/paused": value } } }),
      ),
    );
  await home.deploy("web", using);
  await pause("true");
  stall(({ namespace }) => namespace === home.ns);
  await publish("3");
  await states(operator, { stalled: 1 });
  await pause(null);
  await states(operator, { held: 3 });
  await tenants[0].event("web", "RestartHeld", /a workload in another namespace/);
  await publish("3", { "sealwright.dev/release-restarts": new Date().toISOString() });
  for (const t of tenants) await t.restarted("web", 2);
});

test("changes within a few seconds make one restart", async () => {
  await start("--restart-settle=2s");
  const t = await scene(cluster);
  await t.set({ a: "1" }, "other");
  await t.deploy("web", { annotations: { [`secret.${R}reload`]: "db,other" } });
  for (const a of ["2", "3"]) await Promise.all([t.set({ a }), t.set({ a }, "other")]);
  await t.restarted("web");
  await t.event("web", "Reloaded", /Secret "db" .* and Secret "other" \(a\) changed/);
});

test("changes made while it was down restart once, diff lists them, and a lost key restarts nothing", async () => {
  const operator = await start();
  const t = await scene(cluster);
  await t.deploy("web");
  await operator.stop();
  await t.set({ password: "second", user: "app" });
  await cluster.delete("Secret", t.ns, "db");
  await t.set({ password: "third", user: "app" });
  const diff = () => output(sealwright(["diff", "--features=restart"], { env: cluster.env }));
  expect(await diff()).toMatch(new RegExp(`^restart +Deployment ${t.ns}/web\n +Secret "db" \\(password\\) changed\n$`));
  expect(await t.restarts("web")).toBe(0);
  await operator.restart();
  await t.restarted("web");
  expect(await diff()).toBe("");

  await operator.stop();
  const { salt } = await t.baseline("web");
  await cluster.delete("Secret", "kube-system", "sealwright-record-key");
  await operator.restart();
  await eventually(async () => expect((await t.baseline("web")).salt).not.toBe(salt));
  await idle(operator);
  expect(await t.restarts("web")).toBe(1);
});

test("a crash after any write, or a reply that is lost, neither loses nor doubles a restart", async (context) => {
  const proxy = await startApiProxy(cluster);
  context.onTestFinished(() => proxy.stop());
  const args = [...QUICK, "--restart-jobs", "--restart-concurrency=50"];
  const operator = await startOperator(cluster, { args, kubeconfig: proxy.kubeconfig });
  // Each flow, with the writes that it makes. One copy for each is stopped after that many, and one more loses every reply.
  const flows = [
    [{}, 2],
    [{ annotations: { ...AUTO, [`deployment.${R}pause-period`]: "1s" } }, 3],
    [{ kind: "CronJob", annotations: { [`secret.${R}reload`]: "db" } }, 2],
  ];
  const copies = await Promise.all(
    flows.flatMap(([options, writes]) =>
      [...Array(writes + 1).keys(), Infinity].map(async (limit) => {
        const t = await scene(cluster);
        await t.deploy("web", options);
        return { t, isJob: options.kind !== undefined, limit, writes, landed: 0 };
      }),
    ),
  );
  proxy.interfere = ({ url, isWrite }) => {
    const copy = isWrite && !url.includes("/events") && copies.find(({ t }) => url.includes(t.ns));
    if (!copy) return undefined;
    if (copy.landed >= copy.limit) return { status: 503 };
    return {
      after: (status) => status < 300 && copy.landed++,
      loseReply: copy.limit === Infinity && copy.landed % 2 === 0,
    };
  };
  await Promise.all(copies.map(({ t }) => t.set({ password: "second" })));
  await eventually(() =>
    expect(copies.map(({ landed }) => landed)).toEqual(copies.map(({ limit, writes }) => Math.min(limit, writes))),
  );
  expect(await metric(operator, "reloader_reload_executed_total", "false")).toBeGreaterThan(0);
  await operator.stop("SIGKILL");
  proxy.interfere = undefined;
  await operator.restart();

  const runs = ({ t, isJob }) =>
    isJob ? cluster.list("batch/v1/Job", t.ns).then(({ length }) => length) : t.restarts("web");
  await eventually(async () => expect(await Promise.all(copies.map(runs))).not.toContain(0));
  await states(operator, { due: 0, rolling: 0 });
  await idle(operator);
  expect(await Promise.all(copies.map(runs))).toEqual(copies.map(() => 1));
});

test("a window in a flag that cannot be read stops the start, with the form", async () => {
  await expect(start("--restart-window=nightly")).rejects.toThrow(/--restart-window must be .* five cron fields/);
});
