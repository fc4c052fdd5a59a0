import { isDeepStrictEqual } from "node:util";
import { backoff } from "../kube/backoff.ts";
import type { Cache, Change } from "../kube/cache.ts";
import type { Log } from "../kube/log.ts";
import { parseKey, type KubeObject } from "../kube/objects.ts";
import { Queue, type Priority } from "../kube/queue.ts";
import { originOf, problemOf, type Problem } from "./problem.ts";
import type { Subscriber, Topics } from "./topics.ts";

/** One turn of work on one object. It holds a key and never an event, so a reconciler cannot depend on history. */
export interface Job {
  readonly key: string;
  readonly namespace: string;
  readonly name: string;
  /** Wakes this object when the topic is published. It holds until the end of the next turn, so say it every turn. */
  dependsOn(topic: string): void;
  /** Spares the turn that our own write would cause: the topic wakes nothing if `isAsLeft` holds when this turn ends. */
  caused(topic: string, isAsLeft: () => boolean): void;
  /** Asks for another turn within this time. */
  after(ms: number): void;
}

/** How a turn ended. Throwing is the same as `failed`, and a failure is retried without end. */
export type Verdict =
  | { state: "ready"; /** What was done, for the log. Absent when nothing was. */ did?: string | undefined }
  | { state: "failed"; problem: Problem }
  | { state: "skipped"; why: string }
  | { state: "gone" };

export interface ControllerOptions<T extends KubeObject = KubeObject> {
  /** For logs and metrics. */
  kind: string;
  reconcile: (job: Job) => Promise<Verdict>;
  /** Every change to these objects is a turn. */
  cache?: Cache<T>;
  /** At start-up, objects with work visibly left to do go ahead of the rest. */
  isPending?: (object: T) => boolean;
  concurrency?: number;
  /** By default, the namespace. */
  lane?: (key: string) => string;
  laneLimit?: number;
}

export interface Surroundings {
  log: Log;
  topics: Topics;
  onTurn(kind: string, state: Verdict["state"], waitedMs: number, tookMs: number): void;
}

interface Tracked extends Subscriber {
  topics: string[];
  /** During a turn, the topics that have been published since it began. */
  heard?: Set<string> | undefined;
  failures: number;
  state?: Verdict["state"];
  message?: string | undefined;
}

const CONCURRENCY = 16;

/** Runs a reconciler: wakes it, retries it, and logs and counts what it decides. */
export class Controller {
  readonly queue: Queue;
  readonly kind: string;
  readonly #tracked = new Map<string, Tracked>();

  constructor(
    private readonly options: Omit<ControllerOptions, "cache" | "isPending">,
    private readonly surroundings: Surroundings,
  ) {
    const { kind, concurrency = CONCURRENCY, lane = (key: string) => parseKey(key).namespace, laneLimit } = options;
    this.kind = kind;
    this.queue = new Queue({ concurrency, lane, laneLimit, work: (key, waitedMs) => this.#turn(key, waitedMs) });
  }

  enqueue(key: string, priority?: Priority): void {
    this.queue.add(key, priority);
  }

  follow<T extends KubeObject>(cache: Cache<T>, isPending?: (object: T) => boolean): void {
    cache.onChange((change) => {
      const { key, next, initial } = change;
      if (initial) this.enqueue(key, next && isPending?.(next) ? "pending" : "routine");
      else if (!onlyStatusChanged(change)) this.enqueue(key);
      // During a turn this is our own write. At any other time someone else's, which we put right.
      else if (!this.queue.isWorkingOn(key)) this.enqueue(key, "routine");
    });
  }

  /** Gives every object that has had a turn another. */
  sweep(): void {
    for (const key of this.#tracked.keys()) this.enqueue(key, "routine");
  }

  isInTurn(key: string): boolean {
    return this.#tracked.get(key)?.heard !== undefined;
  }

  stateOf(key: string): Verdict["state"] | undefined {
    return this.#tracked.get(key)?.state;
  }

  /** The last verdict on each object. */
  *states(): Generator<[key: string, state: Verdict["state"]]> {
    for (const [key, { state }] of this.#tracked) if (state) yield [key, state];
  }

  async #turn(key: string, waitedMs: number): Promise<void> {
    const { topics, log } = this.surroundings;
    const began = performance.now();
    const tracked = this.#tracked.get(key) ?? this.#track(key);
    const wanted = new Set<string>();
    const heard = (tracked.heard = new Set<string>());
    const caused = new Map<string, () => boolean>();
    let soonest = Infinity;
    const job: Job = {
      key,
      ...parseKey(key),
      dependsOn(topic) {
        wanted.add(topic);
        topics.subscribe(topic, tracked);
      },
      caused: (topic, isAsLeft) => caused.set(topic, isAsLeft),
      after: (ms) => (soonest = Math.min(soonest, Math.max(ms, 0))),
    };
    const verdict = await this.options.reconcile(job).catch((error: unknown): Verdict => {
      const origin = originOf(error);
      if (origin) log.error({ kind: this.kind, object: key, origin }, "internal error");
      return { state: "failed", problem: problemOf(error) };
    });

    tracked.heard = undefined;
    if ([...heard].some((topic) => !caused.get(topic)?.())) this.enqueue(key);
    const gone = verdict.state === "gone";
    for (const topic of [...tracked.topics, ...wanted])
      if (gone || !wanted.has(topic)) topics.unsubscribe(topic, tracked);
    tracked.topics = [...wanted];
    tracked.failures = verdict.state === "failed" ? tracked.failures + 1 : 0;
    if (gone) this.#tracked.delete(key);
    else if (tracked.failures > 0) this.queue.addAfter(key, Math.min(soonest, backoff(tracked.failures)), "routine");
    else if (soonest < Infinity) this.queue.addAfter(key, soonest, "routine");
    this.#report(key, tracked, verdict);
    this.surroundings.onTurn(this.kind, verdict.state, waitedMs, performance.now() - began);
  }

  #track(key: string): Tracked {
    const wake = (topic: string) => {
      if (tracked.heard) tracked.heard.add(topic);
      else this.enqueue(key);
    };
    const tracked: Tracked = { topics: [], failures: 0, wake };
    this.#tracked.set(key, tracked);
    return tracked;
  }

  #report(key: string, tracked: Tracked, verdict: Verdict): void {
    const { log } = this.surroundings;
    const fields = { kind: this.kind, object: key };
    if (verdict.state === "failed") {
      const { reason, message } = verdict.problem;
      const level = message === tracked.message ? "debug" : reason === "Paused" ? "info" : "warn";
      log[level]({ ...fields, reason }, message);
    } else if (verdict.state === "ready") {
      log[verdict.did || tracked.state === "failed" ? "info" : "debug"](fields, verdict.did ?? "up to date");
    } else {
      log.debug(fields, verdict.state === "gone" ? "gone" : `skipped: ${verdict.why}`);
    }
    tracked.state = verdict.state;
    tracked.message = verdict.state === "failed" ? verdict.problem.message : undefined;
  }
}

function onlyStatusChanged({ next, previous }: Change<KubeObject>): boolean {
  if (next?.metadata.generation === undefined || !previous) return false;
  return isDeepStrictEqual({ ...next.metadata, resourceVersion: "" }, { ...previous.metadata, resourceVersion: "" });
}
