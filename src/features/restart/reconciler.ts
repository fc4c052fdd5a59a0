// One workload: follow the restart that is under way, then see whether another is due, and whether it may begin.
import { currentBudget } from "../../budget/current.ts";
import { Superseded } from "../../budget/budget.ts";
import type { Job, ReconcileResult } from "../../converge/controller.ts";
import { PAUSED } from "../../converge/desired.ts";
import { problemOf } from "../../converge/errors.ts";
import { RepairLimiter } from "../../converge/repair-limiter.ts";
import type { Cache } from "../../kube/cache.ts";
import { hasStatus } from "../../kube/errors.ts";
import { timestamp } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { BASELINE } from "./annotations.ts";
import { describeChanges, writeBaseline, type Baseline } from "./baseline.ts";
import { begin } from "./begin.ts";
import { record, startOfBaseline, type Context, type Services } from "./context.ts";
import { follow, type Advance } from "./follow.ts";
import { digestsFor } from "./holds.ts";
import { followsAny, type Summary } from "./summary.ts";
import { missingSource, survey, type Survey } from "./survey.ts";
import { allowedAt, pausePeriodMs, settledAt, type Sighting } from "./timing.ts";

/** What is remembered of a workload between reconciles. Losing it costs some waiting, and never a restart. */
interface Memory {
  advance?: Advance | undefined;
  sighting?: Sighting | undefined;
  /** The last word on why its restart has not begun. */
  said?: string;
}

/** A reconcile's result, and whether the workload stays in line for a place. */
type Outcome = ReconcileResult & { queued?: true };

/** A Warning that still holds is written again before it expires. */
const REMIND_MS = 10 * 60_000;
const CONFLICT_RETRY_MS = 50;

export const workloadId = (kind: string, key: string): string => `${kind} ${key}`;

export class RestartReconciler {
  readonly #memories = new Map<string, Memory>();
  readonly #repairs = new RepairLimiter();

  constructor(
    private readonly services: Services,
    private readonly cache: Cache<Summary>,
    private readonly serves: (job: Job) => boolean,
    private readonly wake: (key: string) => void,
  ) {}

