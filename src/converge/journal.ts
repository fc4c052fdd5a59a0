import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Client } from "../kube/client.ts";
import { ApiError, hasStatus } from "../kube/errors.ts";
import type { Log } from "../kube/log.ts";
import { SECRETS, type DataObject, type ManagedFieldsEntry, type ObjectMeta } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import { JOURNAL_LABEL, JOURNAL_PREFIX, KEY_MATERIAL } from "./guard.ts";
import { restoreManagers, survivingManagers } from "./managed-fields.ts";
import { RECORD } from "./record.ts";
import { decodeTarget, describe, encodeTarget, nameOf, resourceOf, type Target, type TargetName } from "./target.ts";

/** All that is needed to finish a recreation. It is stored, so a change to it needs a new `v`. */
interface JournalEntry {
  v: 1;
  target: TargetName;
  old: { uid?: string | undefined; resourceVersion?: string | undefined };
  next: DataObject;
  fieldManager: string;
  managers: ManagedFieldsEntry[];
}

const ENTRY_KEY = "journal.json.gz";

/**
 * Deletes and makes again what Kubernetes will not update. The replacement is saved in a Secret of the operator's
 * first, because a placeholder, a foreign key or a generated value exists nowhere else.
 */
export class Journal {
  /** Journals that may exist, by name, with the attempt to finish each if one is under way. */
  readonly #open = new Map<string, Promise<unknown> | undefined>();

  constructor(
    private readonly client: Client,
    private readonly log: Log,
    private readonly home: { namespace: string; install: string },
    private readonly isStillWanted: (replacement: Target) => Promise<boolean>,
  ) {}

