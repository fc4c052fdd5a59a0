// Generated values, which exist nowhere but in the Secret, and so are kept until the refresh policy says otherwise.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { LiveState } from "../../../converge/request.ts";
import { mapValues } from "../../../formats/json.ts";
import { forceSyncOf, rotateOf } from "../api/annotations.ts";
import type { DataFromEntry, ExternalSecretSpec } from "../api/external-secret.ts";
import type { Generated } from "../generators/generator.ts";
import { restartDeadline } from "../leases/timing.ts";
import { idOf } from "../stores/registry.ts";
import type { Named } from "../support.ts";
import type { Values } from "../values/keys.ts";
import { isAskedToRotate, isHandedOver, type SyncContext } from "./context.ts";
import { findInSecret, generatedValueUnknown, isPlain, lostKeys } from "./inherited.ts";
import { readNote, type Generation, type Output } from "./note.ts";
import { renewalOf } from "./schedule.ts";
import { hasValidHash } from "./upstream.ts";

/** All of an object's annotations must fit 256 KiB. */
const MAX_SEALED = 48 * 1024;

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
export const inherited = ({ object, schedule, now }: SyncContext, source: string): Generation => ({
  source,
  at: Date.parse(object.status?.refreshTime ?? "") || now,
  forced: schedule.forced ? "" : forceSyncOf(object),
  rotated: rotateOf(object),
});

/** When a generated value must next change. A credential's end does not wait for `syncWindows`. */
export const rotationTimeOf = ({ schedule }: SyncContext, { at, renewAt = Infinity, isRenewed }: Generation): number =>
  Math.min(renewAt, isRenewed ? Infinity : schedule.nextAfter(at));

export function isDueForRotation(sync: SyncContext, generation: Generation): boolean {
  const { object, schedule, now } = sync;
  const asked = schedule.policy !== "once" && ![generation.forced, ""].includes(forceSyncOf(object));
  return asked || isAskedToRotate(sync, generation) || rotationTimeOf(sync, generation) <= now;
}

/** When a credential that is being replaced stops working. */
function endOfReplaced({ at, renewAt, expires, isLost }: Generation): number | undefined {
  // Release 0.1.0 noted only when to replace it, which is after two thirds of its life.
  return isLost ? 0 : (expires ?? (renewAt && at + (renewAt - at) * 1.5));
}

/**
 * The values of one generator entry: new ones if they are due, and otherwise those that the Secret has.
 * @param stored the values of the entries that are not generators.
 */
