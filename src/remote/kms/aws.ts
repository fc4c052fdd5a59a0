import { KMS } from "@aws-sdk/client-kms";
import { Problem } from "../../problem.ts";
import { Account, assumeRole, defaultChain, type Keys } from "../aws/account.ts";
import { ProxyProblem } from "../network.ts";
import { KMS_TIMEOUT_MS, kmsProblem, type Kms } from "./kms.ts";

const NOT_OUR_CIPHERTEXT = ["InvalidCiphertextException", "IncorrectKeyException"];

interface AwsKey {
  keyID: string;
  /** By default, that of `keyID` if it is an ARN. */
  region?: string | undefined;
  /** The ARN of a role to assume first. */
  role?: string | undefined;
  /** A URL, in place of the region's own. */
  endpoint?: string | undefined;
  /** Refuses to unwrap what another key wrapped, even if the identity may use that key too. */
  onlyThisKey?: boolean;
}

/** @param keys absent for the SDK's default chain. */
export function awsKms({ keyID, region: stated, role, endpoint, onlyThisKey }: AwsKey, keys?: Keys): Kms {
  const region = stated || (keyID.startsWith("arn:") ? keyID.split(":")[3] : undefined) || "";
  // The region becomes part of a host name.
  if (!/^[a-z0-9-]{1,40}$/.test(region))
    throw new Problem("InvalidConfig", "awskms needs a region such as eu-west-1, or a keyID that is an ARN.");
  const environment = { timeoutMs: KMS_TIMEOUT_MS, measure: <T>(_: string, _call: string, ask: () => T) => ask() };
  const account = new Account(region, environment, 2, (self) => {
    const base = keys ? () => Promise.resolve(keys) : defaultChain(self);
    return role ? assumeRole(self, base, { RoleArn: role, RoleSessionName: "sealwright" }) : base;
  });
  const client = new KMS({ ...account.settings("KMS"), ...(endpoint && { endpoint }) });
  const fail = (action: string) => (error?: unknown) => {
    const problem = account.noteFailure(`kms:${action}`, error);
    // An error that is a Problem already comes from assuming the role.
    if (error instanceof Problem) throw new Problem("KmsError", error.message);
    if (problem instanceof ProxyProblem) throw new Problem("KmsError", problem.message);
    const { code, name } = (error ?? {}) as NodeJS.ErrnoException;
    throw kmsProblem(`AWS kms:${action}`, code ?? name, "Check the key, the region and the credentials' rights.");
  };

  return {
    async wrap(Plaintext, EncryptionContext) {
      const reply = await client.encrypt({ KeyId: keyID, Plaintext, EncryptionContext }).catch(fail("Encrypt"));
      return Buffer.from(reply.CiphertextBlob ?? fail("Encrypt")());
    },
    async generate(NumberOfBytes) {
      const failed = fail("GenerateDataKey");
      const { Plaintext, CiphertextBlob } = await client.generateDataKey({ KeyId: keyID, NumberOfBytes }).catch(failed);
      if (Plaintext?.length !== NumberOfBytes || !CiphertextBlob) return failed();
      return { key: Buffer.from(Plaintext), wrapped: Buffer.from(CiphertextBlob) };
    },
    // By default no KeyId is sent, so that values outlive the moving of an alias.
    unwrap: (CiphertextBlob, EncryptionContext) =>
      client.decrypt({ CiphertextBlob, EncryptionContext, KeyId: onlyThisKey ? keyID : undefined }).then(
        ({ Plaintext }) => Buffer.from(Plaintext ?? fail("Decrypt")()),
        (error: unknown) => (NOT_OUR_CIPHERTEXT.includes((error as Error).name) ? undefined : fail("Decrypt")(error)),
      ),
  };
}
