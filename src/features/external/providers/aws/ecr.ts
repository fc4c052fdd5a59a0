import { ECRClient, GetAuthorizationTokenCommand, type AuthorizationData } from "@aws-sdk/client-ecr";
import { openAccount } from "../../../../remote/aws/account.ts";
import type { AwsIdentity } from "../../../../remote/aws/identity.ts";
import type { Connection } from "../../../../remote/connection.ts";

export async function authorize(identity: AwsIdentity, connection: Connection): Promise<AuthorizationData | undefined> {
  const account = await openAccount(identity, connection);
  const ask = () => account.client("ECR", ECRClient).send(new GetAuthorizationTokenCommand({}));
  return (await account.call("ecr:GetAuthorizationToken", ask))?.authorizationData?.[0];
}
