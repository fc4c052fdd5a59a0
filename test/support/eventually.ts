import { setTimeout as sleep } from "node:timers/promises";

/** On a peer, each test of a deliberate difference waits for this long in vain. */
const USUAL_MS = ["external", "sops"].includes(process.env.PEER_FEATURE) ? 12_000 : 30_000;

/**
 * Calls `attempt` until it neither throws nor gives `false`, and resolves to what it gave. To wait for an object,
 * assert on it inside: `undefined` counts as success. On timeout, the last failure is thrown.
 * It may notice a change a second late, so to check when something happened, read a time that was recorded.
 */
export async function eventually<T>(attempt: () => T | Promise<T>, { timeout = USUAL_MS } = {}): Promise<T> {
  const deadline = Date.now() + timeout;
  for (let pause = 80; ; pause = Math.min(pause * 1.5, 400)) {
    const began = performance.now();
    try {
      const result = await attempt();
      if (result === false) throw new Error(`still false after ${timeout} ms: ${attempt}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    // An attempt that was slow is costly, or the machine is busy. Either way, more of them would only delay the result.
    await sleep(Math.min(Math.max(pause, 2 * (performance.now() - began)), 1000));
  }
}
