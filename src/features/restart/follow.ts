// Follows a restart that has begun, until no old Pod is left.
import type { ObjectMeta } from "../../kube/objects.ts";
import { formatSelector } from "../../kube/selector.ts";
import { parentOfReplicaSet, PODS, UNFINISHED_PODS } from "../../kube/workloads.ts";
import { MARK } from "./annotations.ts";
import { describeChanges, type Baseline, type Restart } from "./baseline.ts";
import { record, type Context } from "./context.ts";
import type { Rollout } from "./rollout.ts";

/** The furthest that a rollout has come, and when. A new leader starts the clock again. */
export interface Advance {
  restart: string;
  progress: number;
  at: number;
}

/** Pods are not watched, since they are many. They are listed at the end of a rollout, while old ones terminate. */
const POLL_MS = { rolling: 1000, stopped: 30_000 };

/** Resolves with what it wrote, in words, or with nothing if the restart stands as it was. */
export async function follow(context: Context, baseline: Baseline, restart: Restart, advance: Advance) {
  const { runtime, cache, workload } = context;
  const rollout = await judge(context, restart, advance);
  const causes = describeChanges(restart.causes.map((source) => ({ source, keys: [] })));
  if (rollout.state === "complete") {
    await record(context, { ...baseline, restart: undefined });
    const message = `the restart for ${causes} is done: no old Pod is left`;
    runtime.events.normal(cache.resource, workload, "RestartFinished", message);
    return message;
  }
  if (rollout.state === "progressing") return undefined;

  const isStalled = rollout.state === "stalled";
  const isToBlame = isStalled && !restart.wasBroken;
  const consequence = isToBlame ? " Other restarts for the same change are held until it recovers." : "";
  const message = `the restart for ${causes} cannot finish: ${rollout.why}.${consequence}`;
  const isNews = restart.stopped !== rollout.state && restart.stopped !== "stalled";
  if (isNews) {
    const holds = isToBlame ? restart.causes : restart.holds;
    await record(context, { ...baseline, restart: { ...restart, stopped: rollout.state, holds } });
  }
  runtime.events.warning(cache.resource, workload, isStalled ? "RestartStalled" : "RestartWaiting", message);
  return isNews ? message : undefined;
}

async function judge(context: Context, restart: Restart, advance: Advance): Promise<Rollout> {
  const { job, details, options, now } = context;
  const { rollout } = details;
  const progress = rollout.state === "progressing" ? rollout.progress : Infinity;
  if (rollout.state === "waiting") Object.assign(advance, { progress: -1, at: now });
  else if (progress > advance.progress && progress < Infinity) Object.assign(advance, { progress, at: now });
  const leftMs = advance.at + options.restartTimeout - now;
  if (leftMs > 0) job.after(leftMs + 1);

  if (rollout.state === "progressing" && leftMs <= 0) return { state: "stalled", why: "its rollout makes no progress" };
  if (rollout.state !== "complete") return rollout;
  const old = await oldPods(context, restart);
  if (old.length === 0) return rollout;
  job.after(restart.stopped ? POLL_MS.stopped : POLL_MS.rolling);
  if (restart.mark && !details.mark && old.some(({ deletionTimestamp }) => !deletionTimestamp))
    return { state: "waiting", why: `someone removed ${MARK} from the Pod template, and old Pods still run` };
  return leftMs > 0 ? { state: "progressing", progress } : { state: "waiting", why: "old Pods have not ended" };
}

async function oldPods({ runtime, cache, job, details }: Context, restart: Restart): Promise<ObjectMeta[]> {
  const pods = await runtime.client.list(PODS, {
    namespace: job.namespace,
    labelSelector: formatSelector(details.selector ?? {}),
    fieldSelector: UNFINISHED_PODS,
    metadataOnly: true,
  });
  // A selector can match the Pods of others too.
  const isOwn = ({ ownerReferences = [] }: ObjectMeta) =>
    ownerReferences.some(({ kind, name }) =>
      kind === "ReplicaSet" ? parentOfReplicaSet(name) === job.name : kind === cache.resource.kind && name === job.name,
    );
  // The mark needs no clocks to agree, so it decides wherever the template still has it.
  const isOld = ({ annotations, creationTimestamp = "" }: ObjectMeta) =>
    restart.mark && details.mark === restart.mark
      ? annotations?.[MARK] !== restart.mark
      : creationTimestamp < restart.at || (restart.mark !== undefined && creationTimestamp === restart.at);
  return pods.map(({ metadata }) => metadata).filter((pod) => isOwn(pod) && isOld(pod));
}
