import type { ReconcileResult } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { decodeTarget, type Target, type TargetKind } from "../../converge/target.ts";
import type { Cache } from "../../kube/cache.ts";
import type { Change } from "../../kube/follower.ts";
import { keyOf, type DataObject, type KubeObject, type ObjectMeta, type ObjectName } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { MIRROR_LABELS, valueOf } from "./annotations.ts";
import type { Options } from "./flags.ts";
import { describeFault, isAutoSource, rulesOf } from "./rules.ts";
import type { MirrorScope } from "./scope.ts";

/** Long enough for one read to serve a whole fan-out. */
const BODY_KEPT_MS = 2000;

/** The sources of one kind: which make automatic mirrors, what they hold, and what is wrong with them. */
export class MirrorSources {
  /** By name, which is also the name of their mirrors, and then by namespace. */
  readonly #automatic = new Map<string, Map<string, ObjectMeta>>();
  readonly #bodies = new Map<string, { body: Promise<Target | undefined>; expiry: NodeJS.Timeout }>();

  constructor(
    private readonly runtime: Runtime,
    readonly kind: TargetKind,
    readonly cache: Cache,
    private readonly scope: MirrorScope,
    private readonly options: Options,
  ) {}

  track({ next, previous }: Change<KubeObject>): void {
    const { name = "", namespace = "" } = (next ?? previous)?.metadata ?? {};
    const source = next?.metadata;
    const named = this.#automatic.get(name);
    if (source && isAutoSource(source) && this.scope.limits.selects(source) && !this.bar(source))
      this.#automatic.set(name, (named ?? new Map<string, ObjectMeta>()).set(namespace, source));
    else if (named?.delete(namespace) && named.size === 0) this.#automatic.delete(name);
  }

  *automatic(): Generator<ObjectMeta> {
    for (const named of this.#automatic.values()) yield* named.values();
  }

  /** In a fixed order, so that every replica prefers the same one of two. */
  automaticNamed(name: string): ObjectMeta[] {
    return [...(this.#automatic.get(name)?.values() ?? [])].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  }

  /** Why this source may not be mirrored, whatever its annotations say. */
  bar(source: ObjectMeta): Problem | undefined {
    if (this.kind === "Secret" && this.runtime.guard.isKeyMaterial(source))
      return new Problem("KeyMaterial", `Secret "${keyOf(source)}" is key material, which is never mirrored.`);
    const why = this.scope.limits.barsSourcesIn(source.namespace ?? "");
    return why
      ? new Problem("SourceNotAllowed", `${this.kind} "${keyOf(source)}" cannot be a source: ${why}`)
      : undefined;
  }

  /** The source with its data, at this version or a later one. */
  body(source: ObjectMeta): Promise<Target | undefined> {
    const id = `${keyOf(source)}@${source.resourceVersion ?? ""}`;
    const kept = this.#bodies.get(id);
    kept?.expiry.refresh();
    if (kept) return kept.body;
    const body = this.read(source);
    const expiry = setTimeout(() => this.#bodies.delete(id), BODY_KEPT_MS).unref();
    this.#bodies.set(id, { body, expiry });
    body.catch(() => this.#bodies.delete(id));
    return body;
  }

  async read(source: ObjectName): Promise<Target | undefined> {
    const object = await this.runtime.client.get<DataObject>(this.cache.resource, source);
    return object && decodeTarget(this.kind, object);
  }

  /** Raises a Warning for each fault of a source's own. Its mirrors are looked after one by one. */
  review(source: KubeObject): ReconcileResult {
    const { metadata } = source;
    const labelsBarred = valueOf(metadata, MIRROR_LABELS) !== "" && !this.options.mirrorAllowLabels;
    const problems = [
      this.bar(metadata),
      ...rulesOf(metadata).faults.map((fault) => new Problem("InvalidAnnotation", describeFault(fault))),
      labelsBarred &&
        new Problem(
          "LabelsNotAllowed",
          `${MIRROR_LABELS} is ignored. An administrator can allow it with --mirror-allow-labels.`,
        ),
    ].filter((problem) => problem instanceof Problem);
    for (const problem of problems) this.runtime.events.problem(this.cache.resource, source, problem);
    return problems[0] ? { state: "failed", problem: problems[0] } : { state: "ready" };
  }
}
