import { afterAll, beforeAll, expect, test } from "vitest";
import { SAVED_AS, sealingKey } from "../cli/workspace.ts";
import { config, CONFIG, curve, encrypted, encryptedSecret, publishedKey } from "../encrypted/objects.ts";
import { certificateOf, KEY_LABEL, sealedSecret, synced } from "../sealed/sealing.ts";
import { eventually, idle, metric, secretWith, startApiProxy, startCluster, startOperator } from "../support/index.ts";
import { ageKey, BACKUP, isClear, nextSecond, scene, transitKey, vaultEnv } from "./scene.ts";

let cluster, age;

beforeAll(async () => {
  [cluster, age] = await Promise.all([startCluster({ vault: true }), ageKey()]);
  await cluster.vault.request("POST", "sys/mounts/transit", { type: "transit" });
});
afterAll(() => cluster?.stop());

const keyMaterial = (namespace, name, value, kind = "x") => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name, labels: { "sealwright.dev/key-material": kind } },
  stringData: { value },
});

async function sceneFor({ onTestFinished }) {
  const s = await scene(cluster, vaultEnv(cluster));
  onTestFinished(() => s.operator?.stop("SIGKILL"));
  s.write("me.txt", age.identity);
  return Object.assign(s, {
    flag: `--key-backup-recipient=${age.recipient}`,
    entries: async () => Object.keys((await cluster.get("ConfigMap", s.home, BACKUP))?.data ?? {}),
    copy: async (file, format = "yaml") =>
      s.write(file, await cluster.kubectl(["get", "configmap", BACKUP, "-n", s.home, "-o", format])),
    withoutBackup: (keys) =>
      eventually(async () => expect(await metric(s.operator, "sealwright_sealing_keys_without_backup")).toBe(keys)),
  });
}

test("a renewal shows that the backup is stale: in an Event, a metric, keys list and keys verify", async (context) => {
  const s = await sceneFor(context);
  await s.run();
  await s.seal("db");
  await s.withoutBackup(1);
  await s.keysOk("backup keys.yaml");
  await s.withoutBackup(0);
  expect(await s.keysOk("verify keys.yaml")).toBe("The backup has 1 of the cluster's 1 key.\n");

  await nextSecond();
  await s.keysOk("renew --key-size 2048");
  await s.withoutBackup(1);
  const [older, { name, fingerprint, backups }] = await s.listed();
  expect([older.backups, backups]).toEqual([["file"], []]);
  await eventually(async () =>
    expect(await cluster.events(s.home, name)).toMatchObject([
      { reason: "SealingKeyCreated", message: expect.stringContaining("keys backup") },
    ]),
  );
  const stale = await s.keys("verify keys.yaml -o json");
  expect([stale.code, JSON.parse(stale.stdout)]).toEqual([1, { keys: 2, missingKeys: [{ name, fingerprint }] }]);
  expect(await s.keys("verify keys.yaml db.json")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`the backup lacks ${name}`),
  });
  const offline = { env: { KUBECONFIG: "/dev/null" } };
  expect(await s.keys("verify keys.yaml db.json", offline)).toMatchObject({ code: 0, stderr: "" });
  expect(await s.keys("verify keys.yaml", offline)).toMatchObject({ code: 1, stdout: "" });
});

test("an account that may only read Secrets still makes a backup", async (context) => {
  const s = await sceneFor(context);
  await s.run();
  const kubectl = (line) => cluster.kubectl([...line.split(" "), "-n", s.home]);
  await kubectl("create serviceaccount reader");
  await kubectl("create role reader --verb=get,list --resource=secrets");
  await kubectl(`create rolebinding reader --role=reader --serviceaccount=${s.home}:reader`);
  const env = { KUBECONFIG: await cluster.kubeconfigFor(s.home, "reader") };
  expect(await s.keys("backup keys.yaml", { env })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("could not be marked"),
  });
  await s.keysOk("verify keys.yaml", { env });
});

