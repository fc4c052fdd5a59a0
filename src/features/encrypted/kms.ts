import type { Kms } from "../../remote/kms/kms.ts";
import type { GcpKms, ProviderSpec, SecretKeyRef } from "./schema.ts";

/** Nothing, if the Secret lacks the key. As in secreter, the process's own identity is then used. */
export type ReadCredential = (ref: SecretKeyRef) => Promise<Buffer | undefined>;

function resourceNameOf({ projectID, locationID, keyRingID, cryptoKeyID, cryptoKeyVersion }: GcpKms): string {
  const key = `projects/${projectID}/locations/${locationID}/keyRings/${keyRingID}/cryptoKeys/${cryptoKeyID}`;
  return cryptoKeyVersion ? `${key}/cryptoKeyVersions/${cryptoKeyVersion}` : key;
}

/** What secreter binds a value's inner encryption to. */
export const boxContextOf = ({ gcpkms }: ProviderSpec): Buffer => Buffer.from(gcpkms ? resourceNameOf(gcpkms) : "");

/**
 * A KMS provider's key under each of its credentials. Without `read`, under the process's own identity.
 * @param pem the published key of an asymmetric provider, which only encrypting needs.
 */
export function connectors(
  { awskms, gcpkms }: ProviderSpec,
  read?: ReadCredential,
  pem?: string,
): (() => Promise<Kms>)[] {
  const listed = <T>(credentials: T[] = []) => (read && credentials.length > 0 ? credentials : [undefined]);
  const value = (source?: { secretKeyRef: SecretKeyRef }) => source && read?.(source.secretKeyRef);
  if (gcpkms)
    return listed(gcpkms.credentials).map(
      (file) => async () =>
        (await import("../../remote/kms/gcp.ts")).gcpKms({ name: resourceNameOf(gcpkms), pem }, await value(file)),
    );
  if (!awskms) return [];
  return listed(awskms.credentials).map((pair) => async () => {
    const accessKeyId = (await value(pair?.accessKeyID))?.toString().trim();
    const secretAccessKey = (await value(pair?.secretAccessKey))?.toString().trim();
    const { awsKms } = await import("../../remote/kms/aws.ts");
    return awsKms(awskms, accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined);
  });
}
