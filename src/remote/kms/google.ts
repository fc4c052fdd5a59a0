// Access tokens for Cloud KMS, from a credential file or from the metadata server.
import * as z from "zod";
import { cached } from "../../kube/cached.ts";
import { Problem } from "../../problem.ts";
import { defaultFile, grantOf, keyFile, METADATA_HEADERS, metadataServer, TOKEN_PATH } from "../google/credentials.ts";
import { Server, type Request } from "../http.ts";
import { ProxyProblem } from "../network.ts";
import { KMS_TIMEOUT_MS, kmsProblem } from "./kms.ts";

const RENEW_BEFORE_SECONDS = 120;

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

function tokenRequest(text: Buffer | undefined, scope: string): [Server, Request] {
  if (!text) {
    return [
      googleServer(metadataServer(), { proxy: null }),
      { method: "GET", path: TOKEN_PATH, headers: METADATA_HEADERS },
    ];
  }
  try {
    const file = keyFile.parse(JSON.parse(text.toString()));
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