test("no certificate or public key is given out before its key is in the ConfigMap", async (context) => {
  const [s, proxy] = await Promise.all([sceneFor(context), startApiProxy(cluster)]);
  context.onTestFinished(() => proxy.stop());
  const refuse = ({ isWrite, url, body }) =>
    isWrite && `${url}${body}`.includes(BACKUP) && url.includes("/configmaps") ? { status: 403 } : undefined;
  proxy.interfere = refuse;
  await s.run([s.flag, "--features=encrypted"], { kubeconfig: proxy.kubeconfig });
  await cluster.apply(config(s.home, "main", [curve("store")]));
  await eventually(async () =>
    expect((await cluster.get(CONFIG, s.home, "main")).status?.conditions).toMatchObject([{ status: "False" }]),
  );
  expect((await cluster.get(CONFIG, s.home, "main")).status.publicKey).toBeUndefined();
  expect(await certificateOf(s.operator)).toContain(`cannot be saved in ${BACKUP}`);
  expect(await s.published()).toBeUndefined();
  proxy.interfere = undefined;
  await publishedKey(cluster, s.home, "main");
  const first = await eventually(async () => (await s.published()) ?? false);

  // The key that is out goes on sealing, even with no ConfigMap at all, and a key from elsewhere waits as well.
  proxy.interfere = refuse;
  await cluster.delete("ConfigMap", s.home, BACKUP);
  await nextSecond();
  const renewing = s.keysOk("renew --key-size 2048");
  await s.withoutBackup(2);
  expect([await certificateOf(s.operator), await s.published()]).toEqual([first["cert.pem"], first]);
  proxy.interfere = undefined;
  await renewing;
  await eventually(async () => expect(await s.published()).not.toEqual(first));
  await s.withoutBackup(0);
  expect(await s.listed()).toMatchObject([{ backups: ["configmap"] }, { backups: ["configmap"] }]);
}, 120_000);

test("the ConfigMap keeps deleted keys, follows retirement and recipients, is mended, and is not rewritten idly", async (context) => {
  const [s, next] = await Promise.all([sceneFor(context), ageKey()]);
  const args = [s.flag, `--key-wrap=${await transitKey(cluster, s.home)}`];
  await s.run(args);
  await s.seal("db");
  await s.renew();
  await s.renew();
  const [deleted, retired] = await s.listed();
  await cluster.delete("Secret", s.home, deleted.name);
  await cluster.patch("Secret", s.home, retired.name, { metadata: { labels: { [KEY_LABEL]: "compromised" } } });
  await eventually(async () => expect((await s.entries()).filter((name) => /_2_\w+\.age$/.test(name))).toHaveLength(1));
  const damaged = (await s.entries()).find((name) => /_2_\w+\.age$/.test(name));
  await cluster.patch("ConfigMap", s.home, BACKUP, { data: { [damaged]: "cut" } });
  await eventually(async () => expect(await s.entries()).not.toContain(damaged));

  await idle(s.operator);
  const before = await cluster.get("ConfigMap", s.home, BACKUP);
  await s.run(args, { env: { VAULT_TOKEN: "wrong" } });
  await s.run(args);
  await idle(s.operator);
  expect(await cluster.get("ConfigMap", s.home, BACKUP)).toEqual(before);

  await s.copy("backup.json", "json");
  await cluster.delete("Secret", s.home, retired.name);
  await s.keysOk(`restore backup.json --identity me.txt --controller-url ${s.operator.url}`);
  expect((await s.listed()).map(({ state }) => state)).toEqual(["active", "retired", "sealing"]);
  expect((await s.stored()).some(isClear)).toBe(false);

  await s.run([`--key-backup-recipient=${next.recipient}`, args[1]]);
  await idle(s.operator);
  s.write("next.txt", next.identity);
  await s.copy("backup.yaml");
  expect(await s.keysOk("verify backup.yaml --identity next.txt")).toContain("4 of the cluster's 4 keys");
  expect((await s.keys("verify backup.yaml --identity me.txt")).stderr).toContain("me.txt does not open it");
  expect((await s.keys("verify backup.yaml")).stderr).toContain("--identity FILE");
}, 120_000);

test("tenants can neither fill the ConfigMap nor write it, and a full one says so", async (context) => {
  const [s, tenant] = await Promise.all([sceneFor(context), cluster.namespace()]);
  const material = (namespace, name, value) => cluster.create(keyMaterial(namespace, name, value));
  const reflector = "reflector.v1.k8s.emberstack.com";
  const annotations = { [`${reflector}/reflection-allowed`]: "true", [`${reflector}/reflection-auto-enabled`]: "true" };
  await material(tenant, "theirs", "1");
  await cluster.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: tenant, name: BACKUP, annotations },
    data: { a: "1" },
  });
  await s.run([`--namespaces=${tenant}`, "--features=mirror"]);
  await eventually(() => expect(s.operator.logs()).toContain('"reason":"KeyMaterial"'));
  expect(await s.entries()).toEqual([]);

  await s.run([s.flag, `--namespaces=${tenant}`]);
  await material(s.home, "huge", "x".repeat(900_000));
  await material(s.home, "ours", "1");
  await eventually(async () => expect((await s.entries()).join()).toContain("_ours_"));
  await eventually(() => expect(s.operator.logs()).toContain('"reason":"BackupFull"'));
  expect((await s.entries()).join()).not.toContain("theirs");
});

