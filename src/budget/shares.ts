// How namespaces share anything of which there is a fixed number: workers, a store's syncs, threads.

/** Counts who holds the places of one pool. */
export class Shares {
  readonly #held = new Map<string, number>();
  #total = 0;

  /** @param shared false for a pool that only one namespace can use, which may then take all of it. */
  constructor(
    private readonly size: number,
    private readonly shared = true,
  ) {}

  get isUnused(): boolean {
    return this.#total === 0;
  }

  get isFull(): boolean {
    return this.#total >= this.size;
  }

  /**
   * The more that a namespace holds, the more places it must leave free, and the last is only for one that holds none.
   * Of 20 places, the first namespace can take 17, the second 2 and the third 1.
   */
  mayTake(namespace: string): boolean {
    const [held, free] = [this.#held.get(namespace) ?? 0, this.size - this.#total];
    return free > 0 && (held === 0 || !this.shared || held < 8 * (free - 1));
  }

  take(namespace: string): void {
    this.#held.set(namespace, (this.#held.get(namespace) ?? 0) + 1);
    this.#total++;
  }

  give(namespace: string): void {
    const held = (this.#held.get(namespace) ?? 1) - 1;
    if (held > 0) this.#held.set(namespace, held);
    else this.#held.delete(namespace);
    this.#total--;
  }
}

/** A line in which namespaces alternate, however many waiters each has. */
export class FairLine<T> {
  readonly #waiting = new Map<string, T[]>();

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  add(namespace: string, waiter: T): void {
    const waiters = this.#waiting.get(namespace);
    if (waiters) waiters.push(waiter);
    else this.#waiting.set(namespace, [waiter]);
  }

  /** Removes the first waiter whose namespace is accepted, and sends that namespace to the back. */
  next(accepts: (namespace: string) => boolean = () => true): T | undefined {
    for (const [namespace, waiters] of this.#waiting) {
      if (!accepts(namespace)) continue;
      const waiter = waiters.shift();
      this.#waiting.delete(namespace);
      if (waiters.length > 0) this.#waiting.set(namespace, waiters);
      return waiter;
    }
    return undefined;
  }
}

/** Places that can be waited for. */
export class FairPool {
  readonly #shares: Shares;
  readonly #line = new FairLine<() => void>();

  constructor(size: number) {
    this.#shares = new Shares(size);
  }

  /** Resolves with the function that gives the place back. */
  acquire(namespace: string): Promise<() => void> {
    const release = () => {
      this.#shares.give(namespace);
      this.#admit();
    };
    return new Promise((resolve) => {
      this.#line.add(namespace, () => {
        this.#shares.take(namespace);
        resolve(release);
      });
      this.#admit();
    });
  }

  #admit(): void {
    const next = () => this.#line.next((namespace) => this.#shares.mayTake(namespace));
    for (let start = next(); start; start = next()) start();
  }
}
