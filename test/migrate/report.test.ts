// Each test takes the whole cluster as it is, so they run in turn and clear up what they made.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import {
  eventually,
  freePort,
  output,
  parseYaml,
  ROOT,
  run,
  SEALWRIGHT,
  sealwright,
  startCluster,
} from "../support/index.ts";
import {
  CRD,
  deployment,
  external,
  helm,
  inGroup,
  migrate,
  MIRROR,
  object,
  oldCrds,
  reading,
  release,
  webhooks,
} from "./old-tools.ts";

const ESO = "eso/external-secrets";
const ESO_IMAGE = "registry.example:5000/mirror/external-secrets@sha256:0";
const KEEP = "helm.sh/resource-policy";
const KEY_LABEL = { "sealedsecrets.bitnami.com/sealed-secrets-key": "active" };

let cluster;
const made = [];

async function create(...objects) {
  for (const each of objects) made.push(await cluster.create(each));
}
const vault = (auth, more?) => ({ provider: { vault: { server: "https://vault.invalid", auth, ...more } } });
const asOperator = { kubernetes: { mountPath: "kubernetes", role: "eso" } };
const byToken = { tokenSecretRef: { name: "token", key: "token" } };
const stopped = (workload) => ({ ...workload, spec: { ...workload.spec, replicas: 0 } });
const annotationsOf = async (kind, name) => (await cluster.get(kind, "", name)).metadata.annotations ?? {};

/** A CRD with no schema to speak of. */
const bareCrd = (name, kind, version = "v1alpha1") => {
  const [plural, ...group] = name.split(".");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const spec = {
    group: group.join("."),
    scope: "Namespaced",
    names: { kind, plural },
    versions: [{ name: version, served: true, storage: true, schema }],
  };
  return object("apiextensions.k8s.io/v1", CRD, name, { spec });
};

beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  for (const name of ["eso", "shop", "sealed", "flux-system"]) await cluster.namespace({ name });
});
afterEach(async () => {
  for (const { kind, metadata } of made.splice(0).reverse()) {
    await cluster.delete(kind, metadata.namespace, metadata.name);
    await eventually(async () => expect(await cluster.get(kind, metadata.namespace, metadata.name)).toBeUndefined());
  }
});
afterAll(() => cluster?.stop());

test("a cluster with none of the tools has nothing to do", async () => {
  await create(deployment("shop/kes", "godaddy/kubernetes-external-secrets:8"));
  expect(await sealwright(["migrate", "--apply"], { env: cluster.env })).toMatchObject({
    code: 0,
    stdout: "No tool is left to replace in this cluster.\n",
  });
});

test.for(["secret", "configmap"])(
  "a CRD outlives helm uninstall only after --apply, with Helm's %s storage",
  async (driver) => {
    const on = { ...cluster, env: { ...cluster.env, HELM_DRIVER: driver } };
    const [name, listed] = ["fakes.generators.external-secrets.io", "mfas.generators.external-secrets.io"];
    const { spec } = bareCrd(name, "Fake");
    const asPeopleWriteIt = `# A comment\nspec:\n  ${JSON.stringify(spec)}\nkind: ${CRD}\napiVersion: apiextensions.k8s.io/v1\nmetadata:\n  annotations:\n  name: "${name}"\n`;
    const chart = [
      asPeopleWriteIt,
      { apiVersion: "v1", kind: "List", items: [bareCrd(listed, "MFA")] },
      deployment(ESO, ESO_IMAGE),
    ];
    const exists = async () => (await cluster.list(CRD)).map(({ metadata }) => metadata.name);

    await release(on, ESO, chart);
    await cluster.patch(CRD, "", name, { metadata: { annotations: { [KEEP]: "keep" } } });
    expect((await migrate(cluster)).states.keep).toBe("due");
    await helm(on, "uninstall", "external-secrets", "-n", "eso");
    await eventually(async () => expect(await exists()).toEqual([]));

    await release(on, ESO, chart);
    expect((await migrate(cluster, "--apply", "--yes")).states.keep).toBe("done");
    await release(on, ESO, chart);
    expect((await migrate(cluster)).states.keep).toBe("due");
    await migrate(cluster, "--apply", "--yes");
    const recorded = parseYaml(await helm(on, "get", "manifest", "external-secrets", "-n", "eso"));
    expect(recorded.find(({ kind }) => kind === CRD)).toMatchObject({ metadata: { name }, spec });
    await helm(on, "uninstall", "external-secrets", "-n", "eso");
    made.push(...(await cluster.list(CRD)).map((crd) => ({ ...crd, kind: CRD })));
    expect(made.map(({ metadata }) => metadata.deletionTimestamp ?? metadata.name)).toEqual([name, listed]);
    expect(await cluster.list("Deployment")).toEqual([]);
  },
);

