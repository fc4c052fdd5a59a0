// The chart's rights and admission policy, and the move from Reloader under them.
import { hash } from "node:crypto";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { install, may, only, rendered, runDeployment } from "../install/helm.ts";
import { deployment, migrate } from "../migrate/old-tools.ts";
import { eventually, idle, metric, sealwright, startCluster } from "../support/index.ts";
import { AUTO, fromAll, R, ROLLOUT_CRD, scene, workload } from "./workloads.ts";

const OPERATOR = "system:serviceaccount:kube-system:sealwright";
const LISTING = { [`secret.${R}reload`]: "db" };

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none", workloads: true });
  await cluster.controlPlane.api.installCrds([ROLLOUT_CRD]);
});
afterEach(() => Promise.all(cluster.operators.map((operator) => operator.stop())));
afterAll(() => cluster?.stop());

test("migrate carries Reloader's flags over, names what is left out, and moves a cluster with no restart", async () => {
  const args = [
    ...["--auto-annotation", "my/auto", '--namespace-selector="team:*"', "--is-Argo-Rollouts=true"],
    ...[
      "--namespaces-to-ignore=a",
      "--namespaces-to-ignore=b",
      "--reload-strategy=env-vars",
      "--reload-on-create=false",
    ],
    ...["--webhook-url", "https://hooks.example/MARKER", "--enable-csi-integration=true"],
  ];
  const env = [{ name: "ALERT_ON_RELOAD", valueFrom: { secretKeyRef: { name: "alerts", key: "on" } } }];
  await cluster.create(deployment("default/reloader", "ghcr.io/stakater/reloader:v1.4.21", { args, env }));
  const t = await scene(cluster, { labels: { team: "shop" } });
  const asking = { isRecorded: false, annotations: { "my/auto": "true" } };
  const mark = { name: "STAKATER_DB_SECRET", value: hash("sha1", "password=first;user=app") };
  const { spec } = await t.deploy("web", { ...asking, container: { ...fromAll(), env: [mark] } });
  await t.deploy("nightly", { ...asking, kind: "CronJob" });
  await t.deploy("hook", { ...asking, kind: "CronJob", annotations: LISTING });
  await t.deploy("csi", { ...asking, annotations: { [`secretproviderclass.${R}auto`]: "true" } });

  const first = await migrate(cluster, "--features=restart");
  expect(first.values).toMatchObject({ restart: { enabled: true }, sealed: { enabled: false } });
  expect(first.values.flags).toEqual({
    "auto-annotation": "my/auto",
    "is-argo-rollouts": "true",
    "namespace-selector": "team:*",
    "namespaces-to-ignore": "a,b",
  });
  expect(first.step.install.text).toMatch(
    /--webhook-url is left out.*--enable-csi-integration is left out.*chat alerts/s,
  );
  expect(JSON.stringify(first)).not.toContain("MARKER");
  expect(Object.fromEntries(first.findings.map(({ name, message }) => [name, message]))).toEqual({
    csi: expect.stringContaining("SecretProviderClass"),
    hook: expect.stringContaining("needs --restart-jobs"),
    nightly: expect.stringContaining("Its next run gets the new value"),
  });
  expect(first.states).toEqual({ diff: "due", install: "due", "stop-reloader": "waiting", remove: "waiting" });
  const words = /sealwright (diff .*)/.exec(first.step.diff.text)[1].replaceAll("'", "").split(" ");
  expect(await sealwright(words, { env: cluster.env })).toMatchObject({ code: 0, stdout: "" });

  await install(cluster, first.values);
  expect((await migrate(cluster, "--features=restart")).step["stop-reloader"].text).toContain(
    `record the sources of Deployment ${t.ns}/web`,
  );
  const operator = await runDeployment(cluster);
  await eventually(async () => expect(await t.baseline("web")).not.toBeNull());
  const { text, state } = (await migrate(cluster, "--features=restart")).step["stop-reloader"];
  expect([state, text.includes("yet to record")]).toEqual(["due", false]);
  await cluster.patch("Deployment", t.ns, "web", { metadata: { labels: { seen: "yes" } } }, "Reloader");
  await t.event("web", "ReplacedControllerRunning", /Reloader seems to be still running/);
  await cluster.kubectl(/kubectl (scale .*)/.exec(text)[1].split(" "));
  await eventually(async () =>
    expect((await migrate(cluster, "--features=restart")).states).toMatchObject({
      "stop-reloader": "done",
      remove: "due",
    }),
  );
  await idle(operator);
  expect((await t.get("web")).spec.template).toEqual(spec.template);
  expect(await t.events("web", "MissedChange")).toEqual([]);
});

