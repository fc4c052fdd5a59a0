// The chart is installed with Helm, and the operator has nothing but what that gives it.
import { X509Certificate } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { get } from "node:https";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { generateKey } from "../../src/features/sealed/new-key.ts";
import { startCloudKms } from "../encrypted/cloud-kms.ts";
import { ageKey, isClear } from "../kms/scene.ts";
import { certificateOf, KEY_LABEL, sealedSecret, synced } from "../sealed/sealing.ts";
import {
  eventually,
  idle,
  metric,
  output,
  run,
  secretWith,
  startApiProxy,
  startCluster,
  startOperator,
} from "../support/index.ts";
import { exercises, externalSecret, fakeStore, fetching } from "./exercises.ts";
import { ALL_FEATURES, CHART, FEATURES, helm, install, may, NO_CRDS, only, rendered, runDeployment } from "./helm.ts";

const OPERATOR = "system:serviceaccount:kube-system:sealwright";
const RIGHTS = {
  restart: "patch deployments.apps",
  sealed: "list sealedsecrets.bitnami.com",
  encrypted: "list encryptedsecrets.k8s.amaiz.com",
  mirror: "update configmaps",
  external: "create serviceaccounts/token",
  sops: "list sopssecrets.isindir.github.com",
};

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  await helm(cluster, ["install", "sealwright", CHART, "-n", "kube-system"]);
});
afterEach(() => Promise.all(cluster.operators.map((operator) => operator.stop())));
afterAll(() => cluster?.stop());

/** Runs the features' exercises on a release, and resolves to the requests that the API server forbade. */
async function exercise(features, { home = "kube-system", namespaces = undefined } = {}) {
  const before = (await cluster.requests()).length;
  const operator = await runDeployment(cluster, home);
  const [here, there] = namespaces ?? [await cluster.namespace(), await cluster.namespace()];
  await eventually(async () => (await metric(operator, "sealwright_leader")) === 1);
  const setting = { cluster, operator, home, here, there, clusterWide: !namespaces, renew: true };
  await Promise.all(features.map((feature) => exercises[feature](setting)));
  expect(operator.logs()).not.toContain("right is missing");
  const forbidden = (await cluster.requests()).slice(before).filter(({ code }) => code === 403);
  return { operator, forbidden };
}