test("a CRD of an old version holds back the steps that would leave nobody serving it", async () => {
  await create(bareCrd("externalsecrets.external-secrets.io", "ExternalSecret", "v1beta1"), deployment(ESO, ESO_IMAGE));
  const { findings, states } = await migrate(cluster);
  expect(findings).toMatchObject([{ reason: "Version", message: expect.stringContaining("does not serve v1") }]);
  expect(states).toMatchObject({ stop: "waiting", install: "waiting", "hand-over": "waiting" });
});

test("--apply asks first, and a user who may only read gets the report, or is told what right is missing", async () => {
  await create(bareCrd("sealedsecrets.bitnami.com", "SealedSecret"));
  const owner = async () => (await annotationsOf(CRD, "sealedsecrets.bitnami.com"))["meta.helm.sh/release-name"];
  const { env } = cluster;
  const answer = (input) =>
    run("script", ["-qec", `'${process.execPath}' '${SEALWRIGHT}' migrate --apply --release mine`, "/dev/null"], {
      env,
      input,
    });
  expect(await sealwright(["migrate", "--apply"], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Add --yes"),
  });
  expect(await answer("\n")).toMatchObject({ code: 1, stdout: expect.stringContaining("nothing was changed") });

  await cluster.kubectl(["create", "serviceaccount", "reader", "-n", "shop"]);
  const reader = { env: { KUBECONFIG: await cluster.kubeconfigFor("shop", "reader") } };
  expect(await sealwright(["migrate"], reader)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/could not list .* right is missing/),
  });
  await cluster.kubectl(["create", "clusterrole", "reader", "--verb=get,list", "--resource=*.*"]);
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    "reader",
    "--clusterrole=reader",
    "--serviceaccount=shop:reader",
  ]);
  await eventually(() => migrate(reader));
  expect(await cluster.writes()).toEqual([]);
  expect((await sealwright(["migrate", "--apply", "--yes"], reader)).stderr).toMatch(
    /failed to give .* could not patch .*safe to run this again/s,
  );

  expect(await owner()).toBeUndefined();
  expect((await answer("y\n")).code).toBe(0);
  expect(await owner()).toBe("mine");
});

