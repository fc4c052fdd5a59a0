// One read of a store serves every object that asked for the same thing, as the same identity, before the read began.
// So no object gets an older value than it could have read itself.
import { currentBudget, outsideBudget, pace } from "../../../budget/current.ts";
import { Problem } from "../../../problem.ts";

/** How long a result is kept, and how long an object waits for another's read before it makes its own. */
const KEEP_MS = 5000;
const MOST_KEPT = 256;
const MOST_KEPT_BYTES = 16 * 2 ** 20;
/** After this many reads in a row for different objects, the next waits, so that more objects can share it. */
const FREE_READS = 3;
const FIRST_GAP_MS = 250;
const LONGEST_GAP_MS = 2000;

export interface Request<Result> {
  /** The store, the identity and what is asked. */
  id: string;
  object: string;
  /** By `performance.now()`: the read must not have begun before this. */
  notBefore: number;
  /** The longest that this object lets a read be put off. */
  patienceMs: number;
  read(): Promise<Result>;
  /** After the read: when the requests behind it began. Nothing if its result is for this object alone. */
  sharedSince(): number | undefined;
  sizeOf(result: Result): number;
}

interface Outcome {
  since: number;
  result: Promise<unknown>;
}

interface Entry {
  /** The reads in a row that were for another object than the one before. */
  crowd: number;
  object: string;
  /** When the last read began, or will. */
  begins: number;
  /** The last read, while it runs or is kept. It resolves to nothing if the result cannot be shared. */
  outcome?: Promise<Outcome | undefined> | undefined;
  expiry: NodeJS.Timeout;
}

function inTime<T>(promise: Promise<T>, ms: number): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    void promise.then(resolve).finally(() => clearTimeout(timer));
  });
}

export class SharedReads {
  readonly #entries = new Map<string, Entry>();
  readonly #kept = { results: 0, bytes: 0 };

  async get<Result>(request: Request<Result>): Promise<Result> {
    for (let tooOld: Entry | undefined; ;) {
      const entry = this.#entries.get(request.id);
      if (!entry?.outcome || entry === tooOld || entry.begins < request.notBefore) return this.#lead(request);
      // The other object may be in a namespace that is being held back.
      const shared = await inTime(entry.outcome, Math.max(entry.begins - performance.now(), 0) + KEEP_MS);
      // An id says what was asked, so equal ids mean equal types.
      if (shared && shared.since >= request.notBefore) return shared.result as Promise<Result>;
      await pace();
      if (!shared) return request.read();
      tooOld = entry;
    }
  }

  #lead<Result>(request: Request<Result>): Promise<Result> {
    const { id, object, patienceMs } = request;
    const last = this.#entries.get(id);
    const crowd = last ? last.crowd + Number(last.object !== object) : 0;
    const gap = crowd < FREE_READS ? 0 : Math.min(FIRST_GAP_MS * 2 ** (crowd - FREE_READS), LONGEST_GAP_MS, patienceMs);
    const now = performance.now();
    const wait = Math.min(Math.max((last?.begins ?? -Infinity) + gap - now, 0), gap);
    clearTimeout(last?.expiry);
    const expiry = this.#forgetAfter(wait + KEEP_MS, id);
    const entry: Entry = { crowd, object, begins: now + wait, expiry };
    this.#entries.set(id, entry);

    const result =
      wait > 0 ? new Promise((resolve) => setTimeout(resolve, wait)).then(() => request.read()) : request.read();
    const budget = currentBudget();
    const settle = (size: number, isSound: boolean): Outcome | undefined => {
      // A read that was cut short by this object's own limits says nothing about the store.
      const since = isSound && !budget?.failure ? request.sharedSince() : undefined;
      if (since === undefined || crowd === 0 || !this.#keep(size)) entry.outcome = undefined;
      // Nor is anything gained by putting off the next read.
      if (since === undefined) entry.crowd = 0;
      return since === undefined ? undefined : { since, result };
    };
    entry.outcome = result.then(
      (value) => settle(crowd === 0 ? 0 : request.sizeOf(value), true),
      (error: unknown) => settle(0, error instanceof Problem),
    );
    return result;
  }

  /** A timer holds on to its closure and its async context, and with them to a result that is not being kept. */
  #forgetAfter(ms: number, id: string): NodeJS.Timeout {
    return outsideBudget(() => setTimeout(() => this.#entries.delete(id), ms).unref());
  }

  #keep(size: number): boolean {
    const kept = this.#kept;
    if (kept.results >= MOST_KEPT || kept.bytes + size > MOST_KEPT_BYTES) return false;
    const count = (sign: number) =>
      Object.assign(kept, { results: kept.results + sign, bytes: kept.bytes + sign * size });
    count(1);
    setTimeout(count, KEEP_MS, -1).unref();
    return true;
  }
}
