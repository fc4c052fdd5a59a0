// How namespaces share the threads that do RSA, key generation and other slow work.
import { currentBudget } from "./current.ts";
import { FairPool } from "./shares.ts";

/** Node's own thread pool has four threads. */
const threadPool = new FairPool(4);
let longJobs = 0;
const hasLongJobs = (): boolean => longJobs > 0;

/** Runs work that may occupy a thread for long, once its owner has a place in that thread's pool. */
export async function holdingThread<T>(owner: string, work: () => Promise<T>, pool = threadPool): Promise<T> {
  const giveBack = await pool.acquire(owner);
  if (pool === threadPool) longJobs++;
  try {
    return await work();
  } finally {
    if (pool === threadPool) longJobs--;
    giveBack();
  }
}

/** Runs a reconcile's work on another thread, within its namespace's share, and counts its time. */
export function onThread<T>(work: () => Promise<T>, pool = threadPool): Promise<T> {
  const budget = currentBudget();
  const counted = async () => {
    const began = performance.now();
    try {
      budget?.check();
      return await work();
    } finally {
      budget?.chargeCrypto(performance.now() - began);
    }
  };
  return holdingThread(budget?.namespace ?? "", counted, pool);
}

/** More than there are threads, so that each finds its next decryption waiting and need not sleep. */
const decryptions = new FairPool(16);

/** While long work holds threads, a queue for those that are left would hold up other namespaces. */
async function placeForBriefWork(namespace: string): Promise<() => void> {
  if (!hasLongJobs()) {
    const giveBack = await decryptions.acquire(namespace);
    // Long work may have begun during the wait.
    if (!hasLongJobs()) return giveBack;
    giveBack();
  }
  return threadPool.acquire(namespace);
}

/** As `onThread`, for work of a few milliseconds. It may wait behind other work, so the caller says what it cost. */
export async function brieflyOnThread<T>(work: () => Promise<T>, costMs: () => number): Promise<T> {
  const budget = currentBudget();
  const giveBack = await placeForBriefWork(budget?.namespace ?? "");
  try {
    budget?.check();
    const result = await work();
    budget?.chargeCrypto(costMs());
    return result;
  } finally {
    giveBack();
  }
}
