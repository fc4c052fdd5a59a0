import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openWithKubeseal, sealingKey } from "../cli/workspace.ts";
import { startCloudKms } from "../encrypted/cloud-kms.ts";
import { entra } from "../external/services/entra.ts";
import { deployment } from "../migrate/old-tools.ts";
import { certificateOf, KEY_LABEL, sealedSecret, synced } from "../sealed/sealing.ts";
import { eventually, idle, secretWith, startCluster, startMoto, startProxy, textOf } from "../support/index.ts";
import { startKeyVault } from "./key-vault.ts";
import { ageKey, isClear, nextSecond, scene, transitKey, vaultEnv } from "./scene.ts";

let cluster, moto, google, azure, aws, env;

beforeAll(async () => {
  [cluster, moto, google, azure] = await Promise.all([
    startCluster({ vault: true }),
    startMoto(),
    startCloudKms(),
    startKeyVault({ tls: true }),
  ]);
  await cluster.vault.request("POST", "sys/mounts/transit", { type: "transit" });
  aws = new KMS({ endpoint: moto.url, region: "us-east-1", credentials: { accessKeyId: "a", secretAccessKey: "b" } });
  await writeFile(join(cluster.folder, "azure.pem"), azure.ca);
  env = {
    ...moto.env,
    ...google.env,
    ...azure.env,
    ...vaultEnv(cluster),
    AWS_ACCESS_KEY_ID: "a",
    AWS_SECRET_ACCESS_KEY: "b",
    NODE_EXTRA_CA_CERTS: join(cluster.folder, "azure.pem"),
  };
});
afterAll(() => Promise.all([cluster?.stop(), moto?.stop(), google?.stop(), azure?.stop(), entra.mock.stop()]));

const awsKey = async () => `awskms:///${(await aws.createKey()).KeyMetadata.Arn}`;

/** Each makes a key, and gives its URI and, if the service here can rotate it, the way to. */
const SERVICES = {
  Transit: async (name) => [
    await transitKey(cluster, name),
    () => cluster.vault.request("POST", `transit/keys/${name}/rotate`, {}),
  ],
  async "AWS KMS"(name) {
    const alias = async () => ({ AliasName: `alias/${name}`, TargetKeyId: (await aws.createKey()).KeyMetadata.KeyId });
    await aws.createAlias(await alias());
    return [`awskms:///alias/${name}`, async () => aws.updateAlias(await alias())];
  },
  "Cloud KMS": (name) => [`gcpkms://projects/p/locations/global/keyRings/r/cryptoKeys/${name}`],
  "Key Vault"(name) {
    azure.rotate(name);
    return [`azurekms://${new URL(azure.url).host}/${name}`, () => azure.rotate(name)];
  },
};

/** A scene that stops its operator when the test ends. */
async function sceneFor({ onTestFinished }, more = {}) {
  const s = await scene(cluster, { ...env, ...more });
  onTestFinished(() => s.operator?.stop("SIGKILL"));
  return s;
}

/** A way to Vault that a test can cut. */
async function vaultLink({ onTestFinished }) {
  const proxy = await startProxy(cluster.vault.url);
  onTestFinished(() => proxy.stop());
  return Object.assign(proxy, { fail: (status) => (proxy.interfere = status && (() => ({ status }))) });
}

