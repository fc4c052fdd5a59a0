import { outsideBudget } from "../../budget/current.ts";
import { problemOf } from "../../converge/errors.ts";
import { backoff } from "../../kube/backoff.ts";
import type { DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { isWrapped } from "./key-secret.ts";

/** One wrapped form of one key. */
interface Opening {
  /** The first attempt, until it has ended. It never rejects. */
  first?: Promise<void> | undefined;
  /** Why the last attempt failed. */
  problem?: Problem | undefined;
  retry?: NodeJS.Timeout;
}

const certificateOf = ({ data }: DataObject) => data?.["tls.crt"] ?? "";
const formOf = (secret: DataObject) => `${certificateOf(secret)} ${secret.data?.["tls.key"] ?? ""}`;

/**
 * Unwraps each wrapped key once, on every replica, and tries again until that works. A key that is wrapped anew stays in
 * use, and its new form is unwrapped too, so that a missing right shows at once and not at the next start.
 */
export class OpenedKeys {
  /** `tls.key` in the clear, by `tls.crt`. */
  #held = new Map<string, string | undefined>();
  #openings = new Map<string, Opening>();

  constructor(
    private readonly unwrap: (secret: DataObject) => Promise<DataObject>,
    private readonly onChange: () => void,
  ) {}

  /** Takes the Secrets of the keys in use as they are now, and forgets all others. */
  follow(secrets: readonly DataObject[]): void {
    const [held, openings] = [this.#held, this.#openings];
    [this.#held, this.#openings] = [new Map<string, string | undefined>(), new Map<string, Opening>()];
    for (const secret of secrets) {
      const [certificate, form] = [certificateOf(secret), formOf(secret)];
      const key = isWrapped(secret) ? (this.#held.get(certificate) ?? held.get(certificate)) : secret.data?.["tls.key"];
      this.#held.set(certificate, key);
      if (isWrapped(secret) && !this.#openings.has(form))
        this.#openings.set(form, openings.get(form) ?? this.#start(secret));
    }
    for (const [form, { retry }] of openings) if (!this.#openings.has(form)) clearTimeout(retry);
  }

  /** The Secret in the clear, or nothing while it is locked. */
  clear(secret: DataObject): DataObject | undefined {
    if (!isWrapped(secret)) return secret;
    const key = this.#held.get(certificateOf(secret));
    return key ? { ...secret, data: { ...secret.data, "tls.key": key } } : undefined;
  }

  /** Why the Secret's wrapped form does not open. */
  problemOf(secret: DataObject): Problem | undefined {
    return this.#openings.get(formOf(secret))?.problem;
  }

  /** Resolves when each key has been tried once. */
  async settled(): Promise<void> {
    const pending = () => [...this.#openings.values()].flatMap(({ first }) => first ?? []);
    while (pending().length > 0) await Promise.all(pending());
  }

  #start(secret: DataObject): Opening {
    const opening: Opening = {};
    opening.first = outsideBudget(() => this.#attempt(secret, opening, 1));
    return opening;
  }

  async #attempt(secret: DataObject, opening: Opening, attempts: number): Promise<void> {
    const result = await this.unwrap(secret).catch(problemOf);
    opening.first = undefined;
    if (this.#openings.get(formOf(secret)) !== opening) return;
    const before = opening.problem;
    opening.problem = result instanceof Problem ? result : undefined;
    if (result instanceof Problem)
      opening.retry = setTimeout(() => void this.#attempt(secret, opening, attempts + 1), backoff(attempts)).unref();
    else this.#held.set(certificateOf(secret), result.data?.["tls.key"]);
    if (!before || before.message !== opening.problem?.message) this.onChange();
  }
}
