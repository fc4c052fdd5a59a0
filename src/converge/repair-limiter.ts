import { backoff } from "../kube/backoff.ts";

const FREE_REPAIRS = 5;
/** Longer than the longest pause, so that a fight that goes on is never taken for a new one. */
const FORGET_MS = 150_000;

/** Slows our repairs of a target that another writer keeps undoing. */
export class RepairLimiter {
  readonly #fights = new Map<string, { repairs: number; last: number; notBefore: number }>();

  constructor(private readonly now: () => number = Date.now) {}

  /** How many milliseconds the next repair must still wait. */
  delay(key: string): number {
    return Math.max((this.#fights.get(key)?.notBefore ?? 0) - this.now(), 0);
  }

  /** Counts a repair that landed. One that the API server refused is no sign of another writer. */
  count(key: string): void {
    const now = this.now();
    for (const [other, { last }] of this.#fights) {
      if (now - last < FORGET_MS) break;
      this.#fights.delete(other);
    }
    const repairs = this.#fights.get(key)?.repairs ?? 0;
    const excess = repairs + 1 - FREE_REPAIRS;
    this.#fights.delete(key);
    this.#fights.set(key, { repairs: repairs + 1, last: now, notBefore: excess < 0 ? 0 : now + backoff(excess + 4) });
  }
}