test("a damaged copy of a key does not keep the good one out of the backup", async (context) => {
  const [s, { key, certificate }] = await Promise.all([sceneFor(context), sealingKey()]);
  for (const [name, pem] of Object.entries({ "a-damaged": "cut", good: key, "z-damaged": "cut" }))
    await cluster.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: s.home, name, labels: { [KEY_LABEL]: "active" } },
      stringData: { "tls.key": pem, "tls.crt": certificate },
    });
  await s.run([s.flag]);
  await s.withoutBackup(0);
  await s.seal("db");
});

test("tenants' ledgers of leases are not backed up", async (context) => {
  const s = await sceneFor(context);
  await cluster.create(keyMaterial(s.home, `sealwright-leases-${"0".repeat(32)}`, "1", "leases"));
  await cluster.create(keyMaterial(s.home, "witness", "1"));
  await s.run([s.flag]);
  await eventually(async () => expect((await s.entries()).join()).toContain("_witness_"));
  await idle(s.operator);
  expect((await s.entries()).join()).not.toContain("leases");
  await s.copy("backup.yaml");
  expect(await s.keysOk("verify backup.yaml --identity me.txt")).toContain("3 of the cluster's 3 keys");
});

test("keys verify goes by the cluster's Secrets when the live ConfigMap is stale or gone, and needs no sealing key", async (context) => {
  const s = await sceneFor(context);
  await cluster.create(keyMaterial(s.home, "changed", "1"));
  s.operator = await startOperator(cluster, {
    args: ["--features=encrypted", `--namespaces=${s.home}`, s.flag],
    env: { POD_NAMESPACE: s.home },
  });
  await eventually(async () => expect(await s.entries()).toHaveLength(2));
  await s.copy("backup.yaml");
  expect(await s.keysOk("verify backup.yaml --identity me.txt")).toContain("2 of the cluster's 2 keys");

  await s.operator.stop();
  await cluster.apply(keyMaterial(s.home, "changed", "2"));
  await cluster.create(keyMaterial(s.home, "new", "1"));
  const lacking = async () => {
    const { code, stdout } = await s.keys("verify backup.yaml --identity me.txt -o json");
    return [code, ...JSON.parse(stdout).missingKeys.map(({ name }) => name)];
  };
  expect(await lacking()).toEqual([1, `${s.home}/changed`, `${s.home}/new`]);
  await cluster.delete("ConfigMap", s.home, BACKUP);
  expect(await lacking()).toEqual([1, `${s.home}/changed`, `${s.home}/new`]);
});

test("a copy of the ConfigMap that is cut short or damaged is never taken for a whole one", async (context) => {
  const s = await sceneFor(context);
  await s.run([s.flag]);
  await s.renew();
  await eventually(async () => expect(await s.entries()).toHaveLength(3));
  await s.copy("backup.yaml");
  const whole = s.read("backup.yaml");
  const restore = (text) => {
    s.write("copy.yaml", text);
    return s.keys(`restore copy.yaml --identity me.txt --controller-url ${s.operator.url}`);
  };
  for (const end of [whole.lastIndexOf("  sealing-key_"), whole.indexOf("  secret_") + 300, whole.indexOf("\nkind:")])
    expect(await restore(whole.slice(0, end))).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("only a part of the ConfigMap"),
    });
  expect(await restore(whole.replace(/(?<=BEGIN AGE ENCRYPTED FILE-----\n).*\n/, ""))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("1 Secret of the backup did not open"),
  });
  for (const save of Object.values(SAVED_AS)) expect(await restore(save(whole))).toMatchObject({ code: 0 });
});