test.for(Object.keys(SERVICES))(
  "a key that %s wraps is never in the clear, and outlives a rotation",
  async (service, context) => {
    const s = await sceneFor(context);
    const [uri, rotate] = await SERVICES[service](s.home);
    await s.run([`--key-wrap=${uri}`]);
    const announced = (count) =>
      eventually(async () =>
        expect((await cluster.events(s.home)).filter(({ reason }) => reason === "SealingKeyCreated")).toHaveLength(
          count,
        ),
      );
    await announced(1);
    await s.seal("db");
    await rotate?.();
    await s.run([`--key-wrap=${uri}`]);
    await s.opens("db");
    await s.renew();
    expect((await s.stored()).map(isClear)).toEqual([false, false]);
    expect(await s.listed(` --key-wrap ${uri}`)).toMatchObject([
      { state: "active", values: 1, wrappedBy: [uri] },
      { state: "sealing", values: 0, wrappedBy: [uri] },
    ]);
    // Each was created wrapped, and not changed afterwards.
    const writes = (await cluster.writes(s.home)).filter(
      ({ resource, name }) => resource === "secrets" && name !== "db",
    );
    expect(writes.map(({ verb }) => verb)).toEqual(["create", "create"]);
    await announced(2);
  },
);

test("with Kubernetes auth and two rights, a process asks Transit once for each key, whatever it decrypts", async (context) => {
  const s = await sceneFor(context, { VAULT_TOKEN: "" });
  const { vault, server, ca, token } = cluster;
  const uri = await transitKey(cluster, s.home);
  const policy = ["encrypt", "decrypt"].map((verb) => `path "transit/${verb}/${s.home}" { capabilities = ["update"] }`);
  await vault.request("PUT", `sys/policies/acl/${s.home}`, { policy: policy.join("\n") });
  await vault.request("POST", "sys/auth/kubernetes", { type: "kubernetes" });
  const reviewer = { kubernetes_host: server, kubernetes_ca_cert: ca, token_reviewer_jwt: token };
  await vault.request("POST", "auth/kubernetes/config", { ...reviewer, disable_local_ca_jwt: true });
  const bound = { bound_service_account_names: ["operator"], bound_service_account_namespaces: [s.home] };
  await vault.request("POST", "auth/kubernetes/role/sealwright", { ...bound, token_policies: [s.home] });
  await cluster.kubectl(["create", "serviceaccount", "operator", "-n", s.home]);
  const jwt = s.write("jwt", await cluster.kubectl(["create", "token", "operator", "-n", s.home]));
  const run = () => s.run([`--key-wrap=${uri}`], { env: { VAULT_ROLE: "sealwright", VAULT_JWT_FILE: jwt } });
  const decryptions = async () =>
    (await readFile(vault.auditLog, "utf8"))
      .split("\n")
      .filter((line) => line.includes('"type":"request"') && line.includes(`"path":"transit/decrypt/${s.home}"`))
      .length;

  await run();
  await s.renew();
  const before = await decryptions();
  await run();
  for (const name of ["a", "b", "c"]) await s.seal(name);
  await cluster.kubectl(["annotate", "secret", "-n", s.home, "-l", KEY_LABEL, "touched=yes"]);
  await s.opens("a");
  expect((await decryptions()) - before).toBe(2);

  await vault.request("PUT", "sys/leases/revoke-prefix/auth/kubernetes", {});
  await s.renew();
});

