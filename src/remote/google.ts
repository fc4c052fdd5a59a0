// Access tokens for Google's APIs, from a credential file or from the metadata server.
import { sign } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { cached } from "../kube/cached.ts";
import { Problem } from "../problem.ts";
import { Server, type Request } from "./http.ts";
import { KMS_TIMEOUT_MS, kmsProblem } from "./kms/kms.ts";
import { ProxyProblem } from "./network.ts";

const RENEW_BEFORE_SECONDS = 120;

const tokenUri = z.string().default("https://oauth2.googleapis.com/token");
const credentialFile = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("service_account"),
    client_email: z.string(),
    private_key: z.string(),
    private_key_id: z.string().optional(),
    token_uri: tokenUri,
  }),
  z.object({
    type: z.literal("authorized_user"),
    client_id: z.string(),
    client_secret: z.string(),
    refresh_token: z.string(),
    token_uri: tokenUri,
  }),
]);
const tokenReply = z.object({ access_token: z.string(), expires_in: z.number() });
const errorReply = z.object({ error: z.union([z.string(), z.object({ status: z.string() })]) });

export const googleServer = (url: string, route: { proxy?: null } = {}): Server =>
  new Server(url, route, { access: { trusted: true }, environment: { timeoutMs: KMS_TIMEOUT_MS, allowedServers: [] } });

/** Resolves with the reply's JSON, or with a code for the failure. */
export async function askGoogle(server: Server, request: Request): Promise<{ body?: unknown; code?: string }> {
  const reply = await server
    .send(request)
    .catch((error: unknown) => (error instanceof Problem ? error : Promise.reject(error as Error)));
  if (reply instanceof ProxyProblem) throw new Problem("KmsError", reply.message);
  // The message of a failed request gives advice that suits only a store.
  if (reply instanceof Problem) return { code: reply.reason };
  const body: unknown = JSON.parse(reply.body ?? "null");
  if (reply.status < 300) return { body };
  const error = errorReply.safeParse(body).data?.error ?? `HTTP_${reply.status}`;
  return { code: typeof error === "string" ? error : error.status };
}

function grantOf(file: z.infer<typeof credentialFile>, scope: string): Record<string, string> {
  if (file.type === "authorized_user") {
    const { client_id, client_secret, refresh_token } = file;
    return { grant_type: "refresh_token", client_id, client_secret, refresh_token };
  }
  const iat = Math.floor(Date.now() / 1000);
  const unsigned = [
    { alg: "RS256", typ: "JWT", kid: file.private_key_id },
    { iss: file.client_email, scope, aud: file.token_uri, iat, exp: iat + 3600 },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const signature = sign("sha256", Buffer.from(unsigned), file.private_key).toString("base64url");
  return { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion: `${unsigned}.${signature}` };
}

async function defaultFile(): Promise<Buffer | undefined> {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG = join(homedir(), ".config/gcloud") } = process.env;
  const file = await readFile(named || join(CLOUDSDK_CONFIG, "application_default_credentials.json")).catch(
    () => undefined,
  );
  if (named && !file) throw new Problem("InvalidCredentials", "GOOGLE_APPLICATION_CREDENTIALS names no readable file.");
  return file;
}

function tokenRequest(text: Buffer | undefined, scope: string): [Server, Request] {
  if (!text) {
    const host = process.env.GCE_METADATA_HOST || "metadata.google.internal";
    const path = "/computeMetadata/v1/instance/service-accounts/default/token";
    return [
      googleServer(`http://${host}`, { proxy: null }),
      { method: "GET", path, headers: { "metadata-flavor": "Google" } },
    ];
  }
  try {
    const file = credentialFile.parse(JSON.parse(text.toString()));
    const { origin, pathname, search } = new URL(file.token_uri);
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    return [
      googleServer(origin),
      { method: "POST", path: pathname + search, headers, body: new URLSearchParams(grantOf(file, scope)).toString() },
    ];
  } catch {
    throw new Problem(
      "InvalidCredentials",
      "the Google credentials are not a service_account or authorized_user file.",
    );
  }
}

/** @param file absent for the application default credentials. */
export function googleTokens(file: Buffer | undefined, scope: string): () => Promise<string> {
  async function signIn() {
    const { body, code } = await askGoogle(...tokenRequest(file ?? (await defaultFile()), scope));
    const reply = tokenReply.safeParse(body).data;
    if (!reply) throw kmsProblem("signing in to Google", code, "Check the credentials.");
    return reply;
  }
  const current = cached(signIn, ({ expires_in }) => Date.now() + (expires_in - RENEW_BEFORE_SECONDS) * 1000);
  return async () => (await current()).access_token;
}
