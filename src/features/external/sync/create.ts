// Create if missing. A value goes into the store first; the Secret is then filled from what the store holds.
import { isUtf8 } from "node:buffer";
import { problemOf } from "../../../converge/errors.ts";
import type { LiveState } from "../../../converge/request.ts";
import { Problem } from "../../../problem.ts";
import { WriteRefused } from "../../../remote/connection.ts";
import { CREATE_KEYS, createAnnotation, ROTATE } from "../api/annotations.ts";
import { within } from "../api/read.ts";
import type { Creation } from "../providers/provider.ts";
import { isAskedToRotate, type SyncContext } from "./context.ts";
import { BAD_ANNOTATION, createOptionsOf, type CreateOptions } from "./create-options.ts";
import { lossActionFor, type LossAction } from "./loss.ts";
import { readNote, type ValueOrigin } from "./note.ts";
import type { Located, Reader } from "./reader.ts";
import { isRotatable } from "./rotatable.ts";
import { hidesValues } from "./template.ts";

/** Each lost race means that another writer has won one, so only a crowd on one path needs many. */
const MAX_RACES = 20;

export interface Entry extends Located {
  secretKey: string;
  /** Whether the sync goes on without it. */
  optional: boolean;
}

/** Creates what an ExternalSecret lacks, and keeps its `Created` condition. */
export class Creator {
  readonly #recorded: ValueOrigin[] | undefined;
  /** The entries whose values this sync wrote to the store. */
  readonly #made = new Set<Entry>();

  constructor(
    private readonly sync: SyncContext,
    private readonly reader: Reader,
    private readonly state: LiveState,
  ) {
    this.#recorded = readNote(state.previous?.content.note).origins;
  }