test("while the KMS refuses, Secrets stay, no key is made, other features go on, and the cause is given", async (context) => {
  const link = await vaultLink(context);
  const s = await sceneFor(context, { VAULT_ADDR: link.url });
  const args = [`--key-wrap=${await transitKey(cluster, s.home)}`, "--features=mirror"];
  // An older key in the clear must not take over the sealing.
  const old = await sealingKey({ notBefore: Date.now() - 3_600_000 });
  const metadata = { namespace: s.home, name: "old", labels: { [KEY_LABEL]: "active" } };
  await cluster.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata,
    stringData: { "tls.key": old.key, "tls.crt": old.certificate },
  });
  await s.run(args);
  await s.renew();
  await s.seal("db");
  const template = { data: { random: "{{ randAlphaNum 16 }}" } };
  await cluster.apply(sealedSecret(old.certificate, s.home, "random", {}, { template }));
  await synced(cluster, s.home, "random", "True");
  const state = async () => [
    await s.stored(),
    await s.published(),
    ...(await Promise.all(["db", "random"].map((name) => cluster.get("Secret", s.home, name)))),
  ];
  const before = await state();

  link.fail(403);
  await s.run([...args, "--key-renew-period=1s"]);
  const cause =
    /sealing key \\?"sealed-secrets-key\w+\\?" cannot be unwrapped: hashivault:.*Vault denied transit\/decrypt.*403/;
  for (const name of ["db", "random"])
    expect(await synced(cluster, s.home, name, "False", cause)).toMatchObject({ reason: "KmsError" });
  expect(await s.cause()).toMatch(cause);
  expect(await certificateOf(s.operator)).toMatch(cause);
  const verdict = await fetch(`${s.operator.url}/v1/verify`, { method: "POST", body: s.read("db.json") });
  expect(verdict.status).toBe(503);
  await eventually(async () =>
    expect(await cluster.events(s.home)).toContainEqual(expect.objectContaining({ reason: "KmsError" })),
  );
  await cluster.apply(sealedSecret(old.certificate, s.home, "older", { a: "1" }));
  await secretWith(cluster, s.home, "older", { a: "1" });
  const reflector = "reflector.v1.k8s.emberstack.com";
  const secret = (name, annotations, stringData?) =>
    cluster.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: s.home, name, annotations },
      stringData,
    });
  await secret("source", { [`${reflector}/reflection-allowed`]: "true" }, { a: "1" });
  await secret("copy", { [`${reflector}/reflects`]: `${s.home}/source` });
  await secretWith(cluster, s.home, "copy", { a: "1" });
  expect(await state()).toEqual(before);

  // Nor is a key made in the clear by an operator that has lost its flag.
  await s.run(["--key-renew-period=1s"]);
  await synced(cluster, s.home, "db", "False", /it is wrapped by hashivault:.* --key-wrap/);
  await s.run(args);
  await synced(cluster, s.home, "db", "False", cause);
  link.fail(undefined);
  for (const name of ["db", "random"]) await synced(cluster, s.home, name, "True");
  expect([await s.cause(), await state()]).toEqual(["", before]);

  // A start with the KMS in order changes no status, not even for a moment.
  await idle(s.operator);
  const versions = async () =>
    (await cluster.list("SealedSecret", s.home)).map(({ metadata }) => metadata.resourceVersion);
  const settled = await versions();
  await s.run(args);
  await idle(s.operator);
  expect(await versions()).toEqual(settled);

  // A running operator keeps its keys, and puts off a renewal.
  link.fail(503);
  await nextSecond();
  process.kill(s.operator.pid, "SIGUSR1");
  await eventually(async () => expect(await s.cause()).toMatch(/cannot wrap a sealing key: Vault failed/));
  await s.opens("db");
  expect(await s.stored()).toHaveLength(2);
  link.fail(undefined);
  await eventually(async () => expect((await s.stored()).filter((key) => !isClear(key))).toHaveLength(2));
}, 120_000);

test("a wrapped key does not open under another key's certificate", async (context) => {
  const s = await sceneFor(context);
  const args = [`--key-wrap=${await transitKey(cluster, s.home)}`];
  await s.run(args);
  const [{ metadata }] = await s.stored();
  const { certificate } = await sealingKey();
  await cluster.patch("Secret", s.home, metadata.name, { stringData: { "tls.crt": certificate } });
  await eventually(async () =>
    expect(await s.cause()).toContain("it did not wrap this key, or the Secret was altered"),
  );
  expect(await certificateOf(s.operator)).not.toContain("CERTIFICATE");
  await cluster.patch("Secret", s.home, metadata.name, { stringData: { "tls.key": '{"v":2}' } });
  await eventually(async () => expect(await s.cause()).toContain("damaged, or was written by a later release"));
  expect(await s.stored()).toHaveLength(1);
});

