// The requests by which Google trades one token for another.
import * as z from "zod";
import { Problem } from "../../problem.ts";
import type { Token } from "../identity.ts";
import { tokenFor, type Exchange, type LoginCall } from "../service.ts";

export const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
export const ACCOUNT_ANNOTATION = "iam.gke.io/gcp-service-account";
export const TOKEN_REQUEST_SECONDS = 900;

export interface GoogleLogin {
  /** The server that gives the token. */
  url: string;
  identity: unknown;
  logIn: (exchange: Exchange) => Promise<Token>;
}

/** Only the operator's environment can move an API, by the variable that gcloud reads. */
export const endpointOf = (api: string, host = `${api}.googleapis.com`): string =>
  process.env[`CLOUDSDK_API_ENDPOINT_OVERRIDES_${api.toUpperCase()}`] || `https://${host}`;

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number().optional() });
const impersonationReply = z.object({ accessToken: z.string().min(1), expireTime: z.string() });

export async function accessToken(exchange: Exchange, url: string, call: LoginCall): Promise<Token> {
  const reply = await exchange(url, call, tokenReply);
  return tokenFor(reply.access_token, reply.expires_in);
}

export const tokenExchange = (audience: string, token: string, type = "urn:ietf:params:oauth:token-type:jwt") => ({
  grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
  requested_token_type: "urn:ietf:params:oauth:token-type:access_token",
  subject_token_type: type,
  subject_token: token,
  audience,
  scope: SCOPE,
});

/** A service account's path in the IAM Credentials API. */
export function accountPath(email: string): string {
  if (/^\w[\w.@-]*$/.test(email)) return `/v1/projects/-/serviceAccounts/${email}`;
  throw new Problem("InvalidSpec", "a Google service account must be such as app@shop.iam.gserviceaccount.com.");
}

/** Trades a token for that of a service account, if one is named. */
export async function impersonate(exchange: Exchange, token: Token, email: string | undefined, seconds?: number) {
  if (!email) return token;
  const call = {
    name: "GenerateAccessToken",
    path: `${accountPath(email)}:generateAccessToken`,
    headers: { authorization: `Bearer ${token.value}` },
    json: { scope: [SCOPE], lifetime: seconds && `${seconds}s` },
    cure: `The identity needs the role roles/iam.workloadIdentityUser on ${email}`,
  };
  const reply = await exchange(endpointOf("iamcredentials"), call, impersonationReply);
  return { value: reply.accessToken, expires: Date.parse(reply.expireTime) || undefined };
}
