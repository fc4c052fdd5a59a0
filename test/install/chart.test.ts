import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { faultsIn } from "../../src/features/external/checks.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { deployment, migrate } from "../migrate/old-tools.ts";
import { eventually, output, parseYaml, pathWith, ROOT, run, sealwright, startCluster } from "../support/index.ts";
import { exercises } from "./exercises.ts";
import { CHART, helm, install, may, NO_CRDS, only, rendered, runDeployment, template } from "./helm.ts";
import { faulty, judged } from "./specs.ts";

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
    expect(ofKind(await rendered({ ...NO_CRDS, serviceAccount: { annotations } }), "ServiceAccount")).toMatchObject([
      { metadata: { annotations } },
    ]);
    const extraEnv = [{ name: "AWS_REGION", value: "eu-west-1" }];
    const objects = await rendered({ ...NO_CRDS, serviceAccount: { create: false, name: "old" }, extraEnv });
    expect(ofKind(objects, "ServiceAccount")).toEqual([]);
    expect(ofKind(objects, "ClusterRoleBinding")).toMatchObject([{ subjects: [{ name: "old" }] }]);
    const { serviceAccountName, containers } = ofKind(objects, "Deployment")[0].spec.template.spec;
    expect([serviceAccountName, containers[0].env.slice(1)]).toEqual(["old", extraEnv]);
  });

  test("flags keep their form, be they lists, maps, large numbers, zero or false", async () => {
    const flags = { a: ["x", "y"], b: { k: "v", l: "w" }, c: 10_000_000, d: 0, e: false, f: "a: b # c" };
    const [{ args }] = ofKind(await rendered({ ...NO_CRDS, flags }), "Deployment")[0].spec.template.spec.containers;
    expect(args.slice(-6)).toEqual(["--a=x,y", "--b=k=v,l=w", "--c=10000000", "--d=0", "--e=false", "--f=a: b # c"]);
  });

  test("the ServiceMonitor selects the metrics Service, whose name the alerts use", async () => {
    const alerts = { enabled: true, disabled: ["SealwrightQueueSlow"], maxKeyAgeDays: 0 };
    const objects = await rendered({ ...NO_CRDS, monitoring: { serviceMonitor: { enabled: true }, alerts } });
    const { selector, endpoints } = ofKind(objects, "ServiceMonitor")[0].spec;
    const selected = ofKind(objects, "Service").filter(({ metadata }) =>
      Object.entries(selector.matchLabels).every(([name, value]) => metadata.labels[name] === value),
    );
    expect(selected).toMatchObject([{ spec: { ports: [{ name: endpoints[0].port }] } }]);
    const { rules } = ofKind(objects, "PrometheusRule")[0].spec.groups[0];
    // A series about a Secret has that Secret's namespace.
    for (const { alert, expr } of rules)
      expect(expr).toContain(
        `job="${selected[0].metadata.name}"${alert === "SealwrightSecretExpiring" ? "}" : ',namespace="kube-system"'}`,
      );
    expect(rules.map(({ alert }) => alert).join()).not.toMatch(/QueueSlow|KeyOld/);
  });

  test("the ServiceMonitor follows the flags that secure the metrics", async () => {
    const endpoint = async (flags, more?) =>
      ofKind(
        await rendered({ ...only("mirror"), flags, monitoring: { serviceMonitor: { enabled: true, ...more } } }),
        "ServiceMonitor",
      )[0].spec.endpoints[0];
    const flags = { "metrics-secure": true, "metrics-auth": "true" };
    const own = { tlsConfig: { serverName: "a" }, authorization: { credentials: { name: "a", key: "token" } } };
    expect(Object.keys(await endpoint({ "metrics-secure": false }))).toEqual(["port", "interval", "honorLabels"]);
    expect(await endpoint(flags)).toMatchObject({
      scheme: "https",
      tlsConfig: { insecureSkipVerify: true },
      bearerTokenFile: expect.any(String),
    });
    expect(await endpoint(flags, own)).toEqual({ ...(await endpoint({})), scheme: "https", ...own });
  });

  test.for([
    [["view"], { view: ["view"] }],
    [["admin"], { view: ["admin"], edit: ["admin"] }],
    [[], {}],
  ])("external.aggregateRoles %j adds to no other role", async ([aggregateRoles, expected]) => {
    const roles = ofKind(await rendered({ external: { aggregateRoles }, ...NO_CRDS }), "ClusterRole").slice(1);
    const targets = ({ labels }) => Object.keys(labels).flatMap((label) => label.split("aggregate-to-").slice(1));
    expect(
      Object.fromEntries(roles.map(({ metadata }) => [metadata.name.split(".").at(-1), targets(metadata)])),
    ).toEqual(expected);
  });

  test("the Job of diff is the operator's Pod with another command, and nothing of the operator selects it", async () => {
    const values = {
      diff: { enabled: true },
      ...NO_CRDS,
      flags: { "controller-class": "blue" },
      extraEnv: [{ name: "SSL_CERT_DIR", value: "/ca" }],
      extraVolumes: [{ name: "ca", configMap: { name: "ca" } }],
      extraVolumeMounts: [{ name: "ca", mountPath: "/ca" }],
      podLabels: { "azure.workload.identity/use": "true" },
    };
    const objects = await rendered(values);
    const [[job], [deployment]] = [ofKind(objects, "Job"), ofKind(objects, "Deployment")];
    const { topologySpreadConstraints, containers, ...pod } = deployment.spec.template.spec;
    const { ports, livenessProbe, readinessProbe, args, ...container } = containers[0];
    expect(job.spec.template.spec).toEqual({
      ...pod,
      restartPolicy: "Never",
      containers: [{ ...container, args: ["diff", ...args.slice(1)] }],
    });
    const { labels } = job.spec.template.metadata;
    expect(labels).toMatchObject(values.podLabels);
    const selectors = objects.flatMap(({ spec }) => spec?.selector ?? []);
    expect(selectors).toHaveLength(4);
    for (const selector of selectors) expect(labels).not.toMatchObject(selector.matchLabels ?? selector);
    const [next] = ofKind(await rendered({ ...values, image: { tag: "next" } }), "Job");
    expect(next.metadata.name).not.toBe(job.metadata.name);
  });

  test("an upgrade that reuses older values, and so lacks the newer ones, renders the same", async () => {
    const older = { diff: null, specPolicy: null, sealed: { service: { port: null } } };
    expect(await rendered({ ...NO_CRDS, ...older })).toEqual(await rendered(NO_CRDS));
  });

  test.for([
    [{ flags: { "metrics-auth": true } }, /needs flags.metrics-secure/],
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

  test("diff.only installs a Job that can only read, is no operator to migrate, and never replaces one", async () => {
    const user = "system:serviceaccount:kube-system:sealwright";
    const everything = {
      typePolicy: { enabled: true },
      specPolicy: { enabled: true },
      networkPolicy: { enabled: true },
      monitoring: { dashboard: { enabled: true }, serviceMonitor: { enabled: true }, alerts: { enabled: true } },
    };
    expect(await install(cluster, { ...everything, diff: { only: true } })).toContain("No operator runs");
    const objects = parseYaml(await helm(cluster, ["get", "manifest", "sealwright", "-n", "kube-system"]));
    expect(
      objects
        .map(({ kind }) => kind)
        .filter((kind) => !kind.includes("Role"))
        .sort(),
    ).toEqual(["Job", "NetworkPolicy", "ServiceAccount"]);
    const writing = objects
      .flatMap(({ rules = [] }) => rules)
      .filter(({ verbs }) => !/^(get|list|watch|,)+$/.test(verbs.join()));
    expect(writing).toEqual([{ apiGroups: [""], resources: ["serviceaccounts/token"], verbs: ["create"] }]);
    await eventually(() => may(cluster, user, "list secrets"));

    const old = await cluster.create(deployment("default/reflector", "kubernetes-reflector"));
    expect((await migrate(cluster)).states).toMatchObject({ diff: "due", install: "waiting" });
    await cluster.delete("Deployment", "default", old.metadata.name);

    await install(cluster, only("mirror"));
    expect(await cluster.list("batch/v1/Job", "kube-system")).toEqual([]);
    await expect(install(cluster, { diff: { only: true } })).rejects.toThrow("diff.only would remove the Deployment");

    const manual = await readFile(`${ROOT}docs/install.md`, "utf8");
    const [beforeAnUpgrade] = /^helm get values[^`]*/m.exec(manual);
    const env = { ...cluster.env, PATH: await pathWith("helm", "kubectl") };
    await output(run("bash", ["-euo", "pipefail", "-c", beforeAnUpgrade], { cwd: ROOT, env }));
    const [job] = await cluster.list("batch/v1/Job", "kube-system");
    expect(job.spec.template.spec.containers).toMatchObject([
      { image: "sealwright:NEW", args: expect.arrayContaining(["--features=mirror"]) },
    ]);
    expect((await cluster.get("Deployment", "kube-system", "sealwright")).metadata.generation).toBe(1);
    await uninstall();
  });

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
      ...NO_CRDS,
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

  describe("specPolicy", () => {
    const dryRun = async (object) => {
      const path = await cluster.controlPlane.api.path(
        `${object.apiVersion}/${object.kind}`,
        object.metadata.namespace,
      );
      const { status, body } = await cluster.request("POST", `${path}?dryRun=All`, object);
      return status === 201 ? "accepted" : body.message;
    };
    const held = {
      ...faulty,
      metadata: { ...faulty.metadata, name: "held", finalizers: ["a.example/a", "a.example/b"] },
    };
    beforeAll(async () => {
      await cluster.create(held);
      await install(cluster, { ...NO_CRDS, specPolicy: { enabled: true } });
      // A new policy takes a moment to come into force.
      for (const kind of new Set(judged.map(([object]) => object.kind))) {
        const [object] = judged.find(([each, refusal]) => each.kind === kind && refusal);
        await eventually(async () => expect(await dryRun(object)).toContain("ValidatingAdmissionPolicy"));
      }
    });

    test("it refuses the specs that the operator refuses, and no others", async () => {
      for (const [object, refusal] of judged) {
        const what = JSON.stringify(object).slice(0, 400);
        expect.soft(faultsIn(JSON.parse(JSON.stringify(object))).length > 0, what).toBe(refusal !== undefined);
        expect.soft(await dryRun(object), what).toMatch(refusal ?? /^accepted$/);
      }
    });

    test("it accepts the examples", async () => {
      const folder = `${ROOT}examples/4-external`;
      const files = (await readdir(folder)).filter((file) => file.endsWith(".yaml"));
      const texts = await Promise.all(files.map((file) => readFile(join(folder, file), "utf8")));
      const objects = texts.flatMap(parseYaml).filter(({ apiVersion }) => apiVersion.startsWith("external-secrets.io"));
      expect(objects.length).toBeGreaterThan(1);
      for (const object of objects) {
        const namespace = object.kind.startsWith("Cluster") ? undefined : "default";
        expect(await dryRun({ ...object, metadata: { ...object.metadata, namespace } })).toBe("accepted");
      }
    });

    test("an object that was faulty before can be labelled, reported on and released", async () => {
      const patch = (changes, name = "held") => cluster.patch("ExternalSecret", "default", name, changes);
      await patch({ metadata: { labels: { a: "b" }, finalizers: ["a.example/a"] } });
      await patch({ status: { conditions: [{ type: "Ready", status: "False" }] } }, "held/status");
      await expect(patch({ spec: { refreshInterval: "2d" } })).rejects.toThrow("must be a duration");
      await cluster.delete("ExternalSecret", "default", "held");
      await patch({ metadata: { finalizers: null }, spec: { refreshInterval: "2d" } });
      expect(await cluster.get("ExternalSecret", "default", "held")).toBeUndefined();
    });

    test("sealwright crds prints the same policies", async () => {
      const policies = (objects) =>
        objects
          .filter(({ kind }) => kind.startsWith("Validating"))
          .map(({ kind, metadata }) => `${kind} ${metadata.name}`)
          .sort();
      const printed = async (...args) =>
        policies(parseYaml(await output(sealwright(["crds", "--spec-policy", ...args]))));
      const installed = policies(
        parseYaml(await helm(cluster, ["get", "manifest", "sealwright", "-n", "kube-system"])),
      );
      expect([installed.length, await printed(), await printed("--features=sealed")]).toEqual([12, installed, []]);
    });
  });

  test("CRDs are upgraded with the chart, and outlive both their feature and the release", async () => {
    const chart = join(cluster.folder, "next-chart");
    await cp(CHART, chart, { recursive: true });
    const file = join(chart, "definitions/sealed.yaml");
    await writeFile(
      file,
      (await readFile(file, "utf8")).replace("    singular:", "    categories: [next]\n    singular:"),
    );
    await install(cluster);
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
