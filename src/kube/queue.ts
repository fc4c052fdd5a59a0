import { Shares } from "../budget/shares.ts";
import { parseKey } from "./objects.ts";

/** `urgent` is a change that was just seen, `pending` is known unfinished work, and `routine` is a sweep or refresh. */
export type Priority = "urgent" | "pending" | "routine";

const RANK: Record<Priority, number> = { urgent: 0, pending: 1, routine: 2 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Something besides a worker of which a key needs one place, such as a store. */
export interface Need {
  pool: string;
  size: number;
  /** Whether several namespaces can use the pool. */
  shared: boolean;
}

export interface QueueOptions {
  /** The number of workers. No namespace gets them all. */
  concurrency: number;
  /** Waiting keys are taken from each lane in turn, so a crowded lane delays only itself. By default, a namespace is one. */
  lane?: ((key: string) => string) | undefined;
  needs?: ((key: string) => Need[]) | undefined;
  /** Must not reject. `waitedMs` is how long the key stood in the queue. */
  work: (key: string, waitedMs: number) => Promise<void>;
}

interface Entry {
  rank: number;
  lane: string;
  namespace: string;
  needs: Need[];
  /** Equal for keys that can start at the same moments. */
  group: string;
  since: number;
  addedAt: number;
}

interface Run {
  since: number;
  addedAt: number;
  again?: Priority;
}

const poolsOf = (needs: Need[]): string => needs.map(({ pool }) => pool).join();

/** A work queue in which a key stands once and is never worked on twice at a time. It starts paused. */
export class Queue {
  readonly #waiting = new Map<string, Entry>();
  readonly #lanesByRank = Object.values(RANK).map(() => new Map<string, Map<string, Set<string>>>());
  /** How many keys wait for each set of pools. */
  readonly #demands = new Map<string, { needs: Need[]; keys: number }>();
  readonly #working = new Map<string, Run>();
  readonly #workers: Shares;
  readonly #pools = new Map<string, Shares>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #whenIdle: (() => void)[] = [];
  #paused = true;
  #scheduled = false;

  constructor(private readonly options: QueueOptions) {
    this.#workers = new Shares(options.concurrency);
  }

  get depth(): number {
    return this.#waiting.size;
  }

  get isIdle(): boolean {
    return this.#waiting.size + this.#working.size === 0;
  }

  /** How long the oldest piece of work in flight has been running. */
  get longestRunMs(): number {
    const [oldest] = this.#working.values();
    return oldest ? performance.now() - oldest.since : 0;
  }

  isWorkingOn(key: string): boolean {
    return this.#working.has(key);
  }

  /** Whether a change has queued this key while it is being worked on. */
  isQueuedAgain(key: string): boolean {
    return (this.#working.get(key)?.again ?? "routine") !== "routine";
  }

  /** When a key that is being worked on was last added, by `performance.now()`. */
  addedAt(key: string): number {
    return this.#working.get(key)?.addedAt ?? performance.now();
  }

  add(key: string, priority: Priority = "urgent"): void {
    const rank = RANK[priority];
    const [working, waiting, now] = [this.#working.get(key), this.#waiting.get(key), performance.now()];
    for (const known of [working, waiting]) if (known) known.addedAt = now;
    if (working) {
      if (!working.again || rank < RANK[working.again]) working.again = priority;
      return;
    }
    if (waiting && waiting.rank <= rank) return;
    if (waiting) this.#remove(key, waiting);
    const { namespace } = parseKey(key);
    const lane = this.options.lane?.(key) ?? namespace;
    const needs = this.options.needs?.(key) ?? [];
    const group = `${namespace} ${poolsOf(needs)}`;
    this.#countDemand(needs, 1);
    const lanes = this.#lanesByRank[rank];
    const groups = lanes?.get(lane) ?? new Map<string, Set<string>>();
    lanes?.set(lane, groups.set(group, (groups.get(group) ?? new Set<string>()).add(key)));
    this.#waiting.set(key, { rank, lane, namespace, needs, group, since: waiting?.since ?? now, addedAt: now });
    this.#schedule();
  }

  /** A key has one timer: this replaces it, and starting work on the key cancels it. */
  addAfter(key: string, ms: number, priority: Priority): void {
    clearTimeout(this.#timers.get(key));
    const fire = () => {
      this.#timers.delete(key);
      this.add(key, priority);
    };
    this.#timers.set(key, setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS)).unref());
  }

  resume(): void {
    this.#paused = false;
    this.#schedule();
  }

  /** Starts no more work, and resolves when what is in flight has ended. Keys go on gathering. */
  pause(): Promise<void> {
    this.#paused = true;
    return this.#working.size === 0 ? Promise.resolve() : new Promise((idle) => this.#whenIdle.push(idle));
  }

  /** Work starts once the caller has returned, so that every listener to a change has seen it. */
  #schedule(): void {
    if (this.#scheduled || this.#paused) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      while (!this.#paused && this.#working.size < this.options.concurrency && this.#startNext());
    });
  }

  #startNext(): boolean {
    // Otherwise, while all wait for one busy store, each turn would end with a search through every namespace.
    if (this.#allWaitForFullPools()) return false;
    for (const lanes of this.#lanesByRank) {
      for (const [lane, groups] of lanes) {
        for (const [group, keys] of groups) {
          const [key = ""] = keys;
          const entry = this.#waiting.get(key);
          if (!entry || !this.#mayStart(entry)) continue;
          lanes.delete(lane);
          groups.delete(group);
          lanes.set(lane, groups.set(group, keys));
          this.#remove(key, entry);
          void this.#work(key, entry);
          return true;
        }
      }
    }
    return false;
  }

  #allWaitForFullPools(): boolean {
    for (const { needs } of this.#demands.values())
      if (!needs.some(({ pool }) => this.#pools.get(pool)?.isFull)) return false;
    return true;
  }

  #countDemand(needs: Need[], change: 1 | -1): void {
    const pools = poolsOf(needs);
    const keys = (this.#demands.get(pools)?.keys ?? 0) + change;
    if (keys > 0) this.#demands.set(pools, { needs, keys });
    else this.#demands.delete(pools);
  }

  #mayStart({ namespace, needs }: Entry): boolean {
    return (
      this.#workers.mayTake(namespace) && needs.every(({ pool }) => this.#pools.get(pool)?.mayTake(namespace) ?? true)
    );
  }

  #remove(key: string, { rank, lane, group, needs }: Entry): void {
    this.#countDemand(needs, -1);
    const groups = this.#lanesByRank[rank]?.get(lane);
    const keys = groups?.get(group);
    keys?.delete(key);
    if (keys?.size === 0) groups?.delete(group);
    if (groups?.size === 0) this.#lanesByRank[rank]?.delete(lane);
    this.#waiting.delete(key);
  }

  async #work(key: string, { namespace, needs, since, addedAt }: Entry): Promise<void> {
    const run: Run = { since: performance.now(), addedAt };
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#working.set(key, run);
    const pools = needs.map(({ pool, size, shared }) => {
      const shares = this.#pools.get(pool) ?? new Shares(size, shared);
      this.#pools.set(pool, shares);
      return shares;
    });
    for (const shares of [this.#workers, ...pools]) shares.take(namespace);
    try {
      await this.options.work(key, run.since - since);
    } finally {
      for (const shares of [this.#workers, ...pools]) shares.give(namespace);
      for (const { pool } of needs) if (this.#pools.get(pool)?.isUnused) this.#pools.delete(pool);
      this.#working.delete(key);
      if (run.again) this.add(key, run.again);
      if (this.#working.size === 0) for (const idle of this.#whenIdle.splice(0)) idle();
      this.#schedule();
    }
  }
}
