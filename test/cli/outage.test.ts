// `status`, `explain` and `refresh` on a cluster where stores and configs fail, and tenants write what they like.
import { afterAll, beforeAll, expect, test } from "vitest";
import { config, curve, encrypted, encryptedSecret, publishedKey } from "../encrypted/objects.ts";
import { eventually, secretWith, startCluster, startOperator, textOf } from "../support/index.ts";
import { sealingKey, workspace } from "./workspace.ts";

const MIRROR = "reflector.v1.k8s.emberstack.com/";

let cluster, cli, ok;

const secret = (namespace, name, stringData, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name, ...metadata },
  stringData,
});
const external = (kind, namespace, name, spec, metadata = {}) => ({
  apiVersion: `external-secrets.io/${kind === "PushSecret" ? "v1alpha1" : "v1"}`,
  kind,
  metadata: { namespace, name, ...metadata },
  spec,
});
const reading = (kind, name, key = "app") => ({
  secretStoreRef: { kind, name },
  data: [{ secretKey: "a", remoteRef: { key, property: "a" } }],
});
/** A store whose token is the Secret of its own name. */
const vaultStore = (kind, namespace, name, metadata?) => {
  const auth = { tokenSecretRef: { namespace, name, key: "token" } };
  const provider = { vault: { server: cluster.vault.url, path: "secret", auth } };
  return external(kind, kind === "SecretStore" ? namespace : undefined, name, { provider }, metadata);
};
const token = (namespace, name) => secret(namespace, name, { token: cluster.vault.token });
const putInVault = (key, a) => cluster.vault.request("POST", `secret/data/${key}`, { data: { a } });
const seal = async (input, flags = "") => JSON.parse(await ok(`seal${flags}`, { input: JSON.stringify(input) }));
const create = async (...objects) => {
  for (const object of objects) await cluster.create(object);
};
const settled = (scope) => eventually(async () => expect(await ok(`status ${scope}`)).not.toContain("Pending"));
async function shown(flags) {
  const { items, dependencies } = JSON.parse(await ok(`status -o json ${flags}`));
  return [...dependencies.map(({ kind, name }) => `${kind} ${name}`), ...items.map(({ name }) => name)];
}

beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  await startOperator(cluster);
  ({ cli, ok } = workspace({}, cluster.env));
  await putInVault("app", "1");
  await eventually(async () =>
    expect(await cluster.get("ConfigMap", "kube-system", "sealwright-certificate")).toBeDefined(),
  );
});
afterAll(() => cluster?.stop());

test("a broken store shows in status although no Secret fails, and apart from the items of its JSON", async () => {
  const namespace = await cluster.namespace();
  await create(vaultStore("SecretStore", namespace, "vault"));
  const { code, stdout, stderr } = await eventually(async () => {
    const result = await cli(`status -n ${namespace} -o wide`);
    expect(result.stdout).toMatch(/^secretstore\/vault +used by 0 objects +Failed +InvalidProviderConfig +\S/m);
    return result;
  });
  expect([code, stdout.trim().split("\n").length]).toEqual([0, 2]);
  expect((await cli(`status -n ${namespace} --exit-code`)).code).toBe(1);
  const health = { state: "Failed", reason: "InvalidProviderConfig", message: expect.stringContaining("vault") };
  expect(JSON.parse(await ok(`status -n ${namespace} -o json`))).toEqual({
    items: [],
    dependencies: [{ kind: "SecretStore", namespace, name: "vault", ...health, dependants: 0 }],
  });
  expect(await ok(/sealwright (explain .*)/.exec(stderr)[1])).toMatch(/^SecretStore .* Failed .*nothing uses it/s);

  await create(token(namespace, "vault"));
  await eventually(async () => (await cli(`status -n ${namespace} --exit-code`)).code === 0);
  expect(await shown(`-n ${namespace}`)).toEqual([]);
  expect(await ok(`status -n ${namespace} --kind secretstore`)).toMatch(/^secretstore\/vault .* Ready$/m);
  expect((await cli(`explain ${namespace}/vault`)).stderr).toContain("--kind SecretStore");
});

