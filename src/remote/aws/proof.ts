// A signed GetCallerIdentity request. Whoever is given it can send it to AWS, and so learn who signed it.
import { STSClient } from "@aws-sdk/client-sts";
import type { Keys } from "./account.ts";
import { checkRegion } from "./identity.ts";
import "./version-notice.ts";

export const CALLER_IDENTITY = { Action: "GetCallerIdentity", Version: "2011-06-15" };
/** The SDK adds it, and AWS's other clients do not send it to STS. */
const CHECKSUM = "x-amz-content-sha256";

export function stsHost(region: string): string {
  checkRegion(region, "the AWS region");
  return `sts.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
}

interface Unsigned {
  host: string;
  headers: Record<string, string>;
  query?: Record<string, string>;
  body?: string;
}

/** All the headers of the signed POST. Nothing is sent. */
export async function signForSts(keys: Keys, region: string, { host, headers, query = {}, body }: Unsigned) {
  const client = new STSClient({ region, credentials: { ...keys }, defaultsMode: "standard" });
  const request = { method: "POST", protocol: "https:", hostname: host, path: "/", query, body };
  const signer = await client.config.signer();
  const signed = await signer.sign(
    { ...request, headers: { host, ...headers } },
    { signingService: "sts", unsignableHeaders: new Set([CHECKSUM]) },
  );
  client.destroy();
  return Object.entries(signed.headers).filter(([name]) => name !== CHECKSUM);
}
