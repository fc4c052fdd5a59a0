import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CreateKeyCommand, DecryptCommand, KMSClient } from "@aws-sdk/client-kms";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { openBox } from "../../src/features/encrypted/cipher.ts";
import { awsKms } from "../../src/remote/kms/aws.ts";
import { gcpKms } from "../../src/remote/kms/gcp.ts";
import { base64Of, secretWith, output, sealwright, startCluster, startMoto, startOperator } from "../support/index.ts";
import { startCloudKms } from "./cloud-kms.ts";
import { config, CONFIG, failure, publishedKey } from "./objects.ts";

const HOME = "kube-system";
let cluster, operator, moto, google, env;

beforeAll(async () => {
  [cluster, moto, google] = await Promise.all([startCluster(), startMoto(), startCloudKms()]);
  await writeFile(join(cluster.folder, "user.json"), google.user);
  operator = await startOperator(cluster, { args: ["--features=encrypted"], env: { ...moto.env, ...google.env } });
  const identity = {
    AWS_ACCESS_KEY_ID: "a",
    AWS_SECRET_ACCESS_KEY: "b",
    GOOGLE_APPLICATION_CREDENTIALS: join(cluster.folder, "user.json"),
  };
  env = { ...moto.env, ...google.env, ...identity };
});
afterAll(() => Promise.all([cluster?.stop(), moto?.stop(), google?.stop()]));

const ref = (name, key) => ({ secretKeyRef: { name, key } });
const credentials = (name, values) =>
  cluster.apply({ apiVersion: "v1", kind: "Secret", metadata: { namespace: HOME, name }, data: base64Of(values) });
const gcp = (fields) => ({
  name: "gcp",
  gcpkms: { projectID: "p", locationID: "global", keyRingID: "r", cryptoKeyID: "k", ...fields },
});

/** Encrypts the Secret "db" with the CLI, for the config named like the namespace. */
async function encryptAndApply(namespace: string, password = "from-kms") {
  const file = join(cluster.folder, `${namespace}.json`);
  await writeFile(file, JSON.stringify(await cluster.get(CONFIG, HOME, namespace)));
  const input = JSON.stringify({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name: "db" },
    stringData: { password },
  });
  return cluster.apply(
    JSON.parse(await output(sealwright(["encrypt", "-c", file, "-f", "-", "-o", "json"], { input, env }))),
  );
}

test.concurrent("AWS KMS: the region comes from the ARN, and late credentials wake the object", async () => {
  const name = await cluster.namespace();
  const aws = new KMSClient({
    endpoint: moto.url,
    region: "eu-west-1",
    credentials: { accessKeyId: "a", secretAccessKey: "b" },
  });
  const keyID = (await aws.send(new CreateKeyCommand())).KeyMetadata.Arn;
  const pair = { accessKeyID: ref(name, "id"), secretAccessKey: ref(name, "secret") };
  await cluster.apply(config(HOME, name, [{ name: "aws", awskms: { keyID, credentials: [pair] } }]));
  const { data } = await encryptAndApply(name);
  await failure(cluster, "EncryptedSecret", name, "db", "DecryptionFailed", /provider "aws": Secret .* does not exist/);
  await credentials(name, { id: "a", secret: "b" });
  await secretWith(cluster, name, "db", { password: "from-kms" });
  await cluster.kubectl(["wait", "-n", HOME, "--for=condition=Ready", `${CONFIG}/${name}`]);

  const bytes = Buffer.from(data.password, "base64");
  const end = 3 + bytes.readUInt16LE(1);
  const { Plaintext } = await aws.send(new DecryptCommand({ CiphertextBlob: bytes.subarray(3, end) }));
  expect([bytes[0], openBox(Plaintext, Buffer.alloc(0), bytes.subarray(end)).toString()]).toEqual([2, "from-kms"]);
});