  /**
   * Resolves with the origin of each value, for the Secret's record.
   * @param beforeCreating throws to prevent it.
   */
  async ensure(entries: readonly Entry[], beforeCreating: () => void): Promise<ValueOrigin[]> {
    // The mount is noted before the values are read. The other way round, a rebuild in between would pass for a deletion.
    const places = new Map<Entry, Awaited<ReturnType<Creation["origin"]>> | undefined>();
    const look = async (entry: Entry) => {
      const { creation } = entry.store.provider;
      places.set(
        entry,
        "refused" in creation ? undefined : await creation.origin(entry.ref.key).catch(() => undefined),
      );
    };
    for (const entry of entries) await look(entry);

    const absent = await this.#absent(entries);
    if (absent.length > 0) {
      beforeCreating();
      await this.#create(absent).catch((error: unknown) => {
        const { reason, message } = problemOf(error);
        this.sync.created.fail(reason === BAD_ANNOTATION ? reason : "ErrorCreating", message);
        throw error;
      });
      for (const entry of absent) await look(entry);
    }

    const note = readNote(this.state.previous?.content.note);
    const { object } = this.sync;
    const rotated = entries.filter(
      (entry) =>
        isAskedToRotate(this.sync, note) &&
        !absent.includes(entry) &&
        isRotatable(object, note, entry.secretKey, entry.ref),
    );
    if (rotated.length > 0) await this.#rotate(rotated);

    const origins: ValueOrigin[] = [];
    for (const entry of entries) {
      const value = await this.reader.value(entry);
      if (!value) continue;
      const { server = "", mount = "" } = places.get(entry) ?? {};
      const origin = { key: entry.ref.key, property: entry.ref.property ?? "", path: entry.path, server, mount };
      const digest = await this.#digest(origin, value);
      const recorded = this.#recordedFor(entry);
      // Another entry may read the same value.
      const isMadeNow = [...this.#made].some(
        ({ path, ref }) => path === entry.path && ref.property === entry.ref.property,
      );
      const isSame = recorded?.digest === digest || rotated.includes(entry);
      const made = isMadeNow || (isSame ? recorded?.made : recorded?.made && false);
      origins.push({ ...origin, digest, made });
    }
    return origins;
  }

  #recordedFor({ path, ref }: Entry): ValueOrigin | undefined {
    return this.#recorded?.find((origin) => origin.path === path && origin.property === (ref.property ?? ""));
  }

  /** Replaces the values that are still those of the last sync, so a rotation that was cut short does not make two. */
  async #rotate(entries: readonly Entry[]): Promise<void> {
    const options = createOptionsOf(this.sync.object);
    for (const entry of entries)
      await within(entry.label, () => {
        entry.store.checkCreation(entry.path);
        if (creationOf(entry).replaces) return;
        const cure = `Change the value there yourself, and remove ${ROTATE}`;
        throw new Problem("Unsupported", `${entry.store.id} cannot replace a value by check-and-set. ${cure}.`);
      });
    const unchanged = async (among: readonly Entry[]) => {
      const found: Entry[] = [];
      for (const entry of among) {
        const [recorded, value] = [this.#recordedFor(entry), await this.reader.value(entry)];
        if (recorded && value && (await this.#digest(recorded, value)) === recorded.digest) found.push(entry);
      }
      return found;
    };
    for (const path of new Set(entries.map((entry) => entry.path))) {
      const here = entries.filter((entry) => entry.path === path);
      await this.#write(
        () => unchanged(here),
        () => options.generate(),
      );
    }
  }

  async #absent(entries: readonly Entry[]): Promise<Entry[]> {
    const absent: Entry[] = [];
    for (const entry of entries) if (!(await this.reader.value(entry))) absent.push(entry);
    return absent;
  }

  async #create(absent: readonly Entry[]): Promise<void> {
    const { object, created } = this.sync;
    const enabled = createAnnotation(object) === "true";
    const options = createOptionsOf(object, this.sync.context.options.onLoss);
    const wanted: Entry[] = [];
    for (const entry of absent) {
      const obstacle = enabled ? obstacleTo(entry, options) : 'the create annotation is not "true"';
      if (!obstacle) wanted.push(entry);
      else if (!entry.optional) {
        const { message } = await this.reader.absence(entry);
        throw new Problem(enabled ? "Missing" : BAD_ANNOTATION, `${message} Nothing is created: ${obstacle}.`);
      }
    }

    // Every entry is judged before anything is written.
    const actions = new Map<Entry, LossAction>();
    for (const entry of wanted) actions.set(entry, await within(entry.label, () => this.#action(entry, options)));
    const lost = [...actions].filter(
      ([, next]) => next.action === "restore" || (next.action === "generate" && next.lost),
    );
    for (const [{ label }, { action }] of lost) {
      const what =
        action === "restore"
          ? "the store was rebuilt, so the Secret's value is written back"
          : "the value was deleted, so a new one is made";
      await created.recreating(`${label}: ${what}.`);
    }

    if (wanted.length > 0) await created.creating();

    const valueFor = (entry: Entry) => {
      const action = actions.get(entry);
      return action?.action === "restore" ? action.value : options.generate();
    };
    for (const path of new Set(wanted.map((entry) => entry.path))) {
      const here = wanted.filter((entry) => entry.path === path);
      for (const entry of await this.#write(() => this.#absent(here), valueFor)) {
        const action = actions.get(entry);
        if (action?.action === "generate" && action.lost) this.sync.context.metrics.countRemade();
        if (action?.action === "restore") this.#made.delete(entry);
      }
    }
  }

  async #action(entry: Entry, { onLoss }: CreateOptions): Promise<LossAction> {
    const { store, path, ref, secretKey } = entry;
    store.checkCreation(path);
    const here = { ...(await creationOf(entry).origin(ref.key)), path };
    const candidates = this.#recorded?.filter(({ property }) => property === (ref.property ?? "")) ?? [];
    const recorded = candidates.find((origin) => origin.path === path) ?? candidates.find(({ key }) => key === ref.key);

    const data = this.state.live?.data ?? new Map<string, Buffer>();
    let proven: string | undefined;
    for (const value of data.values()) {
      if (recorded && isUtf8(value) && (await this.#digest(recorded, value)) === recorded.digest)
        proven = value.toString();
    }
    const ours = this.state.previous?.content.data.size ?? 0;
    const mayHold = data.has(secretKey) || (ours > 0 && hidesValues(this.sync.spec.target.template));
    // A list of origins that lacks this one shows the entry to be new, unless its key was filled some other way.
    const isNew =
      this.#recorded !== undefined && !recorded && !(data.has(secretKey) && this.sync.spec.dataFrom?.length);
    const action = lossActionFor({ here, recorded, proven, onLoss, held: proven !== undefined || (mayHold && !isNew) });
    if (action.action !== "report") return action;
    const cure = "Put the value back in the store, or delete the Secret to have a new one made";
    throw new Problem(
      "Lost",
      `the value is missing. Nothing is created, because the Secret holds one and ${action.why}. ${cure}.`,
    );
  }

  /** Adds one path's values in one write. Whoever loses a race takes the winner's. Resolves with the entries that we wrote. */
  async #write(toWrite: () => Promise<Entry[]>, valueFor: (entry: Entry) => string): Promise<Entry[]> {
    const written: Entry[] = [];
    let label = "";
    for (let race = 0; race < MAX_RACES; race++) {
      const absent = await toWrite();
      const [first] = absent;
      if (!first) return written;
      ({ label } = first);
      const together = absent.filter(({ store }) => store === first.store);
      const values = new Map(together.map((entry) => [entry.ref.property ?? "", valueFor(entry)]));
      if (values.has("") && values.size > 1) {
        throw new Problem(
          "InvalidSpec",
          `${first.label}: entries want both the whole value and a property of it, so neither is created.`,
        );
      }
      const won = await within(first.label, () =>
        Promise.resolve()
          .then(() => creationOf(first).add(first.ref.key, values))
          .catch((error: unknown) => {
            throw error instanceof WriteRefused
              ? new Problem("NotRun", "the missing value would be created in the store.")
              : error;
          }),
      );
      if (won) this.sync.created.made(together.map(({ label }) => label));
      for (const entry of won ? together : []) {
        written.push(entry);
        this.#made.add(entry);
      }
      this.reader.forget(first.path);
    }
    throw new Problem("Contested", `${label}: other writers keep changing the secret. This is tried again.`);
  }

  #digest({ server, mount, path, property }: Omit<ValueOrigin, "digest">, value: Buffer): Promise<string> {
    const place = JSON.stringify(["origin", this.sync.job.namespace, server, mount, path, property]);
    return this.sync.context.runtime.installKey.digest(place, value);
  }
}

function creationOf({ store }: Entry): Creation {
  const { creation } = store.provider;
  if ("refused" in creation) throw new Problem("Unsupported", `${creation.refused}.`);
  return creation;
}

function obstacleTo({ ref, store, secretKey }: Entry, options: CreateOptions): string | undefined {
  const { creation } = store.provider;
  if (!options.covers(secretKey)) return `${CREATE_KEYS} does not list it`;
  if ("refused" in creation) return creation.refused;
  if (ref.version) return "the entry pins a version";
  if (ref.metadataPolicy === "Fetch") return "the entry reads metadata";
  if (!ref.property && !creation.wholeValues) return "the entry has no property, so it names no key";
  return undefined;
}
