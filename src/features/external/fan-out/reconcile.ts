import { isDeepStrictEqual } from "node:util";
import type { Job } from "../../../converge/controller.ts";
import { PAUSED } from "../../../converge/desired.ts";
import { problemOf } from "../../../converge/errors.ts";
import { paused, refersTo } from "../../../converge/refusals.ts";
import type { Reconciler, Report, Result, Skip } from "../../../converge/serve.ts";
import { condition, type Status } from "../../../converge/status.ts";
import { kindTopic, objectTopic } from "../../../converge/topics.ts";
import { CacheIndex } from "../../../kube/cache-index.ts";
import type { Cache } from "../../../kube/cache.ts";
import { apiVersionOf, NAMESPACES } from "../../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../../kube/selector.ts";
import { Problem } from "../../../problem.ts";
import { annotation, FORCE_SYNC, ROTATE } from "../api/annotations.ts";
import { peek } from "../api/read.ts";
import type { Declared } from "../api/resources.ts";
import type { Context } from "../context.ts";
import {
  FAN_OUT_FINALIZER,
  hasFinalizer,
  NAMESPACE_FINALIZER_PREFIX,
  refuseWhileCrdIsDeleted,
  setFinalizer,
} from "../finalizers.ts";
import type { FanOutKind, Pattern } from "./kinds.ts";

const WRITES_AT_ONCE = 16;

interface Progress {
  fields: Status;
}

/** Keeps one child in each namespace that a ClusterExternalSecret or a ClusterPushSecret selects. */
export class FanOut implements Reconciler<Declared, Progress> {
  readonly #namespaces: Cache;
  readonly #byOwnerName: CacheIndex<Declared>;

  constructor(
    private readonly context: Context,
    private readonly kind: FanOutKind,
    readonly cache: Cache<Declared>,
    private readonly children: Cache<Declared>,
  ) {
    this.#namespaces = context.runtime.metadata(NAMESPACES);
    this.#byOwnerName = new CacheIndex(
      children,
      ({ metadata }) => metadata.ownerReferences?.find(({ controller }) => controller)?.name,
    );
    // A child's status is no concern of its parent's, and changes at every refresh.
    children.onChange(({ previous, next }) => {
      const shape = (child: Declared | undefined) => child && { ...child.metadata, resourceVersion: "" };
      const name = (next ?? previous)?.metadata.name ?? "";
      if (!isDeepStrictEqual(shape(previous), shape(next))) context.runtime.topics.publish(this.#topic(name));
    });
  }

  leave(job: Job, parent: Declared): Skip | undefined {
    const { sources, options } = this.context;
    job.dependsOn(kindTopic("Namespace"));
    if (!peek(this.kind.schema, parent)) return undefined;
    const pattern = this.kind.patternOf(parent);
    const selected = this.#select(pattern);
    const skips = selected.flatMap(
      (namespace) => sources.whyLeft(job, pattern.uses(sources, job, namespace), namespace) ?? [],
    );
    // Children for another class are harmless to make, but the other controller must not meet a second writer.
    return options.leaveUnsupported || skips.length === selected.length ? skips[0] : undefined;
  }

  report(_parent: Declared, { problem, fields }: Result<Progress>): Report {
    const [reason, message] = problem
      ? ["Errored", problem.message]
      : ["Provisioned", "every selected namespace is provisioned"];
    return {
      status: { ...fields, conditions: [condition("Ready", !problem, reason, message)] },
      event: problem && { reason, message },
    };
  }

  async reconcile(job: Job, parent: Declared, progress: Partial<Progress>): Promise<string | undefined> {
    const pattern = this.kind.patternOf(parent);
    const pause = paused({ resource: this.kind.resource, object: parent }, undefined);
    if (pause) throw pause;
    if (this.#namespaces.stateOf() !== "synced")
      throw this.#namespaces.failureOf() ?? new Problem("ApiError", "namespaces cannot be listed yet.");

    const selected = this.#select(pattern);
    const name = pattern.name || job.name;
    job.dependsOn(this.#topic(name));
    const { failed, changes } = await this.#spread(job, parent, pattern, name, selected);
    const failedNamespaces = Array.from(failed, ([namespace, reason]) => ({ namespace, reason })).sort((a, b) =>
      a.namespace < b.namespace ? -1 : 1,
    );
    const provisioned = selected.filter((namespace) => !failed.has(namespace));
    progress.fields = {
      [this.kind.nameField]: name,
      provisionedNamespaces: provisioned.length > 0 ? provisioned : undefined,
      failedNamespaces: failed.size > 0 ? failedNamespaces : undefined,
    };
    const [first] = failedNamespaces;
    if (first)
      throw new Problem("Errored", `${failed.size} of the namespaces failed. In "${first.namespace}", ${first.reason}`);
    return changes > 0 ? `changed ${changes} of its ${this.children.resource.plural}` : undefined;
  }

  #topic(name: string): string {
    return `children:${this.children.resource.kind}/${name}`;
  }

  #select({ namespaces, selectors }: Pattern): string[] {
    const requirements = selectors.map(requirementsOf);
    return Array.from(this.#namespaces.values(), ({ metadata }) => metadata)
      .filter(
        ({ name, labels, deletionTimestamp }) =>
          !deletionTimestamp && (namespaces.includes(name) || requirements.some((one) => matchesLabels(one, labels))),
      )
      .map(({ name }) => name)
      .sort();
  }

  #isChildOf(parent: Declared, { metadata }: Declared): boolean {
    const origin = { resource: this.kind.resource, object: parent };
    return metadata.ownerReferences?.some((owner) => owner.controller && refersTo(owner, origin)) ?? false;
  }

