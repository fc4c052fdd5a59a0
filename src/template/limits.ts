import { setImmediate } from "node:timers/promises";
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

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** What one rendering has used. Steps are exact and repeatable; the clock catches work that steps underrate. */
export class Budget {
  #steps = 0;
  #slowCalls = 0;
  #runningMs = 0;
  #sliceStart = performance.now();
  #sliceCpu = cpuMs();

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
      this.spend(value.length / bytesPerStep);
    } else if (value instanceof List) {
      checkItems(value.items.length);
      this.spend(value.items.length / itemsPerStep);
    }
  }

  countSlowCall(): void {
    if (++this.#slowCalls > limits.slowCalls) {
      throw new LimitFault(`went over the limit of ${limits.slowCalls} calls to slow functions`);
    }
  }

  get shouldYield(): boolean {
    return performance.now() - this.#sliceStart > sliceMs;
  }

  /** Lets the rest of the process run. */
  yield(): Promise<void> {
    return this.offTheClock(setImmediate);
  }

  async offTheClock<T>(wait: () => Promise<T>): Promise<T> {
    // Wall time overstates on a starved process, and CPU time when other threads are busy.
    this.#runningMs += Math.min(performance.now() - this.#sliceStart, cpuMs() - this.#sliceCpu);
    if (this.#runningMs > limits.runningMs) throw outOfTime();
    const result = await wait();
    this.#sliceStart = performance.now();
    this.#sliceCpu = cpuMs();
    return result;
  }
}

export function outOfTime(): LimitFault {
  return new LimitFault(`went over the limit of ${limits.runningMs} ms of running time`);
}
