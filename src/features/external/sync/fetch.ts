import { hold } from "../../../budget/current.ts";
import type { LiveState } from "../../../converge/request.ts";
import { Problem } from "../../../problem.ts";
import { createAnnotation, listIn, OPTIONAL_KEYS, rotateOf } from "../api/annotations.ts";
import type { DataFromEntry, Find, RemoteRef } from "../api/external-secret.ts";
import { within } from "../api/read.ts";
import { EXTERNAL_SECRETS } from "../api/resources.ts";
import { acceptsCorrections, meaningChanged } from "../corrections.ts";
import { decode } from "../values/decode.ts";
import { checkKeys, convertKeys, rewriteKeys, type Values } from "../values/keys.ts";
import type { SyncContext } from "./context.ts";
import { Creator, type Entry } from "./create.ts";
import { BAD_ANNOTATION } from "./create-options.ts";
import { generate } from "./generate.ts";
import { leftOver } from "./inherited.ts";
import { readNote, type Note, type Output } from "./note.ts";
import { Reader, type Located } from "./reader.ts";

const READS_AT_ONCE = 8;
const MAX_OMISSIONS = 5;

const predatesCorrections = ({ previous }: LiveState): boolean =>
  previous?.recorded === true && !readNote(previous.content.note).corrected;

export interface Fetched {
  values: Values;
  /** Some generated values are not among them, because the Secret holds those only in another form. */
  incomplete: boolean;
  /** The values of the entries that are not generators. */
  stored: Values;
  /** The keys whose values a generator has just made. */
  newKeys: Set<string>;
  /** In a preview: a credential would be issued, and not even the names of its keys are known. */
  isUnknownNew: boolean;
  /** Whether an entry was left out because it is optional. */
  spared: boolean;
  /** Whether an entry that is there gave no value, and is allowed to. */
  mayBeEmpty: boolean;
  note: Note;
  /** When restarts must stop waiting, because a credential that was replaced ends. Infinity if none was. */
  restartBy: number;
}

type Treatment = Pick<RemoteRef, "conversionStrategy" | "decodingStrategy" | "nullBytePolicy">;

function treat(value: Buffer, { decodingStrategy, nullBytePolicy }: Treatment): Buffer {
  const decoded = decode(value, decodingStrategy);
  hold(128 + decoded.length);
  if (nullBytePolicy === "Fail" && decoded.includes(0))
    throw new Problem("InvalidValue", "the value holds a NUL byte, and nullBytePolicy is Fail.");
  return decoded;
}

async function shape(raw: Values, { rewrite = [], extract, find }: DataFromEntry): Promise<Values> {
  const treatment: Treatment = extract ?? find ?? {};
  const named = rewrite.length > 0 ? rewriteKeys(raw, rewrite) : convertKeys(raw, treatment.conversionStrategy);
  const shaped: Values = new Map();
  for (const [key, value] of checkKeys(await named, false))
    shaped.set(key, await within(`key "${key}"`, () => treat(value, treatment)));
  return shaped;
}

/** Gathers an ExternalSecret's values. Later entries win: `dataFrom` in order, then `data` in order. */
export class Fetcher {
  readonly #reader: Reader;
  readonly #optional: string[];
  #spared = false;
  #mayBeEmpty = false;
  #wouldCreate = false;

  constructor(
    private readonly sync: SyncContext,
    private readonly state: LiveState,
  ) {
    this.#reader = new Reader(sync);
    this.#optional = listIn(sync.object, OPTIONAL_KEYS) ?? [];
  }

  /** Set if the Secret may hold what release 0.1.0 read, and the reads so far have gone another way than it did. */
  get unacceptedCorrection(): Problem | undefined {
    const [correction] = this.#reader.noticed("corrections");
    const { object } = this.sync;
    // With no Secret, nothing says which release made the earlier syncs. That matters only before a value is made.
    const mayPredate = this.#wouldCreate && !this.state.previous && object.status?.refreshTime;
    const applies = correction && (predatesCorrections(this.state) || mayPredate) && !acceptsCorrections(object);
    return applies ? meaningChanged(correction) : undefined;
  }

