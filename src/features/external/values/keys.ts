// From the names in a store to the keys of a Secret, and back.
import { currentBudget, hold, pace } from "../../../budget/current.ts";
import {
  byBytes,
  bytesOf,
  mapValues,
  members,
  objectOf,
  parseJson,
  reencoded,
  type Json,
} from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { render } from "../../../template/render.ts";
import type { Rewrite } from "../api/external-secret.ts";
import { replaceAll } from "../../../template/pattern.ts";

export type Values = Map<string, Buffer>;

const invalid = (message: string) => new Problem("InvalidKey", message);

export const isSecretKey = (key: string): boolean =>
  /^[-.\w]{1,253}$/.test(key) && key !== "." && !key.startsWith("..");

/** Two names that become one are refused: whichever won, a value would be lost without a word. */
async function rename(values: Values, change: (key: string) => string | Promise<string>): Promise<Values> {
  const renamed: Values = new Map();
  const origins = new Map<string, string>();
  for (const [key, value] of values) {
    await pace();
    const next = await change(key);
    hold(next.length);
    // Rewriting a name to nothing is how users filter it out.
    if (next === "") continue;
    if (renamed.get(next)?.equals(value) === false) {
      throw invalid(`"${origins.get(next) ?? ""}" and "${key}" both become "${next}". Add a rewrite that parts them.`);
    }
    renamed.set(next, value);
    origins.set(next, key);
  }
  if (renamed.size === 0 && values.size > 0)
    throw invalid(
      'the rewrite leaves every key empty. In a target, write "${1}_A" and not "$1_A", which names a group "1_A".',
    );
  return renamed;
}

export function convertKeys(values: Values, strategy: "Default" | "Unicode" = "Default"): Promise<Values> {
  const spell = (character: string) =>
    strategy === "Unicode" ? `_U${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}_` : "_";
  return rename(values, (key) => key.replace(/[^\p{L}\p{N}._-]/gu, spell));
}

/** Undoes the Unicode conversion. */
export const reverseKey = (key: string): string =>
  key.replace(/_U([0-9a-fA-F]{4,5})_/g, (_, code: string) => String.fromCodePoint(parseInt(code, 16)));

/** A name that only a template reads may have any letters and digits. */
const isFetchedName = (key: string): boolean => /^[\p{L}\p{N}._-]+$/u.test(key) && Buffer.byteLength(key) <= 253;

/** @param reachSecret whether the names become the Secret's keys as they are. */
export function checkKeys(values: Values, reachSecret = true): Values {
  const bad = [...values.keys()].find((key) => !(reachSecret ? isSecretKey : isFetchedName)(key));
  if (bad === undefined) return values;
  throw invalid(`"${bad.slice(0, 80)}" cannot be a Secret's key. Add a rewrite that leaves letters, digits and -._`);
}

export async function rewriteKeys(values: Values, rewrites: readonly Rewrite[]): Promise<Values> {
  let current = values;
  for (const [index, { merge, regexp, transform }] of rewrites.entries()) {
    if (merge) current = mergeObjects(current, merge);
    else if (regexp) current = await rename(current, (key) => replaceAll(regexp.source, key, regexp.target));
    else if (transform) {
      const options = { name: `rewrite[${index}]`, dialect: "external", strict: false } as const;
      current = await rename(current, async (key) => {
        const { output } = await render(transform.template, new Map([["value", Buffer.from(key)]]), options);
        return output.toString();
      });
    }
  }
  return current;
}

function mergeObjects(values: Values, merge: NonNullable<Rewrite["merge"]>): Values {
  const priority = merge.priority ?? [];
  const order = [...[...values.keys()].filter((key) => !priority.includes(key)).sort(byBytes), ...priority];
  const merged = new Map<string, Json>();
  for (const key of order) {
    currentBudget()?.checkStep();
    const value = values.get(key);
    if (!value) {
      if (merge.priorityPolicy === "IgnoreNotFound") continue;
      throw invalid(`merge.priority names "${key}", which was not found. Set priorityPolicy: IgnoreNotFound.`);
    }
    const fields = members(parseJson(value));
    if (!fields) throw invalid(`"${key}" cannot be merged: it is not a JSON object.`);
    for (const [name, field] of fields) {
      if (merged.has(name) && merge.conflictPolicy === "Error") {
        throw invalid(
          `"${name}" is in more than one of the merged values. Set conflictPolicy: Ignore, and a priority.`,
        );
      }
      merged.set(name, field);
    }
  }
  if (merge.strategy === "Extract") return mapValues(merged, (field) => bytesOf(reencoded(field, true)));
  return new Map([...values, [merge.into, Buffer.from(reencoded(objectOf(merged)))]]);
}
