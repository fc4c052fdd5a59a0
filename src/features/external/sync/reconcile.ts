import { isDeepStrictEqual } from "node:util";
import type { Job, ReconcileResult } from "../../../converge/controller.ts";
import type { Claim } from "../../../converge/desired.ts";
import { paused, refersTo } from "../../../converge/refusals.ts";
import type { Reconciler, Report, Result, Skip } from "../../../converge/serve.ts";
import { condition } from "../../../converge/status.ts";
import { describe, type Target, type TargetName } from "../../../converge/target.ts";
import type { Outcome } from "../../../converge/writer.ts";
import type { Cache } from "../../../kube/cache.ts";
import { timestamp } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { externalSecretSpec, type ExternalSecretSpec } from "../api/external-secret.ts";
import { parse, peek } from "../api/read.ts";
import { EXTERNAL_SECRETS } from "../api/resources.ts";
import { externalSecretFaults, refuseFaults } from "../api/rules.ts";
import type { Context } from "../context.ts";
import { EXTERNAL_SECRET_FINALIZER, hasFinalizer, setFinalizer } from "../finalizers.ts";
import { Custody } from "../leases/custody.ts";
import { leasesTopic } from "../leases/keeper.ts";
import { Ledger } from "../leases/ledger.ts";
import { leaseSettingsOf } from "../leases/settings.ts";
import { isStore, OTHER_TARGET, sourcesOf, targetKindOf, unsupported } from "../support.ts";
import { carriedOver, fetchContent, resolveContent, restated, type Resolution } from "./content.ts";
import { isAskedToRotate, isHandedOver, type ExternalSecret, type SyncContext } from "./context.ts";
import { Created } from "./created.ts";
import { rotationTimeOf } from "./generate.ts";
import { lacksCopy, readNote, type Note } from "./note.ts";
import { jitterSeedOf, scheduleOf } from "./schedule.ts";
import { templateSources } from "./template.ts";
import { DATA_HASH, dataHash, fieldManagerOf, versionOf } from "./upstream.ts";

export const targetNameOf = (object: ExternalSecret, spec: ExternalSecretSpec | undefined): string =>
  spec?.target.name || object.metadata.name;

const targetOf = (object: ExternalSecret, spec: ExternalSecretSpec): TargetName => ({
  kind: spec.target.manifest ? "ConfigMap" : "Secret",
  namespace: object.metadata.namespace ?? "",
  name: targetNameOf(object, spec),
});

/** The reasons of `Ready` begin with this word. */
const subjectOf = (spec: ExternalSecretSpec | undefined) => (spec?.target.manifest ? "Resource" : "Secret");

function refusalOfTarget(spec: ExternalSecretSpec, { options }: Context): Problem | undefined {
  const kind = targetKindOf(spec);
  if (!kind) return unsupported(OTHER_TARGET);
  if (kind === "Secret" || options.unsafeAllowGenericTargets) return undefined;
  return new Problem(
    "Unsupported",
    "target.manifest puts values outside a Secret. An administrator can allow that with --unsafe-allow-generic-targets.",
  );
}

const EVENT_REASONS = { create: "Created", update: "Updated", recreate: "Updated", delete: "Deleted" };

interface Progress {
  created: Created;
  /** What a sync that succeeded has to say. */
  success: Report;
}

export class ExternalSecretReconciler implements Reconciler<ExternalSecret, Progress> {
  constructor(
    private readonly context: Context,
    readonly cache: Cache<ExternalSecret>,
    /** Has the keeper look at an ExternalSecret's ledger. */
    private readonly tend: (key: string) => void,
  ) {}

  leave(job: Job, object: ExternalSecret): Skip | undefined {
    const { sources, options } = this.context;
    const spec = peek(externalSecretSpec, object);
    if (options.leaveUnsupported && spec && refusalOfTarget(spec, this.context))
      return { why: "its target is not a Secret", unsupported: true };
    return spec && sources.whyLeft(job, sourcesOf(spec), job.namespace);
  }

