import { publicEncrypt } from "node:crypto";
import { Problem } from "../../problem.ts";
import { askGoogle, googleServer, googleTokens } from "./google.ts";
import { contextBytes, kmsProblem, type Kms, type KmsContext } from "./kms.ts";

interface GcpKey {
  /** Such as `projects/p/locations/l/keyRings/r/cryptoKeys/k`. An asymmetric key's ends in `/cryptoKeyVersions/N`. */
  name: string;
  /** An asymmetric key wraps locally, with this PEM. */
  pem?: string | undefined;
}

/** @param credentials a credential file; absent for the application default credentials. */
export function gcpKms({ name, pem }: GcpKey, credentials?: Buffer): Kms {
  const asymmetric = name.includes("/cryptoKeyVersions/");
  const endpoint = process.env.CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS || "https://cloudkms.googleapis.com";
  const server = googleServer(endpoint);
  const token = googleTokens(credentials, "https://www.googleapis.com/auth/cloudkms");

  async function ask(method: string, field: string, request?: object) {
    const { body, code } = await askGoogle(server, {
      path: `/v1/${name}${method}`,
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

  let algorithm: string | undefined;

  async function wrapLocally(key: Buffer): Promise<Buffer> {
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

  const bound = (context: KmsContext | undefined) =>
    context && {
      additionalAuthenticatedData: contextBytes(context).toString("base64"),
    };

  return {
    publicKey: asymmetric ? () => read("/publicKey", "pem") : undefined,
    async wrap(key, context) {
      if (asymmetric && context) throw new Problem("InvalidConfig", `${name} is asymmetric, and takes no context.`);
      if (asymmetric) return wrapLocally(key);
      return Buffer.from(
        await read(":encrypt", "ciphertext", { plaintext: key.toString("base64"), ...bound(context) }),
        "base64",
      );
    },
    async unwrap(wrapped, context) {
      const request = { ciphertext: wrapped.toString("base64"), ...bound(context) };
      const { value, code, failure } = await ask(asymmetric ? ":asymmetricDecrypt" : ":decrypt", "plaintext", request);
      if (value === undefined && code !== "INVALID_ARGUMENT") throw failure;
      return value === undefined ? undefined : Buffer.from(value, "base64");
    },
  };
}
