import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, ROOT, startCluster, startOperator } from "../support/index.ts";
import { deployment } from "../migrate/old-tools.ts";
import { decodeData, workspace } from "./workspace.ts";

const MIRROR = "reflector.v1.k8s.emberstack.com/";
const MARKER = "MARKER-MARKER";

let cluster, operator, cli, ok;

const secret = (namespace, name, annotations, stringData) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name, annotations },
  stringData,
});
const external = (kind, namespace, name, spec, version = "v1") => ({
  apiVersion: `external-secrets.io/${version}`,
  kind,
  metadata: { namespace, name },
  spec,
});
const fromVault = (key, more) => ({
  secretStoreRef: { kind: "ClusterSecretStore", name: "vault" },
  data: [{ secretKey: "password", remoteRef: { key, property: "password" } }],
  ...more,
});
const putInVault = (key, password) => cluster.vault.request("POST", `secret/data/${key}`, { data: { password } });
const seal = async (input) => JSON.parse(await ok("seal", { input: JSON.stringify(input) }));
const untilReady = (kind, namespace, name) =>
  cluster.kubectl(["wait", "-n", namespace, `${kind}/${name}`, "--for=condition=Ready", "--timeout=30s"]);

beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  operator = await startOperator(cluster);
  ({ cli, ok } = workspace({}, cluster.env));
  for (const name of ["shop", "team-a", "team-b", "team-c", "other"]) await cluster.namespace({ name });
  await cluster.create(secret("kube-system", "vault", {}, { token: cluster.vault.token }));
  const auth = { tokenSecretRef: { namespace: "kube-system", name: "vault", key: "token" } };
  await cluster.create(
    external("ClusterSecretStore", undefined, "vault", {
      provider: { vault: { server: cluster.vault.url, path: "secret", auth } },
    }),
  );
  await eventually(async () =>
    expect(await cluster.get("ConfigMap", "kube-system", "sealwright-certificate")).toBeDefined(),
  );

  await cluster.create(secret("team-c", "db", {}, { theirs: MARKER }));
  await cluster.create(secret("other", "copy", { [`${MIRROR}reflects`]: "shop/db" }));
  const mirrored = {
    [`${MIRROR}reflection-allowed`]: "true",
    [`${MIRROR}reflection-auto-enabled`]: "true",
    [`${MIRROR}reflection-allowed-namespaces`]: "team-.*",
  };
  const sealed = await seal(secret("shop", "db", mirrored, { password: MARKER }));
  await cluster.create(sealed);
  await cluster.create({ ...sealed, metadata: { ...sealed.metadata, name: "moved" } });
  await putInVault("shop/api", MARKER);
  await cluster.create(
    external("ExternalSecret", "shop", "api", fromVault("shop/api", { target: { name: "api-token" } })),
  );
  const data = [{ match: { secretKey: "password", remoteRef: { remoteKey: "pushed/db", property: "password" } } }];
  const push = {
    secretStoreRefs: [{ kind: "ClusterSecretStore", name: "vault" }],
    selector: { secret: { name: "db" } },
    data,
  };
  await cluster.create(external("PushSecret", "shop", "backup", push, "v1alpha1"));
  await eventually(async () => expect(await ok("status -A")).not.toContain("Pending"));
  await untilReady("pushsecret", "shop", "backup");
});
afterAll(() => cluster?.stop());

const shownInManual = (line) =>
  readFileSync(`${ROOT}docs/cli.md`, "utf8").split(`$ sealwright ${line}\n`)[1].split("```")[0];
const withoutFingerprint = (text) => text.replace(/SHA256:\S+/g, "SHA256:…");

test("status shows every managed Secret, with its origin, state and reason", async () => {
  expect(await ok("status -A")).toBe(shownInManual("status -A"));
  const { code, stdout } = await cli("status -n team-a -o json --exit-code");
  expect(code).toBe(0);
  expect(JSON.parse(stdout).items).toEqual([
    {
      namespace: "team-a",
      kind: "Secret",
      name: "db",
      origin: { kind: "Secret", namespace: "shop", name: "db", relation: "mirrored" },
      state: "Ready",
      reason: "",
      message: "",
    },
  ]);
  expect(await cli("status -n shop -o wide --exit-code")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('sealed for name "db", not "moved"'),
  });
});