  async reconcile(job: Job, object: ExternalSecret, progress: Partial<Progress>): Promise<string | undefined> {
    const { context, cache } = this;
    const created = (progress.created = new Created(context, cache, object));
    const spec = peek(externalSecretSpec, object) ?? parse(externalSecretSpec, object.spec);
    const refusal = refusalOfTarget(spec, context);
    if (refusal) throw refusal;
    refuseFaults(externalSecretFaults(spec));
    const settings = leaseSettingsOf(object);
    const syncWith = async (ledger?: Ledger) => {
      const now = Date.now();
      const custody = new Custody(context, settings, targetOf(object, spec), ledger);
      const schedule = scheduleOf(object, spec, now, jitterSeedOf(object, spec));
      const sync = { context, job, object, spec, created, custody, now, schedule };
      const synced = await syncSecret(sync);
      progress.success = conclude(sync, synced);
      return synced.outcome.did;
    };
    if (!(settings.revoke || settings.renew) || spec.target.creationPolicy === "None") return syncWith();
    job.dependsOn(leasesTopic(job.key));
    return context.locks.hold(job.key, async () => {
      const ledger = await Ledger.read(context.runtime, job.key);
      return syncWith(ledger).finally(() => ledger.credentials.length > 0 && this.tend(job.key));
    });
  }

  /** We add no finalizer, since the garbage collector removes an owned Secret. One that is there is honoured. */
  async finalize(job: Job, object: ExternalSecret): Promise<void> {
    if (!hasFinalizer(object, EXTERNAL_SECRET_FINALIZER)) return;
    const spec = peek(externalSecretSpec, object);
    if (
      spec?.target.deletionPolicy === "Delete" &&
      !refusalOfTarget(spec, this.context) &&
      !hasFinalizer(object, "orphan")
    )
      await removeOwned(this.context, job, object, targetOf(object, spec));
    await setFinalizer(this.context.runtime, this.cache, object, EXTERNAL_SECRET_FINALIZER, false);
  }

  report(object: ExternalSecret, { problem, created, success = {} }: Result<Progress>): Report {
    if (!problem) return success;
    const { reason, message } = problem;
    const subject = subjectOf(peek(externalSecretSpec, object));
    const ready = condition(
      "Ready",
      false,
      subject + (reason === "SecretMissing" ? "Missing" : "SyncedError"),
      message,
    );
    return {
      status: { conditions: [ready, ...(created?.conditions ?? [])] },
      event: { reason: "UpdateFailed", message },
    };
  }

  onResult(job: Job, { state }: ReconcileResult): void {
    if (state === "gone") this.context.undelivered.delete(job.key);
    if (state === "failed") this.context.metrics.countSync(job, false);
  }
}

interface Synced {
  outcome: Outcome;
  resolution: Resolution | undefined;
  note: Note;
}

/** When generated values must next change. */
const rotationTime = (sync: SyncContext, { generated = [] }: Note): number =>
  Math.min(...generated.map((generation) => rotationTimeOf(sync, sync.custody.current(generation))));

async function syncSecret(sync: SyncContext): Promise<Synced> {
  const { context, job, object, spec, schedule, now } = sync;
  if (spec.target.creationPolicy === "None") {
    // The core, which honours a pause, is not asked here, and a fetch may create a value in the store.
    const pause = paused({ resource: EXTERNAL_SECRETS, object }, undefined);
    if (pause) throw pause;
    const resolution =
      schedule.due && (await fetchContent(sync, { live: undefined, previous: undefined, recreate: "never" }));
    context.undelivered.delete(job.key);
    return { outcome: { action: "nothing", exists: false }, resolution, note: {} };
  }
  let synced = await converge(sync, schedule.due && "refresh");
  // Only the Secret's record knows when its generated values fall due.
  if (!synced.resolution?.fetched && (rotationTime(sync, synced.note) <= now || isAskedToRotate(sync, synced.note)))
    synced = await converge(sync, "refresh");
  if (!synced.resolution?.fetched && !isDeepStrictEqual(sync.custody.restate(synced.note), synced.note)) {
    const { note } = await converge(sync, "restate");
    // A renewal changes no value, so it is no sync and gets no Event.
    synced = { ...synced, note };
  }
  // A record of format version 1 has no digests, without which the next edit would have to be refused.
  if (!synced.resolution && lacksCopy(synced.note) && !synced.note.held) synced = await converge(sync, "addDigests");
  if (synced.resolution?.fetched) context.undelivered.delete(job.key);
  if (spec.target.creationPolicy === "Merge" && !synced.outcome.exists)
    throw new Problem(
      "SecretMissing",
      `${describe(targetOf(object, spec))} does not exist, and creationPolicy Merge does not create it. Create it, or use CreateOrMerge.`,
    );

  const formerName = object.status?.binding?.name;
  const renamed = formerName && formerName !== targetNameOf(object, spec);
  if (renamed && !spec.target.manifest && spec.target.creationPolicy === "Owner" && synced.outcome.exists)
    await removeOwned(context, job, object, { ...targetOf(object, spec), name: formerName });
  return synced;
}

