import type { Job, Verdict } from "../../../converge/controller.ts";
import type { Claim } from "../../../converge/desired.ts";
import { Problem, problemOf } from "../../../converge/problem.ts";
import { paused, refersTo } from "../../../converge/refusals.ts";
import type { Target } from "../../../converge/target.ts";
import type { Outcome } from "../../../converge/writer.ts";
import type { Cache } from "../../../kube/cache.ts";
import { timestamp } from "../../../kube/objects.ts";
import { externalSecretSpec, type ExternalSecretSpec } from "../api/external-secret.ts";
import { parse, peek } from "../api/read.ts";
import { conditionOf, EXTERNAL_SECRETS } from "../api/resources.ts";
import { externalSecretFaults, refuseFaults } from "../api/rules.ts";
import type { Context } from "../context.ts";
import { EXTERNAL_SECRET_FINALIZER, hasFinalizer, setFinalizer } from "../finalizers.ts";
import { condition, report } from "../report.ts";
import { isStore, NON_SECRET_TARGET, sourcesOf, unsupported } from "../support.ts";
import { fetchContent, resolveContent, type Resolution } from "./content.ts";
import { Created } from "./created.ts";
import { readNote, renewalIn, type Note } from "./note.ts";
import { scheduleOf } from "./schedule.ts";
import { templateSources } from "./template.ts";
import { isHandedOver, type ExternalSecret, type Turn } from "./turn.ts";
import { DATA_HASH, dataHash, fieldManagerOf, versionOf } from "./upstream.ts";

export const targetNameOf = (object: ExternalSecret, spec: ExternalSecretSpec | undefined): string =>
  spec?.target.name || object.metadata.name;

const EVENT_REASONS = { create: "Created", update: "Updated", recreate: "Updated", delete: "Deleted" };

export async function reconcileExternalSecret(
  context: Context,
  cache: Cache<ExternalSecret>,
  job: Job,
): Promise<Verdict> {
  const { runtime, sources, options, metrics } = context;
  const object = cache.get(job);
  if (!object) {
    context.undelivered.delete(job.key);
    return { state: "gone" };
  }
  const readable = peek(externalSecretSpec, object);
  const left = options.leaveUnsupported && readable?.target.manifest && "its target is not a Secret";
  const why = left || sources.whyLeft(job, readable ? sourcesOf(readable) : [], job.namespace);
  if (why) return { state: "skipped", why };
  if (object.metadata.deletionTimestamp) return finalize(context, cache, job, object, readable);

  const ready = conditionOf(object);
  const created = new Created(context, object, (shown) =>
    report(runtime, cache, object, [...(ready ? [ready] : []), shown]),
  );
  try {
    const spec = readable ?? parse(externalSecretSpec, object.spec);
    if (spec.target.manifest) throw unsupported(NON_SECRET_TARGET);
    refuseFaults(externalSecretFaults(spec));
    const now = Date.now();
    const turn = { context, job, object, spec, created, now, schedule: scheduleOf(object, spec, now) };
    return await conclude(turn, cache, await sync(turn));
  } catch (error) {
    const { reason, message } = problemOf(error);
    metrics.countSync(job, false);
    runtime.events.warning(EXTERNAL_SECRETS, object, "UpdateFailed", message);
    await report(runtime, cache, object, [
      condition("Ready", false, reason === "SecretMissing" ? reason : "SecretSyncedError", message),
      ...created.conditions,
    ]);
    throw error;
  }
}

interface Synced {
  outcome: Outcome;
  resolution: Resolution | undefined;
  note: Note;
}

/** When generated values must next change. */
function rotationTime({ schedule, now }: Turn, note: Note): number {
  const renewal = renewalIn(note);
  const allowed = renewal < Infinity ? schedule.allowedFrom(Math.max(renewal, now)) : renewal;
  return Math.min(allowed, ...(note.generated ?? []).map(({ at }) => schedule.nextAfter(at)));
}

async function sync(turn: Turn): Promise<Synced> {
  const { context, job, object, spec, schedule, now } = turn;
  if (spec.target.creationPolicy === "None") {
    // The core, which honours a pause, is not asked here, and a fetch may create a value in the store.
    const pause = paused({ resource: EXTERNAL_SECRETS, object }, undefined);
    if (pause) throw pause;
    const resolution =
      schedule.due && (await fetchContent(turn, { live: undefined, previous: undefined, recreate: "never" }));
    context.undelivered.delete(job.key);
    return { outcome: { action: "nothing", exists: false }, resolution, note: {} };
  }
  let synced = await converge(turn, schedule.due !== undefined);
  // Only the Secret's record knows when its generated values fall due.
  if (!synced.resolution?.fetched && rotationTime(turn, synced.note) <= now) synced = await converge(turn, true);
  if (synced.resolution?.fetched) context.undelivered.delete(job.key);
  if (spec.target.creationPolicy === "Merge" && !synced.outcome.exists)
    throw new Problem(
      "SecretMissing",
      `Secret "${targetNameOf(object, spec)}" does not exist, and creationPolicy Merge does not create it. Create it, or use CreateOrMerge.`,
    );

  const formerName = object.status?.binding?.name;
  const renamed = formerName && formerName !== targetNameOf(object, spec);
  if (renamed && spec.target.creationPolicy === "Owner" && synced.outcome.exists)
    await removeOwned(context, job, object, formerName);
  return synced;
}

