// What a workload's Pods last got from their sources, kept in an annotation. Comparing it with the sources as they are
// now shows every change, whether or not anyone saw it happen.
import { createHmac } from "node:crypto";
import * as z from "zod";
import type { TargetKind } from "../../converge/target.ts";
import { Problem } from "../../problem.ts";

/** With neither `all` nor `keys`, it notes for `--reload-on-create` that the source has yet to be made. */
const entrySchema = z.object({
  /** Such as `Secret/db`. */
  source: z.string().regex(/^(Secret|ConfigMap)\/./),
  /** A digest of all its data, if the workload uses it whole. */
  all: z.string().optional(),
  /** `key=digest` for each key in use. Beside `all` they only name the keys that changed, and are left out when many. */
  keys: z.array(z.string()).optional(),
});

const restartSchema = z.object({
  at: z.iso.datetime(),
  /** What was written to the Pod template. Absent for a Rollout's `restartAt`. */
  mark: z.string().optional(),
  causes: z.array(z.string()),
  /** The workload was failing before, so a stall says nothing about the new value. */
  wasBroken: z.literal(true).optional(),
  /** The rollout has stopped, and no longer counts against `--restart-concurrency`. */
  stopped: z.enum(["stalled", "waiting"]).optional(),
  /** The sources whose other restarts are held because of this one. */
  holds: z.array(z.string()).optional(),
});

const baselineSchema = z.object({
  v: z.literal(1),
  /** Shows whether the digests were made for this object, and under the install's present key. */
  salt: z.string(),
  at: z.iso.datetime(),
  sources: z.array(entrySchema),
  /** When a change was first seen that is waiting out a pause period. */
  since: z.iso.datetime().optional(),
  restart: restartSchema.optional(),
});

export type Entry = z.infer<typeof entrySchema>;
export type Restart = z.infer<typeof restartSchema>;
export type Baseline = z.infer<typeof baselineSchema>;

/** A source that has changed, and the names of its changed keys if they are known. */
export interface Change {
  source: string;
  keys: string[];
}

/** A source's data as unkeyed hashes, which never leave memory. */
export interface Hashes {
  all: string;
  keys: ReadonlyMap<string, string>;
}

const MOST_NAMED_KEYS = 32;
/** All of an object's annotations must fit 256 KiB, and a Deployment's are copied to each of its ReplicaSets. */
const USUAL_BYTES = 16 * 1024;
const MOST_BYTES = 128 * 1024;

export const sourceId = (kind: TargetKind, name: string): string => `${kind}/${name}`;

export function sourceIn(namespace: string, id: string) {
  const kind: TargetKind = id.startsWith("Secret/") ? "Secret" : "ConfigMap";
  return { kind, namespace, name: id.slice(kind.length + 1) };
}

/** One that cannot be read counts as absent. */
export function readBaseline(text: string | undefined): Baseline | undefined {
  try {
    return text ? baselineSchema.parse(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

export function writeBaseline({ v, salt, at, sources, since, restart }: Baseline): string {
  // Parsing puts the fields in one order, so that equal baselines have equal text.
  const spell = (entries: Entry[]) =>
    JSON.stringify(baselineSchema.parse({ v, salt, at, sources: entries, since, restart }));
  const whole = spell(sources);
  if (whole.length <= USUAL_BYTES) return whole;
  const short = spell(sources.map(({ source, all, keys }) => (all ? { source, all } : { source, keys })));
  if (short.length <= MOST_BYTES) return short;
  throw new Problem("InvalidAnnotation", `${sources.length} sources are too many to follow. Narrow the reload list.`);
}

/** Digests for one workload. Nobody without the install's key can test a guess against them. */
export class Digests {
  readonly #key: Buffer;

  /** @param place tells this workload from all others, so that equal values do not show. */
  constructor(installKey: Buffer, place: string) {
    this.#key = createHmac("sha256", installKey).update(`baseline:${place}`).digest();
  }

  get salt(): string {
    return this.of("salt");
  }

  of(...parts: unknown[]): string {
    return createHmac("sha256", this.#key).update(JSON.stringify(parts)).digest("base64url").slice(0, 12);
  }

  /** @param used absent for all keys. One that the source lacks has a digest too, so that its arrival is a change. */
  entry(source: string, hashes: Hashes, used: readonly string[] | undefined): Entry {
    const names = used ?? (hashes.keys.size <= MOST_NAMED_KEYS ? [...hashes.keys.keys()] : undefined);
    const keys = names?.map((key) => `${key}=${this.of(source, key, hashes.keys.get(key))}`).sort();
    return used ? { source, keys } : { source, all: this.of(source, hashes.all), keys };
  }
}

const nameIn = (pair: string): string => pair.slice(0, pair.indexOf("="));

/** The keys that an entry is about. Absent for all. */
export const keysIn = ({ all, keys = [] }: Entry): string[] | undefined => (all ? undefined : keys.map(nameIn));

/** Nothing if the workload would see no difference. A key that it has just begun or ceased to use is none. */
export function changeOf(before: Entry, after: Entry): Change | undefined {
  const [was, is] = [before, after].map(({ keys = [] }) => new Map(keys.map((pair) => [nameIn(pair), pair])));
  const differing = [...new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])])]
    .filter((key) => was?.get(key) !== is?.get(key))
    .sort();
  const { source } = after;
  if (before.all && after.all)
    return before.all === after.all ? undefined : { source, keys: before.keys && after.keys ? differing : [] };
  const keys = differing.filter((key) => was?.has(key) && is?.has(key));
  return keys.length > 0 ? { source, keys } : undefined;
}

/** Such as `Secret "db" (password, user) and ConfigMap "app"`. */
export function describeChanges(changes: readonly Change[]): string {
  const words = changes.slice(0, 5).map(({ source, keys }) => {
    const { kind, name } = sourceIn("", source);
    return `${kind} "${name}"${keys.length > 0 ? ` (${keys.slice(0, 10).join(", ")}${keys.length > 10 ? ", …" : ""})` : ""}`;
  });
  return [...words, ...(changes.length > 5 ? [`${changes.length - 5} more`] : [])].join(" and ");
}
