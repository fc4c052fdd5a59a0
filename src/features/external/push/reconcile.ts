import { isDeepStrictEqual } from "node:util";
import type { Job, Verdict } from "../../../converge/controller.ts";
import { Damper } from "../../../converge/damper.ts";
import { Problem, problemOf } from "../../../converge/problem.ts";
import { paused } from "../../../converge/refusals.ts";
import type { Cache } from "../../../kube/cache.ts";
import { timestamp } from "../../../kube/objects.ts";
import { forceSyncOf } from "../api/annotations.ts";
import { pushSecretSpec, type PushSecretSpec, type StoreSelector } from "../api/push-secret.ts";
import { parse, peek } from "../api/read.ts";
import { conditionOf, PUSH_SECRETS } from "../api/resources.ts";
import { pushSecretFaults, refuseFaults } from "../api/rules.ts";
import type { Context } from "../context.ts";
import { hasFinalizer, PUSH_FINALIZER, setFinalizer } from "../finalizers.ts";
import type { Generated } from "../generators/generator.ts";
import { condition, report } from "../report.ts";
import { idOf, type Sources } from "../stores/sources.ts";
import type { Named } from "../support.ts";
import { renewalTime, scheduleOf, type Schedule } from "../sync/schedule.ts";
import { templateSources } from "../sync/template.ts";
import { versionOf } from "../sync/upstream.ts";
import type { Values } from "../values/keys.ts";
import { Courier, type Pace } from "./courier.ts";
import { deliveriesOf, type Delivery, type Source } from "./deliveries.ts";
import { continuing, sourceOf, type Plan } from "./generated.ts";
import type { Holders } from "./holders.ts";
import { placeOf, type PushSecret } from "./ledger.ts";
import { applyTemplate, readSecrets, selectedSecrets, SOURCE_DELETED } from "./source.ts";

const SYNCED = "PushSecret synced successfully";
/** The message is the one place, on any CRD, where a credential's end outlives a restart. */
const RENEWAL = "; the credentials are replaced at ";
/** A source that changes this soon after a push may have been changed by that push. */
const ECHO_MS = 5000;

const withRenewal = (message: string, renewAt: number) =>
  renewAt < Infinity ? message.replace(/\.$/, "") + RENEWAL + timestamp(renewAt) : message;

export function storesOf(sources: Sources, job: Job | undefined, spec: PushSecretSpec, namespace: string): Named[] {
  const all = spec.secretStoreRefs.flatMap((selector) => sources.select(job, selector, namespace));
  return [...new Map(all.map((store) => [idOf(store), store])).values()];
}

export const pushSourcesOf = (sources: Sources, job: Job, spec: PushSecretSpec, namespace: string): Named[] => [
  ...storesOf(sources, job, spec, namespace),
  ...(spec.selector.generatorRef ? [spec.selector.generatorRef] : []),
];

interface Memory {
  uid: string | undefined;
  /** The inputs of the last turn that succeeded. */
  pushed?: string | undefined;
  /** Generated values that have yet to reach every store. A retry must not make others. */
  pending?: (Generated & { generator: string; renewAt: number }) | undefined;
  /** The spec of the last push that succeeded. */
  spec?: PushSecretSpec | undefined;
  /** When a store was last changed. */
  wroteAt?: number;
  /** Whether the push that is being tried was called for just after the last one. */
  echo?: boolean;
  /** The `force-sync` annotation that was last acted on. It stays on the object, and later edits are not requests. */
  answered?: string;
  renewAt: number;
}

interface Turn {
  job: Job;
  object: PushSecret;
  spec: PushSecretSpec;
  courier: Courier;
  memory: Memory;
  schedule: Schedule;
}

export class Pusher {
  readonly #memories = new Map<string, Memory>();
  readonly #damper = new Damper();

  constructor(
    private readonly context: Context,
    private readonly cache: Cache<PushSecret>,
    private readonly holders: Holders,
  ) {}

