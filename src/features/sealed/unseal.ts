import { pace } from "../../budget/current.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { openBody, readEnvelope, type Envelope, type Unwrapper } from "./cipher.ts";
import { HINTS, readHints, type Hint } from "./hints.ts";
import { ciphertextsOf, fieldOf, type Spec } from "./schema.ts";
import { explainMismatch, labelFor, scopeOf, SCOPES } from "./scope.ts";

export interface Key extends Unwrapper {
  readonly fingerprint: string;
}

export interface Unsealed {
  values: Map<string, Buffer>;
  /** The fingerprints of the keys that opened them. */
  usedKeys: string[];
}

export interface UnsealOptions {
  /** Fingerprints to try first, after a hint's. */
  likely?: readonly string[] | undefined;
  /** Stops at the first failure and does not look for its cause, for callers who may not learn it. */
  terse?: boolean;
  /** Whose keys these are, for the message. By default the cluster's. */
  keysFrom?: "backup";
}

/** Each failure costs a decryption for every key and every label that is tried. */
const FAILURES_EXPLAINED = 3;

export const labelOf = ({ annotations, namespace = "", name }: ObjectMeta): string =>
  labelFor(scopeOf(annotations), namespace, name);

/** Decrypts every value, or rejects with a Problem that says which did not open and why. It runs no template. */
export async function unseal(
  metadata: ObjectMeta,
  spec: Spec,
  keys: readonly Key[],
  options: UnsealOptions = {},
): Promise<Unsealed> {
  const label = labelOf(metadata);
  const ciphertexts = ciphertextsOf(spec);
  const hints = readHints(metadata.annotations?.[HINTS], ciphertexts);
  const values = new Map<string, Buffer>();
  const used = new Set<string>();
  const failures: string[] = [];
  for (const [name, ciphertext] of ciphertexts) {
    await pace();
    const envelope = readEnvelope(ciphertext);
    const hint = hints.get(name);
    // Values of one object were mostly sealed together.
    const ordered = preferring(keys, [hint?.key, ...used, ...(options.likely ?? [])]);
    const found = "damage" in envelope ? undefined : await findKey(ordered, envelope, label);
    if (found?.value) {
      values.set(name, found.value);
      used.add(found.key.fingerprint);
      continue;
    }
    if (options.terse) throw new Problem("DecryptionFailed", "no key could decrypt secret");
    const why =
      "damage" in envelope || found
        ? `${"damage" in envelope ? envelope.damage : "it is damaged or cut short"}. Seal it again.`
        : await diagnose(ordered, envelope, label, otherLabels(metadata, spec, hint), hint, options);
    failures.push(`no key could decrypt secret (${name.slice(0, 253)}): ${why}`);
    if (failures.length === FAILURES_EXPLAINED) break;
  }
  if (failures.length === 0) return { values, usedKeys: [...used] };
  const untried = ciphertexts.size - values.size - failures.length;
  const message = failures.join(" ") + (untried > 0 ? ` ${untried} more were not tried.` : "");
  throw new Problem(
    "DecryptionFailed",
    message,
    fieldOf([...ciphertexts.keys()].find((name) => !values.has(name)) ?? ""),
  );
}

function preferring(keys: readonly Key[], fingerprints: (string | undefined)[]): Key[] {
  return [...new Set([...fingerprints.flatMap((wanted) => keys.filter((key) => key.fingerprint === wanted)), ...keys])];
}

/** The key that opens the RSA block, with the value unless the rest is damaged. */
async function findKey(keys: readonly Key[], { block, body }: Envelope, label: string) {
  for (const key of keys) {
    const sessionKey = await key.unwrap(block, label);
    if (sessionKey) return { key, value: openBody(sessionKey, body) };
  }
  return undefined;
}

/** kubeseal leaves the name and namespace that it sealed for in the template, where a move rarely reaches them. */
function otherLabels({ namespace = "", name }: ObjectMeta, { template }: Spec, hint: Hint | undefined): string[] {
  const asName = (text: string | undefined, fallback: string) =>
    text && /^[\w.-]{1,253}$/.test(text) ? text : fallback;
  const namespaces = [asName(template?.metadata?.namespace, namespace), namespace];
  const names = [asName(template?.metadata?.name, name), name];
  const guesses = SCOPES.flatMap((scope) =>
    namespaces.flatMap((space) => names.map((each) => labelFor(scope, space, each))),
  );
  return [...new Set([...(hint ? [hint.label] : []), ...guesses])];
}

async function diagnose(
  keys: readonly Key[],
  { block }: Envelope,
  label: string,
  guesses: string[],
  hint: Hint | undefined,
  { keysFrom }: UnsealOptions,
): Promise<string> {
  for (const guess of guesses.filter((other) => other !== label))
    for (const key of keys) {
      // Only the session key is recovered, and it is dropped: the value is never decrypted under a label not its own.
      if (await key.unwrap(block, guess)) return explainMismatch(guess, label);
    }
  const [lacks, restore] = keysFrom
    ? ["the backup lacks", "Use a backup that has that key."]
    : [
        "this cluster lacks or has retired",
        "Restore that key, or seal the value again with this cluster's certificate.",
      ];
  if (hint && !keys.some((key) => key.fingerprint === hint.key))
    return `it was sealed for a key that ${lacks} (${hint.key}, by its hint). ${restore}`;
  return `it was sealed for a key that ${lacks}, or for a name or namespace of which the object has no trace. ${restore}`;
}