test("explain lists what depends on a cluster store, and status shows it only where it is used", async () => {
  for (const name of ["a", "b", "c"]) await cluster.namespace({ name });
  const data = [{ match: { secretKey: "a", remoteRef: { remoteKey: "pushed", property: "a" } } }];
  const secretStoreRefs = [{ kind: "ClusterSecretStore", labelSelector: { matchLabels: { tier: "shared" } } }];
  await create(
    vaultStore("ClusterSecretStore", "kube-system", "shared", { labels: { tier: "shared" } }),
    external("ExternalSecret", "a", "db", { ...reading("ClusterSecretStore", "shared"), target: { name: "login" } }),
    secret("b", "source", { a: "1" }),
    external("PushSecret", "b", "backup", { secretStoreRefs, selector: { secret: { name: "source" } }, data }),
    external("ExternalSecret", "c", "other", reading("SecretStore", "shared")),
  );
  await settled("-A");
  await eventually(async () => expect(await shown("-n a")).toEqual(["ClusterSecretStore shared", "login"]));
  expect(await shown("-n c")).toEqual(["other"]);
  expect(await ok("status -A")).toMatch(/^- +clustersecretstore\/shared +used by 2 objects +Failed/m);
  expect((await ok("explain shared")).split("\nNext steps")[0]).toMatchInlineSnapshot(`
    "ClusterSecretStore shared  Failed (InvalidProviderConfig)  vault
    ├─ ExternalSecret a/db  Failed (SecretSyncedError)  makes Secret login
    └─ PushSecret b/backup  Failed (Errored)  pushes Secret source
    "
  `);
  expect((await ok("explain c/shared --kind SecretStore")).split("\nNext steps")[0]).toMatchInlineSnapshot(`
    "SecretStore c/shared  Failed (NotFound)
    └─ ExternalSecret c/other  Failed (SecretSyncedError)  makes Secret other
    "
  `);
  const { steps, edges } = JSON.parse(await ok("explain shared -o json"));
  expect(edges.map(({ to }) => steps[to].name)).toEqual(["a/db", "b/backup"]);
});

test("a user who may not list stores is told so, and not that the store is absent", async () => {
  await cluster.kubectl(["create", "serviceaccount", "dev", "-n", "a"]);
  await cluster.kubectl(["create", "role", "dev", "-n", "a", "--verb=get,list", "--resource=externalsecrets"]);
  await cluster.kubectl(["create", "rolebinding", "dev", "-n", "a", "--role=dev", "--serviceaccount=a:dev"]);
  const env = { KUBECONFIG: await cluster.kubeconfigFor("a", "dev") };
  expect(await cli("status", { env })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("you may not list clustersecretstores"),
  });
  expect(await ok("explain shared", { env })).toMatch(/^ClusterSecretStore shared {2}you may not read it\n.* a\/db /);
  expect(await cli("refresh --store shared", { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /may not list pushsecrets.*a\/db is not refreshed: could not patch .* that right is missing/s,
    ),
  });
});

test("a config that lost its key store, and a source with a faulty pattern, show in status", async () => {
  const namespace = await cluster.namespace();
  await create(config("kube-system", "team", [curve("team-keys")]));
  const key = await publishedKey(cluster, "kube-system", "team");
  await create(encryptedSecret({ namespace, name: "db" }, "team", encrypted(key, { a: "1" })));
  await secretWith(cluster, namespace, "db", { a: "1" });
  await cluster.delete("Secret", "kube-system", "team-keys");
  const annotations = { [`${MIRROR}reflection-allowed`]: "true", [`${MIRROR}reflection-allowed-namespaces`]: "(" };
  await create(secret(namespace, "wide", { a: "1" }, { annotations }));
  await eventually(async () =>
    expect(await ok(`status -n ${namespace}`)).toMatch(
      /^secretencryptionconfig\/team +used by 1 object +Failed +KeyStoreMissing\nsecret\/wide .* Failed +InvalidAnnotation$/m,
    ),
  );
  for (const name of ["kube-system/team", `${namespace}/team`])
    expect(await ok(`explain ${name}`)).toMatch(
      new RegExp(`^SecretEncryptionConfig kube-system/team {2}Failed .*\n└─ EncryptedSecret ${namespace}/db `),
    );
});

