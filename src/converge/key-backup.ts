// The backup that the operator keeps under --key-backup-recipient: a ConfigMap with one age file for each Secret.
import { createHash } from "node:crypto";
import type { DataObject, ObjectMeta } from "../kube/objects.ts";
import { isMirror, JOURNAL_LABEL, LEASES_PREFIX, type Guard, type KeyRule } from "./guard.ts";
import { RECORD } from "./record.ts";

/** A Secret to keep in the backup. */
export interface BackupItem {
  /** What the entry is of, from `subjectOfKey` or `subjectOfSecret`. */
  subject: string;
  /** Changes when the Secret must be saved again. It must give nothing of a value away. */
  version: string;
  /** How many entries of this subject are kept. */
  keep: number;
  /** Called only if the backup lacks this version. */
  secret(): Promise<DataObject>;
}

/** Only the leader may save. A failure to save rejects. */
export interface KeyBackup {
  /** Has all key material of the namespace saved as it changes. */
  cover(namespace: string): void;
  /** Leaves these Secrets to the feature, which calls `save` for them itself. */
  leave(rule: KeyRule): void;
  /** Whether the backup has some version of the subject. */
  has(subject: string): boolean;
  /** Resolves once the backup has the item, to true if it had to be written. */
  save(item: BackupItem): Promise<boolean>;
  /** The same for a Secret as it is, as before its public key is published. */
  saveSecret(secret: DataObject): Promise<boolean>;
}

/**
 * A journal is gone in a moment, and a ServiceAccount's token is of no use in another cluster. Tenants decide how many
 * ledgers of leases there are, so those could fill the ConfigMap and keep the next key out.
 */
export function belongsInBackup(guard: Guard, secret: ObjectMeta): boolean {
  const { name, labels = {}, annotations = {} } = secret;
  if (JOURNAL_LABEL in labels || name.startsWith(LEASES_PREFIX) || isMirror(secret)) return false;
  return !("kubernetes.io/service-account.name" in annotations) && guard.isKeyMaterial(secret);
}

/** Its owner makes it again, and would refuse a restored copy as someone else's. */
export const isMadeByFeature = ({ annotations = {}, ownerReferences = [] }: ObjectMeta): boolean =>
  RECORD in annotations && ownerReferences.length > 0;

/** Published when the backup's ConfigMap changes. */
export const BACKUP_TOPIC = "key-backup";

const KEY_SUBJECT = "sealing-key_";

export const subjectOfKey = (fingerprint: string): string =>
  KEY_SUBJECT + Buffer.from(fingerprint.slice("SHA256:".length), "base64").toString("hex", 0, 16);

export const isSubjectOfKey = (subject: string): boolean => subject.startsWith(KEY_SUBJECT);

/** A ConfigMap's key has at most 253 characters, so a long name is cut and told apart by its hash. */
export function subjectOfSecret(namespace: string, name: string): string {
  const short =
    name.length <= 128 ? name : name.slice(0, 112) + createHash("sha256").update(name).digest("hex").slice(0, 16);
  return `secret_${namespace}_${short}`;
}

export interface BackupEntry {
  /** Its key in the ConfigMap. */
  name: string;
  serial: number;
  /** Of the item's version, the recipients and `file`. */
  digest: string;
  /** The Secret as JSON, in age's text form. */
  file: string;
}

export const entryName = (subject: string, serial: number, digest: string): string =>
  `${subject}_${serial}_${digest}.age`;

/** Whether a text has the name of an entry in it. */
export const namesAnEntry = (text: string): boolean => /\b(sealing-key|secret)_\S+_\d+_[\da-f]{16}\.age\b/.test(text);

/** The entries of a backup's data by subject, newest first. */
export function entriesOf(data: Record<string, string> = {}): Map<string, BackupEntry[]> {
  const subjects = new Map<string, BackupEntry[]>();
  for (const [name, file] of Object.entries(data)) {
    const [, subject, serial, digest] = /^(.+)_(\d{1,15})_([\da-f]+)\.age$/.exec(name) ?? [];
    if (!subject || !digest) continue;
    const entries = [...(subjects.get(subject) ?? []), { name, serial: Number(serial), digest, file }];
    subjects.set(
      subject,
      entries.sort((a, b) => b.serial - a.serial),
    );
  }
  return subjects;
}
