import { pace } from "../../budget/current.ts";
import { problemOf } from "../../converge/errors.ts";
import { decodeBase64 } from "../../formats/base64.ts";
import { Problem } from "../../problem.ts";
import { unpack, type Envelope, type Suite } from "./cipher.ts";

/** One key, or one credential, of one provider. */
export interface Candidate {
  provider: string;
  suite: Suite;
  /** Changes when the key does. It need not change with a credential, since the plaintext cannot. */
  identity: string;
  /** Nothing, if the value is not for this key. Rejects if the key cannot be used at all. */
  open: (envelope: Envelope) => Promise<Buffer | undefined> | Buffer | undefined;
}

const MOST_NAMED = 5;
/** After this many failures in a row a key is skipped for the rest of the reconcile, so that an outage does not cost one timeout for each value. */
const MOST_FAULTS = 3;

export class DecryptionFailed extends Problem {
  /** @param failures why each failed key of the Secret did not open. */
  constructor(readonly failures: ReadonlyMap<string, string>) {
    const keys = [...failures.keys()];
    const named =
      keys.slice(0, MOST_NAMED).join(", ") + (keys.length > MOST_NAMED ? ` and ${keys.length - MOST_NAMED} more` : "");
    const [first = ""] = failures.values();
    super("DecryptionFailed", `could not decrypt ${named}: ${first}`);
  }
}

/** All the values, or DecryptionFailed. */
export async function decryptAll(data: Record<string, string>, candidates: Candidate[]): Promise<Map<string, Buffer>> {
  const faults = new Map<Candidate, string[]>();

  async function decrypt(text: string): Promise<Buffer | string> {
    const bytes = decodeBase64(text);
    const envelope = bytes ? unpack(bytes) : "the value is not base64";
    if (typeof envelope === "string") return `${envelope}. Encrypt it again.`;
    const fitting = candidates.filter(({ suite }) => suite === envelope.suite);
    if (fitting.length === 0)
      return `the config has no ${envelope.suite} provider. Add it, or encrypt the value again.`;
    for (const candidate of fitting) {
      const earlier = faults.get(candidate) ?? [];
      if (earlier.length >= MOST_FAULTS) continue;
      try {
        const value = await candidate.open(envelope);
        faults.delete(candidate);
        if (value) return value;
      } catch (error) {
        faults.set(candidate, [...earlier, `provider "${candidate.provider}": ${problemOf(error).message}`]);
      }
    }
    const obstacles = new Set(fitting.flatMap((candidate) => faults.get(candidate)?.at(-1) ?? []));
    if (obstacles.size > 0) return [...obstacles].join(" ");
    return "message authentication failed: the value is damaged, or no key of the config fits it. Put its provider back, or encrypt it again.";
  }

  const values = new Map<string, Buffer>();
  const failures = new Map<string, string>();
  for (const [key, text] of Object.entries(data)) {
    await pace();
    const result = await decrypt(text);
    if (typeof result === "string") failures.set(key, result);
    else values.set(key, result);
  }
  if (failures.size > 0) throw new DecryptionFailed(failures);
  return values;
}
