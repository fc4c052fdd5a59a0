import { X509Certificate, type KeyObject } from "node:crypto";
import { BACKUP_CONFIG_MAP, isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import type { DataObject, ObjectMeta } from "../../kube/objects.ts";
import { fingerprintOf } from "./cipher.ts";
import { PrivateKey } from "./private-key.ts";

/** On a key's Secret: when `keys backup` last saved it. */
export const BACKED_UP = "sealwright.dev/backed-up";

/** What a key's Secret shows even while it is wrapped. */
export interface CertifiedKey {
  secret: ObjectMeta;
  fingerprint: string;
  publicKey: KeyObject;
  /** PEM. */
  certificate: string;
  notBefore: number;
  notAfter: number;
}

/** A key that can decrypt. */
export interface SealingKey extends CertifiedKey {
  privateKey: PrivateKey;
}

export const storedKeyOf = ({ data }: DataObject): Buffer => Buffer.from(data?.["tls.key"] ?? "", "base64");

export const withStoredKey = (secret: DataObject, key: string | Buffer): DataObject => ({
  ...secret,
  data: { ...secret.data, "tls.key": Buffer.from(key).toString("base64") },
});

/** A wrapped key is JSON, where a key in the clear is PEM. */
export const isWrapped = (secret: DataObject): boolean => /^\s*\{/.test(storedKeyOf(secret).toString("latin1", 0, 16));

/** Any other value of the label retires a key. The legacy key is known by its name, and has no label. */
export function isActive({ name, labels }: ObjectMeta, prefix: string): boolean {
  const label = labels?.[SEALING_KEY_LABEL];
  return label === undefined ? name === prefix : label === "active";
}

/** Reads the public half of a key's Secret, or says why it cannot be read. */
export function readCertificate({ metadata, data }: DataObject): CertifiedKey | string {
  try {
    const certificate = new X509Certificate(Buffer.from(data?.["tls.crt"] ?? "", "base64"));
    const { publicKey, validFrom, validTo } = certificate;
    return {
      secret: metadata,
      fingerprint: fingerprintOf(publicKey),
      publicKey,
      certificate: certificate.toString(),
      notBefore: Date.parse(validFrom),
      notAfter: Date.parse(validTo),
    };
  } catch {
    return "tls.crt is not a certificate in PEM";
  }
}

/** Reads the Secret of a key in the clear, or says why it is not a usable key. */
export function readKeySecret(secret: DataObject, onDecrypt?: () => void): SealingKey | string {
  if (isMirror(secret.metadata)) return "it is a mirror, and a mirror is never loaded as a key";
  const privateKey = PrivateKey.fromPem(storedKeyOf(secret), onDecrypt);
  if (!privateKey) return "tls.key is not an RSA private key in PEM";
  const key = readCertificate(secret);
  if (typeof key === "string") return key;
  return key.fingerprint === privateKey.fingerprint
    ? { ...key, privateKey }
    : "tls.crt is not the certificate of tls.key";
}

/** The Event on a new key's Secret. */
export const creationEvent = (isBackedUp: boolean): [reason: string, message: string] => [
  "SealingKeyCreated",
  `a new sealing key was made, which earlier backups lack. ${isBackedUp ? `Copy the ConfigMap ${BACKUP_CONFIG_MAP} again.` : "Back it up with: sealwright keys backup FILE"}`,
];
