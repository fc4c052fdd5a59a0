// Which values of a file are encrypted.
import { Problem } from "../../../problem.ts";
import { matchesPattern } from "../../../template/pattern.ts";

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

export function ruleOf(entry: Partial<Record<(typeof RULES)[number], string | null | undefined>>): Rule {
  const [field = "unencrypted_suffix", second] = RULES.filter((name) => entry[name]);
  if (second) throw new Problem("InvalidSpec", `sops has both ${field} and ${second}. Keep one.`, ["sops", second]);
  const text = entry[field] || "_unencrypted";
  const matches = (name: string) => (field.endsWith("suffix") ? name.endsWith(text) : matchesPattern(text, name));
  const readsComments = field.includes("comment");
  return {
    readsComments,
    encrypts: (keys, comments = []) => (readsComments ? comments : keys).some(matches) !== field.startsWith("un"),
  };
}
