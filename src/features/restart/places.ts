/**
 * Limits how many workloads restart at once, and shares the places between namespaces. Those that are rolling are counted
 * from their annotations, so a new leader knows them all.
 */
export class Places {
  /** The namespace of each workload that is rolling, and of each that has been told to begin. */
  readonly #rolling = new Map<string, string>();
  readonly #granted = new Map<string, string>();
  /** By namespace, with the one that was served longest ago first. */
  readonly #waiting = new Map<string, Map<string, () => void>>();

  /** @param share the most places that one namespace takes. */
  constructor(
    private readonly size: number,
    private readonly share: number,
  ) {}

  setRolling(id: string, namespace: string, isRolling: boolean): void {
    if (isRolling) this.#rolling.set(id, namespace);
    else if (this.#rolling.delete(id)) this.#fill();
  }

  /** Whether the workload may begin. If not, `wake` is called when it may. Call `withdraw` in the end either way. */
  ask(id: string, namespace: string, wake: () => void): boolean {
    if (this.#rolling.has(id) || this.#granted.has(id)) return true;
    this.#waiting.set(namespace, (this.#waiting.get(namespace) ?? new Map<string, () => void>()).set(id, wake));
    this.#fill(id);
    return this.#granted.has(id);
  }

  withdraw(id: string, namespace: string): void {
    const waiting = this.#waiting.get(namespace);
    if (waiting?.delete(id) && waiting.size === 0) this.#waiting.delete(namespace);
    if (this.#granted.delete(id)) this.#fill();
  }

  /** @param asking needs no waking. */
  #fill(asking?: string): void {
    const taken = new Map<string, number>();
    const takenBy = (namespace: string) => taken.get(namespace) ?? 0;
    for (const namespace of new Map([...this.#rolling, ...this.#granted]).values())
      taken.set(namespace, takenBy(namespace) + 1);
    // A tenant can write any baseline, and so seem to have any number of workloads rolling.
    let free = [...taken.values()].reduce((rest, count) => rest - Math.min(count, this.share), this.size);
    for (; free > 0; free--) {
      const [[namespace, waiting] = []] = [...this.#waiting]
        .filter(([name]) => takenBy(name) < this.share)
        .sort(([a], [b]) => takenBy(a) - takenBy(b));
      const [[id, wake] = []] = waiting ?? [];
      if (namespace === undefined || !waiting || !id) return;
      waiting.delete(id);
      this.#waiting.delete(namespace);
      if (waiting.size > 0) this.#waiting.set(namespace, waiting);
      this.#granted.set(id, namespace);
      taken.set(namespace, takenBy(namespace) + 1);
      if (id !== asking) wake?.();
    }
  }
}
