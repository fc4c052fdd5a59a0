// Which values of a file are encrypted.
import { Problem } from "../../../problem.ts";
import { Fault } from "../../../template/error.ts";
import { Pattern } from "../../../template/go/regexp.ts";
import { encode } from "../../../template/go/runes.ts";

export const RULES = [
  "encrypted_suffix",
  "encrypted_regex",
  "encrypted_comment_regex",
  "unencrypted_suffix",
  "unencrypted_regex",
  "unencrypted_comment_regex",
] as const;

export interface Rule {
  readsComments: boolean;
  /** @param comments those just before the value, and just before each mapping or list that it is in. */
  encrypts(keys: readonly string[], comments?: readonly string[]): boolean;
}

/** Go's unanchored match, in linear time. The pattern is compiled when it is first needed. */
export function matcherOf(field: string, source: string): (text: string) => boolean {
  let pattern: Pattern | undefined;
  return (text) => {
    try {
      pattern ??= new Pattern(encode(source));
      return pattern.find(encode(text), 1).length > 0;
    } catch (error) {
      throw error instanceof Fault ? new Problem("InvalidPattern", `${field}: ${error.message}.`, ["sops"]) : error;
    }
  };
}

export function ruleOf(entry: Partial<Record<(typeof RULES)[number], string | null | undefined>>): Rule {
  const [field = "unencrypted_suffix", second] = RULES.filter((name) => entry[name]);
  if (second) throw new Problem("InvalidSpec", `sops has both ${field} and ${second}. Keep one.`, ["sops", second]);
  const text = entry[field] || "_unencrypted";
  const matches = field.endsWith("suffix") ? (key: string) => key.endsWith(text) : matcherOf(`sops.${field}`, text);
  const readsComments = field.includes("comment");
  return {
    readsComments,
    encrypts: (keys, comments = []) => (readsComments ? comments : keys).some(matches) !== field.startsWith("un"),
  };
}
