import { Problem } from "../problem.ts";
import { Fault } from "./error.ts";
import { Pattern } from "./go/regexp.ts";
import { decode, encode } from "./go/runes.ts";

const MAX_KEPT = 256;
/** In instructions. */
const LARGEST_KEPT = 500;
const compiled = new Map<string, Pattern>();

/** Runs a tenant's pattern on the templates' engine, which has Go's rules, linear time and limits. */
function using<Result>(source: string, work: (pattern: Pattern) => Result): Result {
  try {
    const pattern = compiled.get(source) ?? new Pattern(encode(source));
    if (compiled.size >= MAX_KEPT) compiled.clear();
    if (pattern.size <= LARGEST_KEPT) compiled.set(source, pattern);
    return work(pattern);
  } catch (error) {
    // A search that was stopped in the middle may have left the pattern's own caches broken.
    compiled.delete(source);
    throw error instanceof Fault ? new Problem("InvalidPattern", `"${source.slice(0, 80)}": ${error.message}.`) : error;
  }
}

export const checkPattern = (source: string): void => using(source, () => undefined);

export const matchesPattern = (source: string, text: string): boolean =>
  using(source, (pattern) => pattern.find(encode(text), 1).length > 0);

/** Go's `ReplaceAllString`: `$1`, `${name}` and `$$` expand, and a group that does not exist is empty. */
export const replaceAll = (source: string, text: string, target: string): string =>
  using(source, (pattern) => decode(pattern.expand(encode(text), encode(target))));

/** The groups that a target names and the pattern lacks. */
export const absentGroups = (source: string, target: string): string[] =>
  using(source, (pattern) => pattern.absentGroups(encode(target)));
