import { DecryptCommand, GenerateDataKeyCommand, KMSClient } from "@aws-sdk/client-kms";
import { Problem } from "../../../converge/problem.ts";
import { KEY_BYTES } from "../cipher.ts";
import type { AwsKms } from "../schema.ts";
import { KMS_TIMEOUT_MS, kmsProblem, type Kms } from "./kms.ts";

// The SDK is bundled, so its notice about the Node version that later releases need is of no use to anyone.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

const NOT_OUR_CIPHERTEXT = ["InvalidCiphertextException", "IncorrectKeyException"];

/** @param keys absent for the SDK's default chain. */
export function awsKms(
  { keyID, region: stated }: AwsKms,
  keys?: { accessKeyId: string; secretAccessKey: string },
): Kms {
  const region = stated || (keyID.startsWith("arn:") ? keyID.split(":")[3] : undefined) || "";
  // The region becomes part of a host name.
  if (!/^[a-z0-9-]{1,40}$/.test(region))
    throw new Problem("InvalidConfig", "awskms needs a region such as eu-west-1, or a keyID that is an ARN.");
  const client = new KMSClient({
    region,
    credentials: keys,
    requestHandler: { connectionTimeout: KMS_TIMEOUT_MS, requestTimeout: KMS_TIMEOUT_MS, throwOnRequestTimeout: true },
  });
  const failure = (action: string, error: unknown) => {
    const { code, name } = error as NodeJS.ErrnoException;
    return kmsProblem(`AWS kms:${action}`, code ?? name, "Check the key, the region and the credentials' rights.");
  };

  return {
    context: Buffer.alloc(0),
    async newDataKey() {
      const command = new GenerateDataKeyCommand({ KeyId: keyID, NumberOfBytes: KEY_BYTES });
      const { Plaintext, CiphertextBlob } = await client.send(command).catch((error: unknown) => {
        throw failure("GenerateDataKey", error);
      });
      if (Plaintext?.length !== KEY_BYTES || !CiphertextBlob) throw failure("GenerateDataKey", {});
      return { key: Buffer.from(Plaintext), wrapped: Buffer.from(CiphertextBlob) };
    },
    async unwrap(wrapped) {
      try {
        // Without a KeyId, as secreter asks, so that values outlive the moving of an alias.
        const { Plaintext } = await client.send(new DecryptCommand({ CiphertextBlob: wrapped }));
        return Plaintext && Buffer.from(Plaintext);
      } catch (error) {
        if (NOT_OUR_CIPHERTEXT.includes((error as Error).name)) return undefined;
        throw failure("Decrypt", error);
      }
    },
  };
}
