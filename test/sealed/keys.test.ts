import { createPrivateKey, generateKeyPairSync, X509Certificate } from "node:crypto";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { newKeySecret } from "../../src/features/sealed/new-key.ts";
import {
  base64Of,
  differs,
  eventually,
  extension,
  gone,
  idle,
  metric,
  onPeer,
  sealwright,
  secretWith,
  startCluster,
  textOf,
} from "../support/index.ts";
import { certificateOf, KEY_LABEL, sealedSecret, soon, startController, synced } from "./sealing.ts";

const DAY = 86_400_000;

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: onPeer ? "upstream" : "ours" });
});
afterAll(() => cluster?.stop());
afterEach(() => Promise.all(cluster.operators.splice(0).map((operator) => operator.stop("SIGKILL"))));

/** Each test has an install of its own, which lives in one namespace and serves only that. */
const operatorIn = (namespace, args = [], env = {}) =>
  startController(cluster, {
    args: ["--all-namespaces=false", ...(onPeer ? [] : [`--key-namespace=${namespace}`]), ...args],
    env: { POD_NAMESPACE: namespace, ...env },
  });

const keysIn = (namespace) => cluster.list("Secret", namespace, { labelSelector: KEY_LABEL });
const certificateIn = (key) => textOf(key)["tls.crt"];

async function makeKey(namespace, name, notBefore = Date.now() - DAY) {
  const key = await newKeySecret({ bits: 2048, validForMs: 400 * DAY, notBefore }, "", { namespace });
  return { ...key, metadata: { namespace, name, labels: key.metadata.labels } };
}

test("a first key is made as Sealed Secrets would, published, and renewed on SIGUSR1", async () => {
  const namespace = await cluster.namespace();
  const args = ["--key-size=4096", "--my-cn=cluster-a", "--privatekey-labels=backup=yes", "--kubeclient-qps", "50"];
  const operator = await operatorIn(namespace, args, { SEALED_SECRETS_KEY_PREFIX: "main-key" });
  const [key, ...others] = await keysIn(namespace);
  expect(others).toEqual([]);
  expect(key).toMatchObject({
    type: "kubernetes.io/tls",
    metadata: { name: expect.stringMatching(/^main-key\w{5}$/), labels: { [KEY_LABEL]: "active", backup: "yes" } },
  });
  expect(textOf(key)["tls.key"]).toMatch(/^-----BEGIN RSA PRIVATE KEY-----/);
  const certificate = new X509Certificate(await certificateOf(operator));
  expect([certificate.subject, certificate.publicKey.asymmetricKeyDetails.modulusLength]).toEqual([
    "CN=cluster-a",
    4096,
  ]);
  expect(certificate.verify(certificate.publicKey)).toBe(true);
  expect(Date.parse(certificate.validTo) - Date.parse(certificate.validFrom)).toBe(3650 * DAY);
  if (!onPeer) {
    expect(operator.logs()).toContain("--kubeclient-qps has no effect");
    await operator.restart({ args: ["--features=sealed", "--all-namespaces=false"] });
  }
  process.kill(operator.pid, "SIGUSR1");
  const renewed = await eventually(async () => {
    const published = onPeer
      ? await certificateOf(operator)
      : (await cluster.get("ConfigMap", namespace, "sealwright-certificate")).data["cert.pem"];
    expect(published).not.toBe(certificateIn(key));
    return published;
  });
  expect(await certificateOf(operator)).toBe(renewed);
  expect(await keysIn(namespace)).toHaveLength(2);
  expect(operator.logs()).not.toContain("Debugger");
  await cluster.apply(sealedSecret(certificateIn(key), namespace, "old", { a: "1" }));
  await secretWith(cluster, namespace, "old", { a: "1" });
}, 180_000);

test(
  "no first key is made while keys exist in another namespace, and the message names it",
  differs("sealed-keys-elsewhere"),
  async () => {
    const namespace = await cluster.namespace();
    const key = await cluster.create(await makeKey("default", "elsewhere"));
    const operator = await operatorIn(namespace, onPeer ? [] : ["--key-namespace="]);
    expect(await keysIn(namespace)).toEqual([]);
    await cluster.apply(sealedSecret(certificateIn(key), namespace, "db", { a: "1" }));
    await synced(
      cluster,
      namespace,
      "db",
      "False",
      /sealing keys exist in namespace "default".*--key-namespace=default/,
    );
    expect((await fetch(`${operator.url}/v1/cert.pem`)).status).toBe(503);
    expect(await keysIn(namespace)).toEqual([]);
    await operator.restart({ args: ["--features=sealed", "--all-namespaces=false", "--key-namespace=default"] });
    await secretWith(cluster, namespace, "db", { a: "1" });
  },
);

