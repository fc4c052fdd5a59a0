// The Secret that holds a curve25519 provider's keys.
import { createHash } from "node:crypto";
import { KEY_MATERIAL } from "../../converge/guard.ts";
import { managersOf } from "../../converge/managed-fields.ts";
import type { DataObject, ObjectMeta } from "../../kube/objects.ts";
import { isTrackingLabel } from "../../kube/tracking.ts";
import { Problem } from "../../problem.ts";
import { KEY_BYTES, newKeyPair, publicKeyOf, type KeyPair } from "./cipher.ts";

export const CHECKSUM = "keyStoreCheckSum";

function checksumOf(data: Record<string, string>): string {
  const hash = createHash("blake2b512");
  for (const name of Object.keys(data).sort()) hash.update(name).update(Buffer.from(data[name] ?? "", "base64"));
  return hash.digest("hex");
}

/** The tracking labels that a key store got from its config. Those that a deployer applied to it are not among them. */
export function inheritedTrackingLabels({ metadata }: DataObject): string[] {
  const isInherited = (label: string) =>
    managersOf(metadata, "labels", label).every((manager) => /^(sealwright$|secreter)/.test(manager));
  return Object.keys(metadata.labels ?? {}).filter((label) => isTrackingLabel(label) && isInherited(label));
}

/** It has no owner and no deployer's labels, so that nothing but its own deletion can destroy the key. */
export function newKeyStore({ namespace, name, labels: wanted = {} }: ObjectMeta): DataObject {
  const labels = Object.fromEntries(Object.entries(wanted).filter(([label]) => !isTrackingLabel(label)));
  const { privateKey, publicKey } = newKeyPair();
  const data = { privateKeys: privateKey.toString("base64"), publicKeys: publicKey.toString("base64") };
  const metadata = { namespace, name, labels: { ...labels, [KEY_MATERIAL]: "key-store" } };
  return { metadata: { ...metadata, annotations: { [CHECKSUM]: checksumOf(data) } }, type: "Opaque", data };
}

const damaged = ({ metadata }: DataObject, how: string) =>
  new Problem("KeyStoreDamaged", `key store "${metadata.name}" ${how}. Restore it from a backup.`);

/** The first pair is the one that is published. */
export function readKeyStore(store: DataObject): [KeyPair, ...KeyPair[]] {
  const publicKeys = Buffer.from(store.data?.publicKeys ?? "", "base64");
  const privateKeys = Buffer.from(store.data?.privateKeys ?? "", "base64");
  const pair = (index: number): KeyPair => ({
    publicKey: publicKeys.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES),
    privateKey: privateKeys.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES),
  });
  const count = publicKeys.length / KEY_BYTES;
  if (count < 1 || !Number.isInteger(count) || privateKeys.length !== publicKeys.length)
    throw damaged(store, "does not hold 32-byte keys in publicKeys and privateKeys");
  return [pair(0), ...Array.from({ length: count - 1 }, (_, index) => pair(index + 1))];
}

/** Stricter than decryption, which tries whatever is there: what is encrypted for a wrong public key is lost. */
export function keyToPublish(store: DataObject): string {
  const [{ publicKey, privateKey }] = readKeyStore(store);
  if (store.metadata.annotations?.[CHECKSUM] !== checksumOf(store.data ?? {}))
    throw damaged(store, `does not match its ${CHECKSUM} annotation`);
  if (!publicKeyOf(privateKey).equals(publicKey))
    throw damaged(store, "has a public key that is not its private key's");
  return publicKey.toString("hex");
}
