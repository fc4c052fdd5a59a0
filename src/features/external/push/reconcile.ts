import type { Job, ReconcileResult } from "../../../converge/controller.ts";
import { problemOf } from "../../../converge/errors.ts";
import { paused } from "../../../converge/refusals.ts";
import { RepairLimiter } from "../../../converge/repair-limiter.ts";
import type { Reconciler, Report, Result, Skip } from "../../../converge/serve.ts";
import { condition, conditionOf } from "../../../converge/status.ts";
import { count } from "../../../formats/text.ts";
import type { Cache } from "../../../kube/cache.ts";
import { timestamp } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { forceSyncOf } from "../api/annotations.ts";
import { pushSecretSpec, type PushSecretSpec, type StoreSelector } from "../api/push-secret.ts";
import { parse, peek } from "../api/read.ts";
import { PUSH_SECRETS, type SyncStatus } from "../api/resources.ts";
import { pushSecretFaults, refuseFaults } from "../api/rules.ts";
import type { Context } from "../context.ts";
import { hasFinalizer, PUSH_FINALIZER, setFinalizer } from "../finalizers.ts";
import { idOf, type StoreRegistry } from "../stores/registry.ts";
import type { Named } from "../support.ts";
import { scheduleOf } from "../sync/schedule.ts";
import { templateSources } from "../sync/template.ts";
import { versionOf } from "../sync/upstream.ts";
import { deliveriesOf, type Delivery, type Source } from "./deliveries.ts";
import type { Holders } from "./holders.ts";
import { placeOf, saveLedger, type PushSecret } from "./ledger.ts";
import type { Memory, PushContext } from "./memory.ts";
import { generatedPush } from "./rotation.ts";
import { PushSession, type Pace } from "./session.ts";
import { applyTemplate, readSecrets, selectedSecrets } from "./source.ts";

const SYNCED = "PushSecret synced successfully";
/** The message is the one place, on any CRD, where a credential's end outlives a restart. */
const RENEWAL = "; the credentials are replaced at ";
/** A source that changes this soon after a push may have been changed by that push. */
const ECHO_MS = 5000;

const withRenewal = (message: string, renewAt: number) =>
  renewAt < Infinity ? message.replace(/\.$/, "") + RENEWAL + timestamp(renewAt) : message;

export function storesOf(
  sources: StoreRegistry,
  job: Job | undefined,
  spec: PushSecretSpec,
  namespace: string,
): Named[] {
  const all = spec.secretStoreRefs.flatMap((selector) => sources.select(job, selector, namespace));
  return [...new Map(all.map((store) => [idOf(store), store])).values()];
}

export const pushSourcesOf = (sources: StoreRegistry, job: Job, spec: PushSecretSpec, namespace: string): Named[] => [
  ...storesOf(sources, job, spec, namespace),
  ...(spec.selector.generatorRef ? [spec.selector.generatorRef] : []),
];

function specUnlessPaused(object: PushSecret): PushSecretSpec {
  const spec = parse(pushSecretSpec, object.spec);
  const pause = paused({ resource: PUSH_SECRETS, object }, undefined);
  if (pause) throw pause;
  return spec;
}

interface Progress {
  session: PushSession;
  renewAt: number;
  times: SyncStatus;
}

export class PushReconciler implements Reconciler<PushSecret, Progress> {
  readonly #memories = new Map<string, Memory>();
  readonly #limiter = new RepairLimiter();

  constructor(
    private readonly context: Context,
    readonly cache: Cache<PushSecret>,
    private readonly holders: Holders,
  ) {}

  leave(job: Job, object: PushSecret): Skip | undefined {
    const { sources } = this.context;
    const spec = peek(pushSecretSpec, object);
    if (!spec) return undefined;
    const { generatorRef } = spec.selector;
    const stores = storesOf(sources, job, spec, job.namespace).map((store) =>
      sources.whyLeft(job, [store], job.namespace),
    );
    return (
      (generatorRef && sources.whyLeft(job, [generatorRef], job.namespace)) ??
      (stores.every(Boolean) ? stores[0] : undefined)
    );
  }

