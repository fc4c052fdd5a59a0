import type { Job, Verdict } from "../../../converge/controller.ts";
import { Problem, problemOf } from "../../../converge/problem.ts";
import type { Cache } from "../../../kube/cache.ts";
import { parseDuration } from "../../../kube/duration.ts";
import type { Declared } from "../api/resources.ts";
import type { Context } from "../context.ts";
import { setFinalizer, STORE_FINALIZER } from "../finalizers.ts";
import type { PushIndex } from "../push/push-index.ts";
import { condition, report } from "../report.ts";
import { readStore, type Named } from "../support.ts";
import { jittered } from "../sync/schedule.ts";
import { NEEDS_CONSUMER } from "./access.ts";

const USUAL_INTERVAL_MS = 5 * 60_000;

function intervalOf(written: unknown): number {
  const ms = typeof written === "number" ? written * 1000 : typeof written === "string" ? parseDuration(written) : 0;
  return ms && ms > 0 ? Math.max(ms, 1000) : USUAL_INTERVAL_MS;
}

/** Validates a store. Its consumers do not wait for the result: each reports what it finds itself. */
export async function reconcileStore(
  context: Context,
  cache: Cache<Declared>,
  pushes: PushIndex,
  job: Job,
): Promise<Verdict> {
  const { runtime, sources } = context;
  const object = cache.get(job);
  if (!object) return { state: "gone" };
  const store = { kind: cache.resource.kind, name: job.name };
  const why = sources.whyLeft(job, [store], job.namespace);
  if (why) return { state: "skipped", why };

  const needed = pushes.needsToDeleteFrom(job, store);
  await setFinalizer(runtime, cache, object, STORE_FINALIZER, needed);
  if (object.metadata.deletionTimestamp && !needed) return { state: "skipped", why: "it is being deleted" };

  try {
    const { spec } = readStore(object);
    job.after(jittered(intervalOf(spec.refreshInterval), object));
    const [reason, message] = await validate(context, job, store);
    const changed = await report(runtime, cache, object, [condition("Ready", true, reason, message)], {
      capabilities: "ReadWrite",
    });
    if (changed) runtime.events.normal(cache.resource, object, reason, message);
    return { state: "ready" };
  } catch (error) {
    const { reason, message } = problemOf(error);
    const cause = message.replace(`${store.kind} "${store.name}": `, "");
    runtime.events.warning(cache.resource, object, "InvalidProviderConfig", cause);
    await report(runtime, cache, object, [condition("Ready", false, "InvalidProviderConfig", cause)]);
    throw reason === "InternalError" ? error : new Problem(reason, cause);
  }
}

async function validate({ sources }: Context, job: Job, store: Named): Promise<[reason: string, message: string]> {
  try {
    const { provider } = await sources.open(job, store, job.namespace);
    return (await provider.validate())
      ? ["Valid", "store validated"]
      : ["ValidationUnknown", "the store cannot be validated"];
  } catch (error) {
    if (!(error instanceof Problem && error.reason === NEEDS_CONSUMER)) throw error;
    return ["Valid", "not logged in to: the credentials come from each consumer's namespace"];
  }
}