test("with no values every feature works, and each metric of the alerts and the dashboard is exported", async () => {
  const { operator, forbidden } = await exercise(FEATURES);
  expect(forbidden).toEqual([]);

  const objects = await rendered({
    ...NO_CRDS,
    monitoring: { alerts: { enabled: true }, dashboard: { enabled: true } },
  });
  const dashboard = JSON.parse(objects.find(({ kind }) => kind === "ConfigMap").data["sealwright.json"]);
  const queries = [
    ...objects.find(({ kind }) => kind === "PrometheusRule").spec.groups[0].rules,
    ...dashboard.panels.flatMap(({ targets }) => targets),
  ].map(({ expr }) => expr);
  expect(queries.length).toBeGreaterThan(20);
  // One metric has no series until a replaced tool writes.
  const [{ metadata }] = await cluster.list("SealedSecret");
  const theirs = { status: { observedGeneration: 99 } };
  await cluster.patch("SealedSecret", metadata.namespace, `${metadata.name}/status`, theirs, "controller");

  // Two others have none until a Secret holds something that ends.
  const dated = {
    namespace: metadata.namespace,
    name: "dated",
    annotations: { "sealwright.dev/expires": "2100-01-01" },
  };
  await cluster.apply(fakeStore("SecretStore", { namespace: metadata.namespace, name: "dated" }));
  await cluster.apply(externalSecret(dated, fetching("SecretStore", "dated")));

  await eventually(async () => {
    const lines = (await (await fetch(operator.metricsUrl)).text()).split("\n");
    for (const query of queries) {
      const selectors = [...query.matchAll(/(\w+)\{(.*?)\}/g)];
      expect(selectors, query).not.toEqual([]);
      for (const [, name, matchers] of selectors) {
        const series = lines.filter((line) => line.split(/[{ ]/)[0] === name).join("\n");
        expect(series, name).not.toBe("");
        const grouped = /by \((.*?)\)/.exec(query)?.[1].split(", ") ?? [];
        for (const label of [...grouped, ...matchers.match(/\w+(?==)/g)])
          if (!["job", "namespace", "secret_namespace"].includes(label)) expect(series, query).toContain(`${label}="`);
      }
    }
  });
  const manual = await readFile(`${CHART}/../../docs/operations.md`, "utf8");
  const exported = (await (await fetch(operator.metricsUrl)).text()).match(/(?<=^# TYPE )sealwright_\w+/gm);
  expect(exported.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("anyone who is logged in may use kubeseal, and may read no key", async () => {
  const operator = await runDeployment(cluster);
  await cluster.kubectl(["create", "serviceaccount", "developer"]);
  const token = (await cluster.kubectl(["create", "token", "developer"])).trim();
  // The API server will not proxy a Service to loopback. It is asked all the same, for its verdict on the caller.
  const relay = await startApiProxy(cluster);
  relay.interfere = async ({ method, url }) => {
    if (!url.includes("/proxy/")) return undefined;
    const { status } = await cluster.request(method, url, undefined, { authorization: `Bearer ${token}` });
    return ![401, 403].includes(status) ? { divert: operator.url + url.split("/proxy")[1] } : { status };
  };
  try {
    const KUBECONFIG = await cluster.controlPlane.writeKubeconfig("developer", { server: relay.url, token });
    const kubeseal = (flag, input?) => output(run("kubeseal", [flag], { env: { KUBECONFIG }, input }));
    const certificate = await kubeseal("--fetch-cert");
    expect(new X509Certificate(certificate).raw).toEqual(new X509Certificate(await certificateOf(operator)).raw);
    await kubeseal("--validate", JSON.stringify(sealedSecret(certificate, "default", "db", { a: "1" })));
  } finally {
    relay.stop();
  }
  const as = (path) =>
    cluster.request("GET", `/api/v1/namespaces/kube-system/${path}`, undefined, { authorization: `Bearer ${token}` });
  expect((await as("configmaps/sealwright-certificate")).status).toBe(200);
  expect((await as("secrets")).status).toBe(403);
});

test("a missing right is named, stops only what needs it, and is used once it is granted", async () => {
  const { rules, metadata } = await cluster.get("ClusterRole", "", "sealwright.kube-system");
  const { name, labels, annotations } = metadata;
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name, labels, annotations },
  };
  const grant = (kept) => cluster.apply({ ...role, rules: kept }, "helm");
  await grant(rules.filter(({ resources }) => !resources.includes("sealedsecrets")));
  await eventually(async () => !(await may(cluster, OPERATOR, RIGHTS.sealed)));
  const operator = await runDeployment(cluster);
  const [here, there] = [await cluster.namespace(), await cluster.namespace()];
  await cluster.apply(sealedSecret(await certificateOf(operator), here, "db", { a: "1" }));
  await exercises.mirror({ cluster, here, there });
  expect(operator.logs()).toContain("could not list sealedsecrets.bitnami.com: that right is missing");
  expect(await metric(operator, "sealwright_watches_failing", "sealedsecrets")).toBe(1);
  expect(await metric(operator, "sealwright_watches_failing")).toBe(1);

  const withoutCreate = (rule) => ({ ...rule, verbs: rule.verbs.filter((verb) => verb !== "create") });
  await grant(rules.map((rule) => (rule.resources.includes("secrets") ? withoutCreate(rule) : rule)));
  await synced(cluster, here, "db", "False", /could not create secrets in namespace .*: that right is missing/);
  await grant(rules);
  await secretWith(cluster, here, "db", { a: "1" });
  expect(await metric(operator, "sealwright_watches_failing")).toBe(0);
});

test.for(ALL_FEATURES)("%s works alone, without the other features' rights", async (feature) => {
  await install(cluster, only(feature));
  await eventually(async () => {
    for (const other of ALL_FEATURES)
      expect(await may(cluster, OPERATOR, RIGHTS[other]), other).toBe(other === feature);
  });
  expect((await exercise([feature])).forbidden).toEqual([]);
});

test("a switch that is off takes its rights with it, and generic targets bring theirs", async () => {
  // Earlier tests leave stores that log in with a ServiceAccount's token, for which this install has no right.
  for (const { metadata } of await cluster.list("SecretStore"))
    await cluster.delete("SecretStore", metadata.namespace, metadata.name);
  const off = ["push-secret", "cluster-push-secret", "cluster-external-secret"].map((kind) => [
    `enable-${kind}-reconciler`,
    "false",
  ]);
  const flags = { ...Object.fromEntries(off), "unsafe-allow-generic-targets": true };
  await install(cluster, { ...NO_CRDS, ...only("external"), external: { serviceAccountTokens: false }, flags });
  const rights = {
    "update configmaps": true,
    "get serviceaccounts": true,
    "create serviceaccounts/token": false,
    "patch namespaces": false,
    "patch pushsecrets.external-secrets.io": false,
    "create externalsecrets.external-secrets.io": false,
  };
  await eventually(async () => {
    for (const [right, has] of Object.entries(rights)) expect(await may(cluster, OPERATOR, right), right).toBe(has);
  });
  const before = (await cluster.requests()).length;
  const operator = await runDeployment(cluster);
  const namespace = await cluster.namespace();
  // Whoever serves the PushSecrets keeps a store until their values have been removed from it.
  const finalizers = ["secretstore.externalsecrets.io/finalizer"];
  await cluster.apply(fakeStore("SecretStore", { namespace, name: "s", finalizers }));
  await cluster.apply(externalSecret({ namespace, name: "db" }, fetching("SecretStore", "s")));
  await secretWith(cluster, namespace, "db", { a: "1" });
  await eventually(async () =>
    expect(await cluster.get("SecretStore", namespace, "s")).toMatchObject({
      metadata: { finalizers },
      status: { conditions: [{ status: "True" }] },
    }),
  );
  await idle(operator);
  expect((await cluster.requests()).slice(before).filter(({ code }) => code === 403)).toEqual([]);
});

/** The status of a scrape over TLS, and the subject of the certificate that it met. */
const scrape = ({ metricsUrl }, token?) =>
  new Promise((resolve, reject) => {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    get(metricsUrl.replace("http:", "https:"), { headers, rejectUnauthorized: false, agent: false }, (reply) => {
      resolve({ status: reply.statusCode, name: reply.socket.getPeerCertificate().subject.CN });
      reply.resume();
    }).on("error", reject);
  });

test("with --metrics-auth every replica serves its metrics only to a token that may get them", async () => {
  await install(cluster, { ...only("mirror"), flags: { "metrics-secure": true, "metrics-auth": true } });
  const tokens = [];
  for (const name of ["prometheus", "stranger"]) {
    await cluster.kubectl(["create", "serviceaccount", name]);
    tokens.push((await cluster.kubectl(["create", "token", name])).trim());
  }
  await cluster.kubectl(["create", "clusterrole", "scrape", "--verb=get", "--non-resource-url=/metrics"]);
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    "scrape",
    "--clusterrole=scrape",
    "--serviceaccount=default:prometheus",
  ]);
  const replicas = [await runDeployment(cluster), await runDeployment(cluster)];
  for (const replica of replicas) {
    await eventually(async () => {
      const replies = await Promise.all([...tokens, "made-up", undefined].map((token) => scrape(replica, token)));
      expect(replies.map(({ status }) => status)).toEqual([200, 403, 401, 401]);
    });
    await expect(fetch(replica.metricsUrl)).rejects.toThrow();
    expect(replica.logs()).not.toContain(tokens[0]);
  }

  await install(cluster, only("mirror"));
  await eventually(async () => expect(await scrape(replicas[0], tokens[0])).toMatchObject({ status: 503 }));
  await eventually(() => expect(replicas[0].logs()).toMatch(/could not create tokenreviews.*that right is missing/));
});

test("the certificate for the metrics is read from its folder, and again when it is renewed", async () => {
  const folder = join(cluster.folder, "metrics-tls");
  const args = ["--features=mirror", "--metrics-secure", `--metrics-cert-dir=${folder}`, "--metrics-key-name=key.pem"];
  await expect(startOperator(cluster, { args })).rejects.toThrow(
    /must hold a certificate in tls.crt and its key in key.pem/,
  );
  await expect(startOperator(cluster, { args: ["--features=mirror", "--metrics-auth"] })).rejects.toThrow(
    "needs --metrics-secure",
  );
  await mkdir(folder);
  let operator;
  for (const name of ["first", "renewed"]) {
    const { key, certificate } = await generateKey({ bits: 2048, validForMs: 60_000, commonName: name });
    await Promise.all([writeFile(join(folder, "key.pem"), key), writeFile(join(folder, "tls.crt"), certificate)]);
    operator ??= await startOperator(cluster, { args });
    await eventually(async () => expect(await scrape(operator)).toEqual({ status: 200, name }));
  }
});

test("an install for some namespaces works with no cluster-wide right at all", async () => {
  const [home, ...namespaces] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
  await install(cluster, { namespaces, rbac: { clusterRead: false }, ...NO_CRDS }, { namespace: home });
  expect(await helm(cluster, ["get", "manifest", "sealwright", "-n", home])).not.toContain("Cluster");
  expect(await may(cluster, `system:serviceaccount:${home}:sealwright`, "get secrets", "default")).toBe(false);
  const { operator, forbidden } = await exercise(FEATURES, { home, namespaces });
  // It asks for cluster-wide lists in case it may have them.
  expect(forbidden.filter(({ verb, namespace }) => verb !== "list" || namespace)).toEqual([]);
  expect(await metric(operator, "sealwright_watches_failing")).toBe(0);
});

test("with its read-only ClusterRole, such an install also uses ClusterSecretStores", async () => {
  const home = await cluster.namespace();
  await install(cluster, { ...NO_CRDS, ...only("external"), namespaces: [home] }, { namespace: home });
  expect(await may(cluster, `system:serviceaccount:${home}:sealwright`, "list secrets")).toBe(false);
  await runDeployment(cluster, home);
  await cluster.apply(fakeStore("ClusterSecretStore", { name: home }));
  await cluster.apply(externalSecret({ namespace: home, name: "db" }, fetching("ClusterSecretStore", home)));
  await secretWith(cluster, home, "db", { a: "1" });
  expect((await cluster.requests()).filter(({ user, code }) => user.includes(home) && code === 403)).toEqual([]);
});

test("releases split a cluster by label and by namespace, each with its own Lease, sharing the keys", async () => {
  const [home, shared, own] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
  const base = { ...only("sealed"), sealed: { keyNamespace: "kube-system" } };
  const releases = [
    ["sealwright", "kube-system", { labelSelector: "shard=a" }],
    ["sealwright-b", "kube-system", { labelSelector: "shard=b" }],
    ["sealwright", home, { labelSelector: "!shard", namespaces: [own] }],
  ];
  const keys = () => cluster.list("Secret", "kube-system", { labelSelector: KEY_LABEL });
  const before = await keys();
  const operators = [];
  for (const [name, namespace, values] of releases) {
    await install(cluster, { ...base, ...values }, { name, namespace });
    operators.push(await runDeployment(cluster, namespace, name));
  }
  const certificate = await certificateOf(operators[2]);
  const objects = [
    [shared, "nobody"],
    [shared, "a", { shard: "a" }],
    [shared, "b", { shard: "b" }],
    [own, "c"],
  ];
  for (const [namespace, name, labels] of objects) {
    const object = sealedSecret(certificate, namespace, name, { a: name });
    await cluster.apply({ ...object, metadata: { namespace, name, labels } });
  }
  for (const [index, [namespace, name]] of objects.slice(1).entries()) {
    await secretWith(cluster, namespace, name, { a: name });
    await eventually(async () => {
      expect(await metric(operators[index], "sealwright_objects", 'kind="SealedSecret"')).toBe(1);
      expect(operators[index].logs()).toContain(`"object":"${namespace}/${name}"`);
    });
  }
  expect(await cluster.get("Secret", shared, "nobody")).toBeUndefined();
  expect(await keys()).toEqual(before);
});

test("keyWrap and keyBackup bring their flags and rights, where keys live outside the served namespaces", async () => {
  const [home, keys, served] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
  const [google, { recipient }] = await Promise.all([startCloudKms(), ageKey()]);
  const values = {
    ...only("sealed"),
    sealed: { keyNamespace: keys, keyWrap: ["gcpkms://projects/p/locations/l/keyRings/r/cryptoKeys/k", recipient] },
    keyBackup: { recipients: [recipient] },
    namespaces: [served],
    flags: { "key-size": 2048 },
    extraEnv: Object.entries(google.env).map(([name, value]) => ({ name, value })),
  };
  expect(await install(cluster, values, { namespace: home })).toContain("sealwright-key-backup");
  await runDeployment(cluster, home).finally(google.stop);
  await eventually(async () => {
    expect(Object.keys((await cluster.get("ConfigMap", home, "sealwright-key-backup")).data)).toHaveLength(2);
    expect(await cluster.events(keys)).toMatchObject([{ reason: "SealingKeyCreated" }]);
  });
  expect((await cluster.list("Secret", keys)).map(isClear)).toEqual([false]);
  expect((await cluster.requests()).filter(({ user, code }) => user.includes(home) && code === 403)).toEqual([]);
});