  /** Whether a store is another controller's, or is being deleted. A PushSecret that is itself being deleted needs the latter. */
  #skips(job: Job, { metadata }: PushSecret, store: Named): boolean {
    const { sources } = this.context;
    const isGoing = !metadata.deletionTimestamp && sources.find(job, store, job.namespace)?.metadata.deletionTimestamp;
    return Boolean(isGoing) || sources.whyLeft(job, [store], job.namespace) !== undefined;
  }

  #openSession(job: Job, object: PushSecret): PushSession {
    const declared = peek(pushSecretSpec, object);
    const named = new Set(declared && storesOf(this.context.sources, job, declared, job.namespace).map(idOf));
    // A store that is being deleted waits for its values to be removed once the PushSecret no longer names it.
    const isSetAside = (store: Named) =>
      named.has(idOf(store))
        ? this.#skips(job, object, store)
        : this.context.sources.whyLeft(job, [store], job.namespace) !== undefined;
    const save = (status: object) => saveLedger(this.context.runtime, this.cache, object, status);
    return new PushSession(this.context, this.holders, job, object, isSetAside, save);
  }

  async reconcile(job: Job, object: PushSecret, progress: Partial<Progress>): Promise<string | undefined> {
    const session = (progress.session = this.#openSession(job, object));
    const memory = this.#memoryOf(job, object, peek(pushSecretSpec, object));
    const pushed = this.holders.wasOverwritten(job) ? undefined : memory.pushed;
    memory.pushed = undefined;
    try {
      const spec = specUnlessPaused(object);
      await setFinalizer(this.context.runtime, this.cache, object, PUSH_FINALIZER, spec.deletionPolicy === "Delete");
      refuseFaults(pushSecretFaults(spec));
      const schedule = scheduleOf(object, spec, Date.now());
      Object.assign(progress, await this.#sync({ job, object, spec, session, memory, schedule }, pushed));
    } finally {
      progress.renewAt ??= Math.min(memory.renewAt, memory.pending?.renewAt ?? Infinity);
    }
    return session.changes > 0 ? `changed ${count(session.changes, "remote secret")}` : undefined;
  }

  async finalize(job: Job, object: PushSecret, progress: Partial<Progress>): Promise<void> {
    if (!hasFinalizer(object, PUSH_FINALIZER)) return;
    progress.session = this.#openSession(job, object);
    const deletes = specUnlessPaused(object).deletionPolicy === "Delete";
    await progress.session.retire([], deletes);
    const [theirs] = progress.session.setAside;
    if (theirs && deletes)
      throw new Problem("Errored", `the controller of ${idOf(theirs.store)} has yet to remove its values.`);
    await setFinalizer(this.context.runtime, this.cache, object, PUSH_FINALIZER, false);
  }

  report(object: PushSecret, { problem, did, session, times, renewAt = Infinity }: Result<Progress>): Report {
    const deletes = peek(pushSecretSpec, object)?.deletionPolicy === "Delete";
    const reason = !problem ? "Synced" : problem.reason === "SourceDeleted" && deletes ? problem.reason : "Errored";
    const wayOut = object.metadata.deletionTimestamp
      ? " To delete the PushSecret and leave its values, set deletionPolicy: None."
      : "";
    const message = problem ? problem.message + wayOut : did;
    const conditions = [condition("Ready", !problem, reason, withRenewal((problem && message) ?? SYNCED, renewAt))];
    return { status: { conditions, ...session?.status, ...times }, event: message ? { reason, message } : undefined };
  }

  onResult(job: Job, result: ReconcileResult): void {
    const { state } = result;
    this.holders.release(job);
    const memory = this.#memories.get(job.key);
    if (memory) memory.failure = state === "failed" ? result.problem.reason : undefined;
    if (state === "ready" && memory) Object.assign(memory, memory.next);
    if (state === "gone") this.#memories.delete(job.key);
  }

  #memoryOf(job: Job, object: PushSecret, spec: PushSecretSpec | undefined): Memory {
    const known = this.#memories.get(job.key);
    if (known && known.uid === object.metadata.uid) return known;
    const [, time = ""] = conditionOf(object)?.message?.split(RENEWAL) ?? [];
    const unedited = parseInt(object.status?.syncedResourceVersion ?? "") === object.metadata.generation;
    const memory = {
      uid: object.metadata.uid,
      renewAt: Date.parse(time) || Infinity,
      spec: unedited ? spec : undefined,
    };
    this.#memories.set(job.key, memory);
    return memory;
  }

  async #sync(push: PushContext, pushed: string | undefined): Promise<Partial<Progress>> {
    const { job, object, spec, session, memory, schedule } = push;
    const now = Date.now();
    memory.answered ??= schedule.forced ? "" : forceSyncOf(object);
    const synced = object.status?.syncedResourceVersion;
    const due = schedule.due !== undefined || synced !== versionOf(object.metadata, synced) || memory.renewAt <= now;
    // With no interval, nothing but an edit of the PushSecret or the end of its credentials touches a store again.
    const { inputs, deferred } = due || schedule.policy !== "once" ? await this.#push(push, due, pushed) : {};

    // A removal waits for the next refresh, which other pushes must not put off.
    const refreshTime = due || (session.changes > 0 && !deferred) ? timestamp(now) : undefined;
    const renewAt = memory.pending?.renewAt ?? memory.renewAt;
    memory.next = { pushed: inputs, pending: undefined, echo: false, answered: forceSyncOf(object), renewAt, spec };
    memory.next.issuer = memory.nextIssuer;

    const next = Math.min(renewAt, schedule.nextAfter(Date.parse(refreshTime ?? object.status?.refreshTime ?? "")));
    if (next < Infinity) job.after(next - Date.now() + 1);
    return { renewAt, times: refreshTime ? { refreshTime, syncedResourceVersion: versionOf(object.metadata) } : {} };
  }

  /** Pushes if a refresh is due or an input has changed. Only a refresh that is due removes anything from a store. */
  async #push(
    push: PushContext,
    due: boolean,
    pushed: string | undefined,
  ): Promise<{ inputs?: string; deferred?: boolean }> {
    const { sources, lookups } = this.context;
    const { job, object, spec, session } = push;
    const named = storesOf(sources, job, spec, job.namespace);
    if (named.length === 0) throw new Problem("MissingReference", "secretStoreRefs matches no store.");
    const stores = named.filter((store) => !this.#skips(job, object, store));
    if (stores.length === 0)
      throw new Problem("MissingReference", "nothing is pushed to a store that is being deleted. Name another store.");
    const secrets = selectedSecrets(this.context, job, spec.selector);
    const templates = templateSources(spec.template, job.namespace).map((source) => lookups.metadataOf(job, source));
    const versions = [...secrets, ...templates].map((metadata) => metadata?.resourceVersion);
    for (const store of stores) versions.push(await sources.admit(job, store, job.namespace));
    const inputs = [versionOf(object.metadata), ...versions].join();

    // A source Secret may have changed while we were down. A generator has not.
    const settled = pushed ? pushed === inputs : spec.selector.generatorRef && conditionOf(object)?.status === "True";
    if (settled && !due) return { inputs };
    // A selector that matches nothing is no failure, and no reason to remove what was pushed.
    if (secrets.length === 0 && !spec.selector.generatorRef) return { inputs };
    const { deliveries, replace } = spec.selector.generatorRef
      ? await generatedPush(this.context, push, spec.selector.generatorRef, stores, (source) =>
          this.#deliveries(push, [source], stores),
        )
      : { deliveries: await this.#deliveries(push, await this.#read(push, secrets, due), stores), replace: true };
    await session.deliver(deliveries, replace && spec.updatePolicy === "Replace", this.#pace(push, due));
    const deletes = spec.deletionPolicy === "Delete";
    if (due || !deletes) await session.retire(deliveries, deletes);
    if (deliveries.length === 0 && spec.dataTo?.length)
      throw new Problem("Missing", "nothing is pushed: dataTo matches no key, or its rewrite makes every name empty.");
    const places = new Set(deliveries.map(placeOf));
    return { inputs, deferred: session.pushed.some((one) => !places.has(placeOf(one))) };
  }

  /** Slows down a PushSecret whose every push calls for another, as when it pushes into its own source. */
  #pace({ job, memory }: PushContext, due: boolean): Pace {
    memory.echo ||= Date.now() - (memory.wroteAt ?? 0) < ECHO_MS;
    return {
      check: (secret) => {
        const wait = due ? 0 : this.#limiter.delay(job.key + secret);
        if (wait === 0) return;
        job.after(wait);
        const cure = "Make sure that the PushSecret does not write to its own source";
        throw new Problem("Contested", `the source changes again after each push, so pushes are slowed down. ${cure}.`);
      },
      count: (secret) => {
        if (memory.echo && !due) this.#limiter.count(job.key + secret);
        memory.wroteAt = Date.now();
      },
    };
  }

  /** The source Secrets, with the template applied. */
  async #read(push: PushContext, secrets: Parameters<typeof readSecrets>[2], due: boolean): Promise<Source[]> {
    const { job, object, spec, session, schedule } = push;
    const found = await readSecrets(this.context, job, secrets).catch(async (error: unknown) => {
      const { reason, message } = problemOf(error);
      if (reason !== "SourceDeleted" || !spec.selector.secret?.name || spec.deletionPolicy !== "Delete") throw error;
      if (due) await session.retire([], true);
      if (session.pushed.length === 0) throw error;
      job.after(schedule.nextAfter(Date.parse(object.status?.refreshTime ?? "")) - Date.now() + 1);
      throw new Problem(reason, `${message} Unless it is back by the next refresh, its values leave the store.`);
    });
    const rendered: Source[] = [];
    for (const source of found) rendered.push(await applyTemplate(this.context, job, spec, source));
    return rendered;
  }

  #deliveries({ job, spec }: PushContext, rendered: readonly Source[], stores: readonly Named[]): Promise<Delivery[]> {
    const picks = (selector: StoreSelector, store: Named) =>
      this.context.sources.select(job, selector, job.namespace).some((one) => idOf(one) === idOf(store));
    return deliveriesOf(
      spec,
      rendered,
      { all: storesOf(this.context.sources, job, spec, job.namespace), ours: stores },
      picks,
    );
  }
}
