// Oracle Cloud takes no bearer token: each request is signed. So a "token" here is a key's ID and, after it, the key.
import { createHash, generateKeyPair, sign, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import * as z from "zod";
import { onThread } from "../../../../budget/threads.ts";
import { dig, parseJson, textOf } from "../../../../formats/json.ts";
import { pastedPem } from "../../../../formats/pem.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import type { Request } from "../../../../remote/http.ts";
import { expiryOf, rsaKey } from "../../../../remote/jwt.ts";
import type { ServiceSettings } from "../../../../remote/service.ts";
import type { OracleConfig } from "./schema.ts";

type Login = Pick<ServiceSettings, "identity" | "logIn">;

const signer = (id: string, key: KeyObject) => `${id}\n${key.export({ type: "pkcs8", format: "pem" }).toString()}`;

export function signedHeaders(
  token: string,
  host: string,
  { method, path, body = "" }: Request,
): Record<string, string> {
  const [id = "", ...pem] = token.split("\n");
  const headers = {
    date: new Date().toUTCString(),
    host,
    ...(method !== "GET" && {
      "content-length": String(Buffer.byteLength(body)),
      "content-type": "application/json",
      "x-content-sha256": createHash("sha256").update(body).digest("base64"),
    }),
  };
  const signed = { "(request-target)": `${method.toLowerCase()} ${path}`, ...headers };
  const text = Object.entries(signed)
    .map((pair) => pair.join(": "))
    .join("\n");
  const signature = sign("sha256", Buffer.from(text), pem.join("\n")).toString("base64");
  const names = Object.keys(signed).join(" ");
  const authorization = `Signature version="1",headers="${names}",keyId="${id}",algorithm="rsa-sha256",signature="${signature}"`;
  return { ...headers, authorization };
}

/** The reply is a JSON string, with base64 of a JSON object in it. */
const sessionReply = z
  .string()
  .transform((text) => parseJson(Buffer.from(text, "base64")))
  .transform((json) => textOf(dig(json, "token") ?? dig(json, "Token")))
  .pipe(z.string().regex(/^ST\$[\w.=-]+$/));

/** OKE's control plane ties a new key to a ServiceAccount, for as long as the session's token lasts. */
function asWorkload({ serviceAccountRef: ref }: OracleConfig, { access, environment }: Connection): Login {
  const account = ref && access.serviceAccount(ref);
  const audiences = ["api", ...(ref?.audiences ?? [])];
  const proof = account ? { token: () => account.token(audiences, 600) } : access.operatorIdentity();
  return {
    identity: ["workload", account?.id, audiences],
    async logIn(exchange) {
      const url =
        process.env.OCI_WORKLOAD_IDENTITY_ENDPOINT || `https://${new URL(environment.cluster.url).hostname}:12250`;
      const { publicKey, privateKey } = await onThread(() =>
        promisify(generateKeyPair)("rsa", { modulusLength: 2048 }),
      );
      const call = {
        name: "Login",
        path: "/resourcePrincipalSessionTokens",
        headers: { authorization: `Bearer ${await proof.token()}` },
        json: { podKey: publicKey.export({ type: "spki", format: "pem" }) },
        tls: { ca: environment.cluster.ca },
        cure: "Workload identity needs an enhanced OKE cluster",
      };
      const id = await exchange(url, call, sessionReply);
      return { value: signer(id, privateKey), expires: expiryOf(id) };
    },
  };
}

export async function loginOf(spec: OracleConfig, connection: Connection): Promise<Login> {
  if (spec.principalType === "Workload" || !spec.auth) return asWorkload(spec, connection);
  const { access } = connection;
  const { tenancy, user, secretRef } = spec.auth;
  const id = [tenancy, user, await credential(access, secretRef.fingerprint)].join("/");
  if (!/^[\w.-]+\/[\w.-]+\/[\da-f:]+$/i.test(id))
    throw new Problem(
      "InvalidSpec",
      "auth needs the OCIDs of the tenancy and the user, and the key's fingerprint in hex.",
    );
  const [pem = ""] = pastedPem((await access.secret(secretRef.privatekey)).toString(), /PRIVATE KEY$/);
  const token = signer(id, rsaKey(pem, "privatekey"));
  return { identity: token, logIn: token };
}
