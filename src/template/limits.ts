import { setImmediate } from "node:timers/promises";
import { currentBudget } from "../budget/current.ts";
import { stopwatch } from "../budget/stopwatch.ts";
import { Fault } from "./error.ts";
import { Dict, List, type Value } from "./values.ts";

/** docs/templates.md states these. */
export const limits = {
  sourceBytes: 1 << 20,
  /** The output and any one string: four times what a Secret can hold. */
  stringBytes: 4 << 20,
  listItems: 100_000,
  steps: 500_000,
  nesting: 200,
  arguments: 10_000,
  runningMs: 750,
  slowCalls: 64,
};

const bytesPerStep = 64;
const itemsPerStep = 8;
const sliceMs = 10;

/** A limit was reached. Functions that swallow their errors, such as `toJson`, let this one through. */
export class LimitFault extends Fault {}

export function checkBytes(length: number): void {
  if (length > limits.stringBytes)
    throw new LimitFault(`went over the limit of ${limits.stringBytes >> 20} MiB of text`);
}

export function checkItems(count: number): void {
  if (count > limits.listItems) throw new LimitFault(`went over the limit of ${limits.listItems} items in a list`);
}

export function checkNesting(depth: number, at?: number): void {
  if (depth > limits.nesting) throw new LimitFault(`went over the limit of ${limits.nesting} levels of nesting`, at);
}

/** The result of `attempt`, or `fallback` when it fails for any reason but a limit. */
export function orElse<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Fault && !(error instanceof LimitFault)) return fallback;
    throw error;
  }
}

/** What one rendering has used. Steps are exact and repeatable; the clock catches work that steps underrate. */
export class Usage {
  readonly #budget = currentBudget();
  #heldBytes = 0;
  #steps = 0;
  #slowCalls = 0;
  #runningMs = 0;
  #sliceStart = performance.now();
  #sliceMs = stopwatch();

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > limits.steps) throw new LimitFault(`went over the limit of ${limits.steps} steps`);
  }

  /** Pays for a walk through `value`. This is also what stops a dict that contains itself. */
  weigh(value: Value, depth = 0): void {
    checkNesting(depth);
    if (typeof value === "string") this.spend(value.length / bytesPerStep);
    if (!(value instanceof List || value instanceof Dict)) return;
    const items = value instanceof List ? value.items : [...value.entries].flat();
    this.spend(items.length / itemsPerStep);
    for (const item of items) this.weigh(item, depth + 1);
  }

  /** Pays for a value that a function made. */
  keep(value: Value): void {
    if (typeof value === "string") {
      checkBytes(value.length);
      this.hold(value.length);
      this.spend(value.length / bytesPerStep);
    } else if (value instanceof List) {
      checkItems(value.items.length);
      this.hold(value.items.length * 8);
      this.spend(value.items.length / itemsPerStep);
    }
  }

  /** Counts memory against the reconcile's budget, until `release`. */
  hold(bytes: number): void {
    this.#heldBytes += bytes;
    this.#budget?.hold(bytes);
  }

  release(): void {
    this.hold(-this.#heldBytes);
  }

  countSlowCall(): void {
    if (++this.#slowCalls > limits.slowCalls) {
      throw new LimitFault(`went over the limit of ${limits.slowCalls} calls to slow functions`);
    }
  }

  get shouldYield(): boolean {
    return this.#budget?.mustPause ?? performance.now() - this.#sliceStart > sliceMs;
  }

  /** Lets the rest of the process run. */
  yield(): Promise<void> {
    return this.offTheClock(() => this.#budget?.pause() ?? setImmediate());
  }

  async offTheClock<T>(wait: () => T | Promise<T>): Promise<T> {
    this.#runningMs += this.#sliceMs();
    if (this.#runningMs > limits.runningMs) throw outOfTime();
    const result = await wait();
    if (this.#budget?.mustPause) await this.#budget.pause();
    this.#sliceStart = performance.now();
    this.#sliceMs = stopwatch();
    return result;
  }
}

export function outOfTime(): LimitFault {
  return new LimitFault(`went over the limit of ${limits.runningMs} ms of running time`);
}
