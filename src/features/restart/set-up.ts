import { isDeepStrictEqual } from "node:util";
import type { Job } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { objectTopic } from "../../converge/topics.ts";
import { NAMESPACES, parseKey, type Resource } from "../../kube/objects.ts";
import { matchesLabels, parseSelector } from "../../kube/selector.ts";
import { CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, JOBS, ROLLOUTS, STATEFUL_SETS } from "../../kube/workloads.ts";
import type { Services } from "./context.ts";
import type { Options } from "./flags.ts";
import { Holds } from "./holds.ts";
import { Metrics } from "./metrics.ts";
import { Places } from "./places.ts";
import { RestartReconciler, workloadId } from "./reconciler.ts";
import type { Rolling } from "./rollout.ts";
import { Sources } from "./sources.ts";
import { summarize, type Summary } from "./summary.ts";
import { parseWindows } from "./windows.ts";

export function setUp(runtime: Runtime, options: Options): void {
  parseWindows(options.restartWindow, "--restart-window");
  const size = options.restartConcurrency;
  const sources = new Sources(runtime, options);
  const services: Services = {
    runtime,
    options,
    sources,
    places: new Places(size, runtime.namespaces?.length === 1 ? size : Math.ceil(size / 2)),
    holds: new Holds(runtime, sources),
    metrics: new Metrics(runtime),
  };
  const jobs = [CRON_JOBS, JOBS].filter(
    ({ plural }) => options.restartJobs && !options.ignoredWorkloadTypes.includes(plural),
  );
  for (const resource of [
    DEPLOYMENTS,
    STATEFUL_SETS,
    DAEMON_SETS,
    ...(options.isArgoRollouts ? [ROLLOUTS] : []),
    ...jobs,
  ])
    serveKind(services, resource);
}

/** Whether a namespace is served. The workloads of one that is not may be another install's, and are left as they are. */
function scopeOf({ runtime, options }: Services): (job: Job) => boolean {
  const selector = parseSelector(options.namespaceSelector) ?? [];
  const namespaces = selector.length > 0 ? runtime.metadata(NAMESPACES) : undefined;
  return (job) => {
    if (options.namespacesToIgnore.includes(job.namespace)) return false;
    if (!namespaces) return true;
    const name = { name: job.namespace };
    job.dependsOn(objectTopic(NAMESPACES.kind, name));
    const failure = namespaces.stateOf() === "forbidden" && namespaces.failureOf();
    if (failure) throw failure;
    const namespace = namespaces.get(name);
    return namespace !== undefined && matchesLabels(selector, namespace.metadata.labels);
  };
}

function serveKind(services: Services, resource: Resource): void {
  const { runtime, options, places, holds, metrics } = services;
  const { kind } = resource;
  const slim = (workload: Summary) => summarize(resource, workload as Rolling, options);
  const cache = runtime.watch<Summary>(resource, { sharded: true, slim });
  const reconciler = new RestartReconciler(services, cache, scopeOf(services), (key) => controller.enqueue(key));
  const controller = runtime.control({ kind, reconcile: (job) => reconciler.reconcile(job) });

  cache.onChange(({ key, next, previous, initial }) => {
    if (!next?.details && !previous?.details) return;
    const id = workloadId(kind, key);
    const baseline = next?.details?.by === "job" ? undefined : next?.details?.baseline;
    const restart = baseline?.restart;
    places.setRolling(id, parseKey(key).namespace, restart !== undefined && !restart.stopped);
    holds.set(id, next && restart?.holds && baseline && { kind, metadata: next.metadata, baseline });
    if (restart) metrics.begun.set(id, restart.stopped ?? "rolling");
    else metrics.begun.delete(id);
    // A workload's status changes all the time, and matters only during a restart.
    const [was, is] = [previous, next].map((each) => ({
      uid: each?.metadata.uid,
      ...each?.details,
      rollout: undefined,
      isBroken: undefined,
    }));
    if (restart || !isDeepStrictEqual(was, is)) controller.enqueue(key, initial && !restart ? "routine" : "urgent");
  });
}
