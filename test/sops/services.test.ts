// Key services. sops itself wraps with Vault and moto. It cannot reach the stand-ins for Google and Azure, so their entries are put together here.
import { randomBytes } from "node:crypto";
import { KMS } from "@aws-sdk/client-kms";
import { armor, Decrypter } from "age-encryption";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { azureKms } from "../../src/remote/kms/azure.ts";
import { gcpKms } from "../../src/remote/kms/gcp.ts";
import { workspace } from "../cli/workspace.ts";
import { startCloudKms } from "../encrypted/cloud-kms.ts";
import { startMock } from "../external/mock.ts";
import { entra } from "../external/services/entra.ts";
import { startKeyVault } from "../kms/key-vault.ts";
import { eventually, output, secretWith, startCluster, startMoto, startOperator } from "../support/index.ts";
import { AGE, encryptText, sops, sopsSecret } from "./objects.ts";

const A = { a: "made-up-value" };
const GOOGLE_KEY = "projects/p/locations/l/keyRings/r/cryptoKeys/k";
const ROLE = "arn:aws:iam::123456789012:role/sops";
let cluster, operator, moto, aws, google, azure, unlisted, env, arn, otherArn, transit, version;

beforeAll(async () => {
  [cluster, moto, google, azure, unlisted] = await Promise.all([
    startCluster({ features: ["sops"], vault: true }),
    startMoto(),
    startCloudKms(),
    startKeyVault(),
    startMock(() => ({ status: 403 })),
  ]);
  // moto ignores the KeyId of a Decrypt. AWS refuses a ciphertext of another key, and so does this.
  aws = await startMock(async ({ headers: { host: _, "content-length": __, ...headers }, body, json }) => {
    const reply = await fetch(moto.url, { method: "POST", headers, body });
    const text = await reply.text();
    if (headers["x-amz-target"]?.endsWith(".Decrypt") && json.KeyId && JSON.parse(text).KeyId !== json.KeyId)
      return { status: 400, json: { __type: "IncorrectKeyException" } };
    return { status: reply.status, body: text, headers: { "content-type": reply.headers.get("content-type") } };
  });
  const kms = new KMS({
    endpoint: moto.url,
    region: "eu-west-1",
    credentials: { accessKeyId: "a", secretAccessKey: "b" },
  });
  [arn, otherArn] = [(await kms.createKey()).KeyMetadata.Arn, (await kms.createKey()).KeyMetadata.Arn];
  await cluster.vault.request("POST", "sys/mounts/team/transit", { type: "transit" });
  for (const name of ["k", "other"]) await cluster.vault.request("POST", `team/transit/keys/${name}`, {});
  transit = `${cluster.vault.url}/v1/team/transit/keys/k`;
  version = azure.rotate("k");
  env = {
    ...{ ...moto.env, AWS_ENDPOINT_URL: aws.url, AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" },
    ...{ ...google.env, GOOGLE_CREDENTIALS: google.serviceAccount },
    ...{ ...azure.env, VAULT_TOKEN: cluster.vault.token },
  };
  for (const entry of Object.entries(env)) vi.stubEnv(...entry);
  const keys = [`${transit}=team-*`, arn, `${arn}+${ROLE}`, GOOGLE_KEY, `${azure.url}/keys/k`];
  operator = await startOperator(cluster, { args: ["--features=sops", `--sops-keys=${keys.join()}`], env });
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all([cluster, moto, aws, google, azure, unlisted, entra.mock].map((each) => each?.stop()));
});

const make = async (keys?, prefix = "team") =>
  sopsSecret({ namespace: await cluster.namespace({ prefix }), name: "app" }, [{ name: "db", stringData: A }], {
    keys,
    env,
  });

/** An object whose data key is wrapped by `entryFor`, in place of age. */
async function rewrapped(entryFor) {
  const object = await make();
  const { age, ...rest } = object.sops;
  const decrypter = new Decrypter();
  decrypter.addIdentity(AGE.identity);
  return {
    ...object,
    sops: { ...rest, ...(await entryFor(Buffer.from(await decrypter.decrypt(armor.decode(age[0].enc))))) },
  };
}

async function refused(object, message) {
  const { namespace } = (await cluster.apply(object)).metadata;
  await eventually(async () =>
    expect((await cluster.get("SopsSecret", namespace, "app")).status.conditions).toMatchObject([
      { type: "Ready", status: "False", message: expect.stringMatching(message) },
    ]),
  );
  expect(await cluster.get("Secret", namespace, "db")).toBeUndefined();
}

const SOURCES = {
  "Vault Transit": () => make(["--hc-vault-transit", transit]),
  "AWS KMS": () => make(["--kms", arn]),
  "AWS KMS through a role": () => make(["--kms", `${arn}+${ROLE}`]),
  "Cloud KMS": () =>
    rewrapped(async (key) => ({
      gcp_kms: [{ resource_id: GOOGLE_KEY, enc: (await gcpKms({ name: GOOGLE_KEY }).wrap(key)).toString("base64") }],
    })),
  "Key Vault": () =>
    rewrapped(async (key) => {
      const enc = (await azureKms({ vaultUrl: azure.url, name: "k", version }).wrap(key)).toString("base64url");
      return { azure_kv: [{ vault_url: `${azure.url}/`, name: "k", version, enc }] };
    }),
};

test.concurrent.for(Object.keys(SOURCES))(
  "a listed key of %s opens a SopsSecret, in the operator and in unseal",
  async (source) => {
    const object = await SOURCES[source]();
    await cluster.apply(object);
    await secretWith(cluster, object.metadata.namespace, "db", A);
    const own = { ...env, VAULT_ADDR: `${cluster.vault.url}/`, SEALWRIGHT_SOPS_KEYS: `${azure.url}/keys/k` };
    expect(await workspace({ "f.json": JSON.stringify(object) }, own).ok("unseal f.json --key a")).toBe(A.a);
  },
);

test.concurrent("a key, a role or a namespace that is not listed is refused, and named", async () => {
  await refused(await make(["--kms", otherArn]), new RegExp(`${otherArn}\\. An administrator can allow`));
  await refused(await make(["--kms", `${arn}+${ROLE}-admin`]), /role\/sops-admin\. An administrator can allow/);
  await refused(await make(["--hc-vault-transit", transit.replace(/k$/, "other")]), /keys\/other\. An administrator/);
  await refused(await make(["--hc-vault-transit", transit], "other"), /allow a key in namespace "other-/);
});

test.concurrent("a listed ARN does not open what another key wrapped", async () => {
  const object = await make(["--kms", otherArn]);
  object.sops.kms[0].arn = arn;
  await refused(object, /was made with another key/);
});

test.concurrent("a server that a file names is sent nothing, by the operator or by any command", async () => {
  const enc = randomBytes(32).toString("base64url");
  const object = await rewrapped(() => ({
    hc_vault: [{ vault_address: unlisted.url, engine_path: "team/transit", key_name: "k", enc }],
    azure_kv: [{ vault_url: unlisted.url, name: "k", version, enc }],
  }));
  await refused(object, /no key fits/);
  const { cli } = workspace({ "f.json": JSON.stringify(object) }, { ...env, VAULT_ADDR: cluster.vault.url });
  for (const line of ["unseal f.json", "set f.json a", "unset f.json a"])
    expect(await cli(line, { input: "v" })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("If you trust that server"),
    });
  expect((await cli("check f.json")).code).toBe(0);
  expect(unlisted.requests).toEqual([]);
});

test.concurrent("set works with a KMS context, and check asks a service only for a listed key", async () => {
  const text = await encryptText("a: b\nc_unencrypted: d\n", ["--kms", otherArn, "--encryption-context", "team:a"], {
    env,
  });
  const { cwd, ok, cli, write, read } = workspace({ "f.yaml": text }, env);
  await ok("set f.yaml a", { input: "new" });
  expect(await output(sops(["decrypt", "f.yaml"], { cwd, env }))).toBe("a: new\nc_unencrypted: d\n");
  write("f.yaml", read("f.yaml").replace("c_unencrypted: d", "c_unencrypted: e"));
  expect((await cli("check f.yaml")).code).toBe(0);
  expect((await cli("check f.yaml", { env: { SEALWRIGHT_SOPS_KEYS: otherArn } })).stdout).toContain("[mac]");
});

test("a service's failure is named, and ends when the service is back", async () => {
  const object = await SOURCES["Key Vault"]();
  azure.fault = () => ({ status: 403, json: { error: { code: "Forbidden", message: A.a } } });
  await refused(object, /keys\/k\/\w+: .*Forbidden/);
  azure.fault = undefined;
  await secretWith(cluster, object.metadata.namespace, "db", A);
  expect(operator.logs()).not.toContain(A.a);
});
