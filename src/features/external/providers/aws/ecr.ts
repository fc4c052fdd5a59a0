import { ECRClient, GetAuthorizationTokenCommand, type AuthorizationData } from "@aws-sdk/client-ecr";
import type { Connection } from "../provider.ts";
import { openAccount } from "./account.ts";
import type { AwsIdentity } from "./definition.ts";

export async function authorize(identity: AwsIdentity, connection: Connection): Promise<AuthorizationData | undefined> {
  const account = await openAccount(identity, connection);
  const ask = () => account.client("ECR", ECRClient).send(new GetAuthorizationTokenCommand({}));
  return (await account.call("ecr:GetAuthorizationToken", ask))?.authorizationData?.[0];
}
