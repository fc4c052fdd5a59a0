// Go's regexp over byte strings, on RE2, which takes linear time.
import { RE2JS } from "re2js";
import { bounded, currentBudget } from "../../budget/current.ts";
import { Fault } from "../error.ts";
import { checkBytes, checkItems, LimitFault, limits, outOfTime } from "../limits.ts";
import { decode, isAscii, splitRunes } from "./runes.ts";

const longestPattern = 4096;
const largestProgram = 5000;
/** Program size × input length: the most that one pass can cost. */
const largestSearch = 20_000_000;
const quickSearch = 20_000;

const GROUP_REFERENCE = /\$(?:\$|(\w+)|\{(\w+)\})/g;

interface Match {
  start: number;
  end: number;
  /** The whole match, then each group; empty for one that took no part. */
  groups: string[];
}

function compile(source: string): RE2JS {
  try {
    return RE2JS.compile(decode(source));
  } catch {
    throw new Fault("the pattern is not valid RE2 syntax");
  }
}

export class Pattern {
  readonly #compiled: RE2JS;

  constructor(source: string) {
    const tooLarge = new LimitFault("went over the limit on the size of a pattern");
    if (source.length > longestPattern) throw tooLarge;
    currentBudget()?.checkStep();
    // Counted repetitions and case folding are what make a short pattern slow to compile.
    this.#compiled = source.length > 200 || /\{|\(\?/.test(source) ? bounded(() => compile(source)) : compile(source);
    if (this.size > largestProgram) throw tooLarge;
  }

  get size(): number {
    return this.#compiled.programSize();
  }

  /** Up to `most` matches; all of them if it is negative. */
  find(bytes: string, most = -1): Match[] {
    const cost = this.size * bytes.length;
    if (cost > largestSearch)
      throw new LimitFault("went over the limit on the size of a pattern for text of this length");
    currentBudget()?.checkStep();
    return cost > quickSearch ? bounded(() => this.#search(bytes, most)) : this.#search(bytes, most);
  }

  #search(bytes: string, most: number): Match[] {
    const text = decode(bytes);
    const offsets = isAscii(bytes) ? undefined : byteOffsets(bytes);
    const inBytes = (index: number) => offsets?.[index] ?? index;
    const matcher = this.#compiled.matcher(text);
    const group = (index: number) =>
      matcher.start(index) < 0 ? "" : bytes.slice(inBytes(matcher.start(index)), inBytes(matcher.end(index)));
    const deadline = performance.now() + limits.runningMs;
    const matches: Match[] = [];
    for (let from = 0; matches.length !== most && from <= text.length && matcher.find(from);) {
      const [start, end] = [matcher.start(), matcher.end()];
      // An empty match right after another match does not count.
      if (end > start || inBytes(start) !== matches.at(-1)?.end) {
        const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, index) => group(index));
        checkItems(matches.push({ start: inBytes(start), end: inBytes(end), groups }));
      }
      from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
      // Each search is linear, but one search for each match need not be.
      if (matches.length > 2 && performance.now() > deadline) throw outOfTime();
    }
    return matches;
  }

  replace(bytes: string, replacement: (groups: string[]) => string): string {
    let [result, position] = ["", 0];
    for (const { start, end, groups } of this.find(bytes)) {
      result += bytes.slice(position, start) + replacement(groups);
      checkBytes(result.length);
      position = end;
    }
    return result + bytes.slice(position);
  }

  /** Replaces each match with `template`, in which `$1`, `$name` and `${name}` stand for groups. */
  expand(bytes: string, template: string): string {
    let size = 0;
    return this.replace(bytes, (groups) =>
      template.replace(GROUP_REFERENCE, (_, bare?: string, braced?: string) => {
        const name = bare ?? braced;
        if (name === undefined) return "$";
        const text = groups[this.#indexOf(name)] ?? "";
        checkBytes((size += text.length + 1));
        return text;
      }),
    );
  }

  /** The names in a template for `expand` that no group has. */
  absentGroups(template: string): string[] {
    return Array.from(template.matchAll(GROUP_REFERENCE), ([, bare, braced]) => bare ?? braced ?? "0").filter(
      (name) => this.#indexOf(name) > this.#compiled.groupCount(),
    );
  }

  #indexOf(group: string): number {
    const named = this.#compiled.namedGroups();
    if (/^(0|[1-9]\d*)$/.test(group)) return Number(group);
    return (Object.hasOwn(named, group) ? named[group] : undefined) ?? Infinity;
  }

  split(bytes: string, most: number): string[] {
    if (bytes === "" && this.#compiled.pattern() !== "") return [""];
    const parts: string[] = [];
    let [position, lastStart] = [0, 0];
    for (const { start, end } of this.find(bytes, most)) {
      if (parts.length === most - 1) break;
      if (end !== 0) parts.push(bytes.slice(position, start));
      [position, lastStart] = [end, start];
    }
    return lastStart === bytes.length ? parts : [...parts, bytes.slice(position)];
  }
}

/** For each UTF-16 unit of the decoded text, and for its end, the offset in bytes. */
function byteOffsets(bytes: string): number[] {
  const offsets: number[] = [];
  let offset = 0;
  for (const rune of splitRunes(bytes)) {
    offsets.push(offset);
    if (rune.length === 4) offsets.push(offset);
    offset += rune.length;
  }
  return [...offsets, offset];
}
