import { createHash } from "node:crypto";

export const HINTS = "sealwright.dev/sealed-with";

/** How one value was sealed. Anyone can write a hint, so it may order the search and explain a failure, and no more. */
export interface Hint {
  /** The fingerprint of the key. */
  key: string;
  /** The OAEP label. */
  label: string;
  /** Of the ciphertext, so that a hint is dropped once another tool has replaced the value. */
  digest: string;
}

const digestOf = (ciphertext: string): string =>
  createHash("sha256")
    .update(ciphertext.replace(/[\r\n]/g, ""))
    .digest("hex")
    .slice(0, 16);

export const hintFor = (key: string, label: string, ciphertext: string): Hint => ({
  key,
  label,
  digest: digestOf(ciphertext),
});

/** The annotation's value: one line of JSON. */
export function writeHints(hints: ReadonlyMap<string, Hint>): string {
  return JSON.stringify({ v: 1, values: Object.fromEntries([...hints].sort(([a], [b]) => (a < b ? -1 : 1))) });
}

/** The hints that are well formed and still belong to their ciphertext. Anything else is ignored. */
export function readHints(annotation: string | undefined, ciphertexts: ReadonlyMap<string, string>): Map<string, Hint> {
  const hints = new Map<string, Hint>();
  for (const [name, hint] of entriesOf(annotation)) {
    const { key, label, digest } = (hint ?? {}) as Partial<Record<keyof Hint, unknown>>;
    const ciphertext = ciphertexts.get(name);
    // Both are quoted in messages, so they must look like what they claim to be.
    if (typeof key !== "string" || !/^SHA256:[A-Za-z0-9+/]{43}$/.test(key)) continue;
    if (typeof label !== "string" || !/^[\w.-]{0,63}(\/[\w.-]{1,253})?$/.test(label)) continue;
    if (ciphertext !== undefined && digest === digestOf(ciphertext)) hints.set(name, { key, label, digest });
  }
  return hints;
}

/** The values that the annotation speaks of, whether or not their hints still hold. */
export const hintedNames = (annotation: string | undefined): string[] => entriesOf(annotation).map(([name]) => name);

function entriesOf(annotation: string | undefined): [string, unknown][] {
  if (!annotation) return [];
  try {
    const { v, values } = JSON.parse(annotation) as { v: unknown; values: object };
    return v === 1 ? Object.entries(values) : [];
  } catch {
    return [];
  }
}
