// A stand-in for the keys of Azure Key Vault, written from its REST reference.
import { privateDecrypt, publicEncrypt, randomBytes } from "node:crypto";
import { startMock } from "../external/mock.ts";
import { CLIENT_SECRET, entra } from "../external/services/entra.ts";
import { rsaKeyPair } from "../support/rsa.ts";

const refuse = (status, code) => ({ status, json: { error: { code, message: "a reply that must not be echoed" } } });

/** `rotate(name)` makes a key, or its next version, and gives the version. */
export async function startKeyVault({ tls = false } = {}) {
  const keys = new Map();
  const mock = await startMock(
    ({ method, path, query, headers, json }) => {
      if (!headers.authorization?.startsWith("Bearer for:https://")) return refuse(401, "Unauthorized");
      const [, name, stated, verb] = /^\/keys\/([^/]+)(?:\/(\w*))?\/(encrypt|decrypt)$/.exec(path) ?? [];
      const pair = keys.get(name)?.findLast(({ version }) => !stated || version === stated);
      if (!pair) return refuse(404, "KeyNotFound");
      if (method !== "POST" || !query["api-version"] || json.alg !== "RSA-OAEP-256") return refuse(400, "Malformed");
      try {
        const run = verb === "encrypt" ? publicEncrypt : privateDecrypt;
        const value = run({ key: pair.privateKey, oaepHash: "sha256" }, Buffer.from(json.value, "base64url"));
        return { json: { kid: `${mock.url}/keys/${name}/${pair.version}`, value: value.toString("base64url") } };
      } catch {
        return refuse(400, "BadParameter");
      }
    },
    { tls },
  );
  return Object.assign(mock, {
    env: { ...entra.env, AZURE_TENANT_ID: "tenant", AZURE_CLIENT_ID: "client", AZURE_CLIENT_SECRET: CLIENT_SECRET },
    rotate(name) {
      const version = randomBytes(16).toString("hex");
      keys.set(name, [...(keys.get(name) ?? []), { version, ...rsaKeyPair() }]);
      return version;
    },
  });
}