test("a second KMS opens the keys when the first is lost, and an age identity when both are", async (context) => {
  const [s, age] = await Promise.all([sceneFor(context), ageKey()]);
  const [first, second] = [await transitKey(cluster, s.home), await awsKey()];
  const args = [first, second, age.recipient].map((wrapper) => `--key-wrap=${wrapper}`);
  await s.run(args);
  await s.seal("db");
  await cluster.vault.request("POST", `transit/keys/${s.home}/config`, { deletion_allowed: true });
  await cluster.vault.request("DELETE", `transit/keys/${s.home}`);
  await s.run(args);
  await s.opens("db");

  const lost = { env: { AWS_ENDPOINT_URL: azure.url } };
  const third = await transitKey(cluster, `${s.home}-new`);
  const before = await s.stored();
  expect(await s.keys(`wrap --key-wrap ${third}`, lost)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has no Transit key"),
  });
  expect(await s.stored()).toEqual(before);
  s.write("me.txt", age.identity);
  await s.keysOk(`backup keys.age --recipient ${age.recipient} --identity me.txt`, lost);
  expect(await s.keys(`wrap --key-wrap ${third} --identity me.txt`, lost)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`${age.recipient} no longer opens the keys`),
  });
  // The operator goes on with the key that it holds, and says at once that its flags cannot open the new form.
  await eventually(async () => expect(await s.cause()).toContain(third));
  await s.opens("db");
  await s.run([`--key-wrap=${third}`]);
  await s.opens("db");
});

test("keys are wrapped under a running operator, moved to another KMS, and unwrapped to what they were", async (context) => {
  const link = await vaultLink(context);
  const s = await sceneFor(context, { VAULT_ADDR: link.url });
  const [transit, other] = [await transitKey(cluster, s.home), await awsKey()];
  // kubectl keeps a copy of what it applies, the key included, in an annotation.
  const { key, certificate } = await sealingKey({ notBefore: Date.now() - 3_600_000 });
  const metadata = { namespace: s.home, name: "retired", labels: { [KEY_LABEL]: "compromised" } };
  const stringData = { "tls.key": key, "tls.crt": certificate };
  await cluster.kubectl(["apply", "-f", "-"], {
    input: JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata, stringData }),
  });
  await s.run();
  await s.seal("db");
  const data = async () => (await s.stored()).map(textOf);
  const before = await data();

  const labels = { "app.kubernetes.io/name": "sealwright" };
  const declare = (...args) =>
    cluster.apply(deployment(`${s.home}/sealwright`, "sealwright", { args: ["run", ...args] }, { labels }));
  await declare();
  expect((await s.keys(`wrap --key-wrap ${transit}`)).stderr).toContain("Give it the flag first");
  await declare(`--key-wrap=${transit}`);
  await s.run([`--key-wrap=${transit}`, `--key-wrap=${other}`]);
  await eventually(() => expect(s.operator.logs().match(/stored in the clear/g)).toHaveLength(2));
  link.interfere = ({ url }) => (url.includes("/decrypt/") ? { status: 403 } : undefined);
  expect(await s.keys("wrap")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("denied transit/decrypt"),
  });
  expect(await data()).toEqual(before);
  link.fail(undefined);

  expect(await s.keysOk("wrap")).toMatch(/^retired wrapped\nsealed-secrets-key\w+ wrapped\n$/);
  expect(JSON.stringify([await s.stored(), await data()])).not.toContain("PRIVATE KEY");
  await s.opens("db");
  expect(s.operator.logs()).not.toContain("no longer in use");

  await declare(`--key-wrap=${other}`);
  await s.keysOk(`wrap --key-wrap ${other}`);
  link.fail(503);
  await s.run([`--key-wrap=${other}`]);
  await s.opens("db");
  expect(await s.listed()).toMatchObject([
    { state: "retired", wrappedBy: [other] },
    { values: 1, wrappedBy: [other] },
  ]);

  expect((await s.keys("unwrap")).stderr).toContain("the operator still has --key-wrap");
  expect(await data()).toEqual(before);
  s.write("keys.yaml", await cluster.kubectl(["get", "secret", "-n", s.home, "-l", KEY_LABEL, "-o", "yaml"]));
  expect(textOf(await openWithKubeseal(s.read("db.json"), s.path("keys.yaml")))).toEqual({ a: "db" });
}, 120_000);