test("the values carry the old settings, say what they cannot, show no credential, and suit the chart", async () => {
  const args = ["--key-size", "1024", "--rotate-period=0", "--additional-namespaces", "shop,on", "--skip-recreate"];
  const env = [
    { name: "AWS_REGION", value: "eu-west-1" },
    { name: "AWS_SECRET_ACCESS_KEY", value: "MARKER" },
  ];
  const annotations = { "eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/eso" };
  const cron = {
    schedule: "0 0 * * *",
    jobTemplate: {
      spec: {
        template: { spec: { restartPolicy: "Never", containers: [{ name: "a", image: "kubernetes-reflector" }] } },
      },
    },
  };
  await create(
    deployment("kube-system/sealed-secrets", "sealed-secrets-controller", {
      args,
      env: [{ name: "SEALED_SECRETS_KEY_TTL", value: "24h" }],
    }),
    deployment(
      ESO,
      "renamed",
      { args: ["--controller-class=blue"], env },
      { labels: { "app.kubernetes.io/name": "external-secrets" } },
    ),
    object("v1", "ServiceAccount", ESO, {}, { annotations }),
    object("batch/v1", "CronJob", "shop/reflector", { spec: cron }),
  );
  const [all, sealed] = await Promise.all([migrate(cluster), migrate(cluster, "--features", "sealed")]);
  expect(all.values).toMatchObject({
    sealed: { service: { name: "sealed-secrets" } },
    serviceAccount: { annotations },
    extraEnv: [env[0]],
  });
  expect(all.values.flags).toEqual({
    "key-ttl": "24h",
    "key-renew-period": "0",
    "skip-recreate": "true",
    "controller-class": "blue",
  });
  expect(all.step.install.text).toMatch(
    /--key-size=1024 is left out.*limited to the namespaces kube-system, shop, on.*AWS_SECRET_ACCESS_KEY/s,
  );
  expect(all.step.stop.text).toContain("cronjob/reflector");
  expect(JSON.stringify(all)).not.toContain("MARKER");
  expect(sealed.values).toMatchObject({ namespaces: ["kube-system", "on", "shop"], external: { enabled: false } });
  expect(sealed.step.stop.text).toContain("sealwright migrate --features sealed -o values");

  for (const [flags, argument] of [
    [[], "--controller-class=blue"],
    [["--features=sealed"], "--namespaces=kube-system,on,shop"],
  ]) {
    const input = await output(sealwright(["migrate", "-o", "values", ...flags], { env: cluster.env }));
    expect(
      await output(run("helm", ["template", `${ROOT}deploy/chart`, "--set=crds.install=false", "-f", "-"], { input })),
    ).toContain(argument);
  }
});

test("under a Flux HelmRelease the changes are for Git, and Helm's record is not touched", async () => {
  const labels = { "helm.toolkit.fluxcd.io/name": "eso", "helm.toolkit.fluxcd.io/namespace": "flux-system" };
  const crd = bareCrd("passwords.generators.external-secrets.io", "Password");
  const chart = async (annotations?) => [
    { ...crd, metadata: { ...crd.metadata, labels, annotations } },
    ...webhooks(await freePort(), { labels }),
    (annotations ? stopped : Object)(deployment(ESO, ESO_IMAGE, {}, { labels })),
  ];
  const changeIn = ({ lines }) =>
    parse(lines.filter((line) => /^ {2}(?!sealwright)/.test(line)).join("\n")).spec.values;
  await release(cluster, ESO, await chart());
  made.push(crd);
  const { step } = await migrate(cluster, "--apply", "--yes");
  expect(step.keep).toMatchObject({
    state: "due",
    actions: [],
    text: expect.stringContaining("Flux HelmRelease flux-system/eso"),
  });
  expect([step.keep, step.stop, step["clean-up"]].map(changeIn)).toMatchObject([
    { crds: { annotations: { [KEEP]: "keep" } } },
    { replicaCount: 0 },
    { webhook: { create: false } },
  ]);

  await release(cluster, ESO, await chart(changeIn(step.keep).crds.annotations));
  expect((await migrate(cluster, "--apply", "--yes")).states).toMatchObject({
    keep: "done",
    stop: "done",
    "clean-up": "due",
    "hand-over": "waiting",
  });
  await helm(cluster, "uninstall", "external-secrets", "-n", "eso");
  expect((await migrate(cluster, "--apply", "--yes")).states["hand-over"]).toBe("done");
  expect((await cluster.get(CRD, "", crd.metadata.name)).metadata.labels).toEqual({
    "app.kubernetes.io/managed-by": "Helm",
  });
});

