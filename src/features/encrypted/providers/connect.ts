import type { ProviderSpec, SecretKeyRef } from "../schema.ts";
import type { Kms } from "./kms.ts";

/** Nothing, if the Secret lacks the key. As in secreter, the process's own identity is then used. */
export type ReadCredential = (ref: SecretKeyRef) => Promise<Buffer | undefined>;

/** A KMS provider's key under each of its credentials in turn. Without `read`, under the process's own identity. */
export function connectors({ awskms, gcpkms }: ProviderSpec, read?: ReadCredential): (() => Promise<Kms>)[] {
  const listed = <T>(credentials: T[] = []) => (read && credentials.length > 0 ? credentials : [undefined]);
  const value = (source?: { secretKeyRef: SecretKeyRef }) => source && read?.(source.secretKeyRef);
  if (gcpkms)
    return listed(gcpkms.credentials).map(
      (file) => async () => (await import("./gcp.ts")).gcpKms(gcpkms, await value(file)),
    );
  if (!awskms) return [];
  return listed(awskms.credentials).map((pair) => async () => {
    const accessKeyId = (await value(pair?.accessKeyID))?.toString().trim();
    const secretAccessKey = (await value(pair?.secretAccessKey))?.toString().trim();
    const { awsKms } = await import("./aws.ts");
    return awsKms(awskms, accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined);
  });
}
