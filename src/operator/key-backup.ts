// Keeps the ConfigMap of --key-backup-recipient. The operator cannot read it, so it only ever adds to it.
import { createHash } from "node:crypto";
import type { Job, ReconcileResult } from "../converge/controller.ts";
import { problemOf } from "../converge/errors.ts";
import { BACKUP_CONFIG_MAP, type KeyRule } from "../converge/guard.ts";
import {
  BACKUP_TOPIC,
  belongsInBackup,
  entriesOf,
  entryName,
  isMadeByFeature,
  subjectOfSecret,
  type BackupEntry,
  type BackupItem,
  type KeyBackup,
} from "../converge/key-backup.ts";
import { RECORD } from "../converge/record.ts";
import { RepairLimiter } from "../converge/repair-limiter.ts";
import type { Runtime } from "../converge/runtime.ts";
import { encryptWithAge, faultyRecipient } from "../formats/age-files.ts";
import type { Cache } from "../kube/cache.ts";
import { CONFIG_MAPS, keyOf, SECRETS, type DataObject, type ObjectMeta } from "../kube/objects.ts";
import { COPIES } from "../manifests/secret.ts";
import { Problem } from "../problem.ts";

/** Earlier versions outlive a mistaken edit, or a new key store under an old name. */
const VERSIONS_KEPT = 5;
/** A config can make a Secret key material with no event on the Secret. */
const RECHECK_MS = 60_000;
const CONFIG_MAP_BYTES = 2 ** 20;

/** What is needed to make the Secret again in another cluster. */
function portable({ metadata: { namespace, name, labels, annotations = {} }, type, immutable, data }: DataObject) {
  const kept = Object.entries(annotations).filter(([key]) => !COPIES.includes(key) && key !== RECORD);
  const metadata = { namespace, name, labels, annotations: Object.fromEntries(kept) };
  return { apiVersion: "v1", kind: "Secret", metadata, type, immutable, data };
}