test("explain draws the way from the key to every mirror, from whichever end it is asked", async () => {
  const [tree, ...others] = await Promise.all(
    ["shop/db", "team-a/db", "other/copy", "default/db"].map((name) => ok(`explain ${name}`)),
  );
  expect(withoutFingerprint(tree)).toBe(withoutFingerprint(shownInManual("explain shop/db")));
  expect(others).toEqual([tree, tree, tree]);
  expect(await ok("explain api -n shop")).toMatchInlineSnapshot(`
    "ClusterSecretStore vault  Ready  vault: shop/api#password
    └─ ExternalSecret shop/api  Ready
       └─ Secret shop/api-token  Opaque: password
    "
  `);
  expect(await cli("explain shop/absent")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing is named shop/absent"),
  });
});

test("explain prints Mermaid and JSON, and no form shows a value", async () => {
  const [mermaid, json, wide] = await Promise.all(
    ["explain shop/db -o mermaid", "explain shop/db -o json", "status -A -o json"].map((line) => ok(line)),
  );
  expect(mermaid).toMatch(/^flowchart LR\n {2}n0\["Sealing key .*\n {2}n1\["SealedSecret shop\/db<br\/>Ready"\]\n/);
  expect(mermaid).toContain("  n0 --> n1\n");
  const { steps, edges, absences } = JSON.parse(json);
  expect(edges.slice(0, 2).map(({ to }) => steps[to].kind)).toEqual(["SealedSecret", "Secret"]);
  expect(absences[0].namespaces).toContain("default");
  expect(mermaid + json + wide).not.toMatch(new RegExp(`${MARKER}|${btoa(MARKER).slice(0, 12)}`));
});

test("a user with rights in one namespace sees what they may, and is told what is left out", async () => {
  await cluster.kubectl(["create", "serviceaccount", "dev", "-n", "team-a"]);
  await cluster.kubectl(["create", "role", "dev", "-n", "team-a", "--verb=get,list", "--resource=secrets"]);
  await cluster.kubectl(["create", "rolebinding", "dev", "-n", "team-a", "--role=dev", "--serviceaccount=team-a:dev"]);
  const env = { KUBECONFIG: await cluster.kubeconfigFor("team-a", "dev") };
  const { code, stdout, stderr } = await cli("status", { env });
  expect(code).toBe(0);
  expect(stdout).toMatch(/db +mirror of shop\/db +Unknown +Forbidden/);
  expect(stderr).toContain('you may list secrets only in "team-a"');
  expect(await ok("explain db", { env })).toContain("Secret shop/db  you may not read it");
});

test("refresh syncs now and reports the result, for one ExternalSecret, a cluster-wide one and a PushSecret", async () => {
  const passwordIn = async (namespace, name) => decodeData(await cluster.get("Secret", namespace, name)).password;
  await cluster.create(
    external("ClusterExternalSecret", undefined, "all", {
      externalSecretSpec: fromVault("shop/api"),
      namespaces: ["team-a", "team-b"],
    }),
  );
  await cluster.create(
    external("ExternalSecret", "shop", "once", fromVault("shop/api", { refreshPolicy: "CreatedOnce" })),
  );
  await eventually(async () =>
    expect([await passwordIn("team-a", "all"), await passwordIn("team-b", "all")]).toEqual([MARKER, MARKER]),
  );
  await untilReady("externalsecret", "shop", "once");

  await putInVault("shop/api", "second");
  expect(await ok("refresh shop/api")).toBe("ExternalSecret shop/api: secret synced\n");
  expect(await passwordIn("shop", "api-token")).toBe("second");
  await ok("refresh all");
  expect([await passwordIn("team-a", "all"), await passwordIn("team-b", "all")]).toEqual(["second", "second"]);
  expect(await ok("status -n team-b")).toMatch(/all +ClusterExternalSecret\/all +Ready/);
  await putInVault("pushed/db", "overwritten");
  await ok("refresh shop/backup");
  expect((await cluster.vault.request("GET", "secret/data/pushed/db")).data.data.password).toBe(MARKER);

  expect((await cli("refresh shop/once")).stderr).toContain("syncs only once");
  await cluster.vault.request("DELETE", "secret/metadata/shop/api");
  expect(await cli("refresh shop/api")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/shop\/api failed: .*shop\/api/),
  });
  expect(await cli("refresh shop/api --timeout 300ms")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is still failing"),
  });
});