  async reconcile(job: Job): Promise<Verdict> {
    const { runtime, sources } = this.context;
    const object = this.cache.get(job);
    if (!object) {
      this.#memories.delete(job.key);
      return { state: "gone" };
    }
    const readable = peek(pushSecretSpec, object);
    const why = readable && sources.whyLeft(job, pushSourcesOf(sources, job, readable, job.namespace), job.namespace);
    if (why) return { state: "skipped", why };
    const ending = object.metadata.deletionTimestamp !== undefined;
    if (ending && !hasFinalizer(object, PUSH_FINALIZER)) return { state: "skipped", why: "it is being deleted" };

    const courier = new Courier(this.context, this.holders, job, object);
    const memory = this.#memoryOf(job, object, readable);
    const pushed = this.holders.wasOverwritten(job) ? undefined : memory.pushed;
    memory.pushed = undefined;
    try {
      const spec = readable ?? parse(pushSecretSpec, object.spec);
      const pause = paused({ resource: PUSH_SECRETS, object }, undefined);
      if (pause) throw pause;
      const deletes = spec.deletionPolicy === "Delete";
      if (ending) await courier.retire([], deletes);
      await setFinalizer(runtime, this.cache, object, PUSH_FINALIZER, deletes && !ending);
      if (ending) return { state: "skipped", why: "it is being deleted" };
      refuseFaults(pushSecretFaults(spec));
      const schedule = scheduleOf(object, spec, Date.now());
      return await this.#sync({ job, object, spec, courier, memory, schedule }, pushed);
    } catch (error) {
      const problem = problemOf(error);
      const reason =
        problem.reason === SOURCE_DELETED && readable?.deletionPolicy === "Delete" ? SOURCE_DELETED : "Errored";
      const message =
        problem.message + (ending ? " To delete the PushSecret and leave its values, set deletionPolicy: None." : "");
      runtime.events.warning(PUSH_SECRETS, object, reason, message);
      const renewAt = Math.min(memory.renewAt, memory.pending?.renewAt ?? Infinity);
      const failed = condition("Ready", false, reason, withRenewal(message, renewAt));
      await report(runtime, this.cache, object, [failed], courier.status);
      throw error;
    } finally {
      this.holders.release(job);
    }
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

  async #sync(turn: Turn, pushed: string | undefined): Promise<Verdict> {
    const { runtime } = this.context;
    const { job, object, spec, courier, memory, schedule } = turn;
    const now = Date.now();
    memory.answered ??= schedule.forced ? "" : forceSyncOf(object);
    const synced = object.status?.syncedResourceVersion;
    const due = schedule.due !== undefined || synced !== versionOf(object.metadata, synced) || memory.renewAt <= now;
    // With no interval, nothing but an edit of the PushSecret or the end of its credentials touches a store again.
    const { inputs, deferred } = due || schedule.policy !== "once" ? await this.#push(turn, due, pushed) : {};

    // A removal waits for the next refresh, which other pushes must not put off.
    const refreshTime = due || (courier.changes > 0 && !deferred) ? timestamp(now) : undefined;
    const renewAt = memory.pending?.renewAt ?? memory.renewAt;
    const ready = condition("Ready", true, "Synced", withRenewal(SYNCED, renewAt));
    const times = refreshTime && { refreshTime, syncedResourceVersion: versionOf(object.metadata) };
    await report(runtime, this.cache, object, [ready], { ...courier.status, ...times });
    const answered = forceSyncOf(object);
    Object.assign(memory, { pushed: inputs, pending: undefined, echo: false, answered, renewAt, spec });

    const next = Math.min(renewAt, schedule.nextAfter(Date.parse(refreshTime ?? object.status?.refreshTime ?? "")));
    if (next < Infinity) job.after(next - Date.now() + 1);
    const did =
      courier.changes > 0 ? `changed ${courier.changes} remote secret${courier.changes > 1 ? "s" : ""}` : undefined;
    if (did) runtime.events.normal(PUSH_SECRETS, object, "Synced", did);
    return { state: "ready", did };
  }

  /** Pushes if a refresh is due or an input has changed. Only a refresh that is due removes anything from a store. */
  async #push(turn: Turn, due: boolean, pushed: string | undefined): Promise<{ inputs?: string; deferred?: boolean }> {
    const { sources, lookups } = this.context;
    const { job, object, spec, courier } = turn;
    const stores = storesOf(sources, job, spec, job.namespace);
    if (stores.length === 0) throw new Problem("MissingReference", "secretStoreRefs matches no store.");
    const secrets = selectedSecrets(this.context, job, spec.selector);
    const templates = templateSources(spec.template, job.namespace).map((source) => lookups.metadataOf(job, source));
    const versions = [...secrets, ...templates].map((metadata) => metadata?.resourceVersion);
    for (const store of stores) versions.push(await sources.admit(job, store, job.namespace));
    const inputs = [versionOf(object.metadata), ...versions].join();

