// The budget of the reconcile that is running, wherever its calls lead. Outside a reconcile, as in the CLI, there is none.
import { AsyncLocalStorage } from "node:async_hooks";
import { stepTooLong, type Budget } from "./budget.ts";
import { FairPool } from "./shares.ts";
import { withinTime } from "./stopwatch.ts";

/** For a step outside any reconcile. */
const USUAL_STEP_MS = 750;

const storage = new AsyncLocalStorage<{ namespace: string; budget?: Budget }>();

export const withBudget = <T>(budget: Budget, work: () => T): T =>
  storage.run({ namespace: budget.namespace, budget }, work);

/** For work whose result other reconciles share, such as a login. One object's limits must not fail it for all. */
export const outsideBudget = <T>(work: () => T): T => storage.run({ namespace: currentNamespace() }, work);

/** The namespace whose reconcile began this work, even outside its budget. Empty if there is none. */
export const currentNamespace = (): string => storage.getStore()?.namespace ?? "";

export function currentBudget(): Budget | undefined {
  const budget = storage.getStore()?.budget;
  // A timer or a connection keeps the context in which it was made.
  return budget?.ended ? undefined : budget;
}

/** Await this in each round of a loop whose length a user chooses. It lets others run, and throws if the work must stop. */
export function pace(): Promise<void> | undefined {
  const budget = currentBudget();
  return budget?.mustPause ? budget.pause() : undefined;
}

/** Counts data that was fetched or made, until the reconcile ends. Throws past the limit. */
export const hold = (bytes: number): void => currentBudget()?.hold(bytes);

/** Counts a map of values, with a little for each entry. */
export function holdValues<Values extends ReadonlyMap<string, Uint8Array>>(values: Values): Values {
  for (const [key, value] of values) hold(128 + key.length + value.length);
  return values;
}

/** Does work whose data is dropped afterwards, such as reading one page of a list. Nothing else may run beside it. */
export async function transiently<T>(work: () => Promise<T>): Promise<T> {
  const budget = currentBudget();
  const before = budget?.heldBytes ?? 0;
  try {
    return await work();
  } finally {
    budget?.hold(before - budget.heldBytes);
  }
}

/** Runs a pure, synchronous function that a user's input could make slow. It is stopped if it runs for too long. */
export function bounded<T>(work: () => T): T {
  const budget = currentBudget();
  const ms = budget?.stepMs ?? USUAL_STEP_MS;
  const done = withinTime(ms, work);
  if (done) return done.result;
  const problem = stepTooLong(ms);
  budget?.stop(problem);
  throw problem;
}

const apiReads = new FairPool(24);

/** Reads one object from the API server. Its size is not known beforehand, so only so many are read at once. */
export async function whenThereIsRoom<T>(read: () => Promise<T>): Promise<T> {
  const budget = currentBudget();
  while (budget) {
    if (budget.needsMemory) await budget.pause();
    const giveBack = await apiReads.acquire(budget.namespace);
    try {
      // Waiting for memory with a place in hand could block the reconcile that has the memory.
      if (!budget.needsMemory) return await read();
    } finally {
      giveBack();
    }
  }
  return read();
}