test("explain follows generators, pushes by label, cluster-wide objects and encryption configs", async () => {
  await cluster.namespace({ name: "more" });
  const generatorRef = { kind: "UUID", name: "id" };
  const push = (name, selector, secretKey) => {
    const data = [{ match: { secretKey, remoteRef: { remoteKey: `pushed/${name}`, property: "value" } } }];
    const secretStoreRefs = [{ kind: "ClusterSecretStore", name: "vault" }];
    return external("PushSecret", "more", name, { secretStoreRefs, selector, data }, "v1alpha1");
  };
  const labelled = secret("more", "picked", {}, { a: MARKER });
  const secreter = { apiVersion: "k8s.amaiz.com/v1alpha1", metadata: { namespace: "more", name: "encrypted" } };
  for (const object of [
    { ...external("UUID", "more", "id", {}), apiVersion: "generators.external-secrets.io/v1alpha1" },
    { ...labelled, metadata: { ...labelled.metadata, labels: { push: "yes" } } },
    push("generated", { generatorRef }, "uuid"),
    push("by-label", { secret: { selector: { matchLabels: { push: "yes" } } } }, "a"),
    external("ExternalSecret", "more", "lost", {
      dataFrom: [{ sourceRef: { generatorRef: { kind: "Password", name: "absent" } } }],
    }),
    external("ClusterExternalSecret", undefined, "ids", {
      externalSecretSpec: { dataFrom: [{ sourceRef: { generatorRef } }] },
      namespaces: ["more"],
    }),
    { ...secreter, kind: "EncryptedSecret", encryptionConfigRef: { name: "absent" } },
  ])
    await cluster.create(object);
  await eventually(async () => expect(await ok("status -n more")).toMatch(/^(?!.*Pending).*Secret\/ids +Ready/s));

  const names = ["more/generated", "more/by-label", "more/picked", "shop/ids", "more/lost", "more/encrypted"];
  const trees = await Promise.all(names.map((name) => ok(`explain ${name}`)));
  expect(trees.map((tree) => tree.split("\nNext steps")[0]).join("\n")).toMatchInlineSnapshot(`
    "UUID more/id  generator
    └─ PushSecret more/generated  Ready
       └─ ClusterSecretStore vault  Ready  vault: pushed/generated

    Secret more/picked
    └─ PushSecret more/by-label  Ready
       └─ ClusterSecretStore vault  Ready  vault: pushed/by-label

    Secret more/picked  Opaque: a
    └─ PushSecret more/by-label  Ready
       └─ ClusterSecretStore vault  Ready  vault: pushed/by-label

    ClusterExternalSecret ids  Ready  other namespaces are not selected
    └─ ExternalSecret more/ids  Ready

    Password more/absent  Failed (NotFound)  generator
    └─ ExternalSecret more/lost  Failed (SecretSyncedError)
       └─ Secret more/lost  does not exist

    SecretEncryptionConfig kube-system/absent  does not exist
    └─ EncryptedSecret more/encrypted  Failed (ConfigNotFound)
       └─ Secret more/encrypted  does not exist
    "
  `);
});