test("when the KMS key is lost and the cluster is not, the ConfigMap replaces the keys, and no good backup is overwritten", async (context) => {
  const s = await sceneFor(context);
  const args = [s.flag, `--key-wrap=${await transitKey(cluster, s.home)}`];
  await s.run(args);
  await s.seal("db");
  await s.renew();
  await s.copy("backup.yaml");
  const backUp = `backup keys.age --force --recipient ${age.recipient}`;
  await s.keysOk(backUp);
  const [good, before] = [s.read("keys.age"), await s.stored()];
  const restore = `restore backup.yaml --identity me.txt --controller-url ${s.operator.url}`;
  expect(await s.keysOk(`${restore} --force`)).not.toContain("replaced");
  expect((await s.keys(`${restore} --force`, { env: { VAULT_TOKEN: "wrong" } })).code).toBe(1);
  expect(await s.stored()).toEqual(before);

  // Vault is set up afresh, with a new key under the old name. One of the Secrets is damaged as well.
  await cluster.vault.request("POST", `transit/keys/${s.home}/config`, { deletion_allowed: true });
  await cluster.vault.request("DELETE", `transit/keys/${s.home}`);
  await transitKey(cluster, s.home);
  expect(await s.keys(backUp)).toMatchObject({ code: 1, stderr: expect.stringContaining("nothing was saved") });
  expect(s.read("keys.age")).toBe(good);
  await cluster.patch("Secret", s.home, before[0].metadata.name, { stringData: { "tls.key": '{"v":1,' } });
  await s.run(args);
  await synced(cluster, s.home, "db", "False");

  const again = `restore backup.yaml --identity me.txt --controller-url ${s.operator.url}`;
  expect(await s.keys(again)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/it is there, and does not open: .* --force/),
  });
  expect((await s.keysOk(`${again} --force`)).match(/ replaced/g)).toHaveLength(2);
  await synced(cluster, s.home, "db", "True");
  await eventually(async () => expect(await s.cause()).toBe(""));
  expect((await s.stored()).map(isClear)).toEqual([false, false]);
}, 120_000);

test("after the cluster and its KMS are lost, Git, the ConfigMap and the identity bring back every Secret", async (context) => {
  const s = await sceneFor(context);
  const features = "--features=encrypted";
  await s.run([s.flag, features, `--key-wrap=${await transitKey(cluster, s.home)}`]);
  const git = [];
  const commit = (object) => (git.push(object), cluster.apply(object));
  await commit(sealedSecret(await certificateOf(s.operator), s.home, "first", { a: "1" }));
  await eventually(async () => expect(await s.entries()).toHaveLength(2));
  await s.copy("stale.yaml");
  await s.renew();
  await commit(sealedSecret(await certificateOf(s.operator), s.home, "second", { a: "2" }));
  await commit(config(s.home, "main", [curve("store")]));
  const publicKey = await publishedKey(cluster, s.home, "main");
  await commit(encryptedSecret({ namespace: s.home, name: "third" }, "main", encrypted(publicKey, { a: "3" })));
  await secretWith(cluster, s.home, "third", { a: "3" });
  const stale = await s.keys("verify stale.yaml --identity me.txt");
  expect(stale).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/lacks sealed-secrets-key.*\n.*\/store\n.* 2 of .* 4 keys/),
  });
  await s.copy("backup.yaml");
  const { data: recordKey } = await cluster.get("Secret", s.home, "sealwright-record-key");
  const { data: store } = await cluster.get("Secret", s.home, "store");
  for (const secret of [recordKey.key, store.privateKeys, "PRIVATE KEY"])
    expect(s.read("backup.yaml")).not.toContain(secret);
  await cluster.stop();

  cluster = await startCluster();
  const fresh = await scene(cluster, {}, s.home);
  const restore = `restore ${s.path("backup.yaml")} --identity ${s.path("me.txt")}`;
  const { code, stdout, stderr } = await fresh.keys(restore);
  expect([code, stdout.match(/ restored/g).length]).toEqual([0, 4]);
  expect(stderr).toContain("stored in the clear");
  await fresh.run([s.flag, features]);
  for (const object of git) await cluster.apply(object);
  for (const [index, name] of ["first", "second", "third"].entries())
    await secretWith(cluster, s.home, name, { a: `${index + 1}` });
  await synced(cluster, s.home, "second", "True");
  expect(await fresh.stored()).toHaveLength(2);
  expect((await cluster.get("Secret", s.home, "sealwright-record-key")).data).toEqual(recordKey);

  await cluster.patch("Secret", s.home, "sealwright-record-key", { stringData: { key: "another" } });
  expect(await fresh.keys(restore)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is there with other data"),
  });
}, 180_000);
