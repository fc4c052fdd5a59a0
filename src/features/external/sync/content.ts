// What an ExternalSecret wants in its Secret.
import type { Content } from "../../../converge/desired.ts";
import type { Situation } from "../../../converge/order.ts";
import { Problem } from "../../../converge/problem.ts";
import { EXTERNAL_SECRETS } from "../api/resources.ts";
import type { Values } from "../values/keys.ts";
import { Fetcher } from "./fetch.ts";
import { generatorEntries, inherited } from "./generate.ts";
import { readNote, writeNote } from "./note.ts";
import { asStrings, hidesValues, renderTemplate } from "./template.ts";
import type { Turn } from "./turn.ts";
import { CREATED_BY, createdBy, DATA_HASH, hasValidHash, MANAGED } from "./upstream.ts";

export interface Resolution {
  content: Content | "delete" | "keep";
  /** Whether the stores were read. */
  fetched: boolean;
  /** Whether they gave nothing. */
  empty?: boolean;
}

function marked({ object, spec }: Turn, content: Content): Content {
  const { [CREATED_BY]: _creator, ...labels } = content.labels ?? {};
  const { [DATA_HASH]: _hash, ...annotations } = content.annotations ?? {};
  const owner = spec.target.creationPolicy === "Owner" && { [CREATED_BY]: createdBy(object.metadata) };
  return { ...content, annotations, labels: { ...labels, [MANAGED]: "true", ...owner } };
}

/** The content as it stands, signed anew: for a takeover, or after the install's key was lost. */
function carriedOver(turn: Turn, content: Content): Resolution {
  const note = readNote(content.note);
  const generations = Array.from(generatorEntries(turn.spec).values(), (source) => inherited(turn, source));
  if (generations.length > 0) note.generated ??= generations;
  return { content: marked(turn, { ...content, note: writeNote(note) }), fetched: false };
}

/** Whether edits of the Secret stand until the next refresh, as they do for a Secret that was handed over for good. */
export const isHandedOver = ({ spec, schedule }: Turn): boolean =>
  spec.target.creationPolicy === "Orphan" && schedule.policy === "once";

/** @param due whether the policy, or a credential's end, asks for a sync. If not, the core found something amiss. */
export async function resolveContent(turn: Turn, situation: Situation, due: boolean): Promise<Resolution> {
  const { spec, schedule } = turn;
  const { live, previous, recreate } = situation;
  if (live && previous) {
    if (live.immutable && spec.target.immutable && recreate !== "always") return carriedOver(turn, previous.content);
    if (!due && isHandedOver(turn)) return { content: "keep", fetched: false };
    const unchanged = previous.content.data.size > 0 && hasValidHash(live);
    // Neither signature verifies: the record is absent, or its key is. Upstream's hash is then what vouches.
    const unsigned = !previous.intact && !previous.sameInputs;
    const standing = unchanged || (spec.target.creationPolicy === "Orphan" && !previous.recorded);
    if (!due && ((unsigned && standing) || (previous.intact && schedule.policy === "once")))
      return carriedOver(turn, previous.content);
    if (!due && unchanged && !previous.intact && schedule.policy !== "periodic") {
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
  const { values, alternative, spared, note } = await new Fetcher(turn, situation).fetch();
  if (creationPolicy === "None") return { content: "keep", fetched: true };
  if (values.size === 0 && !(spared && deletionPolicy === "Retain")) {
    if (deletionPolicy === "Delete" && creationPolicy !== "Owner") {
      throw new Problem(
        "InvalidSpec",
        "the store has no values left, and only creationPolicy Owner lets the Secret be deleted.",
      );
    }
    const emptied = situation.live ? marked(turn, { ...situation.previous?.content, data: new Map() }) : "keep";
    const content = ({ Retain: "keep", Delete: "delete", Merge: emptied } as const)[deletionPolicy];
    return { content, fetched: true, empty: true };
  }

  const { previous } = situation;
  const rendered = previous?.intact && previous.sameInputs ? readNote(previous.content.note).rendered : undefined;
  // Rendering the same values again would change a salt, and restart whatever watches the Secret.
  if (previous && rendered && rendered === (await digestOf(turn, values)))
    return { content: marked(turn, { ...previous.content, note: writeNote({ ...note, rendered }) }), fetched: true };

  const { salted, ...content } = await render(turn, values);
  if (salted && !alternative) note.rendered = await digestOf(turn, values);
  const data = alternative
    ? keepGenerated(turn, content.data, (await render(turn, alternative)).data, situation)
    : content.data;
  const rest = {
    type: template?.type || undefined,
    finalizers: template?.metadata?.finalizers,
    immutable: immutable || undefined,
  };
  return { content: marked(turn, { ...content, ...rest, data, note: writeNote(note) }), fetched: true };
}

function digestOf({ context, job }: Turn, values: Values): Promise<string> {
  const entries = [...values].map(([key, value]) => JSON.stringify([key, value.toString("base64")]));
  return context.runtime.installKey.digest(`rendered ${job.key}`, entries.sort().join());
}

async function render({ context, job, object, spec }: Turn, values: Values) {
  const { template } = spec.target;
  if (!template) return { data: values, labels: object.metadata.labels, annotations: object.metadata.annotations };
  const { data, labels, annotations, salted } = await renderTemplate(context, job, template, values);
  const kept = template.mergePolicy === "Merge" || !hidesValues(template) ? values : [];
  return { data: new Map([...kept, ...data]), labels: asStrings(labels), annotations: asStrings(annotations), salted };
}

/** The keys that differ between two renderings come from generated values, and stay as the Secret has them. */
function keepGenerated({ context, object }: Turn, data: Values, other: Values, { live }: Situation): Values {
  const dependent = [...data].filter(([key, value]) => !other.get(key)?.equals(value)).map(([key]) => key);
  const held = dependent.flatMap((key): [string, Buffer][] => {
    const value = live?.data.get(key);
    return value ? [[key, value]] : [];
  });
  const cause = "the Secret has the generated values only as a template rendered them";
  const cure = "Run sealwright refresh, or delete the Secret, to generate new ones";
  if (held.length < dependent.length)
    throw new Problem("GeneratedValueUnknown", `${cause}, so no new key can be made of them. ${cure}.`);
  if (held.length > 0) {
    context.runtime.events.normal(
      EXTERNAL_SECRETS,
      object,
      "KeptGenerated",
      `${cause}, so those keys are left as they are. ${cure}.`,
    );
  }
  return new Map([...data, ...held]);
}
