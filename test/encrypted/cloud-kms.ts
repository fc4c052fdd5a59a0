// A stand-in for Cloud KMS, Google's token endpoint and the metadata server, written from their REST references.
import { createCipheriv, createDecipheriv, createHash, privateDecrypt, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { rsaKeyPair } from "../support/rsa.ts";

const refuse = (code: number, status: string) => [
  code,
  { error: { code, status, message: "a reply that must not be echoed" } },
];

/** Every key exists. Version 1 of any key is OAEP with SHA-256, and version 2 with SHA-512. */
export async function startCloudKms() {
  const [account, asymmetric, token] = [rsaKeyPair(), rsaKeyPair(), randomBytes(8).toString("hex")];
  const granted = [200, { access_token: token, expires_in: 3599, token_type: "Bearer" }];

  function signIn(form: URLSearchParams) {
    if (form.get("grant_type") === "refresh_token" && form.get("refresh_token") === "refresh") return granted;
    const [header, claims = "", signature = ""] = (form.get("assertion") ?? "").split(".");
    if (!verify("sha256", Buffer.from(`${header}.${claims}`), account.publicKey, Buffer.from(signature, "base64url")))
      return [400, { error: "invalid_grant" }];
    const { aud, scope, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    const sound = aud === `${url}/token` && scope.endsWith("/auth/cloudkms") && exp - iat <= 3600;
    return sound && form.get("grant_type").endsWith(":jwt-bearer") ? granted : [400, { error: "invalid_grant" }];
  }

  function kms(method: string, path: string, body: string) {
    const route =
      /^\/v1\/(projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[^/:]+)(?:\/cryptoKeyVersions\/([12]))?(.*)$/;
    const [, name = "", version, verb] = route.exec(path) ?? [];
    const oaepHash = version === "1" ? "SHA256" : "SHA512";
    const algorithm = `RSA_DECRYPT_OAEP_${version === "1" ? 2048 : 4096}_${oaepHash}`;
    const field = (key: string) => Buffer.from(JSON.parse(body)[key], "base64");
    const bound = JSON.parse(body || "{}").additionalAuthenticatedData ?? "";
    const key = createHash("sha256").update(name).update(bound).digest();
    const through = (cipher, bytes) => Buffer.concat([cipher.update(bytes), cipher.final()]).toString("base64");
    const wrapping = ["id-aes256-wrap", key, Buffer.alloc(8, 0xa6)];
    const replies = {
      "POST key:encrypt": () => ({ name, ciphertext: through(createCipheriv(...wrapping), field("plaintext")) }),
      "POST key:decrypt": () => ({ plaintext: through(createDecipheriv(...wrapping), field("ciphertext")) }),
      "GET version": () => ({ name, algorithm, state: "ENABLED" }),
      "GET version/publicKey": () => ({ algorithm, pem: asymmetric.publicKey.export({ type: "spki", format: "pem" }) }),
      "POST version:asymmetricDecrypt": () => ({
        plaintext: privateDecrypt({ key: asymmetric.privateKey, oaepHash }, field("ciphertext")).toString("base64"),
      }),
    };
    const reply = replies[`${method} ${version ? "version" : "key"}${verb}`];
    try {
      return reply ? [200, reply()] : refuse(404, "NOT_FOUND");
    } catch {
      return refuse(400, "INVALID_ARGUMENT");
    }
  }

  const server = createServer(async (request, response) => {
    const { url: path, method, headers } = request;
    const body = await text(request);
    let answer = headers.authorization === `Bearer ${token}` ? kms(method, path, body) : refuse(401, "UNAUTHENTICATED");
    if (path === "/token") answer = signIn(new URLSearchParams(body));
    if (path.endsWith("/service-accounts/default/token") && headers["metadata-flavor"] === "Google") answer = granted;
    response.writeHead(answer[0], { "content-type": "application/json" }).end(JSON.stringify(answer[1]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  const file = ({ privateKey }) =>
    JSON.stringify({
      type: "service_account",
      client_email: "kms@p.example",
      private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
      token_uri: `${url}/token`,
    });
  return {
    env: {
      CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS: `${url}/`,
      GCE_METADATA_HOST: host,
      CLOUDSDK_CONFIG: "/nonexistent",
    },
    serviceAccount: file(account),
    revokedAccount: file(asymmetric),
    user: JSON.stringify({
      type: "authorized_user",
      client_id: "i",
      client_secret: "s",
      refresh_token: "refresh",
      token_uri: `${url}/token`,
    }),
    stop: () => server.close().closeAllConnections(),
  };
}
