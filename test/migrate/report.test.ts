import { expect, test } from "vitest";
import { readOptions } from "../../src/cli/run.ts";
import { rendered } from "../install/helm.ts";
import { eventually, output, ROOT, run, IN_SHELL, sealwright } from "../support/index.ts";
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
    run("script", ["-qec", `${IN_SHELL} migrate --apply --release mine`, "/dev/null"], {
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
  expect(sealed.step.install.text).toMatch(/sealwright status -A --exit-code --features sealed( |$)/m);
  expect(all.step.install.text).toMatch(/sealwright status -A --exit-code(?! --features)/);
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

test("the install goes where kubeseal's Service is, and a move of that address is reported", async () => {
  const service = (name, spec?) =>
    object("v1", "Service", `sealed/${name}`, {
      spec: { selector: { app: "controller" }, ports: [{ port: 80 }], ...spec },
    });
  await create(
    deployment("sealed/controller", "sealed-secrets-controller"),
    service("a-metrics"),
    service("another", { selector: { app: "web" } }),
    service("sealing"),
  );
  const here = await migrate(cluster);
  expect([here.values.sealed, here.findings]).toEqual([{ enabled: true, service: { name: "sealing", port: 80 } }, []]);
  expect(here.step.install.text).toMatch(/address stays sealed\/sealing.*deploy\/chart -n sealed /s);
  expect(here.step.redirect.text).toContain("-n sealed service/sealing");

  const moved = await migrate(cluster, "--controller-namespace=kube-system");
  expect([moved.values.sealed, moved.states.redirect]).toEqual([{ enabled: true, keyNamespace: "sealed" }, undefined]);
  const finding = { kind: "Service", name: "sealing", reason: "KubesealAddress" };
  expect(moved.findings).toMatchObject([
    { ...finding, message: expect.stringContaining("--controller-namespace sealed") },
  ]);
  await cluster.patch("Service", "sealed", "sealing", { spec: { type: "NodePort" } });
  expect((await migrate(cluster)).findings).toMatchObject([
    { ...finding, message: expect.stringContaining("NodePort") },
  ]);

  await create(deployment("shop/look-alike", "sealed-secrets-controller"));
  expect((await migrate(cluster)).step.install.text).toContain("deploy/chart -n kube-system ");
});

test("External Secrets Operator's switches carry over, and what cannot is named", async () => {
  const off = ["secret-store", "cluster-store", "cluster-external-secret", "push-secret", "cluster-push-secret"];
  const carried = {
    ...Object.fromEntries(off.map((kind) => [`enable-${kind}-reconciler`, "false"])),
    "store-requeue-interval": "1m",
    "unsafe-allow-generic-targets": "true",
    "metrics-secure": "true",
    "metrics-auth": "true",
    "metrics-cert-dir": "/etc/tls",
    "metrics-key-name": "it's.pem",
  };
  const args = [
    ...Object.entries(carried).map(([name, value]) => `--${name}=${value}`),
    ...["--concurrent=4", "--loglevel=debug", "--metrics-cert-name=tls.crt", "--enable-extended-metric-labels"],
  ];
  const env = ["VAULT_NAMESPACE", "VAULT_TOKEN", "SSL_CERT_FILE", "AWS_CA_BUNDLE"].map((name) => ({
    name,
    value: "MARKER",
  }));
  const volumeMounts = ["/etc/ssl/certs/ca.pem", "/etc/tls", "/etc/ssl/certs-not"].map((mountPath) => ({
    name: "v",
    mountPath,
  }));
  const eso = deployment(ESO, ESO_IMAGE, { args, env, volumeMounts });
  eso.spec.template.spec.volumes = [{ name: "v", emptyDir: {} }];
  await create(eso, deployment(`${ESO}-webhook`, ESO_IMAGE, { args: ["webhook"] }));
  const report = await migrate(cluster);
  expect(report.values.flags).toEqual({ ...carried, "log-level": "debug" });
  expect(report.values.specPolicy).toEqual({ enabled: true });
  expect(report.step.install.text).toMatch(
    /certificate for \/metrics at \/etc\/tls.*no equivalent of .*'s --enable-extended-metric-labels\.\n.*roles were not found.*never reads VAULT_NAMESPACE, VAULT_TOKEN.*SSL_CERT_FILE, AWS_CA_BUNDLE, the volume at \/etc\/ssl\/certs\/ca.pem\. /s,
  );
  expect(JSON.stringify(report)).not.toContain("MARKER");

  // The printed diff has the flags that the chart gives the operator, and the operator takes them.
  const printed = report.step.diff.lines.find((line) => line.includes("sealwright diff")).split(" diff ")[1];
  const words = (await output(run("bash", ["-c", `printf '%s\\n' ${printed}`]))).trim().split("\n");
  const { spec } = (await rendered({ ...report.values, crds: { install: false } })).find(
    ({ kind }) => kind === "Deployment",
  );
  expect(words.toSorted()).toEqual(
    spec.template.spec.containers[0].args.filter((arg) => !/^(run|--leader-|--listen-)/.test(arg)).sort(),
  );
  expect(readOptions(words)).toMatchObject({ enablePushSecretReconciler: false, metricsKeyName: "it's.pem" });

  await cluster.patch("Deployment", "eso", "external-secrets", {
    spec: { template: { spec: { containers: [{ name: "main", image: ESO_IMAGE, args }] } } },
  });
  await cluster.delete("Deployment", "eso", "external-secrets-webhook");
  const { values } = await migrate(cluster);
  expect([values.flags["metrics-cert-dir"], values.specPolicy]).toEqual([undefined, undefined]);
});

test("its narrowed rights carry over, as the live roles have them", async () => {
  const rbac = (kind, key, fields, metadata?) => object("rbac.authorization.k8s.io/v1", kind, key, fields, metadata);
  const rule = (group, resource, verb, more?) => ({
    apiGroups: [group],
    resources: [resource],
    verbs: [verb],
    ...more,
  });
  const bound = (kind, key, ...rules) => [
    rbac(kind, key, { rules }),
    rbac(`${kind}Binding`, key, {
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: key.split("/").at(-1) },
      subjects: [{ kind: "ServiceAccount", namespace: "eso", name: "external-secrets" }],
    }),
  ];
  const aggregated = (name, verb, ...targets) =>
    rbac(
      "ClusterRole",
      name,
      { rules: [rule("external-secrets.io", "externalsecrets", verb)] },
      { labels: Object.fromEntries(targets.map((to) => [`rbac.authorization.k8s.io/aggregate-to-${to}`, "true"])) },
    );
  const token = (more?) => rule("", "serviceaccounts/token", "create", more);
  await create(
    deployment(ESO, ESO_IMAGE),
    ...bound("ClusterRole", "eso", rule("external-secrets.io", "externalsecrets", "list")),
    ...bound("Role", "shop/vault-token", token({ resourceNames: ["vault"] })),
    ...bound("Role", "sealed/all-tokens", token()),
    aggregated("eso-edit", "create", "admin"),
    aggregated("eso-read", "list", "edit"),
  );
  const narrow = await migrate(cluster);
  expect(narrow.values.external).toEqual({ enabled: true, serviceAccountTokens: false, aggregateRoles: ["admin"] });
  expect(narrow.step.install.text).toMatch(
    /RoleBinding sealed\/all-tokens, RoleBinding shop\/vault-token.*ClusterGenerators/s,
  );

  await create(
    ...bound("ClusterRole", "eso-more", token(), rule("generators.external-secrets.io", "*", "*")),
    aggregated("eso-view", "list", "view"),
    aggregated("eso-write", "create", "edit"),
  );
  const wide = await migrate(cluster);
  expect(wide.values.external).toEqual({ enabled: true });
  expect(wide.step.install.text).not.toMatch(/RoleBinding|ClusterGenerators|roles/);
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
  expect(report.step.install.text).toContain("deploy/chart -n sealed ");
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
  const google = external("SecretStore", "shop/google", {
    provider: { ibm: { serviceUrl: "https://ibm.invalid", auth: { containerAuth: { profile: "shop" } } } },
  });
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
    object("bitnami.com/v1alpha1", "SealedSecret", "shop/both", {
      spec: { encryptedData: { url: "AA==" }, template: { data: { url: "db://{{ .url }}" } } },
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
    "NameInBoth SealedSecret shop/both",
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
  expect(step.diff.text).toContain("--controller-class=default");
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
  const args = ["--enable-cluster-external-secret-reconciler=false"];
  await cluster.patch("Deployment", "eso", "external-secrets", {
    spec: { template: { spec: { containers: [{ name: "main", image: ESO_IMAGE, args }] } } },
  });
  const later = await migrate(cluster);
  // The split asked for that switch, so that Sealwright alone would serve them.
  expect(later.values.flags).toEqual(values.flags);
  const second = later.step.split.text;
  for (const key of many)
    expect(second).toContain(`ExternalSecret ${key}: secretStoreRef: {kind: SecretStore, name: ambient}`);

  await cluster.delete("SecretStore", "shop", "google");
  const rest = await migrate(cluster);
  expect([rest.states.split, rest.values.flags["controller-class"]]).toEqual([undefined, "sealwright"]);
  expect(rest.step.remove.text).toContain("also runs Deployment eso/shop-api");
}, 120_000);