test(
  "legacy and PKCS#8 keys decrypt; unreadable, mirrored and future keys do not seal",
  differs("sealed-unusable-keys"),
  async () => {
    const namespace = await cluster.namespace();
    const [legacy, pkcs8, future, mirrored, broken] = await Promise.all(
      [
        ["sealed-secrets-key", -3],
        ["pkcs8", -2],
        ["future", 30],
        ["mirrored", -1],
        ["broken", -1],
      ].map(([name, days]) => makeKey(namespace, name, Date.now() + days * DAY)),
    );
    legacy.metadata.labels = {};
    const asPkcs8 = (key) => base64Of({ "tls.key": key.export({ type: "pkcs8", format: "pem" }) });
    Object.assign(pkcs8.data, asPkcs8(createPrivateKey(textOf(pkcs8)["tls.key"])));
    Object.assign(broken.data, asPkcs8(generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey));
    mirrored.metadata.annotations = { "reflector.v1.k8s.emberstack.com/reflects": "tenant/key" };
    for (const key of [legacy, pkcs8, future, mirrored, broken]) await cluster.create(key);

    const operator = await operatorIn(namespace);
    expect(await certificateOf(operator)).toBe(certificateIn(pkcs8));
    for (const key of [legacy, pkcs8, future, mirrored])
      await cluster.apply(sealedSecret(certificateIn(key), namespace, `by-${key.metadata.name}`, { a: "1" }));
    for (const name of ["sealed-secrets-key", "pkcs8", "future"])
      await secretWith(cluster, namespace, `by-${name}`, { a: "1" });
    await synced(cluster, namespace, "by-mirrored", "False", /a key that this cluster lacks/);
    expect(operator.logs()).toMatch(/"warn".*\/broken.*sealing key skipped: tls.key is not an RSA private key/);
    expect(await keysIn(namespace)).toHaveLength(4);
  },
);

test("the newest key seals, and older, legacy and PKCS#8 keys decrypt, but no retired one", async () => {
  const namespace = await cluster.namespace();
  const keys = await Promise.all(
    ["retired", "newest", "pkcs8", "sealed-secrets-key"].map((name, age) =>
      makeKey(namespace, name, Date.now() - (age + 1) * DAY),
    ),
  );
  const [retired, newest, pkcs8, legacy] = keys;
  retired.metadata.labels = { [KEY_LABEL]: "compromised" };
  legacy.metadata.labels = {};
  pkcs8.data["tls.key"] = btoa(createPrivateKey(textOf(pkcs8)["tls.key"]).export({ type: "pkcs8", format: "pem" }));
  for (const key of keys) await cluster.create(key);
  const certificate = new X509Certificate(await certificateOf(await operatorIn(namespace)));
  expect(certificate.raw).toEqual(new X509Certificate(certificateIn(newest)).raw);
  for (const key of keys) {
    const name = `by-${key.metadata.name}`;
    await cluster.apply(sealedSecret(certificateIn(key), namespace, name, { a: "1" }));
    await synced(cluster, namespace, name, key === retired ? "False" : "True");
  }
});

test(
  "a restored key retries what failed, a restart decrypts nothing, and a retired key stops working at once",
  differs("sealed-keys-live"),
  async () => {
    const namespace = await cluster.namespace();
    const key = await makeKey(namespace, "restored");
    const operator = await operatorIn(namespace);
    await cluster.apply(sealedSecret(certificateIn(key), namespace, "db", { a: "1" }));
    await synced(cluster, namespace, "db", "False", /no key could decrypt secret \(a\)/);
    await cluster.create(key);
    await eventually(async () => expect(await cluster.get("Secret", namespace, "db")).toBeDefined(), soon);
    await synced(cluster, namespace, "db", "True");

    await operator.restart();
    await idle(operator);
    expect(await metric(operator, "sealed_secrets_controller_unseal_requests_total")).toBeGreaterThan(0);
    expect(await metric(operator, "sealwright_rsa_decryptions_total")).toBe(0);

    await cluster.patch("Secret", namespace, "restored", { metadata: { labels: { [KEY_LABEL]: "compromised" } } });
    await synced(cluster, namespace, "db", "False", /lacks or has retired/);
    await secretWith(cluster, namespace, "db", { a: "1" });
    expect(await metric(operator, "sealed_secrets_controller_condition_info", 'name="db"')).toBe(-1);
  },
);