test("status filters by state, kind, feature and label, and --exit-code judges only what is shown", async () => {
  const namespace = await cluster.namespace();
  const labels = { team: "web" };
  const allowed = { annotations: { [`${MIRROR}reflection-allowed`]: "true" }, labels };
  await create(
    await seal(secret(namespace, "sealed", { a: "1" }, { labels })),
    vaultStore("SecretStore", namespace, "broken"),
    external("ExternalSecret", namespace, "fetched", reading("SecretStore", "broken"), { labels }),
    secret("default", "original", { a: "1" }, allowed),
    secret(namespace, "mirror", {}, { annotations: { [`${MIRROR}reflects`]: "default/original" } }),
  );
  await settled(`-n ${namespace} --kind secret,secretstore`);
  for (const [flags, names] of Object.entries({
    "--state failed": ["SecretStore broken", "fetched"],
    "--state Ready --state paused": ["mirror", "sealed"],
    "--kind SealedSecret,secretstore": ["SecretStore broken", "sealed"],
    "--kind configmap": [],
    "--features mirror,sealed": ["mirror", "sealed"],
    "-l team=web": ["fetched", "mirror", "sealed"],
    "-l !team": ["SecretStore broken"],
    "-l team=web --features external --state failed": ["fetched"],
    "--unused --features sealed": ["sealed"],
  }))
    expect(await shown(`-n ${namespace} ${flags}`), flags).toEqual(names);
  expect((await cli("status -A --exit-code --features sealed")).code).toBe(0);
  expect((await cli("status -A --exit-code --features external")).code).toBe(1);
  for (const flag of ["--state=broken", "--kind=Sealed", "--features=seal", "--features=", "-l=a=b=c", "-l="])
    expect((await cli(`status ${flag}`)).code, flag).toBe(2);
});

test("refresh selects by store, label and namespace, and replaces no generated value unless told to", async () => {
  const [one, two] = [await cluster.namespace(), await cluster.namespace()];
  const names = Array.from({ length: 20 }, (_, index) => `app-${index}`);
  const spec = reading("ClusterSecretStore", "morning", "morning");
  const labels = { wake: "yes" };
  const dataFrom = [{ sourceRef: { generatorRef: { kind: "UUID", name: "id" } } }];
  await putInVault("morning", "old");
  await create(
    token("kube-system", "morning"),
    vaultStore("ClusterSecretStore", "kube-system", "morning"),
    { ...external("UUID", two, "id", {}), apiVersion: "generators.external-secrets.io/v1alpha1" },
    ...names.map((name) => external("ExternalSecret", one, name, spec)),
    external("ExternalSecret", two, "labelled", spec, { labels }),
    external("ExternalSecret", two, "once", { ...spec, refreshPolicy: "CreatedOnce" }),
    external("ExternalSecret", two, "generated", { ...spec, dataFrom }, { labels }),
  );
  for (const namespace of [one, two])
    await eventually(async () => (await cli(`status -n ${namespace} --exit-code`)).code === 0);
  const values = async (namespace, name) => textOf(await cluster.get("Secret", namespace, name));
  const generated = await values(two, "generated");

  await putInVault("morning", "by label");
  expect(await ok("refresh -A -l wake=yes")).toBe(`ExternalSecret ${two}/labelled: secret synced\n`);
  expect([await values(two, "labelled"), await values(one, "app-0")]).toEqual([{ a: "by label" }, { a: "old" }]);

  await putInVault("morning", "by store");
  const { code, stderr } = await cli("refresh -A --store morning");
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /generated is skipped: .*--regenerate\n.*once is skipped: .*\nRefreshing: 0 of 21 objects done/,
  );
  expect(stderr).toMatch(/Refreshed 21 of 23 objects: 0 failed, 2 skipped.\n$/);
  for (const name of names) expect(await values(one, name)).toEqual({ a: "by store" });
  expect(await values(two, "generated")).toEqual(generated);

  await ok(`refresh -n ${two} --store ClusterSecretStore/morning --regenerate`);
  expect((await values(two, "generated")).uuid).not.toBe(generated.uuid);

  await putInVault("morning", "all");
  expect(await cli("refresh -A --timeout 3s")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/PushSecret b\/backup is still failing: .*Refreshed 21 of \d+ objects: [1-9]/s),
  });
  expect(await values(one, "app-19")).toEqual({ a: "all" });
  expect(await cli("refresh -A --store SecretStore/morning")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is selected"),
  });
  for (const line of ["refresh", "refresh a/db -A", "refresh --store=", "refresh -A -l="])
    expect((await cli(line)).code, line).toBe(2);
}, 120_000);

