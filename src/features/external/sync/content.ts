// What an ExternalSecret wants in its Secret.
import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import type { Content } from "../../../converge/desired.ts";
import { problemOf } from "../../../converge/errors.ts";
import { hasTrackingMarks } from "../../../converge/metadata.ts";
import type { LiveState, Previous } from "../../../converge/request.ts";
import { Problem } from "../../../problem.ts";
import { OPTIONAL_KEYS, rotateOf } from "../api/annotations.ts";
import { targetKindOf } from "../support.ts";
import { checkKeys, type Values } from "../values/keys.ts";
import { choose } from "./choice.ts";
import type { SyncContext } from "./context.ts";
import { noted, withRestartDeadline } from "./ends.ts";
import { Fetcher, type Fetched } from "./fetch.ts";
import { generatorEntries, inherited } from "./generate.ts";
import { digestsOf, renderAroundUnknown } from "./inherited.ts";
import { lacksCopy, readNote, writeNote } from "./note.ts";
import { asStrings, hidesValues, randomKeysIn, renderTemplate, type Outputs } from "./template.ts";
import { CREATED_BY, createdBy, DATA_HASH, hasValidHash, MANAGED } from "./upstream.ts";

export interface Resolution {
  content: Content | "delete" | "keep";
  /** Whether the stores were read. */
  fetched: boolean;
}

function marked({ object, spec }: SyncContext, content: Content): Content {
  const { [CREATED_BY]: _creator, ...labels } = content.labels ?? {};
  const { [DATA_HASH]: _hash, ...annotations } = content.annotations ?? {};
  const owner = spec.target.creationPolicy === "Owner" && { [CREATED_BY]: createdBy(object.metadata) };
  return { ...content, annotations, labels: { ...labels, [MANAGED]: "true", ...owner } };
}

/** The content as it stands, signed anew: for a takeover, or after the install's key was lost. */
export async function carriedOver(sync: SyncContext, state: LiveState, previous: Previous): Promise<Resolution> {
  const { spec, schedule } = sync;
  const { content, intact } = previous;
  const note = readNote(content.note);
  if (!previous.recorded) Object.assign(note, { corrected: true, rotated: rotateOf(sync.object) });
  const sources = [...generatorEntries(spec).values()];
  if (sources.length > 0 && (!intact || (lacksCopy(note) && !note.held))) {
    // The stores show which keys are not the generators'. A takeover does not wait for a store that is down.
    const isUnclear = hidesValues(spec.target.template) || spec.dataFrom?.some(({ extract, find }) => extract ?? find);
    const reading = isUnclear && schedule.policy !== "once" ? new Fetcher(sync, state).readStores() : undefined;
    const stored = await reading?.catch(() => undefined);
    const isFetched = (key: string) => stored?.has(key) || spec.data?.some(({ secretKey }) => secretKey === key);
    const keys = [...content.data.keys()].filter((key) => !isFetched(key));
    note.generated ??= sources.map((source) => inherited(sync, source));
    for (const generation of note.generated) if (!generation.sealed) generation.keys ??= keys;
    Object.assign(note, await digestsOf(sync, content.data, stored));
  }
  return { content: marked(sync, { ...content, note: writeNote(note) }), fetched: false };
}

/** The same values, with what has become of their leases. */
export function restated({ custody }: SyncContext, { content }: Previous): Resolution {
  return { content: noted(content, custody.restate(readNote(content.note))), fetched: false };
}

/** @param due whether the policy, or a credential's end, asks for a sync. If not, the Secret or its inputs changed. */
export async function resolveContent(sync: SyncContext, state: LiveState, due: boolean): Promise<Resolution> {
  const { job, spec, schedule, now } = sync;
  const { live, previous, recreate } = state;
  if (!live || !previous) return fetchContent(sync, state);
  const frozenForMs = schedule.allowedFrom(now) - now;
  const choice = choose({
    due,
    policy: schedule.policy,
    frozen: frozenForMs > 0,
    immutable: live.immutable && spec.target.immutable === true && recreate !== "always",
    orphan: spec.target.creationPolicy === "Orphan",
    tracked: !spec.target.template && hasTrackingMarks(previous.content),
    dataUnchanged: previous.content.data.size > 0 && hasValidHash(live),
    record: previous,
  });
  if (choice === "fetch") return fetchContent(sync, state);
  if (choice === "carryOver") return carriedOver(sync, state, previous);
  if (frozenForMs > 0) job.after(frozenForMs);
  const { content } = choice === "keep" ? { content: choice } : await fetchContent(sync, state);
  if (typeof content === "string") return { content: "keep", fetched: false };
  const { data, note } = previous.content;
  return { content: { ...noted(content, readNote(note)), data, note }, fetched: false };
}

