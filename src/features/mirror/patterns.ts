import { RE2JS } from "re2js";
import { withinTime } from "../../budget/stopwatch.ts";

const LONGEST_PATTERN = 1000;
const LARGEST_PROGRAM = 2000;

const DOTNET_ONLY: [syntax: RegExp, name: string][] = [
  [/\(\?[=!]/, "a lookahead"],
  [/\(\?<[=!]/, "a lookbehind"],
  [/\\[1-9]|\\k[<']/, "a backreference"],
  [/\(\?[>(#']|\\[GZ]/, "a group or anchor"],
  // RE2 would accept this one, and read it as something else.
  [/\[[^\]]*-\[[^\]]*\]\]/, "a class subtraction"],
];

const MOST_EXPRESSIONS = 200;
/** For all the patterns of one list. */
const LARGEST_TOTAL = 10_000;
const LONGEST_COMPILING_MS = 500;
/** Instructions and characters, over all the lists that are kept compiled. */
const LARGEST_KEPT = 50_000;
const MOST_ANSWERS = 10_000;

export interface NameList {
  matches: (name: string) => boolean;
  /** The cause and the cure for each bad pattern. */
  faults: string[];
}

/** Reads a list of namespaces' names and patterns. A pattern must match a whole name, and does so in linear time. */
export function compileList(entries: readonly string[]): NameList {
  const names = new Set(entries.filter((entry) => /^[a-z0-9-]+$/.test(entry)));
  const patterns = entries.filter((entry) => !names.has(entry));
  const answers = new Map<string, boolean>();
  const matches = (name: string) => {
    const answer = answers.get(name) ?? compiled(patterns).programs.some((program) => program.matches(name));
    if (answers.size < MOST_ANSWERS) answers.set(name, answer);
    return answer;
  };
  if (patterns.length === 0) return { matches: (name) => names.has(name), faults: [] };
  return { matches: (name) => names.has(name) || matches(name), faults: compiled(patterns).faults };
}

/** The lists that were compiled last. A program can be thousands of times the size of its text, so sources keep none. */
const recent = new Map<string, { programs: RE2JS[]; faults: string[]; size: number }>();
let recentSize = 0;

function compiled(patterns: readonly string[]) {
  const text = patterns.join();
  const known = recent.get(text);
  if (known) return known;
  const tooComplex = "the patterns are too complex. Simplify them, or use a selector.";
  const results = withinTime(LONGEST_COMPILING_MS, () => compileAll(patterns))?.result ?? [tooComplex];
  const programs = results.filter((result) => typeof result !== "string");
  const size = programs.reduce((total, program) => total + program.programSize(), text.length);
  const list = { programs, faults: results.filter((result) => typeof result === "string"), size };
  for (const [oldest, { size: freed }] of recent) {
    if (recentSize + size <= LARGEST_KEPT) break;
    recent.delete(oldest);
    recentSize -= freed;
  }
  recent.set(text, list);
  recentSize += size;
  return list;
}

function compileAll(patterns: readonly string[]): (RE2JS | string)[] {
  const results: (RE2JS | string)[] = [];
  let total = 0;
  for (const pattern of patterns) {
    if (results.length === MOST_EXPRESSIONS)
      return [...results, `there are more than ${MOST_EXPRESSIONS} regular expressions. Use a selector.`];
    const program = compile(pattern);
    const size = typeof program === "string" ? 0 : program.programSize();
    results.push(size > LARGEST_PROGRAM ? `pattern "${pattern.slice(0, 80)}" is too complex. Simplify it.` : program);
    if ((total += size) > LARGEST_TOTAL) return [...results, "the patterns are too complex together. Use a selector."];
  }
  return results;
}

/** For a bad pattern, the cause and the cure. */
function compile(pattern: string): RE2JS | string {
  const quoted = `"${pattern.slice(0, 80)}"`;
  if (pattern.length > LONGEST_PATTERN)
    return `pattern ${quoted} is longer than ${LONGEST_PATTERN} characters. Split it.`;
  const [, construct] = DOTNET_ONLY.find(([syntax]) => syntax.test(pattern)) ?? [];
  if (construct)
    return `pattern ${quoted} uses ${construct} of .NET, which RE2 syntax lacks. Use a namespace selector, or list the names.`;
  if (/\{\d*$/.test(pattern))
    return `pattern ${quoted} was cut at a comma, which separates patterns. Write the repetition without one.`;
  try {
    return RE2JS.compile(pattern);
  } catch {
    const cure = pattern.startsWith("*")
      ? `Patterns are not globs: write "${pattern.slice(0, 80).replaceAll("*", ".*")}".`
      : "Correct it.";
    return `pattern ${quoted} is not a valid regular expression. ${cure}`;
  }
}
