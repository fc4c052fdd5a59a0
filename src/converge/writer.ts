import { hash } from "node:crypto";
import type { Cache } from "../kube/cache.ts";
import { FIELD_MANAGER, METADATA_MANAGER, type Client } from "../kube/client.ts";
import { ApiError, hasStatus } from "../kube/errors.ts";
import type { Events } from "../kube/events.ts";
import type { DataObject, KubeObject } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import type { Job } from "./controller.ts";
import { PAUSED, RECREATE, writerOf, type Claim, type Origin, type RecreatePolicy } from "./desired.ts";
import { Expiries } from "./expiry.ts";
import type { Guard } from "./guard.ts";
import type { InstallKey } from "./install-key.ts";
import type { Journal } from "./journal.ts";
import { lastOtherManager } from "./managed-fields.ts";
import { planDeletion, type Plan } from "./plan.ts";
import type { Preview } from "./preview.ts";
import { readRecord, type Entry } from "./record.ts";
import { readTarget } from "./references.ts";
import type { PlanContext } from "./refusals.ts";
import { RepairLimiter } from "./repair-limiter.ts";
import { decide, type WriteRequest } from "./request.ts";
import {
  describe,
  encodeTarget,
  nameOf,
  resourceOf,
  sameData,
  type Target,
  type TargetKind,
  type TargetName,
} from "./target.ts";
import { objectTopic, type Topics } from "./topics.ts";

export interface Outcome {
  action: Exclude<Plan["action"], "refuse">;
  /** Whether the target exists now. */
  exists: boolean;
  /** The note that the target's content carries. */
  note?: string | undefined;
  /** The action in words, for a ReconcileResult or an Event. Absent when nothing was done. */
  did?: string | undefined;
}

export interface WriterOptions {
  client: Client;
  /** Metadata of the targets that are watched. */
  caches: (kind: TargetKind) => Cache | undefined;
  topics: Topics;
  events: Events;
  guard: Guard;
  journal: Journal;
  installKey: InstallKey;
  recreate: RecreatePolicy;
  crdBeingDeleted: () => string | undefined;
  preview?: Preview | undefined;
}

/** Whether the writer of this name, which a target's record lists, still wants that target. */
export type Liveness = (name: string, live: Target) => boolean | Promise<boolean>;

/** The last time that a target was seen to be right. While nothing in it changes, the target need not be read. */
interface Memo {
  writer: string;
  fingerprint: string;
  uid: string | undefined;
  resourceVersion: string | undefined;
  sole: boolean;
  note: string | undefined;
  signedWith: readonly string[] | undefined;
}

const CONFLICT_ATTEMPTS = 4;
const DONE = { create: "created", update: "updated", recreate: "recreated", delete: "deleted" };

/** The only code that writes a target Secret or ConfigMap. Refusals are thrown as Problems. */
export class Writer {
  readonly expiries = new Expiries();
  readonly #memos = new Map<string, Memo[]>();
  readonly #liveness = new Map<string, Liveness>();
  readonly #limiter = new RepairLimiter();

  constructor(private readonly options: WriterOptions) {}

  /** Without this, a writer of the kind is taken to hold its part of a target for ever. */
  register(kind: string, liveness: Liveness): void {
    this.#liveness.set(kind, liveness);
  }

