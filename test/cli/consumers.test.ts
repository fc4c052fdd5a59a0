// `explain` and `status --unused` on workloads, with the feature `restart` off.
import { afterAll, beforeAll, expect, test } from "vitest";
import { fromAll, fromKey, scene, workload } from "../restart/workloads.ts";
import { externalSecret, fakeStore, fetching } from "../install/exercises.ts";
import { eventually, output, sealwright, secretWith, startCluster, startOperator } from "../support/index.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ workloads: true });
  await startOperator(cluster, { args: ["--features=mirror,external"] });
});
afterAll(() => cluster?.stop());

const cli = (...args) => sealwright(args, { env: cluster.env });
const unasked = { isRecorded: false };
const mirroredTo = (namespace) => ({
  "reflector.v1.k8s.emberstack.com/reflection-allowed": "true",
  "reflector.v1.k8s.emberstack.com/reflection-auto-enabled": "true",
  "reflector.v1.k8s.emberstack.com/reflection-auto-namespaces": namespace,
});
const nextSecond = (from = Math.floor(Date.now() / 1000)) => eventually(() => Date.now() > (from + 1) * 1000);

test.concurrent(
  "explain goes on from a Secret and its mirror to the workloads, their keys and their old Pods",
  async () => {
    const [t, far] = [await scene(cluster), await scene(cluster)];
    const publish = (password) => t.set({ password, user: "app" }, "shared", { annotations: mirroredTo(far.ns) });
    await publish("first");
    await secretWith(cluster, far.ns, "shared", { password: "first", user: "app" });
    await t.deploy("old", { ...unasked, replicas: 2, container: fromKey("password", "shared") });
    await nextSecond();
    await publish("hunter2");
    await secretWith(cluster, far.ns, "shared", { password: "hunter2", user: "app" });
    const volume = {
      container: { volumeMounts: [{ name: "v", mountPath: "/v" }] },
      pod: { volumes: [{ name: "v", secret: { secretName: "shared" } }] },
    };
    await far.deploy("new", { ...unasked, kind: "StatefulSet", ...volume });
    await far.deploy("typo", { ...unasked, kind: "CronJob", container: fromKey("pasword", "shared") });
    await t.deploy("lenient", { ...unasked, container: fromKey("token", "shared", { optional: true }) });
    await t.deploy("elsewhere", unasked);
    const { spec } = workload(t.ns, "bare", { container: {}, pod: { imagePullSecrets: [{ name: "shared" }] } }).spec
      .template;
    await cluster.create({ apiVersion: "v1", kind: "Pod", metadata: { namespace: t.ns, name: "bare" }, spec });

    const { steps, edges } = JSON.parse(await output(cli("explain", `${far.ns}/shared`, "-o", "json")));
    const lines = edges.map(({ from, to }) => [
      steps[from].name,
      steps[to].kind,
      steps[to].name,
      steps[to].reason,
      steps[to].detail,
    ]);
    expect(lines.filter(([, kind]) => kind !== "No mirror in")).toEqual([
      [`${t.ns}/shared`, "Deployment", `${t.ns}/lenient`, undefined, "env: token (missing)"],
      [
        `${t.ns}/shared`,
        "Deployment",
        `${t.ns}/old`,
        "OldPods",
        "env: password; 2 of 2 Pods started before the last change",
      ],
      [`${t.ns}/shared`, "Pod", `${t.ns}/bare`, undefined, "imagePullSecrets"],
      [`${t.ns}/shared`, "Secret", `${far.ns}/shared`, "", "automatic mirror"],
      [`${far.ns}/shared`, "CronJob", `${far.ns}/typo`, "KeyMissing", "env: pasword (missing)"],
      [`${far.ns}/shared`, "StatefulSet", `${far.ns}/new`, undefined, "volume: all keys"],
    ]);
    const text = await output(cli("explain", `${t.ns}/shared`));
    for (const { metadata } of await t.pods("old")) expect(text).toContain(metadata.name);
    expect(text).toContain(`kubectl rollout restart -n ${t.ns} deployment/old`);
    expect(text).not.toContain("hunter2");
    expect(await output(cli("explain", `${t.ns}/db`))).toMatch(/elsewhere[^]*does not make, mirror or push it/);
  },
);

test.concurrent("status --unused lists what nothing names, and refuses to guess from half a view", async () => {
  const [t, far] = [await scene(cluster), await scene(cluster)];
  const metadata = (name, annotations?) => ({ namespace: t.ns, name, annotations });
  await cluster.apply(fakeStore("SecretStore", metadata("s")));
  const names = ["idle", "env", "pull", "tls", "auth", "used-afar", "idle-afar"];
  for (const name of names) {
    const annotations = name.endsWith("afar") ? mirroredTo(far.ns) : undefined;
    await cluster.apply(externalSecret(metadata(name, annotations), fetching("SecretStore", "s")));
  }
  for (const name of names) await secretWith(cluster, name.endsWith("afar") ? far.ns : t.ns, name, { a: "1" });
  await t.deploy("web", { ...unasked, replicas: 0, container: fromAll("env") });
  await far.deploy("web", { ...unasked, kind: "Job", container: fromAll("used-afar") });
  await cluster.create({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: metadata("app"),
    imagePullSecrets: [{ name: "pull" }],
  });
  await cluster.create({
    ...{ apiVersion: "networking.k8s.io/v1", kind: "Ingress" },
    metadata: metadata("web", { "nginx.ingress.kubernetes.io/auth-secret": `${t.ns}/auth` }),
    spec: { tls: [{ secretName: "tls" }], defaultBackend: { service: { name: "web", port: { number: 80 } } } },
  });
  const unused = async (namespace) =>
    JSON.parse(await output(cli("status", "--unused", "-n", namespace, "-o", "json"))).items.map(({ name }) => name);
  expect([await unused(t.ns), await unused(far.ns)]).toEqual([["idle", "idle-afar"], ["idle-afar"]]);

  const resources = "--resource=secrets,externalsecrets,deployments";
  await cluster.kubectl(["create", "role", "reader", "-n", t.ns, "--verb=get,list", resources]);
  await cluster.kubectl([
    "create",
    "rolebinding",
    "reader",
    "-n",
    t.ns,
    "--role=reader",
    `--serviceaccount=${t.ns}:app`,
  ]);
  const env = { KUBECONFIG: await cluster.kubeconfigFor(t.ns, "app") };
  const [refused, partial] = await Promise.all([
    sealwright(["status", "--unused"], { env }),
    sealwright(["explain", "env"], { env }),
  ]);
  expect([refused.code, refused.stdout]).toEqual([1, ""]);
  expect(refused.stderr).toMatch(/you may not list all statefulsets.apps, .*pods, .*so it is not known/);
  expect(partial.stdout).toContain(`Deployment ${t.ns}/web`);
  expect(partial.stderr).toMatch(/you may not list all statefulsets.apps, daemonsets.apps, cronjobs/);
});