test("while the operator is down, explain says what its plan would be", async () => {
  await operator.stop();
  await cluster.patch("Secret", "team-a", "db", { stringData: { password: "edited" } });
  await cluster.delete("Secret", "team-b", "db");
  await cluster.create(secret("shop", "taken", {}, { a: "theirs" }));
  await cluster.create(await seal(secret("shop", "taken", {}, { a: "ours" })));

  const tree = await ok("explain shop/db");
  expect(tree).toContain("Secret team-a/db: the operator's next step is to update it.");
  expect(tree).toContain("Secret team-b/db: the operator's next step is to create it.");
  expect(await ok("explain shop/taken")).toMatch(/Failed \(NotManaged\).*kubectl annotate .* secret taken /s);
  expect((await cli("refresh team-a/all --timeout 300ms")).stderr).toContain("Check that the operator is running");
});

test("status and explain judge by the flags of the operator's Deployment", async () => {
  await operator.stop();
  const home = await cluster.namespace();
  for (const name of ["tmp-1", "beyond"]) await cluster.namespace({ name });
  const annotations = {
    [`${MIRROR}reflection-allowed`]: "true",
    [`${MIRROR}reflection-auto-enabled`]: "true",
    [`${MIRROR}reflection-allowed-namespaces`]: "tmp-1",
  };
  await cluster.create(secret("beyond", "wide", annotations, { a: "1" }));
  const labels = { "app.kubernetes.io/name": "sealwright" };
  const statusWith = async (args, env = []) => {
    await cluster.apply(deployment(`${home}/sealwright`, "sealwright", { args: ["run", ...args], env }, { labels }));
    const { code, stdout } = await cli(`status -n tmp-1 --exit-code -o json --controller-namespace ${home}`);
    return [code, ...JSON.parse(stdout).items.map(({ reason }) => reason)];
  };
  expect(await statusWith([])).toEqual([1, "Missing"]);
  expect(await statusWith(["--protected-secrets=beyond/wide"])).toEqual([1, "KeyMaterial"]);
  for (const flag of ["--namespaces=beyond", "--mirror-source-namespaces=shop", "--label-selector=a=b"])
    expect(await statusWith([flag])).toEqual([0]);
  expect(await statusWith([], [{ name: "SEALWRIGHT_MIRROR_EXCLUDE_NAMESPACES", value: "beyond" }])).toEqual([0]);
  expect(await statusWith(["--mirror-exclude-namespaces", "tmp-*", "--mirror-exclude-namespaces=x"])).toEqual([0]);
  expect(await ok(`explain beyond/wide --controller-namespace ${home}`)).toMatch(/tmp-1\s+.*the operator's flags/);
});

test("status knows the namespaces that an operator with no Deployment excludes", async () => {
  await operator.restart({ args: ["--mirror-exclude-namespaces=tmp-*"] });
  await eventually(async () => (await cli("status -n tmp-1 --exit-code")).code === 0);
  await operator.restart({ args: [] });
  await eventually(async () => expect(await ok("status -n tmp-1")).toMatch(/wide +mirror of beyond\/wide +Ready/));
});

test("a status of observedGeneration -1 means that the object is not judged yet", async () => {
  await operator.stop();
  const namespace = await cluster.namespace();
  await cluster.create(external("ExternalSecret", namespace, "new", fromVault("shop/api")));
  await cluster.patch("ExternalSecret", namespace, "new/status", { status: { observedGeneration: -1 } });
  expect(await ok(`status -n ${namespace}`)).toMatch(/Pending +NotObserved/);
  expect(await ok(`explain ${namespace}/new`)).toContain("Pending (NotObserved)");
  expect((await cli(`refresh ${namespace}/new --timeout 1s`)).stderr).toContain("was not synced");
});

test("explain cuts a long list short for people, and never in JSON", async () => {
  const keys = Array.from({ length: 10 }, (_, index) => `k${index}`);
  await cluster.create(secret("other", "many", {}, Object.fromEntries(keys.map((key) => [key, "1"]))));
  expect(await ok("explain other/many")).toContain("k7 and 2 more");
  expect(await ok("explain other/many -o json")).toContain(keys.join(", "));
});
