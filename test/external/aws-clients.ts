import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SSM } from "@aws-sdk/client-ssm";
import { STS } from "@aws-sdk/client-sts";

/** The test's own view of the emulator. */
export function awsClients(endpoint, region, credentials = { accessKeyId: "test", secretAccessKey: "test" }) {
  const settings = { endpoint, region, credentials };
  return {
    secrets: new SecretsManager(settings),
    parameters: new SSM(settings),
    async asRole(RoleArn) {
      const { AccessKeyId, SecretAccessKey, SessionToken } = (
        await new STS(settings).assumeRole({ RoleArn, RoleSessionName: "test" })
      ).Credentials;
      return awsClients(endpoint, region, {
        accessKeyId: AccessKeyId,
        secretAccessKey: SecretAccessKey,
        sessionToken: SessionToken,
      });
    },
  };
}
