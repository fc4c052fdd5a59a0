// The one way to serve a kind that has a status. Every reconcile ends here in a status, an Event and a result.
import { Superseded } from "../budget/budget.ts";
import { currentBudget } from "../budget/current.ts";
import type { Cache } from "../kube/cache.ts";
import type { Events } from "../kube/events.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { Problem } from "../problem.ts";
import type { Controller, ControllerOptions, Job, QueueingOptions, ReconcileResult } from "./controller.ts";
import { problemOf } from "./errors.ts";
import { conditionOf, latestOf, type Status, type StatusWriter, type WithStatus } from "./status.ts";

/** Why an object is left to another controller. */
export interface Skip {
  why: string;
  /** No install of Sealwright could serve it. */
  unsupported?: boolean;
}

/** What a reconcile noted as it went, and how it ended. After a failure, it has only what was noted before. */
export type Result<Progress> = Partial<Progress> & { did?: string | undefined; problem?: Problem };

export interface Report {
  /** Laid over the object's status, with `observedGeneration` and the conditions' times. Absent to write none. */
  status?: Status | undefined;
  /** It is a Warning after a failure, and Normal otherwise. */
  event?: { reason: string; message: string } | undefined;
}

export interface Reconciler<T extends WithStatus, Progress = object> extends Pick<QueueingOptions, "onResult"> {
  readonly cache: Cache<T>;
  /** At start-up, these objects go ahead of the rest. By default, those that are not Ready. */
  readonly isPending?: (object: T) => boolean;
  leave?(job: Job, object: T): Skip | undefined;
  /** Resolves with what it did, in words, or with nothing if all was in order. Throws a Problem for a failure. */
  reconcile(job: Job, object: T, progress: Partial<Progress>): Promise<string | undefined>;
  /** Runs in place of `reconcile` while the object is being deleted. Only a failure is reported. */
  finalize?(job: Job, object: T, progress: Partial<Progress>): Promise<void>;
  /** Whether an object that is being deleted must still be reconciled, because others go on using it. */
  isInUse?(job: Job): boolean;
  /** Must be pure. `object` is the latest version, whose status may have changed during the reconcile. */
  report(object: T, result: Result<Progress>): Report;
}

interface Services {
  status: StatusWriter;
  events: Events;
  control<T extends KubeObject>(options: ControllerOptions<T>): Controller;
}

export function serve<T extends WithStatus, Progress>(
  services: Services,
  reconciler: Reconciler<T, Progress>,
  queueing: QueueingOptions = {},
): void {
  const { cache, isPending = (object: T) => conditionOf(object)?.status !== "True" } = reconciler;

  async function report(object: T, result: Result<Progress>): Promise<void> {
    const { status, event } = reconciler.report(latestOf(cache, object), result);
    const { problem } = result;
    const { reason = "", message = "" } = event ?? problem ?? {};
    if (problem)
      services.events.problem(cache.resource, object, {
        reason: problem.reason === "Paused" ? "Paused" : reason,
        message,
      });
    else if (event) services.events.normal(cache.resource, object, reason, message);
    if (status)
      await services.status.write(cache, object, { observedGeneration: object.metadata.generation, ...status });
  }

  /** The other controller would never update our observedGeneration, and Flux would wait for ever after an edit. */
  async function handOver(job: Job, object: T, { why, unsupported }: Skip): Promise<ReconcileResult> {
    const wasOurs = unsupported ?? ["ready", "failed"].includes(controller.stateOf(job.key) ?? "");
    // A status with no condition is still the CRD's default, which must stay until the object has been judged.
    if (wasOurs && object.status?.conditions)
      await services.status.write(cache, object, { observedGeneration: undefined });
    return { state: "skipped", why };
  }

  async function reconcile(job: Job): Promise<ReconcileResult> {
    const object = cache.get(job);
    if (!object) return { state: "gone" };
    const skip = reconciler.leave?.(job, object);
    if (skip) return handOver(job, object, skip);
    const progress: Partial<Progress> = {};
    const fail = async (thrown: unknown): Promise<never> => {
      // A feature may have wrapped the budget's error in its own, or may blame something else for it.
      const error = currentBudget()?.failure ?? thrown;
      if (!(error instanceof Superseded)) await report(object, { ...progress, problem: problemOf(error) });
      throw error;
    };
    if (object.metadata.deletionTimestamp && !reconciler.isInUse?.(job)) {
      await reconciler.finalize?.(job, object, progress).catch(fail);
      return { state: "skipped", why: "it is being deleted" };
    }
    const did = await reconciler.reconcile(job, object, progress).catch(fail);
    await report(object, { ...progress, did });
    return { state: "ready", did };
  }

  const onResult: QueueingOptions["onResult"] = (...ending) => {
    for (const listener of [reconciler, queueing]) listener.onResult?.(...ending);
  };
  const controller = services.control({
    ...queueing,
    kind: cache.resource.kind,
    cache,
    isPending,
    reconcile,
    onResult,
  });
}