export async function fetchContent(sync: SyncContext, state: LiveState): Promise<Resolution> {
  const fetcher = new Fetcher(sync, state);
  const resolution = await contentFrom(sync, state, fetcher).catch((error: unknown) => {
    const correction = fetcher.unacceptedCorrection;
    throw correction
      ? new Problem(correction.reason, `${correction.message} As it is, ${problemOf(error).message}`)
      : error;
  });
  const { content } = resolution;
  const correction = fetcher.unacceptedCorrection;
  const held = state.previous?.content.data ?? new Map();
  if (correction && content !== "keep" && (content === "delete" || !isDeepStrictEqual(content.data, held)))
    throw correction;
  return resolution;
}

async function contentFrom(sync: SyncContext, state: LiveState, fetcher: Fetcher): Promise<Resolution> {
  const { creationPolicy, deletionPolicy, immutable, template } = sync.spec.target;
  const { previous } = state;
  const fetched = await fetcher.fetch();
  const { values, stored, incomplete, spared, mayBeEmpty, note } = fetched;
  const empty = values.size === 0 && !incomplete;
  const retains = empty && deletionPolicy === "Retain" && !spared;
  if (retains && mayBeEmpty && previous?.content.data.size) return { content: "keep", fetched: true };
  if (retains && !mayBeEmpty)
    throw new Problem(
      "Missing",
      `no entry gave a value, so nothing is written. Correct the entries, or allow their absence with ${OPTIONAL_KEYS}.`,
    );
  if (creationPolicy === "None") return { content: "keep", fetched: true };
  if (empty && deletionPolicy === "Delete") {
    if (creationPolicy === "Owner") return { content: "delete", fetched: true };
    throw new Problem(
      "InvalidSpec",
      "the store has no values left, and only creationPolicy Owner lets the Secret be deleted.",
    );
  }

  const finished = (content: Content): Resolution => {
    const timed = withRestartDeadline(content, previous?.content, fetched.restartBy);
    return { content: marked(sync, noted(timed, sync.custody.restate(note))), fetched: true };
  };
  const rendered = previous?.intact && previous.sameInputs ? readNote(previous.content.note).rendered : undefined;
  const isStandIn = sync.context.runtime.preview && fetched.newKeys.size > 0;
  // Rendering the same values again would change a salt, and restart whatever watches the Secret.
  if (previous && rendered && !isStandIn && rendered === (await digestOf(sync, values))) {
    note.rendered = rendered;
    return finished(previous.content);
  }

  const { salted, outputs, ...content } = await render(
    sync,
    values,
    stored,
    incomplete ? previous?.content : undefined,
  );
  if (salted && !incomplete) note.rendered = await digestOf(sync, values);
  if (lacksCopy(note)) Object.assign(note, await digestsOf(sync, content.data, stored));
  const rest =
    targetKindOf(sync.spec) === "ConfigMap"
      ? { binaryKeys: new Set([...content.data].filter(([, value]) => !isUtf8(value)).map(([key]) => key)) }
      : {
          type: template?.type || undefined,
          finalizers: template?.metadata?.finalizers,
          immutable: immutable || undefined,
        };
  const randomKeys = sync.context.runtime.preview && randomKeysOf(sync, fetched, content.data, outputs);
  return finished({ ...content, ...rest, randomKeys });
}

function randomKeysOf({ context }: SyncContext, fetched: Fetched, data: Values, outputs: Outputs = new Map()) {
  const { values, newKeys, isUnknownNew } = fetched;
  // A key that is neither fetched nor rendered was kept from the Secret, for want of the credential that it holds.
  const isNew = (key: string) => !outputs.has(key) && (values.has(key) ? newKeys.has(key) : isUnknownNew);
  return new Set([...[...data.keys()].filter(isNew), ...randomKeysIn(context, outputs, newKeys)]);
}

function digestOf({ context, job }: SyncContext, values: Values): Promise<string> {
  const entries = [...values].map(([key, value]) => JSON.stringify([key, value.toString("base64")]));
  return context.runtime.installKey.digest(`rendered ${job.key}`, entries.sort().join());
}

/** @param before the Secret's present content, if it is all that is known of some generated values. */
async function render(sync: SyncContext, values: Values, stored: Values, before: Content | undefined) {
  const { context, job, object, spec } = sync;
  const { template } = spec.target;
  const around = before && (await renderAroundUnknown(sync, values, stored, before));
  const { metadata } = object;
  if (!template)
    return {
      data: checkKeys(values),
      labels: metadata.labels,
      annotations: metadata.annotations,
      salted: false,
      outputs: undefined,
    };
  const { data, labels, annotations, ...how } = around ?? (await renderTemplate(context, job, template, values));
  // A ConfigMap gets only the values that its template puts there.
  const keepsValues = targetKindOf(spec) === "Secret" && (template.mergePolicy === "Merge" || !hidesValues(template));
  const kept = keepsValues ? checkKeys(values) : [];
  return { data: new Map([...kept, ...data]), labels: asStrings(labels), annotations: asStrings(annotations), ...how };
}