test("backup, verify, unseal, diff, renew and restore work with wrapped keys", async (context) => {
  const [s, age] = await Promise.all([sceneFor(context), ageKey()]);
  const uri = await transitKey(cluster, s.home);
  await s.run([`--key-wrap=${uri}`]);
  await s.seal("db");
  s.write("me.txt", age.identity);
  const noKms = { env: { VAULT_TOKEN: "wrong" } };

  await s.keysOk("backup wrapped.yaml", noKms);
  await s.keysOk(`backup keys.age --recipient ${age.recipient}`);
  expect(await s.keysOk("verify wrapped.yaml db.json")).toBe("The backup opens 1 of 1 SealedSecret.\n");
  expect(await s.ok("unseal db.json --backup wrapped.yaml --key a")).toBe("db");
  expect(await s.cli("unseal db.json --backup wrapped.yaml", noKms)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not know the token"),
  });
  expect(await s.ok("unseal db.json --backup keys.age --identity me.txt --key a", noKms)).toBe("db");
  expect(JSON.parse(await s.keysOk("list -o json", noKms))).toMatchObject({
    keys: [{ state: "sealing", values: null }],
    unopenedValues: null,
  });

  const diff = `diff --controller-namespace ${s.home} --features=sealed --namespaces=${s.home} --key-wrap=${uri} -o json`;
  expect(JSON.parse(await s.ok(diff)).changes).toEqual([]);
  expect(JSON.parse((await s.cli(diff, noKms)).stdout).changes).toContainEqual(
    expect.objectContaining({ name: "db", reason: "KmsError" }),
  );

  // With no flag and no Deployment, a key is stored as the newest one is.
  const [{ metadata }] = await s.stored();
  await nextSecond();
  await s.keysOk("renew --key-size 2048");
  for (const backup of ["wrapped.yaml", "keys.age --identity me.txt"]) {
    await cluster.delete("Secret", s.home, metadata.name);
    await synced(cluster, s.home, "db", "False");
    await s.keysOk(`restore ${backup} --controller-url ${s.operator.url}`);
    await synced(cluster, s.home, "db", "True");
    expect((await s.stored()).map(isClear)).toEqual([false, false]);
  }
}, 120_000);

test("a server that only a key's Secret names is sent nothing", async (context) => {
  const s = await sceneFor(context);
  const [uri] = await SERVICES["Key Vault"](s.home);
  await s.run([`--key-wrap=${uri}`]);
  const before = azure.requests.length;
  await s.run([`--key-wrap=${await transitKey(cluster, s.home)}`]);
  expect(await s.cause()).toContain(`it is wrapped by ${uri}`);
  for (const command of ["unwrap", "renew"])
    expect(await s.keys(command)).toMatchObject({ code: 1, stderr: expect.stringContaining("--key-wrap") });
  expect(azure.requests).toHaveLength(before);
});

test("a --key-wrap that cannot work is refused at the start", async (context) => {
  const [s, { recipient }] = await Promise.all([sceneFor(context), ageKey()]);
  const mistyped = recipient.slice(0, -1) + (recipient.endsWith("q") ? "p" : "q");
  await expect(s.run(["--key-wrap=vault://k"])).rejects.toThrow("hashivault://KEY");
  await expect(s.run([`--key-wrap=${recipient}`])).rejects.toThrow("needs a KMS as well");
  await expect(s.run([`--key-wrap=hashivault://k,${mistyped}`])).rejects.toThrow("typing mistake");
  await expect(s.run([`--key-backup-recipient=${mistyped}`])).rejects.toThrow("typing mistake");
  expect(await s.stored()).toEqual([]);
});
