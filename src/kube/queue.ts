/** `urgent` is a change that was just seen, `pending` is known unfinished work, and `routine` is a sweep or refresh. */
export type Priority = "urgent" | "pending" | "routine";

const RANK: Record<Priority, number> = { urgent: 0, pending: 1, routine: 2 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface QueueOptions {
  concurrency: number;
  /** Keys in different lanes take turns, so a crowded or slow lane delays only itself. */
  lane?: ((key: string) => string) | undefined;
  /** How many keys of one lane may be in work at once. */
  laneLimit?: number | undefined;
  /** Must not reject. `waitedMs` is how long the key stood in the queue. */
  work: (key: string, waitedMs: number) => Promise<void>;
}

interface Entry {
  rank: number;
  lane: string;
  since: number;
}

/** A work queue in which a key stands once and is never worked on twice at a time. It starts paused. */
export class Queue {
  readonly #waiting = new Map<string, Entry>();
  readonly #lanesByRank = Object.values(RANK).map(() => new Map<string, Set<string>>());
  readonly #working = new Map<string, { since: number; again?: Priority }>();
  readonly #laneLoad = new Map<string, number>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #whenIdle: (() => void)[] = [];
  #paused = true;
  #scheduled = false;

  constructor(private readonly options: QueueOptions) {}

  get depth(): number {
    return this.#waiting.size;
  }

  /** How long the oldest piece of work in flight has been running. */
  get longestRunMs(): number {
    const [oldest] = this.#working.values();
    return oldest ? performance.now() - oldest.since : 0;
  }

  isWorkingOn(key: string): boolean {
    return this.#working.has(key);
  }

  add(key: string, priority: Priority = "urgent"): void {
    const rank = RANK[priority];
    const working = this.#working.get(key);
    if (working) {
      if (!working.again || rank < RANK[working.again]) working.again = priority;
      return;
    }
    const waiting = this.#waiting.get(key);
    if (waiting && waiting.rank <= rank) return;
    if (waiting) this.#remove(key, waiting);
    const lane = this.options.lane?.(key) ?? "";
    const lanes = this.#lanesByRank[rank];
    lanes?.set(lane, (lanes.get(lane) ?? new Set<string>()).add(key));
    this.#waiting.set(key, { rank, lane, since: waiting?.since ?? performance.now() });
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
    for (const lanes of this.#lanesByRank) {
      for (const [lane, keys] of lanes) {
        if ((this.#laneLoad.get(lane) ?? 0) >= (this.options.laneLimit ?? Infinity)) continue;
        const [key = ""] = keys;
        const entry = this.#waiting.get(key);
        if (!entry) continue;
        lanes.delete(lane);
        lanes.set(lane, keys);
        this.#remove(key, entry);
        void this.#work(key, entry);
        return true;
      }
    }
    return false;
  }

  #remove(key: string, { rank, lane }: Entry): void {
    const keys = this.#lanesByRank[rank]?.get(lane);
    keys?.delete(key);
    if (keys?.size === 0) this.#lanesByRank[rank]?.delete(lane);
    this.#waiting.delete(key);
  }

  async #work(key: string, { lane, since }: Entry): Promise<void> {
    const run: { since: number; again?: Priority } = { since: performance.now() };
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    this.#working.set(key, run);
    this.#laneLoad.set(lane, (this.#laneLoad.get(lane) ?? 0) + 1);
    try {
      await this.options.work(key, run.since - since);
    } finally {
      const load = (this.#laneLoad.get(lane) ?? 1) - 1;
      if (load > 0) this.#laneLoad.set(lane, load);
      else this.#laneLoad.delete(lane);
      this.#working.delete(key);
      if (run.again) this.add(key, run.again);
      if (this.#working.size === 0) for (const idle of this.#whenIdle.splice(0)) idle();
      this.#schedule();
    }
  }
}