test("the account restarts every kind of workload, and the policy lets it change nothing else", async () => {
  expect(await may(cluster, OPERATOR, "create jobs.batch")).toBe(false);
  const flags = {
    "restart-jobs": true,
    "is-argo-rollouts": true,
    "restart-settle": "100ms",
    "restart-concurrency": 20,
  };
  await install(cluster, { ...only("restart"), flags });
  const t = await scene(cluster);
  const asOperator = async (kind, patch) => {
    const path = await cluster.controlPlane.api.path(kind, t.ns, kind.toLowerCase());
    const headers = { "impersonate-user": OPERATOR, "content-type": "application/merge-patch+json" };
    return (await cluster.request("PATCH", `${path}?dryRun=All`, patch, headers)).body.message;
  };
  const before = (await cluster.requests()).length;
  const operator = await runDeployment(cluster);
  const kinds = ["Deployment", "StatefulSet", "DaemonSet", "Rollout", "CronJob", "Job"];
  await Promise.all(kinds.map((kind) => t.deploy(kind.toLowerCase(), { kind, annotations: LISTING })));
  await t.deploy("in-place", { kind: "Rollout", annotations: { ...AUTO, [`${R}rollout-strategy`]: "restart" } });

  const { template } = workload(t.ns, "deployment", { container: { image: "other" } }).spec;
  const forbidden = [
    ...["Deployment", "StatefulSet", "DaemonSet", "Rollout"].map((kind) => [
      kind,
      { spec: { template: { spec: template.spec } } },
    ]),
    ["CronJob", { spec: { jobTemplate: { spec: { template: { spec: { serviceAccountName: "admin" } } } } } }],
    ["Job", { spec: { parallelism: 9 } }],
    ["Deployment", { spec: { replicas: 0 } }],
    ["Deployment", { spec: { paused: true } }],
    ["Deployment", { spec: { template: { metadata: { annotations: { "inject.example/sidecar": "true" } } } } }],
    ["Deployment", { spec: { template: { metadata: { labels: { trusted: "true" } } } } }],
    ["Deployment", { metadata: { annotations: { [`secret.${R}reload`]: null } } }],
    ["Deployment", { metadata: { annotations: { [`deployment.${R}paused-at`]: "now" } } }],
    ["Deployment", { metadata: { finalizers: ["example.com/stay"] } }],
  ];
  for (const [kind, patch] of forbidden)
    await eventually(async () => expect(await asOperator(kind, patch)).toMatch(/only its own annotations/));

  const paused = {
    metadata: { annotations: { [`deployment.${R}paused-at`]: "2020-01-01T00:00:00Z" } },
    spec: { paused: true },
  };
  await cluster.patch("Deployment", t.ns, "deployment", paused);
  await t.set({ password: "second" });
  for (const name of [...kinds, "in-place"]) await t.event(name.toLowerCase(), "Reloaded");
  await t.restarted("deployment");
  const requests = (await cluster.requests())
    .slice(before)
    .filter(({ code, uri }) => code === 403 && !uri.includes("dryRun"));
  // Without the right to read Argo's CRD, the operator only notices its arrival a few seconds later.
  expect(requests.filter(({ resource }) => resource !== "customresourcedefinitions")).toEqual([]);
  expect(await metric(operator, "sealwright_watches_failing")).toBe(0);
});

test("the policy and the alert come with the feature, and only an explicit value leaves the policy out", async () => {
  const has = async (restart) => {
    const objects = await rendered({ restart, crds: { install: false }, monitoring: { alerts: { enabled: true } } });
    const text = JSON.stringify(objects);
    return ["daemonsets", '"ValidatingAdmissionPolicy"', "sealwright_restarts{"].map((part) => text.includes(part));
  };
  // An upgrade with --reuse-values has none of the new defaults.
  expect(await has(null)).toEqual([false, false, false]);
  expect(await has({ enabled: true, unconfined: null })).toEqual([true, true, true]);
  expect(await has({ enabled: true, unconfined: true })).toEqual([true, false, true]);
});