  async #spread(job: Job, parent: Declared, pattern: Pattern, name: string, selected: readonly string[]) {
    const failed = new Map<string, string>();
    let changes = 0;
    const each = async <Item>(
      items: readonly Item[],
      namespaceOf: (item: Item) => string,
      work: (item: Item) => Promise<boolean>,
    ) => {
      const waiting = [...items];
      const worker = async () => {
        for (let item = waiting.pop(); item !== undefined; item = waiting.pop()) {
          const namespace = namespaceOf(item);
          const changed = await work(item).catch(
            (error: unknown) => void failed.set(namespace, problemOf(error).message),
          );
          if (changed) changes++;
        }
      };
      await Promise.all(Array.from({ length: WRITES_AT_ONCE }, worker));
    };
    await each(selected, String, (namespace) => this.#provision(parent, pattern, { namespace, name }));

    const wanted = new Set(selected);
    const unwanted = this.#byOwnerName.get(parent.metadata.name).filter((child) => {
      const { namespace = "", deletionTimestamp } = child.metadata;
      if (deletionTimestamp || !this.#isChildOf(parent, child)) return false;
      // A child under its former name goes only once its successor is there.
      if (wanted.has(namespace)) return child.metadata.name !== name && !failed.has(namespace);
      job.dependsOn(objectTopic("Namespace", { name: namespace }));
      const known = this.#namespaces.get({ name: namespace });
      return known !== undefined && !known.metadata.deletionTimestamp;
    });
    await each(
      unwanted,
      ({ metadata }) => metadata.namespace ?? "",
      (child) => this.#delete(child),
    );
    return { failed, changes };
  }

  async #provision(
    parent: Declared,
    { spec, metadata = {} }: Pattern,
    place: { namespace: string; name: string },
  ): Promise<boolean> {
    const { client } = this.context.runtime;
    const { resource } = this.children;
    const child = this.children.get(place);
    if (child && !this.#isChildOf(parent, child)) {
      throw new Problem(
        "NotManaged",
        `${resource.kind} "${place.name}" already exists and is not this object's. Delete it, or use another name.`,
      );
    }
    if (child && annotation(child, PAUSED) === "true") return false;

    const passed = FORCE_SYNC.flatMap((key): [string, string][] => {
      const value = annotation(parent, key) ?? metadata.annotations?.[key] ?? (child && annotation(child, key));
      return value === undefined ? [] : [[key, value]];
    });
    const { name, uid = "" } = parent.metadata;
    const owner = {
      apiVersion: apiVersionOf(this.kind.resource),
      kind: this.kind.resource.kind,
      name,
      uid,
      controller: true,
      blockOwnerDeletion: true,
    };
    const ownerReferences = [...(child?.metadata.ownerReferences ?? []).filter(({ controller }) => !controller), owner];
    const labels = { ...metadata.labels };
    // `sealwright rotate` asks one child, and would go unheard if this were taken away.
    const asked = child && annotation(child, ROTATE);
    const annotations = { ...(asked && { [ROTATE]: asked }), ...metadata.annotations, ...Object.fromEntries(passed) };
    const isCurrent =
      child?.metadata.ownerReferences?.some((reference) => reference.uid === uid) &&
      isDeepStrictEqual(
        [spec, labels, annotations],
        [this.kind.specOf(child), { ...child.metadata.labels }, { ...child.metadata.annotations }],
      );
    if (isCurrent) return false;

    const next = {
      apiVersion: apiVersionOf(resource),
      kind: resource.kind,
      metadata: { ...child?.metadata, ...place, labels, annotations, ownerReferences },
      spec,
    };
    this.children.observe(await (child ? client.replace(resource, next) : client.create(resource, next)));
    return true;
  }

  async #delete(child: Declared): Promise<boolean> {
    refuseWhileCrdIsDeleted(this.context.runtime);
    await this.context.runtime.client.delete(this.children.resource, child);
    return true;
  }

  /** We add no finalizer: the garbage collector removes the children. Those that upstream added are released. */
  async finalize({ name }: Job, parent: Declared): Promise<void> {
    const { runtime } = this.context;
    if (!hasFinalizer(parent, FAN_OUT_FINALIZER)) return;
    for (const namespace of [...this.#namespaces.values()])
      await setFinalizer(runtime, this.#namespaces, namespace, NAMESPACE_FINALIZER_PREFIX + name, false);
    await setFinalizer(runtime, this.cache, parent, FAN_OUT_FINALIZER, false);
  }
}
