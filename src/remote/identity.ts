// What all users of one set of credentials share: their login, and the pause after a service has throttled them.
import { outsideBudget } from "../budget/current.ts";
import { timestamp } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import type { Closable } from "./connection.ts";

/** How long a refused login is remembered, so that many objects do not each repeat it. */
const REFUSAL_MS = 2000;
const RENEW_AT_AGE = 0.8;
const MAX_DOUBLINGS = 6;
const MAX_PAUSE_MS = 24 * 3600_000;

export interface Token {
  value: string;
  /** In epoch milliseconds. */
  expires?: number | undefined;
}

/** `Retry-After` is a number of seconds, or a date. */
function delayIn(retryAfter: string): number {
  return /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
}

export class Identity implements Closable {
  #token: Promise<Token> | undefined;
  #renewAt = Infinity;
  #pausedUntil = 0;
  #pauses = 0;

  /** @param title the service's name, for messages. */
  constructor(private readonly title: string) {}

  /** The present token. Callers that find none share one login. */
  token(logIn: () => Promise<Token>): Promise<Token> {
    if (this.#token && Date.now() < this.#renewAt) return this.#token;
    const since = Date.now();
    this.#renewAt = Infinity;
    this.#token = outsideBudget(logIn);
    this.#token.then(
      ({ expires = Infinity }) => (this.#renewAt = since + (expires - since) * RENEW_AT_AGE),
      () => (this.#renewAt = Date.now() + REFUSAL_MS),
    );
    return this.#token;
  }

  /** Drops a token that the service has refused, unless another caller has replaced it already. */
  forget(token: Promise<Token>): void {
    if (this.#token === token) this.#token = undefined;
  }

  /** Throws while the identity is paused. */
  checkPause(): void {
    if (Date.now() < this.#pausedUntil) throw this.#throttled();
  }

  /** @param firstMs the pause if the service names none. It doubles while the service goes on throttling. */
  pause(retryAfter = "", firstMs = 1000): Problem {
    const stated = delayIn(retryAfter);
    // Requests that were in flight together count as one refusal.
    if (Date.now() >= this.#pausedUntil) this.#pauses++;
    const delay = stated > 0 ? stated : firstMs * 2 ** Math.min(this.#pauses - 1, MAX_DOUBLINGS);
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.min(delay, MAX_PAUSE_MS));
    return this.#throttled();
  }

  /** Says that the service has answered without throttling. */
  resume(): void {
    if (Date.now() >= this.#pausedUntil) this.#pauses = 0;
  }

  #throttled(): Problem {
    const until = timestamp(this.#pausedUntil + 999);
    return new Problem(
      "Throttled",
      `${this.title} is limiting requests, so none is sent with these credentials until ${until}. Refresh less often.`,
    );
  }

  close(): void {
    this.#token = undefined;
  }
}
