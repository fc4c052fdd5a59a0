import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { awsKms } from "../../src/remote/kms/aws.ts";
import { azureKms } from "../../src/remote/kms/azure.ts";
import { gcpKms } from "../../src/remote/kms/gcp.ts";
import { transitKms } from "../../src/remote/kms/transit.ts";
import { startVault } from "../../src/sandbox/vault.ts";
import { startCloudKms } from "../encrypted/cloud-kms.ts";
import { entra, jwtOf } from "../external/services/entra.ts";
import { freePort, startMoto } from "../support/index.ts";
import { startKeyVault } from "./key-vault.ts";

const KEY = randomBytes(32);
let folder, vault, moto, google, azure, arn;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "kms-"));
  [vault, moto, google, azure] = await Promise.all([startVault(folder), startMoto(), startCloudKms(), startKeyVault()]);
  await vault.request("POST", "sys/mounts/team/transit", { type: "transit" });
  await vault.request("POST", "team/transit/keys/k", {});
  await vault.request("POST", "team/transit/keys/derived", { derived: true });
  azure.rotate("k");
  const credentials = { accessKeyId: "a", secretAccessKey: "b" };
  arn = (await new KMS({ endpoint: moto.url, region: "eu-west-1", credentials }).createKey()).KeyMetadata.Arn;
});
beforeEach(() => {
  const own = { HOME: folder, VAULT_TOKEN: vault.token, AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" };
  for (const entry of Object.entries({ ...moto.env, ...google.env, ...azure.env, ...own })) vi.stubEnv(...entry);
});
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await Promise.all([vault?.daemon.stop(), moto?.stop(), google?.stop(), azure?.stop(), entra.mock.stop()]);
  await rm(folder, { recursive: true });
});

const transit = (key = {}, token = undefined) =>
  transitKms({ address: vault.url, enginePath: "team/transit", name: "k", ...key }, token);
const keyVault = (key = {}) => azureKms({ vaultUrl: azure.url, name: "k", ...key });
const failure = (message) => ({ reason: "KmsError", message: expect.stringMatching(message) });

test.for([
  ["AWS KMS", () => awsKms({ keyID: arn })],
  ["AWS KMS through a role", () => awsKms({ keyID: arn, role: "arn:aws:iam::123456789012:role/keys" })],
  ["Cloud KMS", () => gcpKms({ name: "projects/p/locations/l/keyRings/r/cryptoKeys/k" })],
  ["Key Vault", keyVault],
  ["Transit", transit],
  ["Transit with a derived key", () => transit({ name: "derived" })],
])("%s unwraps a key only with the context that it was wrapped with", async ([, connect]) => {
  const wrapped = await connect().wrap(KEY, { a: "1", b: "2" });
  expect(await connect().unwrap(wrapped, { b: "2", a: "1" })).toEqual(KEY);
  expect(await connect().unwrap(wrapped, { a: "1", b: "3" })).toBeUndefined();
});

test("a wrapped key outlives a rotation in Key Vault and in Transit", async () => {
  const wrapped = [await keyVault().wrap(KEY), await transit().wrap(KEY)];
  azure.rotate("k");
  await vault.request("POST", "team/transit/keys/k/rotate", {});
  expect([await keyVault().unwrap(wrapped[0]), await transit().unwrap(wrapped[1])]).toEqual([KEY, KEY]);
});

test("Transit's own ciphertexts open, and a stated version of a Key Vault key gives bare RSA", async () => {
  const { data } = await vault.request("POST", "team/transit/encrypt/k", { plaintext: KEY.toString("base64") });
  expect(await transit().unwrap(Buffer.from(data.ciphertext))).toEqual(KEY);
  const version = azure.rotate("pinned");
  azure.rotate("pinned");
  const wrapped = await keyVault({ name: "pinned", version }).wrap(KEY);
  expect([wrapped.length, await keyVault({ name: "pinned", version }).unwrap(wrapped)]).toEqual([256, KEY]);
});

test("Transit's failures name their cause", async () => {
  const wrapped = await transit().wrap(KEY);
  const { auth } = await vault.request("POST", "auth/token/create", { policies: ["default"] });
  for (const [kms, message] of [
    [transit({ name: "none" }), /no Transit key "none"/],
    [transit({ enginePath: "none" }), /no Transit engine at "none"/],
    [transit({}, "wrong"), /does not know the token/],
    [transit({}, auth.client_token), /denied team\/transit\/decrypt\/k \(403\)/],
    [transit({ address: `http://127.0.0.1:${await freePort()}` }), /refused the connection/],
  ])
    await expect(kms.unwrap(wrapped)).rejects.toMatchObject(failure(message));
});

test("without VAULT_TOKEN, Transit takes the token that vault login saved", async () => {
  vi.stubEnv("VAULT_TOKEN", "");
  const kms = transit();
  await expect(kms.wrap(KEY)).rejects.toMatchObject(failure(/Set VAULT_TOKEN, or VAULT_ROLE/));
  await writeFile(join(folder, ".vault-token"), `${vault.token}\n`);
  expect(await kms.unwrap(await kms.wrap(KEY))).toEqual(KEY);
});

test("Key Vault's failures name their cause, and never quote the reply", async () => {
  await expect(keyVault({ name: "none" }).wrap(KEY)).rejects.toMatchObject(failure(/failed \(KeyNotFound\)\. Check/));
  vi.stubEnv("AZURE_CLIENT_SECRET", "wrong");
  await expect(keyVault().wrap(KEY)).rejects.toMatchObject(failure(/refused the login/));
});

test("Key Vault is reached with a managed identity, with az, and with workload identity", async () => {
  vi.stubEnv("AZURE_CLIENT_SECRET", "");
  await keyVault().wrap(KEY);
  expect(entra.logins.at(-1)).toMatchObject({ tenant: undefined, client_id: "client" });

  await writeFile(join(folder, "az"), "#!/bin/sh\necho for:https://from-az\n", { mode: 0o755 });
  vi.stubEnv("PATH", folder).stubEnv("MSI_ENDPOINT", "");
  await keyVault().wrap(KEY);
  expect(azure.requests.at(-1).headers.authorization).toBe("Bearer for:https://from-az");

  const jwt = jwtOf({ aud: ["api://AzureADTokenExchange"] });
  await writeFile(join(folder, "jwt"), jwt);
  vi.stubEnv("AZURE_FEDERATED_TOKEN_FILE", join(folder, "jwt"));
  await keyVault().wrap(KEY);
  expect(entra.logins.at(-1)).toMatchObject({ tenant: "tenant", client_assertion: jwt });
});
