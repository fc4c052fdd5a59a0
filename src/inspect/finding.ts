import type { Path } from "../problem.ts";

export type Rule =
  | "unreadable"
  | "plaintext-secret"
  | "damaged-ciphertext"
  | "out-of-scope"
  | "template"
  | "mirror"
  | "recipients"
  | "mac"
  | "private-key"
  | "invalid"
  | "unsupported";

/** What a check says of one object. */
export interface Remark {
  path: Path;
  severity: "error" | "warning";
  rule: Rule;
  message: string;
}

export interface Finding extends Omit<Remark, "path"> {
  file: string;
  line: number;
}

export const error = (rule: Rule, path: Path, message: string): Remark => ({ severity: "error", rule, path, message });

export const warning = (rule: Rule, path: Path, message: string): Remark => ({
  severity: "warning",
  rule,
  path,
  message,
});
