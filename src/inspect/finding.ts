import { InputError } from "../manifests/error.ts";
import type { Path } from "../problem.ts";

export type Rule =
  | "unreadable"
  | "plaintext-secret"
  | "damaged-ciphertext"
  | "out-of-scope"
  | "template"
  | "mirror"
  | "annotation"
  | "conflict"
  | "certificate"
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
  /** Whether it is about something absent, which a kustomize base or overlay may supply. Unset, its path tells. */
  lacking?: boolean;
}

export interface Finding extends Omit<Remark, "path" | "lacking"> {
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

/** Anything but an InputError is thrown again. */
export function findingOf(thrown: unknown, rule: Rule): Finding {
  if (!(thrown instanceof InputError)) throw thrown;
  return { file: thrown.file, line: thrown.line ?? 1, severity: "error", rule, message: thrown.reason };
}
