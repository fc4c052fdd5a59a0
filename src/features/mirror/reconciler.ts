import type { Job, Verdict } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/feature.ts";
import { Problem, problemOf } from "../../converge/problem.ts";
import type { Target, TargetName } from "../../converge/target.ts";
import { objectTopic } from "../../converge/topics.ts";
import { keyOf, NAMESPACES, type ObjectMeta } from "../../kube/objects.ts";
import { ALLOWED, isTrue, linkOf, REFLECTS, sameLink, valueOf, type Link } from "./annotations.ts";
import type { Options } from "./flags.ts";
import { handOver, nameTaken, orderFor, writerFor } from "./order.ts";
import { isDeclared } from "./placeholder.ts";
import { allows, rulesOf, wants, type Answer, type Place } from "./rules.ts";
import type { Sources } from "./sources.ts";
import type { Territory } from "./territory.ts";

/** A source that is being replaced or healed is gone for a moment, and its mirrors should outlast that. */
const SOURCE_GRACE_MS = 2000;
const WARN_AGAIN_MS = 11 * 60_000;

const permits = ({ automatic }: Link, source: ObjectMeta, place: Place): Answer =>
  (automatic ? wants : allows)(rulesOf(source), place);

/** Looks after one place where a mirror is, or should be. */
export class MirrorReconciler {
  readonly #sourceMissingSince = new Map<string, number>();
  readonly #wrongTypes = new Map<string, string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly sources: Sources,
    private readonly territory: Territory,
    private readonly options: Options,
  ) {}

  async reconcile(job: Job): Promise<Verdict> {
    const target = { kind: this.sources.kind, namespace: job.namespace, name: job.name };
    job.dependsOn(objectTopic(target.kind, target));
    const existing = this.sources.cache.get(job)?.metadata;
    const place = this.territory.place(job.namespace);
    const suitors =
      place && this.territory.exists(place)
        ? this.sources.automaticNamed(job.name).filter((source) => wants(rulesOf(source), place).is === "yes")
        : [];
    const [first] = suitors;
    const link = existing
      ? linkOf(existing)
      : first && { source: { namespace: first.namespace ?? "", name: job.name }, automatic: true };
    job.dependsOn(objectTopic(NAMESPACES.kind, { name: job.namespace }));
    for (const source of [...suitors, ...(link ? [link.source] : [])]) job.dependsOn(objectTopic(target.kind, source));

    const turnedAway = suitors.filter((source) => !link || keyOf(source) !== keyOf(link.source));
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
      // Only a source that takes part hears of it, or anyone could fill its namespace with Events.
      if (source && isTrue(source, ALLOWED))
        this.#warn(source, new Problem(problem.reason, `mirror "${job.key}": ${problem.message}`));
      throw error;
    }
  }

  async #serve(job: Job, target: TargetName, link: Link, place: Place): Promise<Verdict> {
    const source = this.sources.cache.get(link.source)?.metadata;
    if (source) this.#sourceMissingSince.delete(job.key);
    if (source && !this.territory.isOurs(source))
      return { state: "skipped", why: "its source is left to another install" };
    const barred = this.territory.barsSourcesIn(link.source.namespace);
    if (barred) throw new Problem("SourceNotAllowed", `the mirror is not updated: ${barred}`);

    const answer = source && permits(link, source, place);
    if (link.automatic && (!answer || answer.is === "no")) return this.#retire(job, target, link, source);
    this.#check(link, source, place);
    const order = orderFor({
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
    const { did } = await this.runtime.writer.converge(job, order);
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

  #report(job: Job, source: ObjectMeta, did: string | undefined): Verdict {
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

  /** Deletes an automatic mirror, if the API server bears out what the caches say. */
  async #retire(job: Job, target: TargetName, link: Link, source: ObjectMeta | undefined): Promise<Verdict> {
    const since = this.#sourceMissingSince.get(job.key) ?? Date.now();
    if (!source) this.#sourceMissingSince.set(job.key, since);
    if (!source && Date.now() - since < SOURCE_GRACE_MS) {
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
      return !now || wants(rulesOf(now.metadata), await this.territory.freshPlace(target.namespace)).is === "no";
    };
    const { resource } = this.sources.cache;
    const origin = { resource, object: { metadata: source ?? link.source } };
    const { did } = await this.runtime.writer.remove(job, { target, origin, writer: writerFor(target) }, isUnwanted);
    if (found.declared) {
      await this.runtime.writer.converge(job, handOver(target, link, origin));
      // The next turn serves it as a hand-made mirror.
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

  #warn(metadata: ObjectMeta, { reason, message }: Problem): void {
    this.runtime.events.warning(this.sources.cache.resource, { metadata }, reason, message);
  }
}