async function converge(sync: SyncContext, purpose: "refresh" | "addDigests" | "restate" | undefined): Promise<Synced> {
  const due = purpose === "refresh";
  const { context, job, object, spec } = sync;
  const { creationPolicy } = spec.target;
  const sole = creationPolicy === "Owner" || creationPolicy === "Orphan";
  const claim: Claim = {
    hold: sole ? "sole" : "merge",
    own: creationPolicy === "Owner",
    blockOwnerDeletion: true,
    create: creationPolicy !== "Merge",
    adopt: true,
    mayMakeKeys: true,
    removeForeignKeys: sole && (due || !isHandedOver(sync)),
    copiesMetadata: !spec.target.template,
    fieldManager: fieldManagerOf(job.name),
  };
  const target = targetOf(object, spec);
  let resolution: Resolution | undefined;
  const outcome = await context.runtime.writer.converge(job, {
    target,
    origin: { resource: EXTERNAL_SECRETS, object },
    claim: () => claim,
    inputs: await inputsOf(sync),
    fresh: purpose !== undefined,
    keepsDataTime: sync.custody.hasLedger,
    // What the Secret holds decides whether a value is made, so a cache that lags must not be believed.
    readFirst: sync.created.asked || spec.dataFrom?.some(({ sourceRef }) => sourceRef?.generatorRef),
    marks: (data) => ({ [DATA_HASH]: dataHash(data, undefined, target.kind) }),
    async resolve(state) {
      if (purpose === "restate") return state.previous?.intact ? restated(sync, state.previous).content : "keep";
      resolution = await (purpose === "addDigests" && state.previous?.intact
        ? carriedOver(sync, state, state.previous)
        : resolveContent(sync, state, due));
      return resolution.content;
    },
  });
  return { outcome, resolution, note: readNote(outcome.note) };
}

/** All that the refresh policy lets the Secret follow. */
async function inputsOf({ context: { sources, lookups }, job, object, spec, schedule }: SyncContext): Promise<string> {
  if (schedule.policy === "once") return `once ${spec.target.creationPolicy}`;
  const inputs = [versionOf(object.metadata)];
  if (schedule.policy === "periodic") {
    for (const source of sourcesOf(spec))
      if (isStore(source.kind)) inputs.push(await sources.admit(job, source, job.namespace));
    for (const source of templateSources(spec.target.template, job.namespace))
      inputs.push(lookups.metadataOf(job, source)?.resourceVersion ?? "");
  }
  return inputs.join(" ");
}

/** Schedules the next sync, and returns the status and the Event for this one. */
function conclude(sync: SyncContext, { outcome, resolution, note }: Synced): Report {
  const { context, job, object, spec, schedule, created, now } = sync;
  const wrote = outcome.action !== "nothing" && resolution?.fetched;
  const refreshed = schedule.due !== undefined || wrote;
  const refreshTime = refreshed ? timestamp(now) : object.status?.refreshTime;
  if (resolution?.fetched) context.metrics.countSync(job, true);
  created.recall(note);

  const ready =
    resolution?.content === "delete"
      ? condition(
          "Ready",
          true,
          `${subjectOf(spec)}Deleted`,
          `the store has no values, so there is no ${targetOf(object, spec).kind}`,
        )
      : condition("Ready", true, `${subjectOf(spec)}Synced`, "secret synced");
  // Under OnChange, Argo CD shows Progressing for as long as Ready's transition is older than refreshTime.
  if (schedule.policy === "onChange" && refreshed) ready.lastTransitionTime = refreshTime;
  const bound = outcome.exists && !spec.target.manifest ? { binding: { name: targetNameOf(object, spec) } } : {};
  const fields = refreshed ? { refreshTime, syncedResourceVersion: versionOf(object.metadata) } : {};

  // An immutable Secret's values never rotate, and their time stays in the past.
  const rotation = rotationTime(sync, note);
  const next = Math.min(schedule.nextAfter(Date.parse(refreshTime ?? "")), rotation > now ? rotation : Infinity);
  if (next < Infinity) job.after(next - Date.now() + 1);
  const event =
    outcome.action === "nothing" ? undefined : { reason: EVENT_REASONS[outcome.action], message: outcome.did ?? "" };
  return { status: { conditions: [ready, ...created.conditions], ...fields, ...bound }, event };
}

function removeOwned({ runtime }: Context, job: Job, object: ExternalSecret, target: TargetName): Promise<Outcome> {
  const origin = { resource: EXTERNAL_SECRETS, object };
  const isOwned = ({ metadata }: Target) =>
    metadata.ownerReferences?.some((owner) => owner.controller && refersTo(owner, origin)) ?? false;
  return runtime.writer.remove(job, { target, origin, mayMakeKeys: true }, isOwned);
}
