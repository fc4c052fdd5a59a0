// Generated values of which we have no copy, because External Secrets Operator made them. Until the next rotation,
// the Secret's keys that contain them stay as they are, and an edit that would have to change one is refused.
import type { Content } from "../../../converge/desired.ts";
import type { Target } from "../../../converge/target.ts";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { keysRead } from "../../../template/render.ts";
import type { DataFromEntry, Template } from "../api/external-secret.ts";
import { rewriteKeys, type Values } from "../values/keys.ts";
import type { SyncContext } from "./context.ts";
import { readNote, type Generation, type Note } from "./note.ts";
import { hidesValues, renderEntries, templateEntries, templateOptions, type TemplateEntry } from "./template.ts";

export const generatedValueUnknown = () =>
  new Problem(
    "GeneratedValueUnknown",
    "the Secret has the generated values only as a template rendered them or a rewrite named them, so this edit cannot be applied, and a key that contains them cannot be changed or repaired. Undo the change, or generate new values: run sealwright refresh, or delete the Secret.",
  );

/** Whether a fetched value of this name reaches the Secret as it is. */
export const isPlain = (key: string, template: Template | undefined): boolean =>
  !hidesValues(template) || (template?.mergePolicy === "Merge" && !Object.hasOwn(template.data ?? {}, key));

/** Finds a generator's values in the Secret. `sample` shows which keys the generator makes. */
export async function findInSecret(sample: Values, entry: DataFromEntry, template: Template | undefined, live: Target) {
  // A rewrite moves values without copying them.
  const renamed = [...(await rewriteKeys(sample, entry.rewrite ?? []))];
  const found: Values = new Map();
  let hidden = 0;
  for (const [key, value] of sample) {
    const [name] = renamed.find(([, moved]) => moved === value) ?? [];
    // A value that the rewrite drops is used nowhere, so any will do.
    const held = name === undefined ? value : isPlain(name, template) ? live.data.get(name) : undefined;
    if (held) found.set(key, held);
    else if (name !== undefined && !isPlain(name, template)) hidden++;
  }
  return { found, hidden, names: renamed.map(([name]) => name) };
}

/** A credential's keys are not known without issuing one, so they are the Secret's keys that nothing else gives. */
export const leftOver = ({ spec }: SyncContext, { keys }: Generation, before: Content, others: Values): Values =>
  new Map(
    [...before.data].filter(
      ([key]) => !others.has(key) && isPlain(key, spec.target.template) && (keys?.includes(key) ?? true),
    ),
  );

const entriesOf = async ({ context, job, spec }: SyncContext) =>
  spec.target.template ? templateEntries(context, job, spec.target.template) : [];

const keysReadBy = ({ context }: SyncContext, { name, source }: TemplateEntry) =>
  keysRead(source, templateOptions(context, name));

/** Covers the template and the entries that fetch what it reads. Without a template, the generators' rewrites. */
function digestOf(sync: SyncContext, entry?: TemplateEntry): Promise<string> {
  const { data = [], dataFrom = [] } = sync.spec;
  const read = entry && keysReadBy(sync, entry);
  const facts = entry
    ? [entry, dataFrom, data.filter(({ secretKey }) => read === "all" || read?.includes(secretKey))]
    : dataFrom.filter(({ sourceRef }) => sourceRef?.generatorRef).flatMap(({ rewrite = [] }) => rewrite);
  return sync.context.runtime.installKey.digest(`declared ${sync.job.key}`, JSON.stringify(facts));
}

function digestOfValuesRead(sync: SyncContext, entry: TemplateEntry, stored: Values): Promise<string> {
  const read = keysReadBy(sync, entry);
  const values = [...stored].filter(([key]) => read === "all" || read.includes(key));
  const facts = [entry, values.map(([key, value]) => `${key} ${value.toString("base64")}`).sort()];
  return sync.context.runtime.installKey.digest(`read ${sync.job.key}`, JSON.stringify(facts));
}

const digestOfKey = ({ context, job }: SyncContext, key: string, value: Buffer) =>
  context.runtime.installKey.digest(`held ${job.key} ${key}`, value);

/**
 * What the record keeps in place of a copy, so that a later sync can tell what has changed since.
 * @param stored the values of the entries that are not generators, if they could be read.
 */
export async function digestsOf(sync: SyncContext, data: Content["data"], stored: Values | undefined): Promise<Note> {
  const entries = await entriesOf(sync);
  return {
    declared: await Promise.all([undefined, ...entries].map((entry) => digestOf(sync, entry))),
    read: stored && (await Promise.all(entries.map((entry) => digestOfValuesRead(sync, entry, stored)))),
    held: await Promise.all([...data].map(async ([key, value]) => [key, await digestOfKey(sync, key, value)])),
  };
}

/** The Secret's keys that were edited or removed, and that the stores' values cannot put back. Nothing if unknown. */
export async function lostKeys(sync: SyncContext, { data, note }: Content, stored: Values) {
  const { held } = readNote(note);
  if (!held) return undefined;
  const entries = await entriesOf(sync);
  const canBeRepaired = (key: string) => {
    const entry = entries.find(({ field, name }) => field === "data" && name === key);
    const read = entry ? keysReadBy(sync, entry) : [key];
    return read !== "all" && read.every((name) => stored.has(name));
  };
  const lost: string[] = [];
  for (const [key, digest] of held) {
    const value = data.get(key);
    if (!canBeRepaired(key) && (!value || digest !== (await digestOfKey(sync, key, value)))) lost.push(key);
  }
  return lost;
}

/** Renders the templates that read only these values. The output of the others is taken from the Secret. */
export async function renderAroundUnknown(sync: SyncContext, values: Values, stored: Values, before: Content) {
  const { object, schedule } = sync;
  const entries = await entriesOf(sync);
  const dependent = entries.filter((entry) => {
    const read = keysReadBy(sync, entry);
    return read === "all" || read.some((key) => !values.has(key));
  });
  const { declared, read } = readNote(before.note);
  if (declared) {
    const digests = await Promise.all([undefined, ...dependent].map((entry) => digestOf(sync, entry)));
    if (digests.some((digest) => !declared.includes(digest))) throw generatedValueUnknown();
  } else if (dependent.length > 0 && schedule.due === "edit") {
    // With no digests to compare, any edit of the spec may have been one of these templates.
    const synced = parseInt(object.status?.syncedResourceVersion ?? "");
    if (synced !== object.metadata.generation) throw generatedValueUnknown();
  }
  for (const entry of dependent)
    if (read && !read.includes(await digestOfValuesRead(sync, entry, stored))) throw generatedValueUnknown();

  const lost = (await lostKeys(sync, before, stored)) ?? [];
  const independent = entries.filter((entry) => !dependent.includes(entry));
  const rendered = await renderEntries(sync.context, independent, values);
  for (const { field, name, isMap } of dependent) {
    const held =
      field === "data" ? before.data : mapValues(Object.entries(before[field] ?? {}), (text) => Buffer.from(text));
    if (!isMap && !held.has(name)) throw generatedValueUnknown();
    const isOutput = (key: string) => (isMap ? !rendered[field].has(key) : key === name);
    if (field === "data" && lost.some(isOutput)) throw generatedValueUnknown();
    for (const [key, value] of held) if (isOutput(key)) rendered[field].set(key, value);
  }
  return rendered;
}
