import type { Job, ReconcileResult } from "../../converge/controller.ts";
import { problemOf } from "../../converge/errors.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Target, TargetName } from "../../converge/target.ts";
import { objectTopic } from "../../converge/topics.ts";
import { keyOf, NAMESPACES, type ObjectMeta } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { ALLOWED, isTrue, linkOf, REFLECTS, sameLink, valueOf, type Link } from "./annotations.ts";
import type { Options } from "./flags.ts";
import { isDeclared } from "./placeholder.ts";
import { handOver, nameTaken, writeRequestFor, writerFor } from "./request.ts";
import { allows, rulesOf, wants, type Answer, type Place } from "./rules.ts";
import type { MirrorScope } from "./scope.ts";
import type { MirrorSources } from "./sources.ts";

/** A source that is being replaced or healed is gone for a moment, and its mirrors should outlast that. */
const SOURCE_GRACE_MS = 2000;
const WARN_AGAIN_MS = 11 * 60_000;

const permits = ({ automatic }: Link, source: ObjectMeta, place: Place): Answer =>
  (automatic ? wants : allows)(rulesOf(source), place);

/** Reconciles one name in one namespace, where a mirror is or should be. */
export class MirrorReconciler {
  readonly #sourceMissingSince = new Map<string, number>();
  readonly #wrongTypes = new Map<string, string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly sources: MirrorSources,
    private readonly scope: MirrorScope,
    private readonly options: Options,
  ) {}

  async reconcile(job: Job): Promise<ReconcileResult> {
    const target = { kind: this.sources.kind, namespace: job.namespace, name: job.name };
    job.dependsOn(objectTopic(target.kind, target));
    const existing = this.sources.cache.get(job)?.metadata;
    const place = this.scope.place(job.namespace);
    const candidateSources =
      place && this.scope.exists(place)
        ? this.sources.automaticNamed(job.name).filter((source) => wants(rulesOf(source), place).is === "yes")
        : [];
    const [first] = candidateSources;
    const link = existing
      ? linkOf(existing)
      : first && { source: { namespace: first.namespace ?? "", name: job.name }, automatic: true };
    job.dependsOn(objectTopic(NAMESPACES.kind, { name: job.namespace }));
    for (const source of [...candidateSources, ...(link ? [link.source] : [])])
      job.dependsOn(objectTopic(target.kind, source));

    const turnedAway = candidateSources.filter((source) => !link || keyOf(source) !== keyOf(link.source));
    for (const source of turnedAway) this.#warn(source, nameTaken(target));
    if (!place || !link) {
      this.#sourceMissingSince.delete(job.key);
      this.#wrongTypes.delete(job.key);
      if (turnedAway.length > 0) throw nameTaken(target);
      if (!place || !existing || !valueOf(existing, REFLECTS)) return { state: "gone" };
    }
    try {
      if (!link) throw new Problem("InvalidAnnotation", `${REFLECTS} must be "namespace/name". Correct it.`);
      return await this.#serve(job, target, link, place);
    } catch (error) {
      const problem = problemOf(error);
      const source = link && this.sources.cache.get(link.source)?.metadata;
      if (existing) this.#warn(existing, problem);
      // Only a source that allows mirrors gets the Event. Otherwise anyone could fill its namespace with Events.
      if (source && isTrue(source, ALLOWED))
        this.#warn(source, new Problem(problem.reason, `mirror "${job.key}": ${problem.message}`));
      throw error;
    }
  }

  async #serve(job: Job, target: TargetName, link: Link, place: Place): Promise<ReconcileResult> {
    const source = this.sources.cache.get(link.source)?.metadata;
    if (source) this.#sourceMissingSince.delete(job.key);
    if (source && !this.scope.limits.selects(source))
      return { state: "skipped", why: "its source is left to another install" };
    const barred = this.scope.limits.barsSourcesIn(link.source.namespace);
    if (barred) throw new Problem("SourceNotAllowed", `the mirror is not updated: ${barred}`);

    const answer = source && permits(link, source, place);
    if (link.automatic && (!answer || answer.is === "no")) return this.#retire(job, target, link, source);
    this.#check(link, source, place);
    const request = writeRequestFor({
      target,
      link,
      source,
      allowLabels: this.options.mirrorAllowLabels,
      read: async () => {
        const body = await this.sources.body(source);
        this.#check(link, body?.metadata, place);
        return body;
      },
      onType: (obstacle) => {
        if (obstacle) this.#wrongTypes.set(job.key, obstacle);
        else this.#wrongTypes.delete(job.key);
      },
    });
    const { did } = await this.runtime.writer.converge(job, request);
    return this.#report(job, source, did);
  }

  /** Throws unless this version of the source may be mirrored here. */
  #check(link: Link, source: ObjectMeta | undefined, place: Place): asserts source {
    const name = `${this.sources.kind} "${keyOf(link.source)}"`;
    // One message for both, so that a placeholder cannot be used to probe another namespace for names.
    if (!source || !isTrue(source, ALLOWED))
      throw new Problem(
        "SourceNotAllowed",
        `${name} does not exist, or is not annotated ${ALLOWED}: "true". The mirror keeps what it has.`,
      );
    const answer = permits(link, source, place);
    if (answer.is !== "yes") throw new Problem("SourceNotAllowed", `${name} is not mirrored here: ${answer.why}`);
    const problem = this.sources.bar(source);
    if (problem) throw problem;
  }

  #report(job: Job, source: ObjectMeta, did: string | undefined): ReconcileResult {
    const { events } = this.runtime;
    const { cache } = this.sources;
    const mirror = cache.get(job);
    const wrongType = this.#wrongTypes.get(job.key);
    if (did && mirror) events.normal(cache.resource, mirror, "Mirrored", `${did} from "${keyOf(source)}"`);
    if (did) events.normal(cache.resource, { metadata: source }, "Mirrored", "copied to a mirror");
    if (wrongType && mirror) {
      this.#warn(mirror.metadata, new Problem("WrongType", wrongType));
      job.after(WARN_AGAIN_MS);
    }
    return { state: "ready", did: did && `${did} from "${keyOf(source)}"` };
  }

  /** Deletes an automatic mirror, after checking with the API server that it is really unwanted. */
  async #retire(job: Job, target: TargetName, link: Link, source: ObjectMeta | undefined): Promise<ReconcileResult> {
    const since = this.#sourceMissingSince.get(job.key) ?? Date.now();
    if (!source) this.#sourceMissingSince.set(job.key, since);
    if (!source && !this.runtime.preview && Date.now() - since < SOURCE_GRACE_MS) {
      job.after(since + SOURCE_GRACE_MS - Date.now());
      return { state: "skipped", why: "its source has just gone" };
    }
    const found = { declared: false };
    const isUnwanted = async (live: Target) => {
      if (!sameLink(linkOf(live.metadata), link)) return false;
      found.declared = isDeclared(live.metadata);
      if (found.declared) return false;
      const read = () => this.sources.read(link.source);
      const now =
        (await read()) ?? (await this.runtime.writer.settle({ kind: target.kind, ...link.source }).then(read));
      return !now || wants(rulesOf(now.metadata), await this.scope.freshPlace(target.namespace)).is === "no";
    };
    const { resource } = this.sources.cache;
    const origin = { resource, object: { metadata: source ?? link.source } };
    const { did } = await this.runtime.writer.remove(job, { target, origin, writer: writerFor(target) }, isUnwanted);
    if (found.declared) {
      await this.runtime.writer.converge(job, handOver(target, link, origin));
      // The next reconcile serves it as a hand-made mirror.
      job.after(0);
      return { state: "ready", did: "kept as a hand-made mirror, since a manifest asks for it" };
    }
    if (did && source)
      this.runtime.events.normal(
        resource,
        { metadata: source },
        "MirrorDeleted",
        "deleted an automatic mirror that is no longer wanted",
      );
    return did ? { state: "ready", did } : { state: "skipped", why: "the caches are behind" };
  }

  #warn(metadata: ObjectMeta, problem: Problem): void {
    this.runtime.events.problem(this.sources.cache.resource, { metadata }, problem);
  }
}
