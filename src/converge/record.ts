import { createHmac } from "node:crypto";
import * as z from "zod";
import type { ObjectMeta } from "../kube/objects.ts";
import { PAUSED, type Content } from "./desired.ts";
import type { Target, TargetName } from "./target.ts";

export const RECORD = "sealwright.dev/record";

const names = z.array(z.string()).optional();

const entrySchema = z.object({
  hold: z.enum(["sole", "merge"]),
  keys: names,
  labels: names,
  annotations: names,
  type: z.string().optional(),
  immutable: z.boolean().optional(),
  finalizers: names,
  note: z.string().optional(),
  signedWith: names,
  /** An HMAC of the feature's inputs. */
  inputs: z.string().optional(),
  /** An HMAC of `inputs` and of all that we wrote. */
  mac: z.string().optional(),
});

const recordSchema = z.object({ v: z.literal(1), writers: z.record(z.string(), entrySchema) });

/** What one writer put into a target. */
export type Entry = z.infer<typeof entrySchema>;

/** Entries by writer, such as `SealedSecret/db`. */
export type Writers = ReadonlyMap<string, Entry>;

/** A record that cannot be read counts as absent. */
export function readRecord(metadata: ObjectMeta | undefined): Writers {
  const text = metadata?.annotations?.[RECORD];
  try {
    return new Map(text ? Object.entries(recordSchema.parse(JSON.parse(text)).writers) : []);
  } catch {
    return new Map();
  }
}

const byName = <T>([a]: readonly [string, T], [b]: readonly [string, T]): number => (a < b ? -1 : 1);

export function writeRecord(writers: Writers): string {
  return JSON.stringify({ v: 1, writers: Object.fromEntries([...writers].sort(byName)) });
}

/** Content may not pause its own target, which would leave it unable to undo that, nor bring a record of its own. */
export function withoutReserved(content: Content): Content {
  const annotations = Object.entries(content.annotations ?? {}).filter(([name]) => name !== RECORD && name !== PAUSED);
  return { ...content, annotations: Object.fromEntries(annotations) };
}

export function entryFor(hold: Entry["hold"], content: Content, signature?: Pick<Entry, "inputs" | "mac">): Entry {
  const list = (items: Iterable<string> = []) => {
    const sorted = [...items].sort();
    return sorted.length > 0 ? sorted : undefined;
  };
  return {
    hold,
    keys: list(content.data.keys()),
    labels: list(Object.keys(content.labels ?? {})),
    annotations: list(Object.keys(content.annotations ?? {})),
    type: content.type,
    immutable: content.immutable,
    finalizers: list(content.finalizers),
    note: content.note,
    signedWith: list(content.signedWith),
    inputs: signature?.inputs,
    mac: signature?.mac,
  };
}

/** What a writer's part of a target holds now. It equals what was written only if the entry's MAC verifies. */
export function contentOf(live: Target, entry: Entry): Content {
  const { keys, labels, annotations, type, immutable, finalizers, note, signedWith } = entry;
  const pick = <T>(from: Iterable<[string, T]>, wanted: string[] = []) => {
    const set = new Set(wanted);
    return [...from].filter(([name]) => set.has(name));
  };
  return {
    data: new Map(pick(live.data, keys)),
    binaryKeys: live.binaryKeys,
    labels: Object.fromEntries(pick(Object.entries(live.metadata.labels ?? {}), labels)),
    annotations: Object.fromEntries(pick(Object.entries(live.metadata.annotations ?? {}), annotations)),
    type,
    immutable,
    finalizers,
    note,
    signedWith,
  };
}

function mac(key: Uint8Array, parts: (string | Buffer)[]): string {
  const hmac = createHmac("sha256", key);
  for (const part of parts) hmac.update(`${Buffer.byteLength(part)}:`).update(part);
  return hmac.digest().subarray(0, 16).toString("base64url");
}

/** It covers the place and the writer, so a record copied to another target vouches for nothing there. */
export function signInputs(
  key: Uint8Array,
  { kind, namespace, name }: TargetName,
  writer: string,
  inputs: string,
): string {
  return mac(key, ["inputs", kind, namespace, name, writer, inputs]);
}

export function signContent(
  key: Uint8Array,
  { kind, namespace, name }: TargetName,
  signedInputs: string,
  content: Content,
): string {
  const { data, labels = {}, annotations = {}, type, immutable, finalizers = [], note, signedWith = [] } = content;
  const maps = [labels, annotations].map((map) => Object.entries(map).sort(byName));
  const rest = JSON.stringify([maps, type, immutable, [...finalizers].sort(), note, [...signedWith].sort()]);
  return mac(key, ["content", kind, namespace, name, signedInputs, rest, ...[...data].sort(byName).flat()]);
}
