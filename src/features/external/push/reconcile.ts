import type { Job, Verdict } from "../../../converge/controller.ts";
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
import { Courier } from "./courier.ts";
import { deliveriesOf, type Delivery, type Source } from "./deliveries.ts";
import { continuing } from "./generated.ts";
import type { PushIndex } from "./push-index.ts";
import type { PushSecret } from "./ledger.ts";
import { applyTemplate, readSecrets, selectedSecrets, SOURCE_DELETED } from "./source.ts";

const SYNCED = "PushSecret synced successfully";
/** The message is the one place, on any CRD, where a credential's end outlives a restart. */
const RENEWAL = "; the credentials are replaced at ";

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
  pending?: Generated | undefined;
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
}

export class Pusher {
  readonly #memories = new Map<string, Memory>();

  constructor(
    private readonly context: Context,
    private readonly cache: Cache<PushSecret>,
    private readonly index: PushIndex,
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

    const courier = new Courier(this.context, this.index, job, object);
    const memory = this.#memoryOf(job, object);
    const pushed = memory.pushed;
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
      return await this.#sync({ job, object, spec, courier, memory }, pushed);
    } catch (error) {
      const problem = problemOf(error);
      const reason =
        problem.reason === SOURCE_DELETED && readable?.deletionPolicy === "Delete" ? SOURCE_DELETED : "Errored";
      const message =
        problem.message + (ending ? " To delete the PushSecret and leave its values, set deletionPolicy: None." : "");
      runtime.events.warning(PUSH_SECRETS, object, reason, message);
      await report(runtime, this.cache, object, [condition("Ready", false, reason, message)], courier.status);
      throw error;
    }
  }

  #memoryOf(job: Job, object: PushSecret): Memory {
    const known = this.#memories.get(job.key);
    if (known && known.uid === object.metadata.uid) return known;
    const [, time = ""] = conditionOf(object)?.message?.split(RENEWAL) ?? [];
    const memory = { uid: object.metadata.uid, renewAt: Date.parse(time) || Infinity };
    this.#memories.set(job.key, memory);
    return memory;
  }

  async #sync(turn: Turn, pushed: string | undefined): Promise<Verdict> {
    const { runtime, sources, lookups } = this.context;
    const { job, object, spec, courier, memory } = turn;
    const now = Date.now();
    const schedule = scheduleOf(object, spec, now);
    memory.answered ??= schedule.forced ? "" : forceSyncOf(object);
    const stores = storesOf(sources, job, spec, job.namespace);
    if (stores.length === 0) throw new Problem("MissingReference", "secretStoreRefs matches no store.");
    const secrets = selectedSecrets(this.context, job, spec.selector);
    const templates = templateSources(spec.template, job.namespace).map((source) => lookups.metadataOf(job, source));
    const inputs = [
      versionOf(object.metadata),
      ...[...secrets, ...templates].map((metadata) => metadata?.resourceVersion),
    ];
    for (const store of stores) inputs.push(await sources.admit(job, store, job.namespace));

    const due = schedule.due !== undefined || memory.renewAt <= now;
    // A source Secret may have changed while we were down. A generator has not.
    const settled = pushed
      ? pushed === inputs.join()
      : spec.selector.generatorRef && conditionOf(object)?.status === "True";
    if (due || !settled) {
      const { deliveries, replace } = spec.selector.generatorRef
        ? await this.#generate(turn, spec.selector.generatorRef, schedule, stores)
        : { deliveries: await this.#deliveries(turn, await this.#read(turn, secrets), stores), replace: true };
      await courier.deliver(deliveries, replace && spec.updatePolicy === "Replace");
      await courier.retire(deliveries, spec.deletionPolicy === "Delete");
    }

    const edited =
      object.status?.syncedResourceVersion !== versionOf(object.metadata, object.status?.syncedResourceVersion);
    const refreshTime = due || edited || courier.changes > 0 ? timestamp(now) : undefined;
    const renewAt = memory.pending ? renewalTime(memory.pending.expires ?? Infinity, now) : memory.renewAt;
    const ready = condition("Ready", true, "Synced", SYNCED + (renewAt < Infinity ? RENEWAL + timestamp(renewAt) : ""));
    const times = refreshTime && { refreshTime, syncedResourceVersion: versionOf(object.metadata) };
    await report(runtime, this.cache, object, [ready], { ...courier.status, ...times });
    Object.assign(memory, { pushed: inputs.join(), pending: undefined, answered: forceSyncOf(object), renewAt });

    const next = Math.min(renewAt, schedule.nextAfter(Date.parse(refreshTime ?? object.status?.refreshTime ?? "")));
    if (next < Infinity) job.after(next - Date.now() + 1);
    const did =
      courier.changes > 0 ? `changed ${courier.changes} remote secret${courier.changes > 1 ? "s" : ""}` : undefined;
    if (did) runtime.events.normal(PUSH_SECRETS, object, "Synced", did);
    return { state: "ready", did };
  }

  async #read({ job, spec, courier }: Turn, secrets: Parameters<typeof readSecrets>[2]): Promise<Source[]> {
    try {
      return await readSecrets(this.context, job, secrets);
    } catch (error) {
      const deleted =
        problemOf(error).reason === SOURCE_DELETED && spec.selector.secret?.name && spec.deletionPolicy === "Delete";
      if (deleted) await courier.retire([], true);
      throw error;
    }
  }

  async #deliveries({ job, spec }: Turn, found: readonly Source[], stores: readonly Named[]): Promise<Delivery[]> {
    const rendered = await Promise.all(found.map((source) => applyTemplate(this.context, job, spec, source)));
    const picks = (selector: StoreSelector, store: Named) =>
      this.context.sources.select(job, selector, job.namespace).some((one) => idOf(one) === idOf(store));
    return deliveriesOf(spec, rendered, stores, picks);
  }

  /** Outside a rotation only what is absent is filled. */
  async #generate(
    turn: Turn,
    generator: Named,
    schedule: Schedule,
    stores: readonly Named[],
  ): Promise<{ deliveries: Delivery[]; replace: boolean }> {
    const { job, object, courier, memory } = turn;
    const { run, independentKeys } = await this.context.sources.generator(job, generator, job.namespace);
    if ((memory.pending?.expires ?? Infinity) <= Date.now()) memory.pending = undefined;
    const { values: fresh, expires } = (memory.pending ??= await run());
    const forced = schedule.policy !== "once" && ![memory.answered, ""].includes(forceSyncOf(object));
    const replace = schedule.due === "interval" || forced || expires !== undefined;
    const deliveriesFor = (data: Values) => this.#deliveries(turn, [{ data, labels: {}, annotations: {} }], stores);
    const deliveries = replace ? deliveriesFor(fresh) : continuing(courier, { fresh, independentKeys }, deliveriesFor);
    return { deliveries: await deliveries, replace };
  }
}
