// The annotations that say how a missing value is made.
import { randomInt } from "node:crypto";
import type { KubeObject } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { annotation, CREATE_ALPHABET, CREATE_KEYS, CREATE_LENGTH, listIn, ON_LOSS } from "../api/annotations.ts";
import { DIGITS, LOWER, MAX_LENGTH } from "../generators/password.ts";

const MIN_LENGTH = 8;
const LETTERS = LOWER + LOWER.toUpperCase();
const alphabets = new Map([
  ["hex", `${DIGITS}abcdef`],
  ["digits", DIGITS],
  ["letters", LETTERS],
  ["alphanumeric", LETTERS + DIGITS],
  ["base64url", `${LETTERS}${DIGITS}-_`],
]);

export interface CreateOptions {
  generate(): string;
  /** Whether the entry with this `secretKey` may be made. */
  covers(secretKey: string): boolean;
  onLoss: "recreate" | "report";
}

export const BAD_ANNOTATION = "ErrorAnnotation";

/** Throws for an annotation that is malformed: a password of the wrong shape cannot be taken back. */
export function createOptionsOf(object: KubeObject, usualOnLoss: CreateOptions["onLoss"] = "recreate"): CreateOptions {
  const written = annotation(object, CREATE_LENGTH) ?? "64";
  const length = /^\d+$/.test(written) ? Number(written) : 0;
  if (length < MIN_LENGTH || length > MAX_LENGTH) {
    throw new Problem(
      BAD_ANNOTATION,
      `${CREATE_LENGTH} must be a number of characters from ${MIN_LENGTH} to ${MAX_LENGTH}.`,
    );
  }
  const name = annotation(object, CREATE_ALPHABET) ?? "hex";
  // Characters need their prefix, or a misspelt name would quietly become a tiny alphabet.
  const alphabet = [...new Set(name.startsWith("chars:") ? name.slice("chars:".length) : alphabets.get(name))];
  if (alphabet.length < 2) {
    const names = [...alphabets.keys()].join(", ");
    throw new Problem(
      BAD_ANNOTATION,
      `${CREATE_ALPHABET} must be one of ${names}, or "chars:" and two or more characters.`,
    );
  }
  const onLoss = annotation(object, ON_LOSS) ?? usualOnLoss;
  if (onLoss !== "recreate" && onLoss !== "report")
    throw new Problem(BAD_ANNOTATION, `${ON_LOSS} must be recreate or report.`);
  const keys = listIn(object, CREATE_KEYS);
  return {
    generate: () => Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join(""),
    covers: (secretKey) => keys?.includes(secretKey) ?? true,
    onLoss,
  };
}
