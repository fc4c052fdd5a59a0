import { pace } from "../../budget/current.ts";
import { problemOf } from "../../converge/errors.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { resourceOf, type TargetKind } from "../../converge/target.ts";
import { keyOf, parseKey, type KubeObject, type ObjectMeta } from "../../kube/objects.ts";
import { ALLOWED, isTrue, linkOf, REFLECTED_VERSION, REFLECTS, valueOf } from "./annotations.ts";
import type { Options } from "./flags.ts";
import { MirrorReconciler } from "./reconciler.ts";
import { MIRROR_WRITER } from "./request.ts";
import { rulesOf, wants } from "./rules.ts";
import { MirrorScope } from "./scope.ts";
import { publishSettings } from "./settings.ts";
import { MirrorSources } from "./sources.ts";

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

/** Sources and mirrors each have a controller. This decides which of them a change concerns. */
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

  /** For each source that has been offered to all namespaces, the namespaces that have changed since. */
  const changedSince = new WeakMap<ObjectMeta, Set<string>>();

  /** Queues the mirrors that a source does not have yet. The others already depend on their source and namespace. */
  async function offer(source: ObjectMeta): Promise<void> {
    const changed = changedSince.get(source);
    const places = changed ? [...changed].flatMap((name) => scope.place(name) ?? []) : scope.places();
    const since = new Set<string>();
    changedSince.set(source, since);
    try {
      for (const place of places) {
        await pace();
        const mirror = { namespace: place.name, name: source.name };
        const served = linkOf(cache.get(mirror)?.metadata)?.source;
        if ((!served || keyOf(served) !== keyOf(source)) && wants(rulesOf(source), place).is === "yes")
          mirrors.enqueue(keyOf(mirror), changed ? "urgent" : "pending");
      }
    } catch (error) {
      changedSince.delete(source);
      runtime.events.problem(cache.resource, { metadata: source }, problemOf(error));
      throw error;
    }
  }

  const reviews = runtime.control({
    kind: `${kind}MirrorSource`,
    async reconcile(job) {
      const source = cache.get(job);
      if (!source || !isSource(source) || !scope.place(job.namespace) || !scope.limits.selects(source.metadata))
        return { state: "gone" };
      const automatic = sources.automaticNamed(job.name).find(({ namespace }) => namespace === job.namespace);
      if (automatic) await offer(automatic);
      return sources.review(source);
    },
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
  // A source's patterns are matched in its own reconcile, where their cost counts against its own namespace.
  scope.namespaces.onChange(({ key, next, initial }) => {
    for (const source of next && !initial ? sources.automatic() : []) {
      changedSince.get(source)?.add(key);
      reviews.enqueue(keyOf(source), reviews.stateOf(keyOf(source)) === "failed" ? "routine" : "urgent");
    }
  });
}