  /** Makes a target what the request says. The job is woken whenever the target changes. */
  async converge(job: Job, request: WriteRequest): Promise<Outcome> {
    const { target, origin, signer } = request;
    const topic = objectTopic(target.kind, target);
    const writer = request.writer ?? writerOf(origin);
    job.dependsOn(topic);
    const recovered = await this.options.journal.settle(target);

    const { uid, annotations = {} } = origin.object.metadata;
    const facts = JSON.stringify([uid, annotations[PAUSED], annotations[RECREATE], request.inputs]);
    const fingerprint = hash("sha256", facts, "base64");
    const memo = this.#memos.get(topic)?.find((candidate) => candidate.writer === writer);
    const cache = this.options.caches(target.kind);
    const watched = cache?.stateOf(target.namespace) === "synced" && !recovered;
    const cached = cache?.get(target)?.metadata;
    const untouched = memo !== undefined && watched && cached?.resourceVersion === memo.resourceVersion;
    const signable = typeof signer !== "function" || signer(memo?.signedWith ?? []) !== undefined;
    if (untouched && memo.fingerprint === fingerprint && signable && !request.fresh)
      return { action: "nothing", exists: true, note: memo.note };

    // A target that the cache has never seen is most likely absent, and a create that finds otherwise is harmless.
    const presumedAbsent = watched && !cached && !request.readFirst;
    return this.#untilNoConflict(async (attempt) => {
      const live = presumedAbsent && attempt === 1 ? undefined : await this.#read(target);
      // Before the content is worked out, since an end matters most while that fails.
      if (!live || readRecord(live.metadata).has(writer)) this.expiries.observe(target, origin.resource.kind, live);
      const known = memo?.sole === true && memo.uid === live?.metadata.uid;
      const context = await this.#planContext(job, writer, live, known);
      const { plan, claim, content } = await decide({ ...request, writer }, live, context, this.options.installKey);
      const fieldManager = claim.fieldManager ?? FIELD_MANAGER;
      const repairing = memo?.fingerprint === fingerprint && memo.resourceVersion !== live?.metadata.resourceVersion;
      if (repairing && "next" in plan && attempt === 1) this.#limitRepairs(job, target, live, fieldManager);
      if (live && "next" in plan && (await this.#wouldAdoptForDeletedOwner(origin, live, plan.next)))
        return { action: "nothing", exists: true, note: content?.note };
      const isAside = request.keepsDataTime && live && plan.action === "update" && sameData(plan.next, live);
      const result = await this.#apply(plan, live, isAside ? METADATA_MANAGER : fieldManager);
      if (plan.action !== "nothing")
        this.expiries.observe(
          target,
          origin.resource.kind,
          result && "next" in plan ? { ...result, data: plan.next.data } : undefined,
        );
      this.options.preview?.write({
        ...{ target, origin, live, plan, randomKeys: content?.randomKeys },
        bookkeeping: Object.keys({ ...request.stamps, ...request.marks?.(new Map()) }),
      });
      if (live && "next" in plan) this.#warnOfRemovedKeys(origin, writer, live, plan.next);
      if (repairing && "next" in plan) this.#limiter.count(topic);
      if (result && "next" in plan)
        job.caused(topic, () => cache?.get(target)?.metadata.resourceVersion === result.metadata.resourceVersion);

      const others = (this.#memos.get(topic) ?? []).filter((other) => other.writer !== writer);
      if (result && content) {
        const { uid: resultUid, resourceVersion } = result.metadata;
        const { note, signedWith } = content;
        others.push({
          writer,
          fingerprint,
          uid: resultUid,
          resourceVersion,
          sole: claim.hold === "sole",
          note,
          signedWith,
        });
      }
      if (others.length > 0) this.#memos.set(topic, others);
      else this.#memos.delete(topic);
      return outcomeOf(plan, target, result !== undefined, content?.note);
    });
  }

  /**
   * Deletes a target that its origin no longer wants. `confirm` sees the target as it is now and must return true:
   * it is deleted only in that very version. Key material, and a target that is paused or shared, are refused.
   */
  async remove(
    job: Job,
    request: Pick<WriteRequest, "target" | "origin" | "writer"> & Pick<Claim, "mayMakeKeys">,
    confirm: (live: Target) => boolean | Promise<boolean>,
  ): Promise<Outcome> {
    const { target, origin, writer = writerOf(origin), mayMakeKeys } = request;
    job.dependsOn(objectTopic(target.kind, target));
    return this.#untilNoConflict(async () => {
      const live = await this.#read(target);
      if (!live || !(await confirm(live))) return { action: "nothing", exists: live !== undefined };
      const claim = { hold: "sole", own: false, create: false, adopt: true, mayMakeKeys } as const;
      const plan = planDeletion({ writer, origin, claim }, live, await this.#planContext(job, writer, live, false));
      const result = await this.#apply(plan, live, FIELD_MANAGER);
      this.options.preview?.write({ target, origin, live, plan });
      if (!result) this.#memos.delete(objectTopic(target.kind, target));
      return outcomeOf(plan, target, result !== undefined);
    });
  }

  /** Resolves once no recreation of this target is under way. In the middle of one, it only seems to be gone. */
  async settle(target: TargetName): Promise<void> {
    await this.options.journal.settle(target);
  }

