import { publicEncrypt, randomBytes } from "node:crypto";
import { Problem } from "../../../converge/problem.ts";
import { KEY_BYTES } from "../cipher.ts";
import type { GcpKms } from "../schema.ts";
import { askGoogle, googleTokens } from "./google-auth.ts";
import { kmsProblem, type Kms } from "./kms.ts";

/** @param credentials a credential file; absent for the application default credentials. */
export function gcpKms(spec: GcpKms, credentials?: Buffer): Kms {
  const { projectID, locationID, keyRingID, cryptoKeyID, cryptoKeyVersion } = spec;
  const keyName = `projects/${projectID}/locations/${locationID}/keyRings/${keyRingID}/cryptoKeys/${cryptoKeyID}`;
  const name = cryptoKeyVersion ? `${keyName}/cryptoKeyVersions/${cryptoKeyVersion}` : keyName;
  const endpoint = process.env.CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS || "https://cloudkms.googleapis.com";
  const token = googleTokens(credentials);

  async function ask(method: string, field: string, request?: object) {
    const { body, code } = await askGoogle(`${endpoint.replace(/\/$/, "")}/v1/${name}${method}`, {
      method: request ? "POST" : "GET",
      headers: { authorization: `Bearer ${await token()}`, "content-type": "application/json" },
      body: request && JSON.stringify(request),
    });
    const value = (body as Record<string, unknown> | undefined)?.[field];
    const failure = kmsProblem(`Cloud KMS ${name}${method}`, code, "Check the key and the credentials' rights.");
    return { value: typeof value === "string" ? value : undefined, code, failure };
  }

  async function read(method: string, field: string, request?: object): Promise<string> {
    const { value, failure } = await ask(method, field, request);
    if (value === undefined) throw failure;
    return value;
  }

  const publicKey = () => read("/publicKey", "pem");
  let algorithm: string | undefined;

  async function wrapLocally(key: Buffer, pem: string | undefined): Promise<Buffer> {
    algorithm ??= await read("", "algorithm");
    const oaepHash = /^RSA_DECRYPT_OAEP_\d+_(SHA256|SHA512)$/.exec(algorithm)?.[1];
    if (!oaepHash) throw new Problem("InvalidConfig", `${name} must be an RSA-OAEP key with SHA-256 or SHA-512.`);
    if (!pem?.includes("BEGIN PUBLIC KEY"))
      throw new Problem(
        "InvalidConfig",
        "status.publicKey is not the key's PEM. Fetch the config from the cluster again.",
      );
    return publicEncrypt({ key: pem, oaepHash }, key);
  }

  return {
    context: Buffer.from(name),
    publicKey: cryptoKeyVersion ? publicKey : undefined,
    async newDataKey(pem) {
      const key = randomBytes(KEY_BYTES);
      if (cryptoKeyVersion) return { key, wrapped: await wrapLocally(key, pem) };
      const wrapped = await read(":encrypt", "ciphertext", { plaintext: key.toString("base64") });
      return { key, wrapped: Buffer.from(wrapped, "base64") };
    },
    async unwrap(wrapped) {
      const method = cryptoKeyVersion ? ":asymmetricDecrypt" : ":decrypt";
      const { value, code, failure } = await ask(method, "plaintext", { ciphertext: wrapped.toString("base64") });
      if (value === undefined && code !== "INVALID_ARGUMENT") throw failure;
      return value === undefined ? undefined : Buffer.from(value, "base64");
    },
  };
}