    // A source Secret may have changed while we were down. A generator has not.
    const settled = pushed ? pushed === inputs : spec.selector.generatorRef && conditionOf(object)?.status === "True";
    if (settled && !due) return { inputs };
    const { deliveries, replace } = spec.selector.generatorRef
      ? await this.#generate(turn, spec.selector.generatorRef, stores)
      : { deliveries: await this.#deliveries(turn, await this.#read(turn, secrets, due), stores), replace: true };
    await courier.deliver(deliveries, replace && spec.updatePolicy === "Replace", this.#pace(turn, due));
    const deletes = spec.deletionPolicy === "Delete";
    if (due || !deletes) await courier.retire(deliveries, deletes);
    if (deliveries.length === 0 && spec.dataTo?.length)
      throw new Problem("Missing", "nothing is pushed: dataTo matches no key, or its rewrite makes every name empty.");
    const places = new Set(deliveries.map(placeOf));
    return { inputs, deferred: courier.pushed.some((one) => !places.has(placeOf(one))) };
  }

  /** Slows down a PushSecret whose every push calls for another, as when it pushes into its own source. */
  #pace({ job, memory }: Turn, due: boolean): Pace {
    memory.echo ||= Date.now() - (memory.wroteAt ?? 0) < ECHO_MS;
    return {
      check: (secret) => {
        const wait = due ? 0 : this.#damper.delay(job.key + secret);
        if (wait === 0) return;
        job.after(wait);
        const cure = "Make sure that the PushSecret does not write to its own source";
        throw new Problem("Contested", `the source changes again after each push, so pushes are slowed down. ${cure}.`);
      },
      count: (secret) => {
        if (memory.echo && !due) this.#damper.count(job.key + secret);
        memory.wroteAt = Date.now();
      },
    };
  }

  /** The source Secrets, with the template applied. */
  async #read(turn: Turn, secrets: Parameters<typeof readSecrets>[2], due: boolean): Promise<Source[]> {
    const { job, object, spec, courier, schedule } = turn;
    const found = await readSecrets(this.context, job, secrets).catch(async (error: unknown) => {
      const { reason, message } = problemOf(error);
      if (reason !== SOURCE_DELETED || !spec.selector.secret?.name || spec.deletionPolicy !== "Delete") throw error;
      if (due) await courier.retire([], true);
      if (courier.pushed.length === 0) throw error;
      job.after(schedule.nextAfter(Date.parse(object.status?.refreshTime ?? "")) - Date.now() + 1);
      throw new Problem(reason, `${message} Unless it is back by the next refresh, its values leave the store.`);
    });
    return Promise.all(found.map((source) => applyTemplate(this.context, job, spec, source)));
  }

  #deliveries({ job, spec }: Turn, rendered: readonly Source[], stores: readonly Named[]): Promise<Delivery[]> {
    const picks = (selector: StoreSelector, store: Named) =>
      this.context.sources.select(job, selector, job.namespace).some((one) => idOf(one) === idOf(store));
    return deliveriesOf(spec, rendered, stores, picks);
  }

  /** Runs the generator for a rotation, or when the stores lack its values. Otherwise the stored values are used. */
  async #generate(turn: Turn, generator: Named, stores: readonly Named[]): Promise<Plan> {
    const { sources } = this.context;
    const { job, object, spec, courier, memory, schedule } = turn;
    const { run, independentKeys } = await sources.generator(job, generator, job.namespace);
    const replaces = spec.updatePolicy === "Replace";
    const render = (values: Values) => applyTemplate(this.context, job, spec, sourceOf(values));
    const deliveriesOf = (source: Source) => this.#deliveries(turn, [source], stores);
    if (memory.pending?.generator !== idOf(generator) || (memory.pending.expires ?? Infinity) <= Date.now())
      memory.pending = undefined;
    const generate = async (): Promise<Plan> => {
      if (!memory.pending) {
        const made = await run();
        const renewAt = replaces && made.expires ? renewalTime(made.expires, Date.now()) : Infinity;
        memory.pending = { ...made, generator: idOf(generator), renewAt };
      }
      return { deliveries: await deliveriesOf(await render(memory.pending.values)), replace: true };
    };

    const forced = schedule.policy !== "once" && ![memory.answered, ""].includes(forceSyncOf(object));
    const switched = memory.spec && !isDeepStrictEqual(memory.spec.selector, spec.selector);
    const isFirst = courier.pushed.length === 0;
    if (!replaces) memory.renewAt = Infinity;
    if (replaces && (schedule.due === "interval" || forced || switched || memory.renewAt <= Date.now()))
      return generate();
    if (memory.pending && !isFirst) return generate();

    let places = courier.pushed.filter(({ store }) => sources.find(job, store, job.namespace));
    // A recreated PushSecret keeps the values of the one before it, except credentials, whose end it cannot know.
    if (isFirst && (replaces || spec.dataTo)) {
      const plan = await generate();
      if (replaces && memory.pending?.expires) return plan;
      places = plan.deliveries;
    } else if (isFirst) places = stores.flatMap((store) => (spec.data ?? []).map((entry) => ({ store, entry })));
    const fill = independentKeys ? async () => (await run()).values : undefined;
    const previous = isFirst || !object.status?.syncedResourceVersion ? spec : memory.spec;
    const kept = await continuing({ courier, spec, previous, fill, render, deliveriesOf }, places);
    if (!kept) return generate();
    memory.pending = undefined;
    return kept;
  }
}
