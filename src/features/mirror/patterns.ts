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

export interface NameList {
  matches: (name: string) => boolean;
  /** The cause and the cure for each bad pattern. */
  faults: string[];
}

/** Reads a list of namespaces' names and patterns. A pattern must match a whole name, and does so in linear time. */
export function compileList(entries: readonly string[]): NameList {
  const names = new Set(entries.filter((entry) => /^[a-z0-9-]+$/.test(entry)));
  const patterns = entries.filter((entry) => !names.has(entry));
  const tooComplex = ["the patterns are too complex. Simplify them, or use a selector."];
  const results =
    patterns.length === 0 ? [] : (withinTime(LONGEST_COMPILING_MS, () => compileAll(patterns))?.result ?? tooComplex);
  const programs = results.filter((result) => typeof result !== "string");
  const answers = new Map<string, boolean>();
  const matches = (name: string) => {
    const answer = answers.get(name) ?? programs.some((program) => program.matches(name));
    if (programs.length > 0 && answers.size < 10_000) answers.set(name, answer);
    return answer;
  };
  return {
    matches: (name) => names.has(name) || matches(name),
    faults: results.filter((result) => typeof result === "string"),
  };
}

function compileAll(patterns: readonly string[]): (RE2JS | string)[] {
  const results: (RE2JS | string)[] = [];
  let total = 0;
  for (const pattern of patterns) {
    if (results.length === MOST_EXPRESSIONS)
      return [...results, `there are more than ${MOST_EXPRESSIONS} regular expressions. Use a selector.`];
    const compiled = compile(pattern);
    const size = typeof compiled === "string" ? 0 : compiled.programSize();
    results.push(size > LARGEST_PROGRAM ? `pattern "${pattern.slice(0, 80)}" is too complex. Simplify it.` : compiled);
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