test.concurrent("AWS KMS: an unknown key is named as the cause", async () => {
  const name = await cluster.namespace();
  await cluster.apply(config(HOME, name, [{ name: "aws", awskms: { keyID: "alias/none", region: "eu-west-1" } }]));
  await expect(encryptAndApply(name)).rejects.toThrow("kms:GenerateDataKey failed (NotFoundException)");
});

test.concurrent.for([undefined, 1, 2])(
  "Cloud KMS with cryptoKeyVersion %s, past a revoked credential",
  async (cryptoKeyVersion) => {
    const name = await cluster.namespace();
    await credentials(name, { old: google.revokedAccount, new: google.serviceAccount });
    await cluster.apply(
      config(HOME, name, [gcp({ cryptoKeyVersion, credentials: [ref(name, "old"), ref(name, "new")] })]),
    );
    if (cryptoKeyVersion) expect(await publishedKey(cluster, HOME, name)).toContain("BEGIN PUBLIC KEY");
    await encryptAndApply(name);
    await secretWith(cluster, name, "db", { password: "from-kms" });
  },
);

test.concurrent("Cloud KMS: the operator's own identity, a rotation, and a refusal that is not echoed", async () => {
  const name = await cluster.namespace();
  await cluster.apply(config(HOME, name, [gcp({})]));
  await encryptAndApply(name);
  await secretWith(cluster, name, "db", { password: "from-kms" });

  await cluster.apply(config(HOME, name, [gcp({ cryptoKeyID: "next" }), gcp({ cryptoKeyVersion: 9 })]));
  await failure(cluster, "EncryptedSecret", name, "db", "DecryptionFailed", /asymmetricDecrypt failed \(NOT_FOUND\)/);
  await encryptAndApply(name, "rotated");
  await cluster.apply(config(HOME, name, [gcp({}), gcp({ cryptoKeyID: "next" })]));
  await secretWith(cluster, name, "db", { password: "rotated" });
  expect(operator.logs()).not.toContain("echoed");
});

test.concurrent("a config is Ready only while one credential of each provider works", async () => {
  const name = await cluster.namespace();
  const fails = (reason, message) => failure(cluster, CONFIG, HOME, name, reason, message);
  await cluster.apply(config(HOME, name, [gcp({ credentials: [ref(name, "file")] })]));
  await fails("CredentialsMissing", /provider "gcp"/);
  await credentials(name, { file: "not JSON" });
  await fails("InvalidCredentials", /not a service_account/);
  await credentials(name, { file: google.revokedAccount });
  await fails("KmsError", /invalid_grant/);
  await credentials(name, { file: google.serviceAccount });
  await cluster.kubectl(["wait", "-n", HOME, "--for=condition=Ready", `${CONFIG}/${name}`]);
  const pair = { accessKeyID: ref(name, "file"), secretAccessKey: ref(name, "file") };
  await cluster.apply(config(HOME, name, [{ name: "aws", awskms: { keyID: "alias/a", credentials: [pair] } }]));
  await fails("InvalidConfig", /needs a region/);
});

test("a Kms unwraps what it wrapped, and only under the same context", async () => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const keys = { accessKeyId: "a", secretAccessKey: "b" };
  const client = new KMSClient({ endpoint: moto.url, region: "eu-west-1", credentials: keys });
  const aws = awsKms({ keyID: (await client.send(new CreateKeyCommand())).KeyMetadata.Arn }, keys);
  const name = "projects/p/locations/global/keyRings/r/cryptoKeys/k";
  const key = Buffer.alloc(32, 7);
  for (const kms of [aws, gcpKms({ name }, Buffer.from(google.serviceAccount))]) {
    const wrapped = await kms.wrap(key, { purpose: "a", for: "b" });
    expect(wrapped.includes(key)).toBe(false);
    expect(await kms.unwrap(wrapped, { for: "b", purpose: "a" })).toEqual(key);
    expect([await kms.unwrap(wrapped, { purpose: "c", for: "b" }), await kms.unwrap(wrapped)]).toEqual([
      undefined,
      undefined,
    ]);
  }
});