test("a tenant's escape codes and line breaks forge no row and steer no terminal, in any command", async () => {
  const namespace = await cluster.namespace();
  const evil = "x\u001b[2J\u001b[32m\u009b2K\u202e\u2028\r\nFORGED";
  const condition = { type: "Ready", status: "False", reason: "Bad", message: evil };
  await create(
    token(namespace, "vault"),
    vaultStore("SecretStore", namespace, "vault"),
    external("ExternalSecret", namespace, "key", reading("SecretStore", "vault", evil)),
    secret(namespace, "copy", {}, { annotations: { [`${MIRROR}reflects`]: `${namespace}/${evil}` } }),
    // No controller serves this class, so the status stays as it is written.
    external("SecretStore", namespace, "theirs", { controller: "other", provider: { fake: { data: [] } } }),
    external("ExternalSecret", namespace, "status", reading("SecretStore", "theirs")),
  );
  for (const [kind, name] of [
    ["SecretStore", "theirs"],
    ["ExternalSecret", "status"],
  ])
    await cluster.patch(kind, namespace, `${name}/status`, {
      status: { observedGeneration: 1, conditions: [condition] },
    });
  await settled(`-n ${namespace}`);

  const lines = [
    `status -n ${namespace} -o wide`,
    `status -n ${namespace} -o json`,
    ...["key", "status", "theirs", "key -o mermaid", "key -o json"].map((name) => `explain ${namespace}/${name}`),
    `refresh ${namespace}/status --timeout 100ms`,
    `explain ${namespace}/${evil.replace("\u202e", "")}/x`,
  ];
  for (const line of lines) {
    const { stdout, stderr } = await cli(line, { env: { FORCE_COLOR: "1", NO_COLOR: undefined } });
    expect(stdout + stderr, line).toContain("FORGED");
    // What is left once our own colours are taken off a state, a title or a detail.
    const text = (stdout + stderr).replace(/\p{Cc}\[(1|2|22|31|33|39)m|\p{Cc}\[32m(?=Ready)/gu, "");
    expect(text.replaceAll("\n", ""), line).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
    expect(text, line).not.toMatch(/^FORGED/m);
  }
  expect(await ok(`status -n ${namespace}`, { env: { FORCE_COLOR: "1", NO_COLOR: undefined } })).toContain(
    "\u001b[31mFailed\u001b[39m",
  );
  expect(JSON.parse(await ok(lines[1])).dependencies[0].message).toBe(evil);
});

test("explain tells a key that the cluster lacks from one that is only not the newest", async () => {
  const namespace = await cluster.namespace();
  const foreign = await sealingKey();
  await create(
    await seal(secret(namespace, "old", { a: "1" })),
    await seal(secret(namespace, "foreign", { a: "1", b: "2" }), ` --cert ${foreign.certFile}`),
  );
  await ok("keys renew --key-size 2048");
  await settled(`-n ${namespace}`);
  expect(await ok(`explain ${namespace}/old`)).toMatch(/^Sealing key \S+ {2}not the newest; seals a\n/);
  expect(await ok(`explain ${namespace}/foreign`)).toMatch(
    /^Sealing key \S+ {2}this cluster lacks or has retired it; seals a, b\n/,
  );

  await cluster.operators[0].stop();
  await create(await seal(secret(namespace, "unseen", { a: "1" }), ` --cert ${foreign.certFile}`));
  expect(await ok(`explain ${namespace}/unseen`)).toMatch(/^Sealing key \S+ {2}seals a\n/);
});
