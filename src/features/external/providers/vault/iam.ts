// Vault's AWS method. Vault sends our signed request to STS, which says who signed it.
import { openAccount } from "../../../../remote/aws/account.ts";
import { CALLER_IDENTITY, signForSts, stsHost } from "../../../../remote/aws/proof.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Proof } from "./proof.ts";
import type { IamAuth } from "./schema.ts";

const GLOBAL_REGION = "us-east-1";

const base64 = (text: string) => Buffer.from(text).toString("base64");

export async function iamProof(auth: IamAuth, connection: Connection): Promise<Proof> {
  const { vaultRole, vaultAwsIamServerID: serverId, role, externalID } = auth;
  const region = auth.region || GLOBAL_REGION;
  const sessionName = "external-secrets-provider-vault";
  const account = await openAccount(
    { region, role, externalID: externalID || undefined, auth, sessionName },
    connection,
  );
  const request = {
    host: region === GLOBAL_REGION ? "sts.amazonaws.com" : stsHost(region),
    body: new URLSearchParams(CALLER_IDENTITY).toString(),
    headers: {
      "content-type": "application/x-www-form-urlencoded; charset=utf-8",
      ...(serverId && { "x-vault-aws-iam-server-id": serverId }),
    },
  };
  return {
    identity: ["iam", vaultRole, serverId, account.instance],
    async body() {
      const headers = await signForSts(await account.keys(), region, request);
      return {
        role: vaultRole,
        iam_http_request_method: "POST",
        iam_request_url: base64(`https://${request.host}/`),
        iam_request_body: base64(request.body),
        iam_request_headers: base64(JSON.stringify(Object.fromEntries(headers.map(([name, text]) => [name, [text]])))),
      };
    },
  };
}
