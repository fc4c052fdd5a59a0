// An AWS identity, as a subject token for Google.
import * as z from "zod";
import { Problem } from "../../problem.ts";
import type { Keys } from "../aws/account.ts";
import { CALLER_IDENTITY, signForSts, stsHost } from "../aws/proof.ts";
import type { Environment } from "../connection.ts";
import { parseFile } from "./credentials.ts";
import { askForText } from "./metadata.ts";

const instanceKeys = z.object({ AccessKeyId: z.string(), SecretAccessKey: z.string(), Token: z.string() });

export async function awsSubjectToken(keys: Keys, region: string, audience: string): Promise<string> {
  const host = stsHost(region);
  const headers = { "x-goog-cloud-target-resource": audience };
  const signed = await signForSts(keys, region, { host, headers, query: CALLER_IDENTITY });
  return encodeURIComponent(
    JSON.stringify({
      url: `https://${host}?${new URLSearchParams(CALLER_IDENTITY).toString()}`,
      method: "POST",
      headers: signed.map(([name, value]) => ({ key: name === "authorization" ? "Authorization" : name, value })),
    }),
  );
}

/**
 * The operator's keys and region as Google's libraries find them: in variables, or else at the instance's metadata
 * server. AWS's own chain could lead to another role.
 */
export async function operatorsAwsKeys(environment: Environment): Promise<[Keys, region: string]> {
  const { env } = process;
  const server = (env.AWS_EC2_METADATA_SERVICE_ENDPOINT || "http://169.254.169.254").replace(/\/$/, "");
  let session: string | undefined;
  async function ask(path: string) {
    if (env.AWS_EC2_METADATA_DISABLED === "true")
      throw new Problem("LoginFailed", "the operator has no AWS keys or region, and AWS_EC2_METADATA_DISABLED is set.");
    const start = { method: "PUT", headers: { "x-aws-ec2-metadata-token-ttl-seconds": "300" }, direct: true };
    session ??= await askForText(`${server}/latest/api/token`, start, environment);
    const request = { headers: { "x-aws-ec2-metadata-token": session }, direct: true };
    return askForText(`${server}/latest/meta-data/${path}`, request, environment);
  }
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || (await ask("placement/region"));
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId && secretAccessKey)
    return [{ accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN }, region];
  const role = await ask("iam/security-credentials/");
  const reply = Buffer.from(await ask(`iam/security-credentials/${encodeURIComponent(role)}`));
  const keys = parseFile(instanceKeys, reply, "the instance's metadata server gave no AWS keys. Check its role.");
  return [{ accessKeyId: keys.AccessKeyId, secretAccessKey: keys.SecretAccessKey, sessionToken: keys.Token }, region];
}
