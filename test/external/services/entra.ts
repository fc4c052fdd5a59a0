// A stand-in for Microsoft Entra ID and a node's managed identities. The vault and the registry share it.
import "reflect-metadata";
import { createHash, KeyObject, verify, webcrypto, X509Certificate } from "node:crypto";
import { X509CertificateGenerator } from "@peculiar/x509";
import { startMock } from "../mock.ts";

export const CLIENT_SECRET = "made~up+secret";
export const jwtOf = (claims) =>
  [{}, claims, {}].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
export const jwtPart = (jwt, index = 1) => JSON.parse(Buffer.from(jwt.split(".")[index], "base64url"));

export async function rsaCertificate() {
  const signingAlgorithm = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256", modulusLength: 2048 };
  const algorithm = { ...signingAlgorithm, publicExponent: Uint8Array.of(1, 0, 1) };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const made = await X509CertificateGenerator.createSelfSigned({ name: "CN=app", keys, signingAlgorithm });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { cert: `${made.toString("pem")}\n`, der: Buffer.from(made.rawData), key };
}

function isProven({ client_secret: secret, client_assertion: jwt, client_id: client }, path) {
  if (!jwt) return secret === CLIENT_SECRET;
  const [{ x5t, x5c }, { aud, iss, sub }] = [jwtPart(jwt, 0), jwtPart(jwt)];
  if (!x5t) return aud.includes("api://AzureADTokenExchange");
  const { raw, publicKey } = new X509Certificate(Buffer.from(x5c[0], "base64"));
  const [signed, signature] = jwt.split(/\.(?=[^.]*$)/);
  return (
    x5t === createHash("sha1").update(raw).digest("base64url") &&
    aud.endsWith(path) &&
    [iss, sub].every((claim) => claim === client) &&
    verify("sha256", Buffer.from(signed), publicKey, Buffer.from(signature, "base64url"))
  );
}

const logins = [];
const mock = await startMock(({ path, form, headers }) => {
  const [, tenant] = /^\/([^/]+)\/oauth2\/v2\.0\/token$/.exec(path) ?? [];
  const isManaged = path === "/managed" && headers.metadata === "true";
  if (!isManaged && !(tenant && form.grant_type === "client_credentials" && isProven(form, path)))
    return { status: 401, json: { error: "invalid_client" } };
  logins.push({ tenant, ...form });
  const resource = form.resource ?? form.scope.replace(/\/\.default$/, "");
  const expiry = isManaged
    ? { expires_in: "3600", expires_on: `${Math.floor(Date.now() / 1000) + 3600}` }
    : { expires_in: 3600 };
  return { json: { access_token: `for:${resource}`, token_type: "Bearer", ...expiry } };
});

export const entra = {
  mock,
  logins,
  env: { AZURE_AUTHORITY_HOST: `${mock.url}/`, MSI_ENDPOINT: `${mock.url}/managed` },
};