async function converge(turn: Turn, due: boolean): Promise<Synced> {
  const { context, job, object, spec } = turn;
  const { creationPolicy } = spec.target;
  const sole = creationPolicy === "Owner" || creationPolicy === "Orphan";
  const claim: Claim = {
    hold: sole ? "sole" : "merge",
    own: creationPolicy === "Owner",
    blockOwnerDeletion: true,
    create: creationPolicy !== "Merge",
    adopt: true,
    removeForeignKeys: sole && (due || !isHandedOver(turn)),
    copiesMetadata: !spec.target.template,
    fieldManager: fieldManagerOf(job.name),
  };
  let resolution: Resolution | undefined;
  const outcome = await context.runtime.writer.converge(job, {
    target: { kind: "Secret", namespace: job.namespace, name: targetNameOf(object, spec) },
    origin: { resource: EXTERNAL_SECRETS, object },
    claim: () => claim,
    inputs: await inputsOf(turn),
    fresh: due,
    // What the Secret holds decides whether a value is made, so a cache that lags must not be believed.
    readFirst: turn.created.asked || spec.dataFrom?.some(({ sourceRef }) => sourceRef?.generatorRef),
    marks: (data) => ({ [DATA_HASH]: dataHash(data) }),
    resolve: async (situation) => (resolution = await resolveContent(turn, situation, due)).content,
  });
  return { outcome, resolution, note: readNote(outcome.note) };
}

/** All that the refresh policy lets the Secret follow. */
async function inputsOf({ context: { sources, lookups }, job, object, spec, schedule }: Turn): Promise<string> {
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

async function conclude(turn: Turn, cache: Cache<ExternalSecret>, synced: Synced): Promise<Verdict> {
  const { context, job, object, spec, schedule, created, now } = turn;
  const { outcome, resolution, note } = synced;
  const wrote = outcome.action !== "nothing" && resolution?.fetched;
  const refreshed = schedule.due !== undefined || wrote;
  const refreshTime = refreshed ? timestamp(now) : object.status?.refreshTime;
  if (resolution?.fetched) context.metrics.countSync(job, true);
  if (outcome.action !== "nothing" && outcome.did) {
    context.runtime.events.normal(EXTERNAL_SECRETS, object, EVENT_REASONS[outcome.action], outcome.did);
  }
  created.recall(note);

  const ready =
    resolution?.content === "delete"
      ? condition("Ready", true, "SecretDeleted", "the store has no values, so there is no Secret")
      : condition("Ready", true, "SecretSynced", "secret synced");
  // Under OnChange, Argo CD shows Progressing for as long as Ready's transition is older than refreshTime.
  if (schedule.policy === "onChange" && refreshed) ready.lastTransitionTime = refreshTime;
  const bound = outcome.exists ? { binding: { name: targetNameOf(object, spec) } } : {};
  const fields = refreshed ? { refreshTime, syncedResourceVersion: versionOf(object.metadata) } : {};
  await report(context.runtime, cache, object, [ready, ...created.conditions], { ...fields, ...bound });

  // An immutable Secret's values never rotate, and their time stays in the past.
  const rotation = rotationTime(turn, note);
  const next = Math.min(schedule.nextAfter(Date.parse(refreshTime ?? "")), rotation > now ? rotation : Infinity);
  if (next < Infinity) job.after(next - Date.now() + 1);
  return { state: "ready", did: outcome.did };
}

function removeOwned({ runtime }: Context, job: Job, object: ExternalSecret, name: string): Promise<Outcome> {
  const origin = { resource: EXTERNAL_SECRETS, object };
  const isOwned = ({ metadata }: Target) =>
    metadata.ownerReferences?.some((owner) => owner.controller && refersTo(owner, origin)) ?? false;
  return runtime.writer.remove(job, { target: { kind: "Secret", namespace: job.namespace, name }, origin }, isOwned);
}

/** We add no finalizer, since the garbage collector removes an owned Secret. One that is there is honoured. */
async function finalize(
  context: Context,
  cache: Cache<ExternalSecret>,
  job: Job,
  object: ExternalSecret,
  spec: ExternalSecretSpec | undefined,
): Promise<Verdict> {
  if (hasFinalizer(object, EXTERNAL_SECRET_FINALIZER)) {
    const deletes =
      spec?.target.deletionPolicy === "Delete" && !spec.target.manifest && !hasFinalizer(object, "orphan");
    if (deletes) await removeOwned(context, job, object, targetNameOf(object, spec));
    await setFinalizer(context.runtime, cache, object, EXTERNAL_SECRET_FINALIZER, false);
  }
  return { state: "skipped", why: "it is being deleted" };
}
