import { setTimeout as wait } from "node:timers/promises";

const FIRST_MS = 200;
const CAP_MS = 60_000;

/** The pause after this many failures in a row: it doubles up to the cap, less up to a quarter at random. */
export function backoff(failures: number, cap = CAP_MS, random: () => number = Math.random): number {
  return Math.min(cap, FIRST_MS * 2 ** Math.max(failures - 1, 0)) * (1 - random() / 4);
}

/** Waits, and ends early without an error when the signal fires. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await wait(ms, undefined, { signal }).catch(() => undefined);
}
