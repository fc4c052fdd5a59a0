// Generated values, which exist nowhere but in the Secret, and so are kept until the refresh policy says otherwise.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { Situation } from "../../../converge/order.ts";
import { forceSyncOf } from "../api/annotations.ts";
import type { DataFromEntry, ExternalSecretSpec } from "../api/external-secret.ts";
import { idOf } from "../stores/sources.ts";
import type { Named } from "../support.ts";
import { mapValues } from "../values/json.ts";
import { rewriteKeys, type Values } from "../values/keys.ts";
import { readNote, type Generation } from "./note.ts";
import { renewalTime } from "./schedule.ts";
import { hidesValues } from "./template.ts";
import type { Turn } from "./turn.ts";

/** All of an object's annotations must fit 256 KiB. */
const MAX_SEALED = 48 * 1024;

export interface Output {
  values: Values;
  generation: Generation;
  /**
   * Set when the values in use cannot be had, since the Secret has only what a template made of them. It is a second
   * set: rendering with each shows which keys must be left as they are.
   */
  alternative?: Values;
}

/** Names each generator entry in a way that adding or moving other entries does not change. */
export function generatorEntries({ dataFrom = [] }: ExternalSecretSpec): Map<DataFromEntry, string> {
  const named = new Map<DataFromEntry, string>();
  const uses = new Map<string, number>();
  for (const entry of dataFrom) {
    const id = entry.sourceRef?.generatorRef && idOf(entry.sourceRef.generatorRef);
    if (!id) continue;
    uses.set(id, (uses.get(id) ?? 0) + 1);
    named.set(entry, `${id}#${uses.get(id) ?? 1}`);
  }
  return named;
}

/** What is assumed of values that were generated before we kept a note. */
export const inherited = ({ object, schedule, now }: Turn, source: string): Generation => ({
  source,
  at: Date.parse(object.status?.refreshTime ?? "") || now,
  forced: schedule.forced ? "" : forceSyncOf(object),
});

export function isDueForRotation(
  { object, schedule, now }: Turn,
  { at, forced, renewAt = Infinity }: Generation,
): boolean {
  const asked = schedule.policy !== "once" && ![forced, ""].includes(forceSyncOf(object));
  return asked || renewAt <= now || schedule.nextAfter(at) <= now;
}

export async function generate(
  turn: Turn,
  entry: DataFromEntry,
  named: Named,
  { live, previous }: Situation,
): Promise<Output> {
  const { context, job, object, spec, now } = turn;
  const source = generatorEntries(spec).get(entry) ?? "";
  const { run, independentKeys } = await context.sources.generator(job, named, job.namespace);
  const box = await boxFor(turn, source);
  const noted = readNote(previous?.content.note).generated?.find((generation) => generation.source === source);
  const earlier = noted ?? (previous?.content.data.size && !previous.recorded ? inherited(turn, source) : undefined);

  if (!earlier || isDueForRotation(turn, earlier)) {
    const { values, expires } = await run();
    const renewAt = expires && Math.floor(renewalTime(expires, Date.now()));
    // Whole seconds, as refreshTime has, so that a periodic refresh and a rotation fall due together.
    return {
      values,
      generation: { source, at: now - (now % 1000), forced: forceSyncOf(object), renewAt, sealed: box.seal(values) },
    };
  }

  const keep = (values: Values, kept: Values) => {
    const merged = mapValues(values, (value, key) => kept.get(key) ?? value);
    const same = merged.size === kept.size && [...merged.keys()].every((key) => kept.has(key));
    return {
      values: merged,
      generation: { ...earlier, sealed: (same && opened && earlier.sealed) || box.seal(merged) },
    };
  };
  const opened = box.open(earlier.sealed);
  if (opened) return keep(independentKeys ? (await run()).values : opened, opened);

  // The generator runs only to show which keys it makes. A rewrite moves values without copying them.
  const { values } = await run();
  const renamed = [...(await rewriteKeys(values, entry.rewrite ?? []))];
  const template = spec.target.template;
  const isRaw = (key: string) =>
    !hidesValues(template) || (template?.mergePolicy === "Merge" && !(key in (template.data ?? {})));
  const recovered: Values = new Map();
  for (const [key, value] of values) {
    const [inSecret] = renamed.find(([, moved]) => moved === value) ?? [];
    const held = inSecret !== undefined && isRaw(inSecret) ? live?.data.get(inSecret) : undefined;
    if (held) recovered.set(key, held);
  }
  if (recovered.size > 0) return keep(values, recovered);
  return { values, alternative: (await run()).values, generation: { ...earlier, sealed: undefined } };
}

/** AES-256-GCM under a key for this one entry of this one ExternalSecret: a note copied elsewhere does not open. */
async function boxFor({ context, job }: Turn, source: string) {
  const info = Buffer.from(hkdfSync("sha256", `${job.key}/${source}`, "", "place", 32));
  const key = Buffer.from(hkdfSync("sha256", await context.runtime.installKey.get(), "generated values", info, 32));
  return {
    seal(values: Values): string | undefined {
      const nonce = randomBytes(12);
      const cipher = createCipheriv("aes-256-gcm", key, nonce, { authTagLength: 16 });
      const plain = JSON.stringify([...mapValues(values, (value) => value.toString("base64"))]);
      const sealed = Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
      return sealed.length > MAX_SEALED ? undefined : sealed.toString("base64url");
    },
    open(text: string | undefined): Values | undefined {
      try {
        const sealed = Buffer.from(text ?? "", "base64url");
        const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, 12), { authTagLength: 16 });
        decipher.setAuthTag(sealed.subarray(-16));
        const plain = Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()]);
        return mapValues(JSON.parse(plain.toString()) as [string, string][], (value) => Buffer.from(value, "base64"));
      } catch {
        return undefined;
      }
    },
  };
}