export async function generate(
  sync: SyncContext,
  entry: DataFromEntry,
  named: Named,
  state: LiveState,
  stored: Values,
): Promise<Output> {
  const { context, job, object, spec, schedule, custody, now } = sync;
  const { live, previous } = state;
  const source = generatorEntries(spec).get(entry) ?? "";
  const generator = await context.sources.generator(job, named, job.namespace);
  const { run, version, issuer, wasEdited, independentKeys, issuesCredential, isConstant } = generator;
  const box = await boxFor(sync, source);
  const noted = readNote(previous?.content.note).generated?.find((generation) => generation.source === source);
  const known = noted ?? (previous?.content.data.size && !previous.recorded ? inherited(sync, source) : undefined);
  const earlier = known && { ...custody.current(known), issuer };

  const fresh = ({ values, id, ...ends }: Generated & { id?: string }): Output => {
    const renewAt = [renewalOf(ends)].find(Number.isFinite);
    // Whole seconds, as refreshTime has, so that a periodic refresh and a rotation fall due together.
    const at = now - (now % 1000);
    const { changesAt } = ends;
    const expires = new Date(ends.expires ?? NaN).getTime() || undefined;
    const answered = { forced: forceSyncOf(object), rotated: rotateOf(object) };
    const lasts = { renewAt, expires, lifetime: expires && expires - now };
    // An issuer that changes the value by itself has ended the former one already.
    const formerEnd = issuesCredential && earlier ? (changesAt ? 0 : endOfReplaced(earlier)) : undefined;
    return {
      values,
      isNew: !isConstant,
      restartBy: formerEnd === undefined ? undefined : restartDeadline(formerEnd, now),
      generation: { source, at, ...answered, ...lasts, id, issuer, sealed: box.seal(values) },
    };
  };
  // A sync that fails after this, or meets a conflict, is repeated with the same credential.
  const issue = async (): Promise<Output> => {
    if (!issuesCredential) return fresh(await run());
    if (context.runtime.preview && earlier) {
      // The present credential stands in for the next, so that the rest of the Secret can be compared.
      const values = box.open(earlier.sealed);
      const generation = { ...earlier, at: now, forced: forceSyncOf(object), renewAt: undefined };
      return { values: values ?? new Map<string, Buffer>(), generation, incomplete: !values, isNew: true };
    }
    const undelivered = context.undelivered.get(job.key) ?? new Map<string, Output>();
    const id = JSON.stringify([object.metadata.uid, source, version]);
    const waiting = undelivered.get(id);
    if (
      waiting &&
      custody.mayDeliver(waiting.generation) &&
      !isDueForRotation(sync, custody.current(waiting.generation))
    )
      return waiting;
    const output = fresh(await custody.issue(generator, source));
    context.undelivered.set(job.key, undelivered.set(id, output));
    return output;
  };
  if (!earlier || !live || !previous || isDueForRotation(sync, earlier)) return issue();
  // Nothing shows that a Secret which this ExternalSecret has never synced holds a credential of its generator.
  if (issuesCredential && !noted && schedule.due === "first" && !isHandedOver(sync)) return issue();

  const opened = box.open(earlier.sealed);
  // The digest is keyed as the copy is, so it says nothing once the copy no longer opens.
  const moved = noted?.issuer && opened ? noted.issuer !== issuer : issuer && wasEdited && schedule.due === "edit";
  if (moved && !isHandedOver(sync)) return issue();
  const keep = (values: Values, kept: Values): Output => {
    const merged = mapValues(values, (value, key) => kept.get(key) ?? value);
    const same = merged.size === kept.size && [...merged.keys()].every((key) => kept.has(key));
    const sealed = (same && opened && earlier.sealed) || box.seal(merged);
    return { values: merged, generation: { ...earlier, sealed, keys: undefined } };
  };
  if (opened) return keep(independentKeys ? (await run()).values : opened, opened);

  // There is no copy, as after a takeover, so the Secret itself is all that knows the values.
  const damaged = !previous.intact && !hasValidHash(live) && !isHandedOver(sync);
  const lost = damaged ? await lostKeys(sync, previous.content, stored) : [];
  const hasLost = (names: readonly string[] | undefined, inTemplates: boolean) =>
    lost?.some((key) => (isPlain(key, spec.target.template) ? (names?.includes(key) ?? true) : inTemplates)) ?? true;
  const generation = { ...earlier, sealed: undefined };
  if (issuesCredential)
    return hasLost(earlier.keys, true) ? issue() : { values: new Map(), generation, incomplete: true };

  const sample = await run();
  const { found, hidden, names } = await findInSecret(sample.values, entry, spec.target.template, live);
  const belongTogether = !independentKeys && sample.values.size > 1;
  if (hasLost(names, hidden > 0) && (belongTogether || found.size + hidden === 0)) return fresh(sample);
  if (hidden > 0) return { values: found, generation: { ...generation, keys: [] }, incomplete: true };
  if (found.size === 0 || (belongTogether && found.size < sample.values.size)) throw generatedValueUnknown();
  return keep(sample.values, found);
}

/** AES-256-GCM under a key for this one entry of this one ExternalSecret: a note copied elsewhere does not open. */
async function boxFor({ context, job }: SyncContext, source: string) {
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