  async fetch(): Promise<Fetched> {
    const { context, object, spec, created } = this.sync;
    const entries = await this.#locate();
    const note: Note = { rotated: rotateOf(object) ?? readNote(this.state.previous?.content.note).rotated };
    const beforeCreating = () => {
      this.#wouldCreate = true;
      if (this.unacceptedCorrection) throw new Problem("Missing", "a value is missing, and is not created.");
    };
    if (created.asked)
      note.origins = await new Creator(this.sync, this.#reader, this.state).ensure(entries, beforeCreating);
    const { single, parts, stored } = await this.#fromStores(entries);
    if (!predatesCorrections(this.state) || this.#reader.noticed("corrections").length > 0) note.corrected = true;
    for (const omission of this.#reader.noticed("omissions").slice(0, MAX_OMISSIONS))
      context.runtime.events.warning(EXTERNAL_SECRETS, object, "LeftOut", `find left out a match: ${omission}`);

    // Generators run last, so that no credential is issued for a sync that then fails.
    const uncopied: Output[] = [];
    const made = new Set<Buffer>();
    let restartBy = Infinity;
    const dataFrom = [...(spec.dataFrom ?? []).entries()];
    for (const [index, entry] of dataFrom) {
      const source = entry.sourceRef?.generatorRef;
      if (!source) continue;
      await within(`dataFrom[${index}]`, async () => {
        const output = await generate(this.sync, entry, source, this.state, stored);
        const shaped = await shape(output.values, entry);
        this.#mayBeEmpty ||= output.values.size === 0;
        parts.set(entry, shaped);
        (note.generated ??= []).push(output.generation);
        restartBy = Math.min(restartBy, output.restartBy ?? Infinity);
        if (output.incomplete) uncopied.push(output);
        if (output.isNew) for (const value of shaped.values()) made.add(value);
      });
    }
    if (created.asked) note.made = created.settle(readNote(this.state.previous?.content.note));

    const others = new Map([...dataFrom.flatMap(([, entry]) => [...(parts.get(entry) ?? [])]), ...single]);
    const values = new Map(others);
    for (const { generation, isNew } of uncopied) {
      const kept = leftOver(this.sync, generation, this.state.previous?.content ?? { data: others }, others);
      generation.keys = [...kept.keys()];
      for (const [key, value] of kept) values.set(key, value);
      if (isNew) for (const value of kept.values()) made.add(value);
    }
    return {
      values,
      stored,
      newKeys: new Set([...values].filter(([, value]) => made.has(value)).map(([key]) => key)),
      isUnknownNew: uncopied.some(({ isNew }) => isNew),
      incomplete: uncopied.length > 0,
      spared: this.#spared,
      mayBeEmpty: this.#mayBeEmpty,
      note,
      restartBy,
    };
  }

  /** The values of the entries that are not generators. Nothing is created. */
  async readStores(): Promise<Values> {
    return (await this.#fromStores(await this.#locate())).stored;
  }

  async #locate(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const [index, { secretKey, remoteRef, sourceRef }] of (this.sync.spec.data ?? []).entries()) {
      const located = await this.#reader.locate(`data[${index}] (${secretKey})`, remoteRef, sourceRef?.storeRef);
      entries.push({ ...located, secretKey, optional: this.#optional.includes(secretKey) });
    }
    return entries;
  }

  async #fromStores(entries: readonly Entry[]) {
    const single = await this.#data(entries);
    const parts = new Map<DataFromEntry, Values>();
    for (const [index, entry] of (this.sync.spec.dataFrom ?? []).entries()) {
      if (entry.extract) parts.set(entry, await this.#extract(`dataFrom[${index}]`, entry, entry.extract));
      if (entry.find) parts.set(entry, await this.#find(`dataFrom[${index}]`, entry, entry.find));
    }
    return { single, parts, stored: new Map([...parts.values(), single].flatMap((part) => [...part])) };
  }

  async #data(entries: readonly Entry[]): Promise<Values> {
    const values: Values = new Map();
    for (const [index, entry] of entries.entries()) {
      if (index % READS_AT_ONCE === 0)
        await Promise.allSettled(entries.slice(index, index + READS_AT_ONCE).map((next) => this.#reader.secret(next)));
      const value = await this.#reader.value(entry);
      if (value) values.set(entry.secretKey, await within(entry.label, () => treat(value, entry.ref)));
      else if (!(await this.#mayLack("data", entry, entry.optional))) throw await this.#reader.absence(entry);
    }
    return values;
  }

  async #extract(place: string, entry: DataFromEntry, ref: RemoteRef): Promise<Values> {
    const located = await this.#reader.locate(place, ref, entry.sourceRef?.storeRef);
    const secret = await this.#reader.secret(located);
    const fields = await within(located.label, () => secret?.fields(ref.property));
    if (fields?.size === 0) this.#mayBeEmpty ||= this.#optional.includes(ref.key);
    if (fields) return within(located.label, () => shape(fields, entry));
    if (await this.#mayLack("extract", located, this.#optional.includes(ref.key))) return new Map();
    throw this.#uncreatable(await this.#reader.absence(located));
  }

  async #find(place: string, entry: DataFromEntry, query: Find): Promise<Values> {
    const store = await this.#reader.store(entry.sourceRef?.storeRef);
    const label = `${place} under "${query.path ?? ""}"`;
    if (!store.provider.find)
      throw new Problem("Unsupported", `${label}: ${store.id} cannot list its secrets. Name each one.`);
    const found = await within(label, () => this.#reader.find(store, query));
    const optional = this.#optional.includes(query.path || "/");
    const [omission] = store.provider.remarks?.omissions ?? [];
    // An empty result could have the Secret deleted.
    if (found?.size === 0 && omission)
      throw new Problem("InvalidValue", `${label}: every match was left out. ${omission}`);
    if (found?.size === 0) this.#mayBeEmpty ||= optional;
    if (found)
      return within(label, async () =>
        shape(store.provider.convertsFoundNames ? await this.#converted(found, entry) : found, entry),
      );
    const key = query.path ?? "";
    const deleted = store.provider.countsAsDeleted?.({ entry: "find", key, onlyProperty: false });
    if (this.#goesOn(optional, deleted)) return new Map();
    throw this.#uncreatable(
      new Problem("Missing", `${label}: there is no secret there. Put one there, or correct the path.`),
    );
  }

  async #converted(found: Values, { find, rewrite }: DataFromEntry): Promise<Values> {
    const converted = await convertKeys(found, find?.conversionStrategy);
    if (rewrite?.length && [...found.keys()].some((name) => !converted.has(name)))
      this.#reader.remarks.corrections.add(
        'a rewrite now sees converted names, such as "_a_b" for "/a/b". Match those.',
      );
    return converted;
  }

  async #mayLack(entry: "data" | "extract", located: Located, optional: boolean): Promise<boolean> {
    const { key, version, metadataPolicy } = located.ref;
    const onlyProperty = (await this.#reader.secret(located)) !== undefined;
    const absence = { entry, key, version, metadata: metadataPolicy === "Fetch", onlyProperty };
    return this.#goesOn(optional, located.store.provider.countsAsDeleted?.(absence));
  }

  /** Whether the sync goes on without something that is truly absent. */
  #goesOn(optional: boolean, deleted = false): boolean {
    this.#spared ||= optional;
    return optional || (deleted && this.sync.spec.target.deletionPolicy !== "Retain");
  }

  #uncreatable(absence: Problem): Problem {
    const { created, object } = this.sync;
    if (!created.asked) return absence;
    const message = `${absence.message} Nothing is created: dataFrom names no key.`;
    created.fail(createAnnotation(object) === "true" ? "ErrorCreating" : BAD_ANNOTATION, message);
    return new Problem(absence.reason, message);
  }
}
