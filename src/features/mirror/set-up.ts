import type { Job, ReconcileResult } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { resourceOf, type TargetKind } from "../../converge/target.ts";
import { keyOf, parseKey, type KubeObject } from "../../kube/objects.ts";
import type { Priority } from "../../kube/queue.ts";
import { ALLOWED, isTrue, linkOf, REFLECTED_VERSION, REFLECTS, valueOf } from "./annotations.ts";
import type { Options } from "./flags.ts";
import { MIRROR_WRITER } from "./request.ts";
import { MirrorReconciler } from "./reconciler.ts";
import { rulesOf, wants, type Place } from "./rules.ts";
import { publishSettings } from "./settings.ts";
import { MirrorSources } from "./sources.ts";
import { MirrorScope } from "./scope.ts";

const isMirror = (object: KubeObject | undefined): boolean => valueOf(object?.metadata, REFLECTS) !== "";
const isSource = (object: KubeObject | undefined): boolean => isTrue(object?.metadata, ALLOWED);

export function setUp(runtime: Runtime, options: Options): void {
  const scope = new MirrorScope(runtime, options);
  runtime.writer.register(MIRROR_WRITER, (_name, { kind, metadata }) => {
    const link = linkOf(metadata);
    if (!link?.automatic) return link !== undefined;
    // One that still exists is ours until we have deleted it.
    const cache = runtime.metadata(resourceOf(kind));
    const [source, place] = [cache.get(link.source)?.metadata, scope.place(metadata.namespace)];
    return metadata.uid !== undefined || (!!source && !!place && wants(rulesOf(source), place).is !== "no");
  });
  publishSettings(runtime, options);
  for (const kind of ["Secret", "ConfigMap"] as const) mirrorKind(runtime, kind, scope, options);
}

/** MirrorSources and places each have a controller. This decides which of them a change concerns. */
function mirrorKind(runtime: Runtime, kind: TargetKind, scope: MirrorScope, options: Options): void {
  const cache = runtime.metadata(resourceOf(kind));
  const sources = new MirrorSources(runtime, kind, cache, scope, options);
  const reconciler = new MirrorReconciler(runtime, sources, scope, options);
  // One lane for each name, so that a source with a thousand mirrors does not hold up another.
  const mirrors = runtime.control({
    kind: `${kind}Mirror`,
    lane: (key) => parseKey(key).name,
    reconcile: (job) => reconciler.reconcile(job),
  });

  /** Queues the mirrors of a source that have never been reconciled. The others already depend on their source and namespace. */
  const offer = (name: string, places: Place[], priority: Priority) => {
    const named = sources.automaticNamed(name);
    for (const place of places) {
      const mirror = { namespace: place.name, name };
      const served = linkOf(cache.get(mirror)?.metadata)?.source;
      const unserved = named.filter((source) => !served || keyOf(source) !== keyOf(served));
      if (unserved.some((source) => wants(rulesOf(source), place).is === "yes"))
        mirrors.enqueue(keyOf(mirror), priority);
    }
  };

  const review = (job: Job): ReconcileResult => {
    const source = cache.get(job);
    if (!source || !isSource(source) || !scope.place(job.namespace) || !scope.limits.selects(source.metadata))
      return { state: "gone" };
    offer(job.name, scope.places(), "pending");
    return sources.review(source);
  };
  const reviews = runtime.control({
    kind: `${kind}MirrorSource`,
    reconcile: (job) => Promise.resolve(job).then(review),
  });

  cache.onChange((change) => {
    const { key, next, previous, initial } = change;
    sources.track(change);
    if (isSource(next) || isSource(previous)) reviews.enqueue(key, initial ? "routine" : "urgent");
    const unfilled = valueOf(next?.metadata, REFLECTED_VERSION) === "";
    const vacated = !next && sources.automaticNamed(parseKey(key).name).length > 0;
    // A running reconcile learns of this change through its topics, and can tell its own write from someone else's.
    if ((isMirror(next) || isMirror(previous) || vacated) && !mirrors.isReconciling(key))
      mirrors.enqueue(key, !initial ? "urgent" : unfilled ? "pending" : "routine");
  });
  scope.namespaces.onChange(({ key, next, initial }) => {
    const place = next && !initial && scope.place(key);
    if (place) for (const name of sources.automaticNames()) offer(name, [place], "urgent");
  });
}
