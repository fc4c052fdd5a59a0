// What an ExternalSecret wants in its Secret.
import type { Content } from "../../../converge/desired.ts";
import { hasTrackingMarks } from "../../../converge/metadata.ts";
import type { Previous, Situation } from "../../../converge/order.ts";
import { Problem } from "../../../converge/problem.ts";
import { OPTIONAL_KEYS } from "../api/annotations.ts";
import type { Values } from "../values/keys.ts";
import { Fetcher } from "./fetch.ts";
import { generatorEntries, inherited } from "./generate.ts";
import { declaredNow, renderAroundUnknown } from "./inherited.ts";
import { readNote, writeNote } from "./note.ts";
import { asStrings, hidesValues, renderTemplate } from "./template.ts";
import { isHandedOver, type Turn } from "./turn.ts";
import { CREATED_BY, createdBy, DATA_HASH, hasValidHash, MANAGED } from "./upstream.ts";

export interface Resolution {
  content: Content | "delete" | "keep";
  /** Whether the stores were read. */
  fetched: boolean;
}

function marked({ object, spec }: Turn, content: Content): Content {
  const { [CREATED_BY]: _creator, ...labels } = content.labels ?? {};
  const { [DATA_HASH]: _hash, ...annotations } = content.annotations ?? {};
  const owner = spec.target.creationPolicy === "Owner" && { [CREATED_BY]: createdBy(object.metadata) };
  return { ...content, annotations, labels: { ...labels, [MANAGED]: "true", ...owner } };
}

/** The content as it stands, signed anew: for a takeover, or after the install's key was lost. */
async function carriedOver(turn: Turn, { content, intact }: Previous): Promise<Resolution> {
  const note = readNote(content.note);
  const sources = [...generatorEntries(turn.spec).values()];
  if (sources.length > 0 && !intact) {
    const keys = [...content.data.keys()].filter((key) => !turn.spec.data?.some(({ secretKey }) => secretKey === key));
    note.generated ??= sources.map((source) => ({ ...inherited(turn, source), keys }));
    note.declared = await declaredNow(turn);
  }
  return { content: marked(turn, { ...content, note: writeNote(note) }), fetched: false };
}

/** @param due whether the policy, or a credential's end, asks for a sync. If not, the core found something amiss. */
export async function resolveContent(turn: Turn, situation: Situation, due: boolean): Promise<Resolution> {
  const { spec, schedule, now } = turn;
  const { live, previous, recreate } = situation;
  if (live && previous) {
    if (live.immutable && spec.target.immutable && recreate !== "always") return carriedOver(turn, previous);
    if (!due && isHandedOver(turn)) {
      const prunable = !spec.target.template && hasTrackingMarks(previous.content);
      return prunable ? carriedOver(turn, previous) : { content: "keep", fetched: false };
    }
    const unchanged = previous.content.data.size > 0 && hasValidHash(live);
    // Neither signature verifies: the record is absent, or its key is. Upstream's hash is then what vouches.
    const unsigned = !previous.intact && !previous.sameInputs;
    const standing = unchanged || (spec.target.creationPolicy === "Orphan" && !previous.recorded);
    if (!due && ((unsigned && standing) || (previous.intact && schedule.policy === "once")))
      return carriedOver(turn, previous);
    const frozen = schedule.allowedFrom(now) > now;
    if (!due && frozen && previous.intact) {
      turn.job.after(schedule.allowedFrom(now) - now);
      return { content: "keep", fetched: false };
    }
    if (!due && unchanged && !previous.intact && (frozen || schedule.policy !== "periodic")) {
      // Only labels or annotations were tampered with, which is no licence to refresh the values.
      const repaired = await fetchContent(turn, situation);
      if (typeof repaired.content === "string") return { content: "keep", fetched: false };
      return {
        content: { ...repaired.content, data: previous.content.data, note: previous.content.note },
        fetched: false,
      };
    }
  }
  return fetchContent(turn, situation);
}

export async function fetchContent(turn: Turn, situation: Situation): Promise<Resolution> {
  const { creationPolicy, deletionPolicy, immutable, template } = turn.spec.target;
  const { previous } = situation;
  const { values, incomplete, spared, note } = await new Fetcher(turn, situation).fetch();
  const empty = values.size === 0 && !incomplete;
  if (empty && deletionPolicy === "Retain" && !spared)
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

  const rendered = previous?.intact && previous.sameInputs ? readNote(previous.content.note).rendered : undefined;
  // Rendering the same values again would change a salt, and restart whatever watches the Secret.
  if (previous && rendered && rendered === (await digestOf(turn, values)))
    return { content: marked(turn, { ...previous.content, note: writeNote({ ...note, rendered }) }), fetched: true };

  const { salted, ...content } = await render(turn, values, incomplete ? previous?.content : undefined);
  if (salted && !incomplete) note.rendered = await digestOf(turn, values);
  if (note.generated?.some(({ sealed }) => !sealed)) note.declared = await declaredNow(turn);
  const rest = {
    type: template?.type || undefined,
    finalizers: template?.metadata?.finalizers,
    immutable: immutable || undefined,
  };
  return { content: marked(turn, { ...content, ...rest, note: writeNote(note) }), fetched: true };
}

function digestOf({ context, job }: Turn, values: Values): Promise<string> {
  const entries = [...values].map(([key, value]) => JSON.stringify([key, value.toString("base64")]));
  return context.runtime.installKey.digest(`rendered ${job.key}`, entries.sort().join());
}

/** @param before the Secret's present content, if it is all that is known of some generated values. */
async function render(turn: Turn, values: Values, before: Content | undefined) {
  const { context, job, object, spec } = turn;
  const { template } = spec.target;
  const around = before && (await renderAroundUnknown(turn, values, before));
  if (!template) return { data: values, labels: object.metadata.labels, annotations: object.metadata.annotations };
  const { data, labels, annotations, salted } = around ?? (await renderTemplate(context, job, template, values));
  const kept = template.mergePolicy === "Merge" || !hidesValues(template) ? values : [];
  return { data: new Map([...kept, ...data]), labels: asStrings(labels), annotations: asStrings(annotations), salted };
}