test("under Argo CD and a Flux Kustomization, the CRDs and the keys' namespace are kept from pruning", async () => {
  const SYNC = "argocd.argoproj.io/sync-options";
  const labels = {
    "kustomize.toolkit.fluxcd.io/name": "infra",
    "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
  };
  const entries = [
    "sealed_controller_apps_Deployment",
    `_sealedsecrets.bitnami.com_apiextensions.k8s.io_${CRD}`,
    "_sealed__Namespace",
  ].map((id) => ({ id }));
  const [sealedCrd, esoCrd] = [
    bareCrd("sealedsecrets.bitnami.com", "SealedSecret"),
    bareCrd("uuids.generators.external-secrets.io", "UUID"),
  ];
  const tracked = {
    labels: { "helm.sh/chart": "external-secrets-2.9.0" },
    annotations: { "argocd.argoproj.io/tracking-id": `eso:apps/Deployment:${ESO}` },
  };
  await create(
    bareCrd("kustomizations.kustomize.toolkit.fluxcd.io", "Kustomization", "v1"),
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system/infra", {
      status: { inventory: { entries } },
    }),
    { ...sealedCrd, metadata: { ...sealedCrd.metadata, labels } },
    { ...esoCrd, metadata: { ...esoCrd.metadata, annotations: { [SYNC]: "ServerSideApply=true" } } },
    object("bitnami.com/v1alpha1", "SealedSecret", "shop/db", { spec: {} }, { labels }),
    object("v1", "Secret", "sealed/key", {}, { labels: KEY_LABEL }),
    deployment("sealed/controller", "sealed-secrets-controller", {}, { labels }),
    deployment(ESO, ESO_IMAGE, {}, tracked),
  );
  await cluster.patch("Namespace", "", "sealed", { metadata: { labels } });
  const { step, values } = await migrate(cluster, "--apply", "--yes");
  const unpruned = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };
  expect([await annotationsOf(CRD, sealedCrd.metadata.name), await annotationsOf("Namespace", "sealed")]).toEqual([
    unpruned,
    unpruned,
  ]);
  expect(await annotationsOf(CRD, esoCrd.metadata.name)).toEqual({
    [SYNC]: "ServerSideApply=true,Prune=false,Delete=false",
  });
  expect(step.stop.text).toMatch(
    /Flux Kustomization flux-system\/infra: set spec.replicas: 0.*Argo CD Application eso:.*valuesObject:\s+replicaCount: 0/s,
  );
  expect(step.remove.text).toContain("Leave SealedSecret shop/db in Git");
  expect(values.crds).toEqual({ install: false });

  await cluster.patch("Kustomization", "flux-system", "infra", { status: { inventory: { entries: [] } } });
  await cluster.delete("Deployment", "sealed", "controller");
  const later = await migrate(cluster);
  expect(later.step["hand-over"]).toMatchObject({ state: "due", actions: [expect.stringContaining("Sealed Secrets")] });
  expect(later.step["hand-over"].text).toContain("removed from Argo CD Application eso");
});

test("a conversion webhook is switched off with the others, once the controller has stopped", async () => {
  const crd = bareCrd("externalsecrets.external-secrets.io", "ExternalSecret", "v1");
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url: `https://127.0.0.1:${await freePort()}/` } };
  await create(
    { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } },
    stopped(deployment(ESO, ESO_IMAGE)),
  );
  expect((await migrate(cluster, "--apply", "--yes")).states["clean-up"]).toBe("done");
  expect((await cluster.get(CRD, "", crd.metadata.name)).spec.conversion).toEqual({ strategy: "None" });
});

