// What one reconcile may use. docs/limits.md describes this for users.
import { once } from "node:events";
import { Problem } from "../problem.ts";
import { hasTimeLeft, nextSlice, timeInSlice, type Claimant } from "./event-loop.ts";
import { Holding } from "./memory.ts";

export interface Limits {
  bytes: number;
  /** On the event loop. */
  cpuMs: number;
  /** On other threads. */
  cryptoMs: number;
  timeoutMs: number;
}

/** Ends a reconcile whose object has changed or gone. There is nothing to report, since another reconcile follows. */
export class Superseded extends Error {}

/** The longest that one step which cannot be divided may take, as a part of the limit on CPU time. */
export const STEP_FRACTION = 0.15;

const seconds = (ms: number) => `${ms / 1000} s`;

export const overBudget = (what: string, cure: string, flag: string): Problem =>
  new Problem("OverBudget", `${what}. ${cure}, or have an administrator raise --reconcile-${flag}.`);

export const stepTooLong = (ms: number): Problem =>
  overBudget(
    `one step, such as matching a pattern, went over the limit of ${seconds(ms)} of running time`,
    "Simplify it",
    "max-cpu",
  );

/** Once a budget has stopped, every check throws the same error, so code that swallows one cannot carry on for long. */
export class Budget implements Claimant {
  readonly #began = performance.now();
  readonly #memory: Holding;
  #cpuMs = 0;
  #cryptoMs = 0;
  #aborter: AbortController | undefined;
  #listeners: Set<(failure: Error) => void> | undefined;
  #stopped: Promise<unknown> | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** After a write to a store, an edit must not cut the reconcile short, or its status would not record the write. */
  hasWritten = false;
  /** Whether it was the deadline that stopped it, which a slow store can cause. */
  isLate = false;
  /** Why the reconcile must stop. */
  failure: Problem | Superseded | undefined;
  ended = false;

  constructor(
    readonly namespace: string,
    readonly limits: Limits,
  ) {
    this.#memory = new Holding(namespace);
  }

  get ageMs(): number {
    return performance.now() - this.#began;
  }

  /** CPU time on any thread. */
  get costMs(): number {
    return this.#cpuMs + this.#cryptoMs;
  }

  get stepMs(): number {
    return this.limits.cpuMs * STEP_FRACTION;
  }

  /** Tells the listener when the budget stops, unless it has already. Returns a function that takes the listener away. */
  onStop(listener: (failure: Error) => void): () => void {
    this.#timer ??= setTimeout(() => this.#timeOut(), Math.min(this.limits.timeoutMs - this.ageMs, 2 ** 31 - 1));
    const listeners = (this.#listeners ??= new Set());
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  /** Aborts when the budget stops. A signal costs much more than `onStop`. */
  get signal(): AbortSignal {
    if (!this.#aborter) {
      const aborter = (this.#aborter = new AbortController());
      this.onStop(() => aborter.abort());
    }
    if (this.failure) this.#aborter.abort();
    return this.#aborter.signal;
  }

  get mustPause(): boolean {
    return !hasTimeLeft(this) || this.failure !== undefined || this.needsMemory;
  }

  get needsMemory(): boolean {
    return this.#memory.needsPlace;
  }

  check(): void {
    if (this.ageMs > this.limits.timeoutMs) this.#timeOut();
    if (this.failure) throw this.failure;
  }

  /** For a loop that cannot pause. */
  checkStep(): void {
    if (!hasTimeLeft(this) && timeInSlice(this) > this.stepMs) this.stop(stepTooLong(this.stepMs));
    this.check();
  }

  async pause(): Promise<void> {
    this.check();
    if (this.needsMemory)
      await Promise.race([this.#memory.waitForPlace(), (this.#stopped ??= once(this.signal, "abort"))]);
    await nextSlice(this);
    this.check();
  }

  hold(bytes: number): void {
    this.count(bytes);
    if (bytes > 0 && this.failure) throw this.failure;
  }

  /** As `hold`, for the result of a write, which must not be dropped. The next check throws instead. */
  count(bytes: number): void {
    this.#memory.add(bytes);
    if (this.#memory.bytes <= this.limits.bytes) return;
    const what = `this needs more than ${this.limits.bytes / 2 ** 20} MiB of fetched, generated and rendered data`;
    this.stop(overBudget(what, "Fetch or render less", "max-mib"));
  }

  get heldBytes(): number {
    return this.#memory.bytes;
  }

  charge(cpuMs: number): void {
    this.#cpuMs += cpuMs;
    if (this.#cpuMs <= this.limits.cpuMs) return;
    const what = `this needs more than ${seconds(this.limits.cpuMs)} of CPU time`;
    this.stop(overBudget(what, "Simplify its templates and patterns", "max-cpu"));
  }

  chargeCrypto(ms: number): void {
    this.#cryptoMs += ms;
    if (this.#cryptoMs <= this.limits.cryptoMs) return;
    const what = `this needs more than ${seconds(this.limits.cryptoMs)} of decryption, hashing and key generation`;
    this.stop(overBudget(what, "Split it", "max-crypto"));
  }

  noteWrite(): void {
    this.hasWritten = true;
  }

  supersede(isGone: boolean): void {
    if (isGone || !this.hasWritten) this.stop(new Superseded());
  }

  stop(failure: Problem | Superseded): void {
    if (this.ended) return;
    this.failure ??= failure;
    for (const listener of this.#listeners ?? []) listener(this.failure);
  }

  end(): void {
    this.ended = true;
    clearTimeout(this.#timer);
    this.#memory.release();
  }

  #timeOut(): void {
    this.isLate ||= !this.failure;
    const what = `this did not finish within ${seconds(this.limits.timeoutMs)}`;
    this.stop(overBudget(what, "Fetch fewer values, or find out why the store is slow", "timeout"));
  }
}
