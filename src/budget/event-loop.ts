// Shares the event loop between namespaces. A reconcile computes in slices, and one slice runs at a time.
import { FairLine } from "./shares.ts";
import { stopwatch } from "./stopwatch.ts";

/** After this much computing, the event loop gets to handle I/O and timers. */
const SLICE_MS = 10;
/** A step that could not be divided and took this long makes its namespace rest as long, so that others catch up. */
const LONG_SLICE_MS = 50;

export interface Claimant {
  readonly namespace: string;
  /** Called when a slice has ended. */
  charge(cpuMs: number): void;
}

const line = new FairLine<{ claimant: Claimant; resume: () => void }>();
let running: { claimant: Claimant; since: number; cpuMs: () => number } | undefined;
let granting = false;
/** How long slices have run since the event loop last came round. */
let usedMs: number | undefined;
const resting = new Set<string>();

/** Whether this claimant may go on computing without a new slice. */
export const hasTimeLeft = (claimant: Claimant): boolean =>
  running?.claimant === claimant && performance.now() - running.since < SLICE_MS;

/** The CPU time of the slice that this claimant is in, which has not been charged yet. */
export const timeInSlice = (claimant: Claimant): number => (running?.claimant === claimant ? running.cpuMs() : 0);

/** Resolves when the claimant may compute. Its slice lasts until it next waits for anything but a settled promise. */
export function nextSlice(claimant: Claimant): Promise<void> {
  return new Promise((resume) => {
    line.add(claimant.namespace, { claimant, resume });
    wake();
  });
}

function wake(): void {
  if (granting) return;
  granting = true;
  process.nextTick(grant);
}

function grant(): void {
  const next = (usedMs ?? 0) < SLICE_MS ? line.next((namespace) => !resting.has(namespace)) : undefined;
  if (!next) {
    granting = false;
    return;
  }
  if (usedMs === undefined) setImmediate(comeRound);
  usedMs ??= 0;
  const slice = (running = { claimant: next.claimant, since: performance.now(), cpuMs: stopwatch() });
  next.resume();
  // A tick that is queued from a microtask runs once there are no more microtasks, which is when the slice has ended.
  queueMicrotask(() => process.nextTick(end, slice));
}

function end({ claimant, since, cpuMs }: NonNullable<typeof running>): void {
  const [wallMs, spentMs] = [performance.now() - since, cpuMs()];
  running = undefined;
  usedMs = (usedMs ?? 0) + wallMs;
  claimant.charge(spentMs);
  if (spentMs > LONG_SLICE_MS) rest(claimant.namespace, wallMs);
  grant();
}

function rest(namespace: string, ms: number): void {
  resting.add(namespace);
  setTimeout(() => {
    resting.delete(namespace);
    wake();
  }, ms);
}

function comeRound(): void {
  usedMs = undefined;
  if (!line.isEmpty) wake();
}
