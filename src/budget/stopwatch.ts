import { createContext, Script } from "node:vm";

/** Asking for the CPU time costs about as much as a short slice of work, so below this the clock alone is used. */
const SHORT_MS = 5;

let reading = { at: -Infinity, cpuMs: 0 };

function processCpuMs(): number {
  const { user, system } = process.cpuUsage();
  reading = { at: performance.now(), cpuMs: (user + system) / 1000 };
  return reading.cpuMs;
}

/** Times synchronous work. The clock overstates it on a starved process, and CPU time when other threads are busy. */
export function stopwatch(): () => number {
  const began = performance.now();
  const cpuMs = began - reading.at < SHORT_MS ? reading.cpuMs : processCpuMs();
  return () => {
    const wallMs = performance.now() - began;
    return wallMs < SHORT_MS ? wallMs : Math.min(wallMs, processCpuMs() - cpuMs);
  };
}

const script = new Script("work()");
let context: object | undefined;

/**
 * Runs a pure function, and stops it once it has computed for about `ms`. Returns nothing if it was stopped. Each call
 * starts a watchdog thread, so this is for work that may well be long.
 */
export function withinTime<T>(ms: number, work: () => T): { result: T } | undefined {
  const sandbox = (context ??= createContext());
  const spentMs = stopwatch();
  // The watchdog goes by the clock. A process that was starved of CPU gets another, longer try.
  for (let timeout = Math.ceil(ms); spentMs() < ms * 0.8; timeout *= 2) {
    try {
      return { result: script.runInContext(Object.assign(sandbox, { work }), { timeout }) as T };
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    } finally {
      Object.assign(sandbox, { work: undefined });
    }
  }
  return undefined;
}