class BackupKeeper implements KeyBackup {
  readonly #place;
  readonly #configMap: Cache<DataObject>;
  readonly #secrets = new Map<string, Cache>();
  readonly #left: KeyRule[] = [];
  readonly #limiter = new RepairLimiter();
  readonly #controller;
  #entries = new Map<string, BackupEntry[]>();
  /** The Secrets, each with its resourceVersion, that the ConfigMap as it is now is known to hold. */
  #saved = new Set<string>();
  #lastSave: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly runtime: Runtime,
    private readonly recipients: readonly string[],
  ) {
    const { namespace } = runtime;
    this.#place = { namespace, name: BACKUP_CONFIG_MAP };
    const fieldSelector = `metadata.name=${BACKUP_CONFIG_MAP}`;
    this.#configMap = runtime.watch(CONFIG_MAPS, { namespaces: [namespace], fieldSelector });
    this.#configMap.onChange(({ next }) => {
      this.#entries = entriesOf(next?.data);
      this.#saved = new Set();
      runtime.topics.publish(BACKUP_TOPIC);
    });
    this.#controller = runtime.control({ kind: "KeyBackup", reconcile: (job) => this.#reconcile(job) });
    this.#controller.enqueue(keyOf(this.#place));
    this.cover(namespace);
  }

  cover(namespace: string): void {
    if (this.#secrets.has(namespace)) return;
    const { runtime } = this;
    const isServed = runtime.namespaces?.includes(namespace) ?? true;
    const cache = isServed
      ? runtime.metadata(SECRETS)
      : runtime.watch(SECRETS, { namespaces: [namespace], metadataOnly: true });
    this.#secrets.set(namespace, cache);
    cache.onChange(({ next }) => {
      if (next?.metadata.namespace === namespace && this.#belongs(next.metadata))
        this.#controller.enqueue(keyOf(this.#place));
    });
  }

  leave(rule: KeyRule): void {
    this.#left.push(rule);
  }

  has(subject: string): boolean {
    return this.#entries.has(subject);
  }

  save(item: BackupItem): Promise<boolean> {
    const saving = this.#lastSave.then(() => this.#write(item));
    this.#lastSave = saving.catch(() => undefined);
    return saving;
  }

  async saveSecret(secret: DataObject): Promise<boolean> {
    const { namespace = "", name } = secret.metadata;
    const subject = subjectOfSecret(namespace, name);
    const version = await this.runtime.installKey.digest(`backup ${subject}`, JSON.stringify(secret.data ?? {}));
    return this.save({ subject, version, keep: VERSIONS_KEPT, secret: () => Promise.resolve(secret) });
  }

  #belongs(secret: ObjectMeta): boolean {
    return belongsInBackup(this.runtime.guard, secret) && !this.#left.some((rule) => rule(secret));
  }

  async #reconcile(job: Job): Promise<ReconcileResult> {
    job.dependsOn(BACKUP_TOPIC);
    job.after(RECHECK_MS);
    // The record key is made on first use. Made now, it is in the backup before anything is encrypted with it.
    await this.runtime.installKey.get();
    const [saved, written] = [this.#saved, [] as string[]];
    let problem: Problem | undefined;
    for (const [namespace, cache] of this.#secrets)
      for (const { metadata } of [...cache.values(namespace)]) {
        const id = `${keyOf(metadata)}@${metadata.resourceVersion ?? ""}`;
        if (saved.has(id) || !this.#belongs(metadata)) continue;
        try {
          const secret = await this.runtime.client.get<DataObject>(SECRETS, metadata);
          if (secret && !isMadeByFeature(secret.metadata) && (await this.saveSecret(secret)))
            written.push(keyOf(metadata));
          saved.add(id);
        } catch (error) {
          problem ??= problemOf(error);
        }
      }
    if (problem) return { state: "failed", problem };
    return { state: "ready", did: written.length > 0 ? `backed up ${written.join(", ")}` : undefined };
  }

  /** It covers the file too, so that a damaged entry is replaced. */
  #digestOf(version: string, file: string): string {
    const parts = JSON.stringify([version, this.recipients.toSorted(), file]);
    return createHash("sha256").update(parts).digest("hex").slice(0, 16);
  }

  async #write(item: BackupItem): Promise<boolean> {
    const { subject, version, keep } = item;
    const live = this.#configMap.get(this.#place);
    const entries = this.#entries.get(subject) ?? [];
    const [newest] = entries;
    if (newest && newest.digest === this.#digestOf(version, newest.file)) return false;
    const title = `ConfigMap "${keyOf(this.#place)}"`;
    if (this.#limiter.delay(subject + version) > 0)
      throw new Problem(
        "Contested",
        `something keeps changing ${title}. Installs in one namespace need the same --key-backup-recipient.`,
      );

    const file = await encryptWithAge(JSON.stringify(portable(await item.secret())), this.recipients);
    const added = { [entryName(subject, (newest?.serial ?? 0) + 1, this.#digestOf(version, file))]: file };
    const dropped = Object.fromEntries(entries.slice(keep - 1).map(({ name }) => [name, null]));
    const data = { ...dropped, ...added };
    if (JSON.stringify({ ...live?.data, ...data }).length > CONFIG_MAP_BYTES)
      throw new Problem(
        "BackupFull",
        `${title} has no room for ${subject}. Keep a copy of it, delete the keys that are no longer needed, and delete it.`,
      );
    const { client } = this.runtime;
    this.#configMap.observe(
      await (live
        ? client.patch(CONFIG_MAPS, this.#place, { metadata: { resourceVersion: live.metadata.resourceVersion }, data })
        : client.create(CONFIG_MAPS, { metadata: this.#place, data: added })),
    );
    this.#limiter.count(subject + version);
    return true;
  }
}

export async function keepKeyBackup(runtime: Runtime, recipients: readonly string[]): Promise<KeyBackup> {
  const faulty = await faultyRecipient(recipients);
  if (faulty)
    throw new Error(`--key-backup-recipient: ${faulty} is not an age public key. Check it for a typing mistake.`);
  return new BackupKeeper(runtime, recipients);
}
