import { GetSessionTokenCommand, STSClient, type GetSessionTokenRequest } from "@aws-sdk/client-sts";
import * as z from "zod";
import { Problem } from "../../problem.ts";
import type { Connection } from "../connection.ts";
import { openAccount } from "./account.ts";
import type { AwsIdentity } from "./identity.ts";

const keys = z.object({
  AccessKeyId: z.string(),
  SecretAccessKey: z.string(),
  SessionToken: z.string(),
  Expiration: z.date(),
});

export async function sessionKeys(identity: AwsIdentity, input: GetSessionTokenRequest, connection: Connection) {
  const account = await openAccount(identity, connection);
  const ask = () => account.client("STS", STSClient).send(new GetSessionTokenCommand(input));
  // No policy can deny this call, so the usual advice would mislead.
  const reply = await account.call("sts:GetSessionToken", ask, "AccessDenied");
  if (!reply)
    throw new Problem("Denied", "AWS refused a session token. It needs long-term keys, and any tokenCode must be new.");
  const parsed = keys.safeParse(reply.Credentials);
  if (parsed.success) return parsed.data;
  throw new Problem("InvalidReply", "sts:GetSessionToken gave no credentials. Check the endpoint and any proxy.");
}