test("every object that could not be served is listed, and a lacking provider splits the work by class", async () => {
  const old = await oldCrds();
  await cluster.controlPlane.api.installCrds([...inGroup(old, "external-secrets.io"), ...inGroup(old, "bitnami.com")]);
  await release(cluster, ESO, [
    deployment(ESO, ESO_IMAGE),
    object("v1", "ServiceAccount", ESO),
    deployment("eso/shop-api", "api"),
  ]);
  const allowed = { [`${MIRROR}reflection-allowed`]: "true" };
  const account = {
    kubernetes: { ...asOperator.kubernetes, serviceAccountRef: { namespace: "eso", name: "external-secrets" } },
  };
  const google = external("SecretStore", "shop/google", { provider: { gcpsm: { projectID: "p" } } });
  const mixed = reading("google");
  mixed.data.push({
    secretKey: "b",
    remoteRef: { key: "b" },
    sourceRef: { storeRef: { kind: "SecretStore", name: "old-kv" } },
  });
  await create(
    external("SecretStore", "shop/ambient", vault(asOperator)),
    external("SecretStore", "shop/old-kv", vault(byToken, { version: "v1" }), {
      labels: { "argocd.argoproj.io/instance": "shop" },
    }),
    external("ClusterSecretStore", "borrowed", vault(account)),
    external("ExternalSecret", "shop/creates", reading("old-kv"), { annotations: { create: "true" } }),
    external("ExternalSecret", "shop/random", {
      dataFrom: [{ sourceRef: { generatorRef: { kind: "UUID", name: "id" } } }],
    }),
    external("PushSecret", "sealed/backup", {
      secretStoreRefs: [{ name: "a" }],
      selector: { secret: { name: "key" } },
      data: [{ match: { remoteRef: { remoteKey: "a" } } }],
    }),
    external("ClusterExternalSecret", "everywhere", {
      externalSecretSpec: { ...reading("borrowed", "ClusterSecretStore"), refreshInterval: "1d" },
    }),
    object("v1", "Secret", "sealed/key", {}, { labels: KEY_LABEL, annotations: allowed }),
    object("v1", "Secret", "shop/key", {}, { labels: KEY_LABEL }),
    object(
      "v1",
      "ConfigMap",
      "shop/ca",
      {},
      { annotations: { ...allowed, [`${MIRROR}reflection-allowed-namespaces`]: "(?!kube).*" } },
    ),
    object("bitnami.com/v1alpha1", "SealedSecret", "shop/broken", {
      spec: { encryptedData: {}, template: { data: { a: "{{ env .a }}" } } },
    }),
    object("bitnami.com/v1alpha1", "SealedSecret", "shop/token", {
      spec: { encryptedData: {}, template: { type: "kubernetes.io/service-account-token" } },
    }),
  );
  const whole = await migrate(cluster);
  expect(whole.states.split).toBeUndefined();
  expect(whole.step.remove.text).toContain("also runs Deployment eso/shop-api");
  expect(whole.step.keep.actions).toEqual([expect.stringContaining("ServiceAccount eso/external-secrets")]);

  await create(google, external("ExternalSecret", "shop/mixed", mixed));
  const { findings, step, values } = await migrate(cluster, "--apply", "--yes");
  expect(
    findings.map(({ kind, namespace = "", name, reason }) => `${reason} ${kind} ${namespace}/${name}`).sort(),
  ).toEqual([
    "CannotCreate ExternalSecret shop/creates",
    "Invalid ClusterExternalSecret /everywhere",
    "Invalid SealedSecret shop/broken",
    "KeyMaterial PushSecret sealed/backup",
    "KeyMaterial Secret sealed/key",
    "OperatorIdentity SecretStore shop/ambient",
    "Pattern ConfigMap shop/ca",
    "ServiceAccount ClusterSecretStore /borrowed",
    "SeveralInstalls Namespace /shop",
    "TokenType SealedSecret shop/token",
    "Unsupported ExternalSecret shop/mixed",
    "Unsupported SecretStore shop/google",
  ]);
  expect(values.flags).toEqual({
    "controller-class": "sealwright",
    "leave-unsupported": "true",
    "operator-identity-namespaces": "shop",
  });
  expect(step.split.text).toMatch(
    /give ExternalSecret shop\/mixed a copy.*Argo CD Application shop: set .*old-kv.*Both would serve ExternalSecret shop\/random.*processClusterExternalSecret/s,
  );
  expect(step["clean-up"]).toBeUndefined();
  expect(await annotationsOf(CRD, "externalsecrets.external-secrets.io")).not.toHaveProperty([KEEP]);

  for (const line of step.split.lines.filter((each) => each.startsWith("  kubectl ")))
    await cluster.kubectl(line.trim().replaceAll("'", "").split(" ").slice(1));
  const classes = [...(await cluster.list("SecretStore")), ...(await cluster.list("ClusterSecretStore"))].map(
    ({ metadata, spec }) => [metadata.name, spec.controller],
  );
  expect(Object.fromEntries(classes)).toEqual({ ambient: "sealwright", borrowed: "sealwright" });
}, 120_000);
