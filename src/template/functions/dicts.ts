import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { checkNesting } from "../limits.ts";
import { Dict, isNil, isTrue, List, strings, typeOf, type Value } from "../values.ts";
import { dict, fn, shallow, string, value, variadic, withMust, type Functions } from "./signature.ts";

function fromPairs(items: Value[]): Dict {
  const entries = new Map<string, Value>();
  for (let i = 0; i < items.length; i += 2) entries.set(show(items[i]), i + 1 < items.length ? items[i + 1] : "");
  return new Dict(entries);
}

function set(target: Dict, key: string, item: Value): Dict {
  if (target.nil) throw new Fault("there is no dict to change");
  target.entries.set(key, item);
  return target;
}

/** Changes `target`. Without `overwrite`, only its absent and empty entries are filled. */
function mergeInto(target: Dict, source: Dict, overwrite: boolean, depth = 0): void {
  checkNesting(depth);
  for (const [key, incoming] of [...source.entries]) {
    const existing = target.entries.get(key);
    if (target.type === "map[string]string" && typeof incoming !== "string") {
      throw new Fault(`cannot merge ${typeOf(incoming)} into a map of strings`);
    }
    if (existing instanceof Dict && incoming instanceof Dict && !existing.nil) {
      mergeInto(existing, incoming, overwrite, depth + 1);
      if (isTrue(existing)) continue;
    }
    if (overwrite || (!isNil(incoming) && !isTrue(existing))) target.entries.set(key, incoming);
  }
}

const merger = (overwrite: boolean) =>
  variadic([dict], dict, (given, sources) => {
    const target = given.nil && sources.some((source) => !source.nil) ? new Dict() : given;
    for (const source of sources) mergeInto(target, source, overwrite);
    return target;
  });

function deepCopy(given: Value): Value {
  if (given instanceof List) return new List(given.items.map(deepCopy), given.type, given.nil);
  if (!(given instanceof Dict)) return given;
  return new Dict(new Map([...given.entries].map(([key, item]) => [key, deepCopy(item)])), given.type, given.nil);
}

function dig(args: Value[]): Value {
  if (args.length < 3) throw new Fault("it takes at least one key, a default and a dict");
  let found = args.at(-1);
  for (const key of args.slice(0, -2)) {
    const level = dict.take(found);
    if (typeof key !== "string" || !level) throw new Fault("each key must be a string, and each level a dict");
    if (!level.entries.has(key)) return args.at(-2);
    found = level.entries.get(key);
  }
  return found;
}

const selector = (keep: boolean) =>
  variadic([dict], string, (from, keys) => {
    const named = new Set(keys);
    return new Dict(new Map([...from.entries].filter(([key]) => named.has(key) === keep)));
  });

export const dictFunctions: Functions = {
  dict: variadic([], value, fromPairs),
  get: shallow(fn([dict, string], ({ entries }, key) => (entries.has(key) ? entries.get(key) : ""))),
  set: shallow(fn([dict, string, value], set)),
  unset: shallow(
    fn([dict, string], (target, key) => {
      target.entries.delete(key);
      return target;
    }),
  ),
  hasKey: shallow(fn([dict, string], ({ entries }, key) => entries.has(key))),
  dig: shallow(variadic([], value, dig)),
  pluck: shallow(
    variadic([string], dict, (key, dicts) => {
      return new List(dicts.filter(({ entries }) => entries.has(key)).map(({ entries }) => entries.get(key)));
    }),
  ),
  // Go gives these two in a random order. A fixed one keeps a Secret from changing at each rendering.
  keys: variadic([], dict, (dicts) => strings(dicts.flatMap((from) => from.sorted().map(([key]) => key)))),
  values: fn([dict], (from) => new List(from.sorted().map(([, item]) => item))),
  pick: selector(true),
  omit: selector(false),
  ...withMust({
    merge: merger(false),
    mergeOverwrite: merger(true),
    deepCopy: fn([value], (given) => {
      if (isNil(given)) throw new Fault("there is nothing to copy");
      return deepCopy(given);
    }),
  }),
};
