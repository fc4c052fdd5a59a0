// How namespaces share the threads that do RSA, key generation and other slow work.
import { currentBudget } from "./current.ts";
import { FairPool } from "./shares.ts";

/** Node's own thread pool has four threads. */
const threadPool = new FairPool(4);
let longJobs = 0;

/** Runs work on another thread, once the namespace has a place in that thread's pool, and counts its time. */
export async function onThread<T>(work: () => Promise<T>, pool = threadPool): Promise<T> {
  const budget = currentBudget();
  const giveBack = await pool.acquire(budget?.namespace ?? "");
  const began = performance.now();
  if (pool === threadPool) longJobs++;
  try {
    budget?.check();
    return await work();
  } finally {
    if (pool === threadPool) longJobs--;
    giveBack();
    budget?.chargeCrypto(performance.now() - began);
  }
}

/** More than there are threads, so that each finds its next decryption waiting and need not sleep. */
const decryptions = new FairPool(16);

/** As `onThread`, for work of a few milliseconds. It may wait behind other work, so the caller says what it cost. */
export async function brieflyOnThread<T>(work: () => Promise<T>, costMs: () => number): Promise<T> {
  const budget = currentBudget();
  // While long work holds threads, a queue for those that are left would hold up other namespaces.
  const giveBack = await (longJobs > 0 ? threadPool : decryptions).acquire(budget?.namespace ?? "");
  try {
    budget?.check();
    const result = await work();
    budget?.chargeCrypto(costMs());
    return result;
  } finally {
    giveBack();
  }
}
