import { isDeepStrictEqual } from "node:util";
import { Budget, Superseded, type Limits } from "../budget/budget.ts";
import { withBudget } from "../budget/current.ts";
import { nextSlice } from "../budget/event-loop.ts";
import { backoff } from "../kube/backoff.ts";
import type { Cache } from "../kube/cache.ts";
import type { Change } from "../kube/follower.ts";
import type { Log } from "../kube/log.ts";
import { parseKey, type KubeObject } from "../kube/objects.ts";
import { Queue, type Priority, type QueueOptions } from "../kube/queue.ts";
import type { Problem } from "../problem.ts";
import { originOf, problemOf } from "./errors.ts";
import type { Preview } from "./preview.ts";
import type { Subscriber, Topics } from "./topics.ts";

/** One reconcile of one object. It has the object's key and no event, so a reconciler cannot depend on history. */
export interface Job {
  readonly key: string;
  readonly namespace: string;
  readonly name: string;
  /** Queues this object again when the topic is published. Call it in every reconcile: it lasts until the next ends. */
  dependsOn(topic: string): void;
  /**
   * Call this after writing a watched object, so that our own write does not trigger another reconcile. If `isUnchanged`
   * returns false when this reconcile ends, someone else wrote too, and the object is queued again.
   */
  caused(topic: string, isUnchanged: () => boolean): void;
  /** When the object was last queued, by `performance.now()`. Whatever this reconcile is asked to do was asked by then. */
  queuedAt(): number;
  /** Queues this object again within this time. */
  after(ms: number): void;
  /** Lets the pause between retries grow to this, past the usual minute, because each attempt uses up a quota. */
  slowRetries(longestMs: number): void;
}

/** How a reconcile ended. Throwing is the same as `failed`, and a failure is retried without end. */
export type ReconcileResult =
  | { state: "ready"; /** What was done, for the log. Absent when nothing was. */ did?: string | undefined }
  | { state: "failed"; problem: Problem }
  | { state: "skipped"; why: string }
  | { state: "gone" };

export interface QueueingOptions extends Partial<Pick<QueueOptions, "concurrency" | "lane" | "needs">> {
  /** Called after every reconcile. */
  onResult?: (job: Job, result: ReconcileResult, tookMs: number) => void;
}

export interface ControllerOptions<T extends KubeObject = KubeObject> extends QueueingOptions {
  /** For logs and metrics. */
  kind: string;
  reconcile: (job: Job) => Promise<ReconcileResult>;
  /** Every change to one of these objects queues it. */
  cache?: Cache<T>;
  /** At start-up, objects with work visibly left to do go ahead of the rest. */
  isPending?: ((object: T) => boolean) | undefined;
}

export interface ControllerServices {
  log: Log;
  topics: Topics;
  limits: Limits;
  /** With it, nothing is retried or scheduled, so that the work comes to an end. */
  preview?: Preview | undefined;
  /** Called as a reconcile starts. The function that it returns is called as it ends. */
  measure(kind: string, waitedMs: number): (state: ReconcileResult["state"], tookMs: number) => void;
}

interface Tracked extends Subscriber {
  topics: string[];
  /** During a reconcile, the topics that have been published since it began. */
  heard?: Set<string> | undefined;
  failures: number;
  /** The budget of the reconcile that is running. */
  budget?: Budget | undefined;
  /** The last reconcile went over its budget, and nothing that it depends on has changed since. */
  refusal?: { problem: Problem; until: number } | undefined;
  /** In a preview: it has asked to be queued again at once, and was. */
  wasRepeated?: boolean;
  state?: ReconcileResult["state"];
  message?: string | undefined;
}

const CONCURRENCY = 20;
/** What a store holds can change unseen, so an object that went over its budget is still tried again after this. */
const REFUSAL_MS = 3600_000;
/** A reconcile younger than this is left to finish when its object changes, so that steady edits cannot starve it. */
const SUPERSEDE_AFTER_MS = 500;

/** The least wait before a failed reconcile is repeated, so that a costly one takes only a small part of the time. */
const restAfter = ({ costMs, isLate, limits }: Budget) =>
  Math.max(costMs > 1000 ? costMs * 20 : 0, isLate ? limits.timeoutMs : 0);

/** Runs a reconciler: wakes it, retries it, and logs and counts what it decides. */
export class Controller {
  readonly queue: Queue;
  readonly kind: string;
  readonly #tracked = new Map<string, Tracked>();