const tenDaysAgo = new Date(Date.now() - 10 * DAY).toUTCString().replace("GMT", "+0000");
test.each([
  [[], 2],
  [["--rotate-period=0"], 1],
  [["--key-order-priority=SecretCreationTimestamp"], 1],
  [["--key-renew-period=0", `--key-cutoff-time=${tenDaysAgo}`], 2],
])("a key that is 31 days old, with %j, makes %i", async (args, count) => {
  const namespace = await cluster.namespace();
  await cluster.create(await makeKey(namespace, "old", Date.now() - 31 * DAY));
  const operator = await operatorIn(namespace, args);
  if (!onPeer)
    await eventually(
      async () => (await metric(operator, "sealwright_objects", 'kind="SealingKey",state="ready"')) === 1,
    );
  await eventually(async () => expect(await keysIn(namespace)).toHaveLength(count));
});

test("--skip-recreate leaves a deleted Secret deleted until its SealedSecret changes", async () => {
  const namespace = await cluster.namespace();
  const certificate = await certificateOf(await operatorIn(namespace, ["--skip-recreate"]));
  await cluster.apply(sealedSecret(certificate, namespace, "db", { a: "1" }));
  await synced(cluster, namespace, "db", "True");
  await cluster.delete("Secret", namespace, "db");
  if (!onPeer) await synced(cluster, namespace, "db", "False", /--skip-recreate/);
  await gone(cluster, "Secret", namespace, "db");
  await cluster.apply(sealedSecret(certificate, namespace, "db", { a: "2" }));
  await secretWith(cluster, namespace, "db", { a: "2" });
});

test("--skip-recreate holds with --update-status=false too", async () => {
  const namespace = await cluster.namespace();
  const operator = await operatorIn(namespace, ["--skip-recreate", "--update-status=false"]);
  const certificate = await certificateOf(operator);
  await cluster.apply(sealedSecret(certificate, namespace, "db", { a: "1" }));
  await secretWith(cluster, namespace, "db", { a: "1" });
  // The CRD's default is cleared, or Flux would wait for a status that never comes.
  await eventually(async () =>
    expect((await cluster.get("SealedSecret", namespace, "db")).status).toEqual(onPeer ? undefined : {}),
  );
  await cluster.delete("Secret", namespace, "db");
  if (!onPeer) await eventually(() => operator.logs().includes("NotRecreated"));
  await gone(cluster, "Secret", namespace, "db");
  await cluster.apply(sealedSecret(certificate, namespace, "db", { a: "2" }));
  await secretWith(cluster, namespace, "db", { a: "2" });
});

test(
  "a patched Secret that was deleted while the operator was down is not made again",
  differs("sealed-patch-never-creates"),
  async () => {
    const namespace = await cluster.namespace();
    const operator = await operatorIn(namespace);
    const metadata = { namespace, name: "db", annotations: { "sealedsecrets.bitnami.com/patch": "true" } };
    await cluster.create({ apiVersion: "v1", kind: "Secret", metadata });
    await cluster.apply(sealedSecret(await certificateOf(operator), namespace, "db", { a: "1" }));
    await synced(cluster, namespace, "db", "True");
    await operator.stop();
    await cluster.delete("Secret", namespace, "db");
    await operator.restart();
    if (onPeer)
      await eventually(async () => (await metric(operator, "sealed_secrets_controller_condition_info")) === 1);
    else await synced(cluster, namespace, "db", "False", /left for its owner/);
    expect(await cluster.get("Secret", namespace, "db")).toBeUndefined();
  },
);

test.for([
  [["--key-renew-period=30d"], {}, /--key-renew-period.*a duration such as/],
  [[], { SEALED_SECRETS_KEY_SIZE: "big" }, /SEALED_SECRETS_KEY_SIZE is invalid/],
  [["--features=vault"], {}, /some of sealed/],
])("run refuses %j %j and says what it expects", extension, async ([args, env, message]) => {
  expect(await sealwright(["run", ...args], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
