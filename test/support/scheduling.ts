import { writeFileSync } from "node:fs";
import { run } from "./run.ts";

/**
 * Some thirty processes share the cores, and Linux switches between them thousands of times a second. These two
 * settings cut most of those switches. Every process that this one starts from now on inherits them. They only save
 * time, so a system that lacks or refuses them runs the tests without.
 */
export async function switchProcessesLessOften() {
  // A process that wakes waits for its turn, and does not interrupt the one that runs.
  await run("chrt", ["--batch", "--pid", "0", String(process.pid)]).catch(() => undefined);
  try {
    // A timer may be 2 ms late. While a Go program works, its runtime would otherwise wake every 20 µs.
    // Only the main thread may set this for itself, so the write is synchronous.
    writeFileSync("/proc/self/timerslack_ns", "2000000");
  } catch {
    // Not Linux.
  }
}