  constructor(
    private readonly options: Omit<ControllerOptions, "cache" | "isPending">,
    private readonly services: ControllerServices,
  ) {
    const { kind, concurrency = CONCURRENCY, lane, needs } = options;
    this.kind = kind;
    this.queue = new Queue({ concurrency, lane, needs, work: (key, waitedMs) => this.#reconcile(key, waitedMs) });
  }

  /** Any priority but `routine` says that something has changed, which earns a refused object another try. */
  enqueue(key: string, priority?: Priority): void {
    const tracked = this.#tracked.get(key);
    if (tracked && priority !== "routine") tracked.refusal = undefined;
    this.queue.add(key, priority);
  }

  follow<T extends KubeObject>(cache: Cache<T>, isPending?: (object: T) => boolean): void {
    cache.onChange((change) => {
      const { key, next, initial } = change;
      if (!initial && declarationChanged(change)) this.#supersede(key, !next);
      if (initial) this.enqueue(key, next && isPending?.(next) ? "pending" : "routine");
      else if (!onlyStatusChanged(change)) this.enqueue(key);
      // A status that changes during a reconcile is our own write. At any other time someone else changed it, so we put it right.
      else if (!this.queue.isWorkingOn(key)) this.enqueue(key, "routine");
    });
  }

  /** Queues every object that has been reconciled before. */
  sweep(): void {
    for (const key of this.#tracked.keys()) this.enqueue(key, "routine");
  }

  isReconciling(key: string): boolean {
    return this.#tracked.get(key)?.heard !== undefined;
  }

  stateOf(key: string): ReconcileResult["state"] | undefined {
    return this.#tracked.get(key)?.state;
  }

  /** The last result on each object. */
  *states(): Generator<[key: string, state: ReconcileResult["state"]]> {
    for (const [key, { state }] of this.#tracked) if (state) yield [key, state];
  }

  async #reconcile(key: string, waitedMs: number): Promise<void> {
    const { topics, log, preview } = this.services;
    const began = performance.now();
    const measured = this.services.measure(this.kind, waitedMs);
    const tracked = this.#tracked.get(key) ?? this.#track(key);
    const wanted = new Set<string>();
    const heard = (tracked.heard = new Set<string>());
    const caused = new Map<string, () => boolean>();
    let soonest = Infinity;
    let longestRetry: number | undefined;
    const budget = (tracked.budget = new Budget(parseKey(key).namespace, this.services.limits));
    // With a budget that is already spent, the reconcile reports the same refusal at no cost.
    const refusal = tracked.refusal && tracked.refusal.until > Date.now() ? tracked.refusal : undefined;
    if (refusal) budget.stop(refusal.problem);
    const job: Job = {
      key,
      ...parseKey(key),
      dependsOn(topic) {
        wanted.add(topic);
        topics.subscribe(topic, tracked);
      },
      caused: (topic, isUnchanged) => caused.set(topic, isUnchanged),
      queuedAt: () => this.queue.addedAt(key),
      after: (ms) => (soonest = Math.min(soonest, Math.max(ms, 0))),
      slowRetries: (ms) => (longestRetry = ms),
    };
    const work = () => nextSlice(budget).then(() => this.options.reconcile(job));
    const result = await withBudget(budget, work).catch((thrown: unknown): ReconcileResult => {
      const error = budget.failure ?? thrown;
      if (error instanceof Superseded) return { state: "skipped", why: "it changed while it was being reconciled" };
      const origin = originOf(error);
      if (origin) log.error({ kind: this.kind, object: key, origin }, "internal error");
      return { state: "failed", problem: problemOf(error) };
    });

    budget.end();
    tracked.budget = undefined;
    const isRefused = result.state === "failed" && result.problem.reason === "OverBudget";
    // Had the object changed meanwhile, the next reconcile would deserve a whole budget.
    const stands = isRefused && !budget.isLate && !this.queue.isQueuedAgain(key);
    tracked.refusal = stands ? (refusal ?? { problem: result.problem, until: Date.now() + REFUSAL_MS }) : undefined;
    // A refused reconcile ends early, before it has named all that it depends on.
    if (refusal && isRefused) for (const topic of tracked.topics) wanted.add(topic);
    tracked.heard = undefined;
    if ([...heard].some((topic) => !caused.get(topic)?.())) this.enqueue(key);
    const gone = result.state === "gone";
    for (const topic of [...tracked.topics, ...wanted])
      if (gone || !wanted.has(topic)) topics.unsubscribe(topic, tracked);
    tracked.topics = [...wanted];
    tracked.failures = result.state === "failed" ? tracked.failures + 1 : 0;
    preview?.result(this.kind, key, result.state === "failed" ? result.problem : undefined);
    if (gone) this.#tracked.delete(key);
    else if (preview) {
      // Only once: an object whose sync outlasts its refresh interval is due again after every sync.
      if (soonest === 0 && tracked.failures === 0 && !tracked.wasRepeated) {
        tracked.wasRepeated = true;
        this.enqueue(key, "routine");
      }
    } else if (tracked.refusal) this.queue.addAfter(key, tracked.refusal.until - Date.now() + 1, "routine");
    else if (tracked.failures > 0)
      this.queue.addAfter(
        key,
        Math.max(Math.min(soonest, backoff(tracked.failures, longestRetry)), restAfter(budget)),
        "routine",
      );
    else if (soonest < Infinity) this.queue.addAfter(key, soonest, "routine");
    this.#report(key, tracked, result);
    this.options.onResult?.(job, result, performance.now() - began);
    measured(result.state, performance.now() - began);
  }

  #supersede(key: string, isGone: boolean): void {
    const budget = this.#tracked.get(key)?.budget;
    if (budget) setTimeout(() => budget.supersede(isGone), Math.max(SUPERSEDE_AFTER_MS - budget.ageMs, 0)).unref();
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

  #report(key: string, tracked: Tracked, result: ReconcileResult): void {
    const { log } = this.services;
    const fields = { kind: this.kind, object: key };
    if (result.state === "failed") {
      const { reason, message } = result.problem;
      const level = message === tracked.message ? "debug" : reason === "Paused" ? "info" : "warn";
      log[level]({ ...fields, reason }, message);
    } else if (result.state === "ready") {
      log[result.did || tracked.state === "failed" ? "info" : "debug"](fields, result.did ?? "up to date");
    } else {
      log.debug(fields, result.state === "gone" ? "gone" : `skipped: ${result.why}`);
    }
    tracked.state = result.state;
    tracked.message = result.state === "failed" ? result.problem.message : undefined;
  }
}

function onlyStatusChanged({ next, previous }: Change<KubeObject>): boolean {
  if (next?.metadata.generation === undefined || !previous) return false;
  return isDeepStrictEqual({ ...next.metadata, resourceVersion: "" }, { ...previous.metadata, resourceVersion: "" });
}

/** Whether the object was deleted, replaced or given another spec. */
function declarationChanged({ next, previous }: Change<KubeObject>): boolean {
  return next?.metadata.uid !== previous?.metadata.uid || next?.metadata.generation !== previous?.metadata.generation;
}
