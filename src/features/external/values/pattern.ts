import { RE2JS } from "re2js";
import { Problem } from "../../../converge/problem.ts";

const MAX_PROGRAM = 5000;
const MAX_KEPT = 256;
const compiled = new Map<string, RE2JS>();

/** Compiles a tenant's pattern for an engine that runs in linear time. */
export function compilePattern(source: string): RE2JS {
  let pattern = compiled.get(source);
  if (pattern) return pattern;
  try {
    pattern = RE2JS.compile(source);
  } catch {
    throw new Problem("InvalidPattern", `"${source}" is not an RE2 pattern. RE2 has no look-around or back-reference.`);
  }
  if (pattern.programSize() > MAX_PROGRAM) throw new Problem("InvalidPattern", `the pattern "${source}" is too large.`);
  if (compiled.size >= MAX_KEPT) compiled.clear();
  compiled.set(source, pattern);
  return pattern;
}

export const matchesPattern = (source: string, text: string): boolean => compilePattern(source).matcher(text).find();

/** Go's `ReplaceAllString`: `$1`, `${name}` and `$$` expand, and a group that does not exist is empty. */
export function replaceAll(source: string, text: string, target: string): string {
  const matcher = compilePattern(source).matcher(text);
  const group = (name: string) => {
    if (/^\d+$/.test(name)) return Number(name) <= matcher.groupCount() ? matcher.group(Number(name)) : null;
    return new Map(Object.entries(matcher.getNamedGroups())).get(name);
  };
  let result = "";
  let end: number | undefined;
  while (matcher.find()) {
    // Go skips an empty match that touches the match before it.
    if (matcher.end() === end) continue;
    result += text.slice(end ?? 0, matcher.start());
    result += target.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      return name === undefined ? "$" : (group(name) ?? "");
    });
    end = matcher.end();
  }
  return result + text.slice(end ?? 0);
}
