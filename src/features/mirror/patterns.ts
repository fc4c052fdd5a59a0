import { RE2JS } from "re2js";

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

/** A test of whether a pattern can match a whole name, in linear time. For a bad pattern, the cause and the cure. */
export function compilePattern(pattern: string): ((name: string) => boolean) | string {
  if (/^[a-z0-9-]+$/.test(pattern)) return (name) => name === pattern;
  const quoted = `"${pattern.slice(0, 80)}"`;
  if (pattern.length > LONGEST_PATTERN)
    return `pattern ${quoted} is longer than ${LONGEST_PATTERN} characters. Split it.`;
  const [, construct] = DOTNET_ONLY.find(([syntax]) => syntax.test(pattern)) ?? [];
  if (construct)
    return `pattern ${quoted} uses ${construct} of .NET, which RE2 syntax lacks. Use a namespace selector, or list the names.`;
  if (/\{\d*$/.test(pattern))
    return `pattern ${quoted} was cut at a comma, which separates patterns. Write the repetition without one.`;
  try {
    const compiled = RE2JS.compile(pattern);
    if (compiled.programSize() > LARGEST_PROGRAM) return `pattern ${quoted} is too complex. Simplify it.`;
    return (name) => compiled.matches(name);
  } catch {
    const cure = pattern.startsWith("*")
      ? `Patterns are not globs: write "${pattern.slice(0, 80).replaceAll("*", ".*")}".`
      : "Correct it.";
    return `pattern ${quoted} is not a valid regular expression. ${cure}`;
  }
}
