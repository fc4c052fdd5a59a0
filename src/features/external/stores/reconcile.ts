import type { Job } from "../../../converge/controller.ts";
import { problemOf } from "../../../converge/errors.ts";
import type { Reconciler, Report, Result, Skip } from "../../../converge/serve.ts";
import { condition, conditionOf, type Condition } from "../../../converge/status.ts";
import { parseDuration } from "../../../formats/duration.ts";
import type { Cache } from "../../../kube/cache.ts";
import type { Declared } from "../api/resources.ts";
import type { Context } from "../context.ts";
import { setFinalizer, STORE_FINALIZER } from "../finalizers.ts";
import type { PushIndex } from "../push/push-index.ts";
import { readStore, type Named } from "../support.ts";
import { jittered } from "../sync/schedule.ts";

function intervalOf(written: unknown, usualMs: number): number {
  const ms = typeof written === "number" ? written * 1000 : typeof written === "string" ? parseDuration(written) : 0;
  return Math.max(ms && ms > 0 ? ms : usualMs, 1000);
}

interface Progress {
  valid: Condition;
  capabilities: "ReadOnly" | "ReadWrite";
}

/** Validates stores. Their consumers do not wait for the result: each reports what it finds itself. */
export class StoreReconciler implements Reconciler<Declared, Progress> {
  constructor(
    private readonly context: Context,
    readonly cache: Cache<Declared>,
    private readonly pushes: PushIndex,
  ) {}

  leave(job: Job): Skip | undefined {
    return this.context.sources.whyLeft(job, [this.#named(job)], job.namespace);
  }

  /** A store has a finalizer for as long as a PushSecret will have to delete from it. */
  isInUse(job: Job): boolean {
    return this.context.options.enablePushSecretReconciler && this.pushes.needsToDeleteFrom(job, this.#named(job));
  }

  /** Where PushSecrets are not served, the finalizer is left to the controller that serves them. */
  async finalize(job: Job, object: Declared): Promise<void> {
    if (!this.context.options.enablePushSecretReconciler) return;
    await setFinalizer(this.context.runtime, this.cache, object, STORE_FINALIZER, this.isInUse(job));
  }

  async reconcile(job: Job, object: Declared, progress: Partial<Progress>): Promise<undefined> {
    await this.finalize(job, object);
    const { spec, definition } = readStore(object);
    job.after(jittered(intervalOf(spec.refreshInterval, this.context.options.storeRequeueInterval), object));
    const valid = (reason: string, message: string) => condition("Ready", true, reason, message);
    try {
      const provider = await this.context.sources.connect(job, this.#named(job), object, job.namespace);
      progress.capabilities = provider.open ? "ReadWrite" : "ReadOnly";
      progress.valid = (await provider.validate())
        ? valid("Valid", "store validated")
        : valid("ValidationUnknown", "the store cannot be validated");
    } catch (error) {
      if (problemOf(error).reason !== "NeedsConsumer") throw error;
      progress.capabilities = definition.readOnly ? "ReadOnly" : "ReadWrite";
      progress.valid = valid("Valid", "not logged in to: the credentials come from each consumer's namespace");
    }
  }

  report(object: Declared, { problem, valid, capabilities }: Result<Progress>): Report {
    const ready = valid ?? condition("Ready", false, "InvalidProviderConfig", problem?.message);
    const { reason = "", message = "" } = ready;
    const isNews = problem !== undefined || conditionOf(object)?.message !== message;
    return {
      status: { conditions: [ready], ...(valid && { capabilities }) },
      event: isNews ? { reason, message } : undefined,
    };
  }

  #named({ name }: Job): Named {
    return { kind: this.cache.resource.kind, name };
  }
}
