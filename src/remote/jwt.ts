import { constants, createPrivateKey, sign, type KeyObject } from "node:crypto";
import { dig, parseJson } from "../formats/json.ts";
import { Problem } from "../problem.ts";

/** @param what the key's place, to begin a message. */
export function rsaKey(pem: string | Buffer, what: string): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === "rsa") return key;
  } catch {
    // OpenSSL's words would not help.
  }
  throw new Problem("InvalidSpec", `${what} holds no RSA private key in PEM, or one that is encrypted.`);
}

export function signJwt(
  key: KeyObject,
  claims: object,
  header: { alg?: "PS256"; [name: string]: unknown } = {},
): string {
  const unsigned = [{ alg: "RS256", typ: "JWT", ...header }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const padding = header.alg ? { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 } : {};
  return `${unsigned}.${sign("sha256", Buffer.from(unsigned), { key, ...padding }).toString("base64url")}`;
}

/** When a JWT says that it ends, in epoch milliseconds. Its signature is not checked. */
export function expiryOf(jwt: string): number | undefined {
  return Number(dig(parseJson(Buffer.from(jwt.split(".")[1] ?? "", "base64url")), "exp")) * 1000 || undefined;
}

export const nowInSeconds = (): number => Math.floor(Date.now() / 1000);