  /** Resolves with the new object. Rejects with 409 if someone else changed the target meanwhile. */
  async recreate(live: Target, replacement: Target, fieldManager: string): Promise<DataObject> {
    const target = nameOf(live);
    const { uid, resourceVersion, creationTimestamp, generation, managedFields, ...metadata } = replacement.metadata;
    const next = encodeTarget({ ...replacement, metadata });
    // Validation and admission come before storage, so AlreadyExists means that the real create will pass.
    await this.client.create(resourceOf(target.kind), next, { dryRun: true, fieldManager }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
    const managers = survivingManagers(encodeTarget(live), next, fieldManager);
    const entry: JournalEntry = { v: 1, target, old: { uid, resourceVersion }, next, fieldManager, managers };
    const name = journalName(target);
    const created = await this.#exclusively(name, async () => {
      const journal = await this.client.create<DataObject>(SECRETS, {
        metadata: {
          name,
          namespace: this.home.namespace,
          labels: { [KEY_MATERIAL]: "journal", [JOURNAL_LABEL]: this.home.install },
        },
        data: { [ENTRY_KEY]: gzipSync(JSON.stringify(entry)).toString("base64") },
      });
      return this.#finish(journal, entry, encodeTarget(live));
    });
    if (!created) throw new ApiError(409, "Conflict", `${describe(target)} changed while it was being recreated.`);
    return created;
  }

  /** Finishes this target's recreation, if one was cut short. Resolves with whether there was one to look for. */
  async settle(target: TargetName): Promise<boolean> {
    const name = this.#open.size > 0 ? journalName(target) : "";
    if (!this.#open.has(name)) return false;
    await this.#replay(name);
    return true;
  }

  /** Learns which journals an earlier leader left. No target may be written before this has succeeded. */
  async discover(): Promise<void> {
    const labelSelector = `${JOURNAL_LABEL}=${this.home.install}`;
    for (const { metadata } of await this.client.list(SECRETS, {
      namespace: this.home.namespace,
      labelSelector,
      metadataOnly: true,
    }))
      this.notice(metadata);
  }

  /** Takes up this Secret if it is a journal. A former leader that was frozen can still write one when it thaws. */
  notice({ namespace, name, labels }: ObjectMeta): void {
    const isJournal = namespace === this.home.namespace && labels?.[JOURNAL_LABEL] === this.home.install;
    if (isJournal && !this.#open.has(name)) this.#open.set(name, undefined);
  }

  /** Tries each open journal once. A placeholder that is gone has no object left to ask for it. */
  async replayAll(): Promise<void> {
    for (const name of [...this.#open.keys()])
      await this.#replay(name).catch((error: unknown) => {
        const why = error instanceof ApiError || error instanceof Problem ? error.message : "internal error";
        this.log.warn({ journal: name }, `a recreation is unfinished and will be tried again: ${why}`);
      });
  }

  async #replay(name: string): Promise<void> {
    while (this.#open.get(name)) await this.#open.get(name)?.catch(() => undefined);
    if (!this.#open.has(name)) return;
    await this.#exclusively(name, async () => {
      const journal = await this.client.get<DataObject>(SECRETS, { namespace: this.home.namespace, name });
      if (!journal) return;
      const entry = readEntry(journal);
      const { target, old, next } = entry;
      const current = await this.client.get(resourceOf(target.kind), target);
      const unreplaced = !current || current.metadata.uid === old.uid;
      if (unreplaced && !(await this.isStillWanted(decodeTarget(target.kind, next))))
        await this.client.delete(SECRETS, journal);
      else await this.#finish(journal, entry, current);
    });
  }

  async #exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
    const attempt = work().then(
      (result) => {
        this.#open.delete(name);
        return result;
      },
      (error: unknown) => {
        this.#open.set(name, undefined);
        throw error;
      },
    );
    this.#open.set(name, attempt);
    return attempt;
  }

  /** Takes up the steps wherever they stopped. Resolves with nothing if the target went another way. */
  async #finish(
    journal: DataObject,
    entry: JournalEntry,
    found: DataObject | undefined,
  ): Promise<DataObject | undefined> {
    const { target, old, next, fieldManager, managers } = entry;
    const resource = resourceOf(target.kind);
    let current = found;
    if (current && current.metadata.uid === old.uid) {
      // The old object is deleted only as it was seen. If it has changed, no delete of ours can land on it any more.
      const deleted = this.client.delete(resource, { metadata: { ...next.metadata, ...old } });
      current = await deleted.then(
        () => undefined,
        async (error: unknown) => {
          if (hasStatus(error, 409)) return this.client.get(resource, target);
          // A refusal leaves the old object in place, and the journal would only repeat it.
          if (hasStatus(error, 400, 403, 422)) await this.client.delete(SECRETS, journal);
          throw error;
        },
      );
    }
    current ??= await this.client.create(resource, next, { fieldManager }).catch((error: unknown) => {
      if (hasStatus(error, 404) || (error instanceof ApiError && error.reason === "NamespaceTerminating"))
        return undefined;
      throw error;
    });
    const isReplacement =
      current?.metadata.uid !== old.uid &&
      current?.metadata.annotations?.[RECORD] === next.metadata.annotations?.[RECORD];
    if (current && isReplacement && managers.length > 0) {
      const metadata = {
        resourceVersion: current.metadata.resourceVersion,
        managedFields: restoreManagers(current.metadata, managers),
      };
      current = await this.client.patch<DataObject>(resource, target, { metadata }, { fieldManager });
    }
    await this.client.delete(SECRETS, journal);
    return isReplacement ? current : undefined;
  }
}

function journalName({ kind, namespace, name }: TargetName): string {
  return JOURNAL_PREFIX + createHash("sha256").update(`${kind}/${namespace}/${name}`).digest("hex").slice(0, 32);
}

function readEntry({ metadata, data }: DataObject): JournalEntry {
  try {
    const entry = JSON.parse(gunzipSync(Buffer.from(data?.[ENTRY_KEY] ?? "", "base64")).toString()) as
      JournalEntry | { v: 0 };
    if (entry.v === 1 && journalName(entry.target) === metadata.name) return entry;
  } catch {
    // Reported below, without the parser's text.
  }
  throw new Problem(
    "JournalUnreadable",
    `the journal Secret "${metadata.name}" cannot be read. Save it, then delete it.`,
  );
}