  /** Whether the replacement that a journal holds should still be made. Keys that others put there exist nowhere else. */
  async isStillWanted(replacement: Target): Promise<boolean> {
    const writers = readRecord(replacement.metadata);
    const ours = new Set([...writers.values()].flatMap(({ keys = [] }) => keys));
    if ([...replacement.data.keys()].some((key) => !ours.has(key))) return true;
    for (const writer of writers.keys()) if (await this.#wants(writer, replacement)) return true;
    return false;
  }

  /** The name of a CRD of ours that is being deleted. While there is one, features delete nothing either. */
  crdBeingDeleted(): string | undefined {
    return this.options.crdBeingDeleted();
  }

  /** Drops what is remembered of targets that are gone and that nothing has put back. */
  tidy(): void {
    for (const topic of this.#memos.keys()) if (!this.options.topics.hasSubscribers(topic)) this.#memos.delete(topic);
    // An object that fails before it gets as far as its Secret no longer follows it, and the end still stands.
    this.expiries.keepOnly((known) => {
      const version = this.options.caches(known.kind)?.get(known)?.metadata.resourceVersion;
      const isFollowed = this.options.topics.hasSubscribers(objectTopic(known.kind, known));
      return version !== undefined && (isFollowed || version === known.resourceVersion);
    });
  }

  async #untilNoConflict(work: (attempt: number) => Promise<Outcome>): Promise<Outcome> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work(attempt);
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
      }
    }
  }

  async #wants(writer: string, target: Target): Promise<boolean> {
    const [kind = "", name = ""] = writer.split("/");
    return (await this.#liveness.get(kind)?.(name, target)) ?? true;
  }

  async #read(target: TargetName): Promise<Target | undefined> {
    await this.options.journal.settle(target);
    return readTarget(this.options.client, target);
  }

  async #planContext(job: Job, writer: string, live: Target | undefined, known: boolean): Promise<PlanContext> {
    const { guard, recreate, crdBeingDeleted } = this.options;
    const otherWriters = new Map<string, Entry>();
    for (const [other, entry] of readRecord(live?.metadata)) {
      if (other === writer || !live) continue;
      const [kind = "", name = ""] = other.split("/");
      job.dependsOn(objectTopic(kind, { namespace: live.metadata.namespace, name }));
      if (await this.#wants(other, live)) otherWriters.set(other, entry);
    }
    return { guard, recreate, otherWriters, known, crdBeingDeleted: crdBeingDeleted() };
  }

  /**
   * Whether this write would hand an existing target to an origin that is gone or going, as only a cache that is behind
   * could ask. The garbage collector would then delete the target, even one that `--cascade=orphan` had just set free.
   */
  async #wouldAdoptForDeletedOwner({ resource, object }: Origin, live: Target, next: Target): Promise<boolean> {
    const isOwned = ({ metadata }: Target) => metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid);
    if (isOwned(live) || !isOwned(next)) return false;
    const current = (await this.options.client.get(resource, object.metadata))?.metadata;
    return current?.uid !== object.metadata.uid || current?.deletionTimestamp !== undefined;
  }

  /** Names the keys that a write removed although this writer had not put them there, as when it adopts a Secret. */
  #warnOfRemovedKeys(origin: Origin, writer: string, live: Target, next: Target): void {
    const ours = new Set(readRecord(live.metadata).get(writer)?.keys);
    const removed = [...live.data.keys()].filter((key) => !next.data.has(key) && !ours.has(key));
    if (removed.length === 0) return;
    // A mirror's origin is in another namespace, whose users have no business with these names.
    const { resource, object } = origin.resource.group ? origin : { resource: resourceOf(live.kind), object: live };
    const message = `removed keys from ${describe(nameOf(live))} that ${writer} does not declare: ${removed.join(", ")}`;
    this.options.events.warning(resource, object, "KeysRemoved", message);
  }

  #limitRepairs(job: Job, target: TargetName, live: Target | undefined, ours: string): void {
    const wait = this.#limiter.delay(objectTopic(target.kind, target));
    if (wait === 0) return;
    job.after(wait);
    const manager = lastOtherManager(live?.metadata, ours);
    const who = !live
      ? "something keeps deleting"
      : manager
        ? `field manager "${manager}" keeps changing`
        : "another writer keeps changing";
    throw new Problem(
      "Contested",
      `${who} ${describe(target)}, so repairs are slowed down. Stop it, or set ${PAUSED}.`,
    );
  }

  /** Resolves with the target as it now is. */
  async #apply(plan: Plan, live: Target | undefined, fieldManager: string): Promise<KubeObject | undefined> {
    const { client, journal, caches } = this.options;
    if (plan.action === "refuse") throw plan.problem;
    if (plan.action === "nothing") return live;
    if (plan.action === "delete") return live && client.delete(resourceOf(live.kind), live).then(() => undefined);

    const { kind, metadata } = plan.next;
    // Without managedFields in the request, the server keeps those that it has.
    const next = encodeTarget({ ...plan.next, metadata: { ...metadata, managedFields: undefined } });
    const options = { fieldManager, metadataOnly: true };
    const write = async (): Promise<DataObject> => {
      if (!live) return client.create(resourceOf(kind), next, options);
      if (plan.action === "recreate") return journal.recreate(live, plan.next, fieldManager);
      return client.replace(resourceOf(kind), next, options).catch((error: unknown) => {
        throw hasStatus(error, 404) ? new ApiError(409, "Conflict", error.message) : error;
      });
    };
    const written = await write();
    caches(kind)?.observe(written);
    return written;
  }
}

function outcomeOf({ action }: Plan, target: TargetName, exists: boolean, note?: string): Outcome {
  if (action === "nothing" || action === "refuse") return { action: "nothing", exists, note };
  return { action, exists, note, did: `${DONE[action]} ${describe(target)}` };
}
