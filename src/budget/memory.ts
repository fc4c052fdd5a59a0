// Shares the memory that reconciles hold. Past a small allowance, a reconcile needs one of a few places to grow further.
import { FairPool } from "./shares.ts";

const NAMESPACE_ALLOWANCE = 4 << 20;
const TOTAL_ALLOWANCE = 32 << 20;

/** One namespace can hold one of these, and each can take a whole budget's bytes. */
const largePlaces = new FairPool(2);
const byNamespace = new Map<string, number>();
let total = 0;

/** The memory of one reconcile. */
export class Holding {
  bytes = 0;
  /** The part of `bytes` that counts against the allowances. */
  #counted = 0;
  #place: Promise<() => void> | undefined;
  #hasPlace = false;

  constructor(private readonly namespace: string) {}

  /** Negative when memory is let go. */
  add(bytes: number): void {
    this.bytes += bytes;
    if (!this.#hasPlace) this.#count(this.bytes);
  }

  /** Whether it must wait for a place before it takes more. */
  get needsPlace(): boolean {
    if (this.#hasPlace) return false;
    const ours = byNamespace.get(this.namespace) ?? 0;
    return ours > NAMESPACE_ALLOWANCE || (total > TOTAL_ALLOWANCE && ours > NAMESPACE_ALLOWANCE / 16);
  }

  /** The place is kept until `release`, so a reconcile that has one never waits for memory again. */
  async waitForPlace(): Promise<void> {
    await (this.#place ??= largePlaces.acquire(this.namespace));
    this.#hasPlace = true;
    this.#count(0);
  }

  release(): void {
    this.#hasPlace = true;
    this.#count(0);
    void this.#place?.then((giveBack) => giveBack());
  }

  #count(bytes: number): void {
    const change = bytes - this.#counted;
    const ours = (byNamespace.get(this.namespace) ?? 0) + change;
    if (ours > 0) byNamespace.set(this.namespace, ours);
    else byNamespace.delete(this.namespace);
    total += change;
    this.#counted = bytes;
  }
}