  async reconcile(job: Job): Promise<ReconcileResult> {
    const { services, cache } = this;
    const { runtime, places, metrics } = services;
    const id = workloadId(cache.resource.kind, job.key);
    const workload = cache.get(job);
    const details = workload?.details;
    metrics.pending.delete(id);
    let outcome: Outcome | undefined;
    try {
      if (!details) return { state: "gone" };
      if (!this.serves(job)) {
        places.setRolling(id, job.namespace, false);
        metrics.begun.delete(id);
        return { state: "skipped", why: "its namespace is left out" };
      }
      const digests = await digestsFor(runtime, cache.resource.kind, workload.metadata);
      const memory = this.#memories.get(id) ?? {};
      this.#memories.set(id, memory);
      return (outcome = await this.#act(
        { ...services, job, cache, id, workload, details, digests, now: Date.now() },
        memory,
      ));
    } catch (thrown) {
      // A controller writes a workload's status all the time, so this is no fault.
      if (hasStatus(thrown, 409, 404)) {
        job.after(CONFLICT_RETRY_MS);
        outcome = { state: "skipped", why: "it changed while it was being reconciled", queued: true };
        return outcome;
      }
      const error = currentBudget()?.failure ?? thrown;
      const { reason, message } = problemOf(error);
      if (workload && !(error instanceof Superseded))
        runtime.events.problem(cache.resource, workload, {
          reason: reason === "Paused" ? reason : "ReloadFail",
          message,
        });
      throw error;
    } finally {
      if (!outcome?.queued) places.withdraw(id, job.namespace);
      if (!details) this.#memories.delete(id);
    }
  }

  async #act(context: Context, memory: Memory): Promise<Outcome> {
    const { job, details, digests, now } = context;
    const did = await this.#follow(context, memory);
    if (did) return { state: "ready", did };
    if (!followsAny(details)) {
      await record(context, undefined);
      return { state: "gone" };
    }

    // A baseline from another object, or under a key that was lost, says nothing about these Pods.
    const baseline = details.baseline?.salt === digests.salt ? details.baseline : undefined;
    if (await this.#resume(context)) return { state: "ready", did: "resumed a rollout that Reloader had paused" };
    const found = await survey(context, baseline);
    if (baseline && found.changes.length > 0) return this.#whenDue(context, memory, baseline, found);
    Object.assign(memory, { sighting: undefined, said: undefined });

    const next = { ...startOfBaseline(context), ...baseline, sources: found.after, since: undefined };
    if (writeBaseline(next) === details.recorded) return { state: "ready" };
    if (!baseline && this.#repairs.delay(job.key) > 0)
      throw new Problem(
        "Contested",
        `something keeps removing or replacing the annotation ${BASELINE}, so changes may be missed. Look for a deployer that replaces the whole object, or a second install that serves it.`,
      );
    await record(context, { ...next, at: timestamp(now) });
    if (!baseline) this.#repairs.count(job.key);
    return { state: "ready", did: "recorded its sources" };
  }

  /** A workload that cannot be followed gives up its place, which it would otherwise keep for ever. */
  async #follow(context: Context, memory: Memory): Promise<string | undefined> {
    const { id, job, workload, details, places, now } = context;
    const { baseline } = details;
    try {
      if (details.isPaused)
        throw new Problem("Paused", `restarts are paused. To resume, remove the annotation ${PAUSED}.`);
      if (!baseline?.restart || details.by === "job") return (memory.advance = undefined);
      // An edit of the workload may begin another rollout, whose progress counts from nothing.
      const restart = `${workload.metadata.uid ?? ""} ${workload.metadata.generation ?? 0}`;
      if (memory.advance?.restart !== restart) memory.advance = { restart, progress: 0, at: now };
      if (baseline.restart.stopped) job.after(REMIND_MS);
      return await follow(context, baseline, baseline.restart, memory.advance);
    } catch (error) {
      if (!hasStatus(error, 409)) places.setRolling(id, job.namespace, false);
      throw error;
    }
  }

  /** Reloader keeps the end of a pause in its memory, so one that it began lasts for ever once it has stopped. */
  async #resume(context: Context): Promise<boolean> {
    const { job, details, options, runtime, cache, workload, now } = context;
    if (details.pausedByReloader === undefined) return false;
    const end = Date.parse(details.pausedByReloader) + pausePeriodMs(context);
    if (end > now) {
      job.after(end - now);
      return false;
    }
    const annotations = { [options.pauseDeploymentTimeAnnotation]: null };
    await record(context, details.baseline, { annotations, spec: { paused: null } });
    runtime.preview?.restart({ resource: cache.resource, object: workload }, "Reloader left its rollout paused");
    return true;
  }

  async #whenDue(context: Context, memory: Memory, baseline: Baseline, found: Survey): Promise<Outcome> {
    const { runtime, cache, job, id, workload, details, places, holds, metrics, now } = context;
    const changed = `${describeChanges(found.changes)} changed`;
    if (runtime.preview) {
      runtime.preview.restart({ resource: cache.resource, object: workload }, changed);
      return { state: "ready" };
    }
    metrics.pending.set(id, "due");
    const sources = JSON.stringify(found.after);
    if (memory.sighting?.sources !== sources)
      memory.sighting = { sources, first: memory.sighting?.first ?? now, last: now };

    // A source that is first seen during the wait needs its entry now, or its next change would be missed.
    const since = details.pausePeriod ? (baseline.since ?? new Date(now).toISOString()) : undefined;
    const meanwhile = { ...baseline, sources: found.meanwhile, since };
    if (writeBaseline(meanwhile) !== details.recorded) {
      await record(context, meanwhile);
      return { state: "ready", did: "noted a change" };
    }

    const wait = (why: string, ms: number): Outcome => {
      job.after(ms);
      return { state: "skipped", why };
    };
    const settled = settledAt(context, memory.sighting);
    if (settled > now) return wait("its sources may change again", settled - now);
    const allowed = allowedAt(context, found.changes, since ? Date.parse(since) : now);
    if (allowed > now) {
      const message = `${changed}. The restart waits until ${timestamp(allowed)}`;
      if (memory.said !== message) runtime.events.normal(cache.resource, workload, "RestartScheduled", message);
      return wait((memory.said = message), Math.min(allowed - now, REMIND_MS));
    }
    const missing = await missingSource(context);
    const held = missing
      ? `${changed}, but ${missing} does not exist, so new Pods could not start. The restart is held until it does.`
      : await holds.on(job, id, found.changes);
    if (held) {
      metrics.pending.set(id, "held");
      runtime.events.warning(cache.resource, workload, "RestartHeld", held);
      return wait(held, REMIND_MS);
    }
    if (details.by !== "job" && !places.ask(id, job.namespace, () => this.wake(job.key)))
      return { state: "skipped", why: "it waits for a place", queued: true };

    // The hashes in memory are only as new as the watch of the sources.
    if (JSON.stringify((await survey(context, baseline, true)).after) !== sources)
      return wait("its sources have changed again", 0);
    const did = await begin(context, baseline, found);
    metrics.pending.delete(id);
    Object.assign(memory, { sighting: undefined, said: undefined });
    return { state: "ready", did };
  }
}
