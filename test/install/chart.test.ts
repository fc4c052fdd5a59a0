import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../../src/sandbox/programs.ts";
import { output, parseYaml, ROOT, run, startCluster } from "../support/index.ts";
import { exercises } from "./exercises.ts";
import { CHART, helm, install, only, rendered, runDeployment, template } from "./helm.ts";

const CRD = "CustomResourceDefinition";
const SEALED = "sealedsecrets.bitnami.com";
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);

describe.concurrent("rendering", () => {
  test("the generated files are current, and the chart has the package's version and passes helm lint", async () => {
    await output(
      run(process.execPath, [`${ROOT}scripts/generate.js`, "--check"], { env: { HELM: await findProgram("helm") } }),
    );
    const { version } = JSON.parse(await readFile(`${ROOT}package.json`, "utf8"));
    expect(parse(await readFile(`${CHART}/Chart.yaml`, "utf8"))).toMatchObject({ version, appVersion: version });
    await output(run("helm", ["lint", "--strict", CHART]));
  });

  test("by default there are two replicas with a budget and probes, and CRDs that nothing prunes", async () => {
    const objects = await rendered();
    const [{ spec }] = ofKind(objects, "Deployment");
    expect(spec.replicas).toBe(2);
    expect(spec.template.spec.containers).toMatchObject([
      {
        livenessProbe: { httpGet: { path: "/healthz" } },
        readinessProbe: { httpGet: { path: "/readyz" } },
        securityContext: { readOnlyRootFilesystem: true },
      },
    ]);
    for (const {
      spec: { selector },
    } of [...ofKind(objects, "PodDisruptionBudget"), ...ofKind(objects, "Service")])
      expect(spec.template.metadata.labels).toMatchObject(selector.matchLabels ?? selector);
    expect(ofKind(objects, "PodDisruptionBudget")).toHaveLength(1);
    expect(ofKind(objects, CRD).length).toBeGreaterThan(10);
    for (const { metadata } of ofKind(objects, CRD))
      expect(metadata.annotations).toEqual({
        "helm.sh/resource-policy": "keep",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "sealwright.dev/schema": expect.any(String),
      });
  });

  test("a feature takes its CRDs with it, and crds.install=false leaves them all out", async () => {
    expect(ofKind(await rendered(only("sealed", "mirror")), CRD).map(({ metadata }) => metadata.name)).toEqual([
      SEALED,
    ]);
    expect(ofKind(await rendered({ crds: { install: false } }), CRD)).toEqual([]);
  });

  test("a cloud identity can come from annotations, an existing account, or the environment", async () => {
    const annotations = { "eks.amazonaws.com/role-arn": "arn:aws:iam::123456789012:role/x" };
    expect(ofKind(await rendered({ serviceAccount: { annotations } }), "ServiceAccount")).toMatchObject([
      { metadata: { annotations } },
    ]);
    const extraEnv = [{ name: "AWS_REGION", value: "eu-west-1" }];
    const objects = await rendered({ serviceAccount: { create: false, name: "old" }, extraEnv });
    expect(ofKind(objects, "ServiceAccount")).toEqual([]);
    expect(ofKind(objects, "ClusterRoleBinding")).toMatchObject([{ subjects: [{ name: "old" }] }]);
    const { serviceAccountName, containers } = ofKind(objects, "Deployment")[0].spec.template.spec;
    expect([serviceAccountName, containers[0].env.slice(1)]).toEqual(["old", extraEnv]);
  });

  test("flags keep their form, be they lists, maps, large numbers, zero or false", async () => {
    const flags = { a: ["x", "y"], b: { k: "v", l: "w" }, c: 10_000_000, d: 0, e: false, f: "a: b # c" };
    const [{ args }] = ofKind(await rendered({ flags }), "Deployment")[0].spec.template.spec.containers;
    expect(args.slice(-6)).toEqual(["--a=x,y", "--b=k=v,l=w", "--c=10000000", "--d=0", "--e=false", "--f=a: b # c"]);
  });

  test("the ServiceMonitor selects the metrics Service, whose name the alerts use", async () => {
    const alerts = { enabled: true, disabled: ["SealwrightQueueSlow"], maxKeyAgeDays: 0 };
    const objects = await rendered({ monitoring: { serviceMonitor: { enabled: true }, alerts } });
    const { selector, endpoints } = ofKind(objects, "ServiceMonitor")[0].spec;
    const selected = ofKind(objects, "Service").filter(({ metadata }) =>
      Object.entries(selector.matchLabels).every(([name, value]) => metadata.labels[name] === value),
    );
    expect(selected).toMatchObject([{ spec: { ports: [{ name: endpoints[0].port }] } }]);
    const { rules } = ofKind(objects, "PrometheusRule")[0].spec.groups[0];
    for (const { expr } of rules) expect(expr).toContain(`job="${selected[0].metadata.name}",namespace="kube-system"`);
    expect(rules.map(({ alert }) => alert).join()).not.toMatch(/QueueSlow|KeyOld/);
  });

  test.for([
    [{ replicaCount: 1 }, /replicaCount/],
    [{ namespaces: ["Team A"] }, /namespaces/],
    [only(), /every feature is switched off/],
    [{ flags: { "key-namespace": "a" } }, /Use sealed.keyNamespace/],
    [{ flags: { "leader-elect": false } }, /replicas must be 1/],
    [{ serviceAccount: { create: false } }, /serviceAccount.name must name/],
  ])("%j is refused", async ([values, message]) => {
    expect(await template(values)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  });

  test("the manual names every value", async () => {
    const manual = await readFile(`${ROOT}docs/install.md`, "utf8");
    const values = Object.keys(parse(await readFile(`${CHART}/values.yaml`, "utf8")));
    expect(values.filter((name) => !new RegExp(`\`${name}[.\`]`).test(manual))).toEqual([]);
  });
});

describe("on a cluster", () => {
  let cluster;
  beforeAll(async () => (cluster = await startCluster({ crds: "none" })));
  afterAll(() => cluster?.stop());
  const uninstall = () => helm(cluster, ["uninstall", "sealwright", "-n", "kube-system"]);

  test("it installs beside a CRD and a Service of another release, and takes their place when they are gone", async () => {
    const ours = await rendered(only("sealed"));
    const annotations = { "meta.helm.sh/release-name": "old", "meta.helm.sh/release-namespace": "kube-system" };
    const theirs = [];
    for (const name of [SEALED, "sealed-secrets-controller"]) {
      const object = ours.find(({ metadata }) => metadata.name === name);
      theirs.push(await cluster.create({ ...object, metadata: { ...object.metadata, annotations } }));
    }
    const notes = await install(cluster);
    expect(notes).toMatch(
      /Service sealed-secrets-controller belongs to another install.*left as they are:\s+sealedsecrets.bitnami.com\n\n/s,
    );
    for (const { kind, metadata } of theirs) {
      expect((await cluster.get(kind, "kube-system", metadata.name)).metadata.annotations).toEqual(annotations);
      await cluster.kubectl(["delete", kind, metadata.name, "-n", "kube-system"]);
    }
    expect(await install(cluster)).not.toContain("another install");
    for (const { kind, metadata } of theirs)
      expect(await cluster.get(kind, "kube-system", metadata.name)).toBeDefined();
  });

  test("the optional objects are accepted, and the Pod meets the restricted profile", async () => {
    const peers = [{ namespaceSelector: { matchLabels: { a: "b" } } }];
    const networkPolicy = { enabled: true, metricsFrom: peers, egress: [{ ports: [{ port: 443 }] }] };
    await install(cluster, {
      networkPolicy,
      typePolicy: { enabled: true },
      monitoring: { dashboard: { enabled: true } },
    });
    expect((await cluster.get("NetworkPolicy", "kube-system", "sealwright")).spec).toMatchObject({
      policyTypes: ["Ingress", "Egress"],
      ingress: [{ ports: [{ port: "http" }] }, { ports: [{ port: "metrics" }], from: peers }],
    });
    expect(await cluster.list("ValidatingAdmissionPolicyBinding")).toHaveLength(4);

    const namespace = await cluster.namespace({ labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
    const { spec } = (await cluster.get("Deployment", "kube-system", "sealwright")).spec.template;
    const pod = (name, changes?) =>
      cluster.create({ apiVersion: "v1", kind: "Pod", metadata: { namespace, name }, spec: { ...spec, ...changes } });
    await pod("ours");
    await expect(pod("lax", { securityContext: {} })).rejects.toThrow("violates PodSecurity");
  });

  test("CRDs are upgraded with the chart, and outlive both their feature and the release", async () => {
    const chart = join(cluster.folder, "next-chart");
    await cp(CHART, chart, { recursive: true });
    const file = join(chart, "definitions/sealed.yaml");
    await writeFile(
      file,
      (await readFile(file, "utf8")).replace("    singular:", "    categories: [next]\n    singular:"),
    );
    await install(cluster, {}, { chart });
    expect((await cluster.get(CRD, "", SEALED)).spec.names.categories).toEqual(["next"]);

    const crds = async () =>
      (await cluster.list(CRD)).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
    const before = await crds();
    await install(cluster, only("mirror"));
    expect(await crds()).toEqual(before);
    expect(await install(cluster)).not.toContain("another install");
    await uninstall();
    expect(await cluster.get("Deployment", "kube-system", "sealwright")).toBeUndefined();
    expect(await crds()).toEqual(before);
  });

  test("the plain manifests are the chart's, and work", async () => {
    const built = await output(run("kustomize", ["build", `${ROOT}deploy`]));
    const sorted = (objects) =>
      objects.toSorted((a, b) => (a.kind + a.metadata.name).localeCompare(b.kind + b.metadata.name));
    expect(sorted(parseYaml(built))).toEqual(sorted(await rendered()));
    await cluster.kubectl(["apply", "--server-side", "-k", `${ROOT}deploy`]);
    await runDeployment(cluster);
    await exercises.encrypted({ cluster, home: "kube-system", here: await cluster.namespace() });
  });
});
