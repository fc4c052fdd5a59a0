import { expect, test } from "vitest";
import { eventually, output, ROOT, run, SEALWRIGHT, sealwright } from "../support/index.ts";
import { CRD, deployment, external, inGroup, migrate, MIRROR, object, oldCrds, reading, release } from "./old-tools.ts";
import { annotationsOf, bareCrd, cluster, create, ESO, ESO_IMAGE, KEEP, KEY_LABEL } from "./scene.ts";

const vault = (auth, more?) => ({ provider: { vault: { server: "https://vault.invalid", auth, ...more } } });
const asOperator = { kubernetes: { mountPath: "kubernetes", role: "eso" } };
const byToken = { tokenSecretRef: { name: "token", key: "token" } };

test("a cluster with none of the tools has nothing to do", async () => {
  await create(deployment("shop/kes", "godaddy/kubernetes-external-secrets:8"));
  expect(await sealwright(["migrate", "--apply"], { env: cluster.env })).toMatchObject({
    code: 0,
    stdout: "No tool is left to replace in this cluster.\n",
  });
});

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

test("a backup job with Sealed Secrets' labels is not its controller", async () => {
  const labels = { "app.kubernetes.io/name": "sealed-secrets" };
  const script = { command: ["sh", "-c", "kubectl get secrets"] };
  const pod = { serviceAccountName: "backup", restartPolicy: "Never", containers: [{ name: "a", image: "kubectl" }] };
  const spec = { schedule: "0 0 * * *", jobTemplate: { spec: { template: { spec: pod } } } };
  await create(
    deployment("sealed/sealed-secrets", "sealed-secrets-controller"),
    deployment("sealed/web", "dashboard", {}, { labels }),
    deployment("eso/copier", "kubectl", script, { labels }),
    object("batch/v1", "CronJob", "eso/backup", { spec }, { labels }),
    object(
      "v1",
      "ServiceAccount",
      "eso/backup",
      {},
      { labels: { ...labels, "argocd.argoproj.io/instance": "backup" } },
    ),
  );
  const report = await migrate(cluster);
  expect(report.tools).toMatchObject([{ controllers: ["Deployment sealed/sealed-secrets"], installers: [] }]);
  expect(report.values.sealed.keyNamespace).toBe("sealed");
  expect(JSON.stringify(report)).not.toMatch(/backup|copier|\/web/);
});

test.each([{ args: ["--key-prefix=mine"] }, { env: [{ name: "SEALED_SECRETS_KEY_PREFIX", value: "mine" }] }])(
  "the printed backup includes the unlabelled key of a controller with %j",
  async (container) => {
    await create(
      deployment("sealed/sealed-secrets", "sealed-secrets-controller", container),
      object("v1", "Secret", "sealed/mine"),
    );
    expect((await migrate(cluster)).step["back-up"].text).toMatch(/--key-namespace sealed --key-prefix mine$/);
  },
);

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
  expect(whole.step.remove.text).not.toContain("helm uninstall");
  expect(whole.step.keep.actions).toEqual([expect.stringContaining("ServiceAccount eso/external-secrets")]);

  await create(google, external("ExternalSecret", "shop/mixed", mixed));
  const generated = { dataFrom: [{ sourceRef: { generatorRef: { kind: "UUID", name: "id" } } }] };
  const many = Array.from({ length: 9 }, (_, index) => `shop/random${index}`);
  await create(...many.map((key) => external("ExternalSecret", key, generated)));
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
  for (const key of many) expect(step.split.text).toContain(key);
  // While the store has no class, the old controller would take the new reference for an edit, and generate again.
  expect(step.split.text).not.toContain("secretStoreRef");
  expect(step["clean-up"]).toBeUndefined();
  expect(step.upgrade.text).toContain("leave that value false, and apply: sealwright crds --features=sealed");
  expect(await annotationsOf(CRD, "externalsecrets.external-secrets.io")).not.toHaveProperty([KEEP]);

  for (const line of step.split.lines.filter((each) => each.startsWith("  kubectl ")))
    await cluster.kubectl(line.trim().replaceAll("'", "").split(" ").slice(1));
  const classes = [...(await cluster.list("SecretStore")), ...(await cluster.list("ClusterSecretStore"))].map(
    ({ metadata, spec }) => [metadata.name, spec.controller],
  );
  expect(Object.fromEntries(classes)).toEqual({ ambient: "sealwright", borrowed: "sealwright" });
  await cluster.patch("SecretStore", "shop", "old-kv", { spec: { controller: "sealwright" } });
  const second = (await migrate(cluster)).step.split.text;
  for (const key of many)
    expect(second).toContain(`ExternalSecret ${key}: secretStoreRef: {kind: SecretStore, name: ambient}`);

  await cluster.delete("SecretStore", "shop", "google");
  const rest = await migrate(cluster);
  expect([rest.states.split, rest.values.flags["controller-class"]]).toEqual([undefined, "sealwright"]);
  expect(rest.step.remove.text).toContain("also runs Deployment eso/shop-api");
}, 120_000);
