import { X509Certificate, type KeyObject } from "node:crypto";
import { isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import type { DataObject, ObjectMeta } from "../../kube/objects.ts";
import { fingerprintOf } from "./cipher.ts";
import { PrivateKey } from "./private-key.ts";

/** A key as it is stored in the cluster. */
export interface SealingKey {
  secret: ObjectMeta;
  privateKey: PrivateKey;
  publicKey: KeyObject;
  /** PEM. */
  certificate: string;
  notBefore: number;
  notAfter: number;
}

/** Any other value of the label retires a key. The legacy key is known by its name, and has no label. */
export function isActive({ name, labels }: ObjectMeta, prefix: string): boolean {
  const label = labels?.[SEALING_KEY_LABEL];
  return label === undefined ? name === prefix : label === "active";
}

/** Reads a key's Secret, or says why it is not a usable key. */
export function readKeySecret({ metadata, data }: DataObject, onDecrypt?: () => void): SealingKey | string {
  if (isMirror(metadata)) return "it is a mirror, and a mirror is never loaded as a key";
  const privateKey = PrivateKey.fromPem(Buffer.from(data?.["tls.key"] ?? "", "base64"), onDecrypt);
  if (!privateKey) return "tls.key is not an RSA private key in PEM";
  try {
    const certificate = new X509Certificate(Buffer.from(data?.["tls.crt"] ?? "", "base64"));
    const { publicKey, validFrom, validTo } = certificate;
    if (fingerprintOf(publicKey) !== privateKey.fingerprint) return "tls.crt is not the certificate of tls.key";
    return {
      secret: metadata,
      privateKey,
      publicKey,
      certificate: certificate.toString(),
      notBefore: Date.parse(validFrom),
      notAfter: Date.parse(validTo),
    };
  } catch {
    return "tls.crt is not a certificate in PEM";
  }
}
