import type { OwnerReference } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import { PAUSED, RECREATE, RECREATE_POLICIES, type Desired, type Origin, type RecreatePolicy } from "./desired.ts";
import type { Guard } from "./guard.ts";
import { readRecord, type Writers } from "./record.ts";
import { annotateCommand, describe, missingKeys, nameOf, type Target, type TargetName } from "./target.ts";

/** What is so, apart from the target itself. */
export interface PlanContext {
  guard: Guard;
  /** The default, for a target and origin that say nothing. */
  recreate: RecreatePolicy;
  /** The other writers in the target's record whose origins still exist. */
  otherWriters: Writers;
  /** This process wrote this very object, even if its record has since been removed. */
  known?: boolean;
  /** The name of a CRD of ours that is being deleted. */
  crdBeingDeleted?: string | undefined;
}

/** The part of Desired that is known before any value has been decrypted or fetched. */
export type Intent = Pick<Desired, "writer" | "origin" | "claim">;

type AccessCheck = (intent: Intent, live: Target, context: PlanContext) => Problem | undefined;
type ContentCheck = (
  desired: Desired,
  next: Target,
  live: Target | undefined,
  context: PlanContext,
) => Problem | undefined;

const SIZE_LIMIT = 1024 * 1024;

/** An owner is matched by kind and name, not UID: an origin that was deleted and made again is still the owner. */
export function refersTo({ apiVersion, kind, name }: OwnerReference, { resource, object }: Origin): boolean {
  return kind === resource.kind && name === object.metadata.name && apiVersion.startsWith(`${resource.group}/`);
}

const controllerOf = (live: Target) => live.metadata.ownerReferences?.find((owner) => owner.controller);

export function isOurs(
  { writer, origin }: Pick<Intent, "writer" | "origin">,
  live: Target,
  context: PlanContext,
): boolean {
  const controller = controllerOf(live);
  if (controller && refersTo(controller, origin)) return true;
  const entry = readRecord(live.metadata).get(writer);
  return entry ? entry.hold === "sole" : context.known === true;
}

export function recreatePolicy(origin: Origin, live: Target | undefined, fallback: RecreatePolicy): RecreatePolicy {
  const stated = live?.metadata.annotations?.[RECREATE] ?? origin.object.metadata.annotations?.[RECREATE] ?? fallback;
  // A misspelt "never" must not allow a deletion.
  return RECREATE_POLICIES.find((policy) => policy === stated) ?? "never";
}

export function paused(origin: Origin, live: Target | undefined): Problem | undefined {
  const isPaused = live?.metadata.annotations?.[PAUSED] === "true";
  if (!isPaused && origin.object.metadata.annotations?.[PAUSED] !== "true") return undefined;
  const where = isPaused ? describe(nameOf(live)) : `${origin.resource.kind} "${origin.object.metadata.name}"`;
  return new Problem("Paused", `writes are paused by ${PAUSED} on ${where}. Remove that annotation to resume.`);
}

const keyMaterial = (target: TargetName) =>
  new Problem(
    "KeyMaterial",
    `${describe(target)} is, or would be, key material, which is off limits. Use another name or other labels.`,
  );

const touchesKeyMaterial: AccessCheck = (intent, live, context) => {
  if (live.kind !== "Secret" || !context.guard.isKeyMaterial(live.metadata)) return undefined;
  const madeByIt = intent.claim.mayMakeKeys && isOurs(intent, live, context);
  return madeByIt ? undefined : keyMaterial(nameOf(live));
};

const heldByAnother: AccessCheck = ({ claim, origin }, live, { otherWriters }) => {
  if (claim.hold === "merge" && !claim.own) return undefined;
  const controller = controllerOf(live);
  const foreign = controller && !refersTo(controller, origin) && !claim.besideController;
  const holder = foreign
    ? `${controller.kind}/${controller.name}`
    : [...otherWriters].find(([, entry]) => entry.hold === "sole")?.[0];
  if (!holder) return undefined;
  const what = `${describe(nameOf(live))} already exists and is not managed by ${origin.resource.kind}`;
  return new Problem(
    "HeldByAnother",
    `${what} "${origin.object.metadata.name}": ${holder} holds it. Remove one of the two, or use another name.`,
  );
};

const madeBySomeoneElse: AccessCheck = (intent, live, context) => {
  if (intent.claim.adopt || isOurs(intent, live, context)) return undefined;
  const what = `${describe(nameOf(live))} already exists and is not managed by ${intent.origin.resource.kind}`;
  return new Problem("NotManaged", `${what}. ${intent.claim.optIn ?? "Delete it, or use another name."}`);
};

const makesKeyMaterial: ContentCheck = ({ claim }, next, _live, { guard }) => {
  if (next.kind === "ConfigMap")
    return guard.isCertificate(next.metadata) || guard.isKeyBackup(next.metadata)
      ? keyMaterial(nameOf(next))
      : undefined;
  if (!guard.isKeyMaterial(next.metadata)) return undefined;
  const allowed = claim.mayMakeKeys && !guard.isReserved(next.metadata);
  return allowed ? undefined : keyMaterial(nameOf(next));
};

const mintsACredential: ContentCheck = (_desired, next, _live, { guard }) =>
  guard.forbidsType(next.type)
    ? new Problem(
        "TypeNotAllowed",
        `a Secret of type ${next.type ?? ""} grants access to the cluster. An administrator can allow it with --allow-token-secrets.`,
      )
    : undefined;

const overlapsAnotherWriter: ContentCheck = ({ content }, next, _live, { otherWriters }) => {
  for (const [other, entry] of otherWriters) {
    const typeDiffers = entry.type !== undefined && content.type !== undefined && entry.type !== content.type;
    const shared = entry.keys?.find((key) => content.data.has(key)) ?? (typeDiffers ? "type" : undefined);
    if (shared !== undefined)
      return new Problem(
        "HeldByAnother",
        `"${shared}" in ${describe(nameOf(next))} is held by ${other}. Remove it from one of the two.`,
      );
  }
  return undefined;
};

const wouldBeInvalid: ContentCheck = (_desired, next) => {
  const invalid = (why: string) => new Problem("InvalidTarget", `${describe(nameOf(next))} ${why}`);
  const missing = missingKeys(next.type, next.data);
  if (missing.length > 0)
    return invalid(`of type ${next.type ?? ""} needs ${missing.join(" and ")}. Add that, or change the type.`);
  // The key is not quoted: a template may have made it from a value.
  if ([...next.data.keys()].some((key) => !/^[\w.-]{1,253}$/.test(key) || key === "." || key.startsWith("..")))
    return invalid('would have an invalid key. Use only letters, digits, "-", "_" and ".".');
  const size = [...next.data.values()].reduce((total, value) => total + value.length, 0);
  return size > SIZE_LIMIT ? invalid("would pass Kubernetes' limit of 1 MiB. Split it.") : undefined;
};

function firstOf<A extends unknown[]>(checks: ((...args: A) => Problem | undefined)[]) {
  return (...args: A) => checks.reduce<Problem | undefined>((found, check) => found ?? check(...args), undefined);
}

/** Why this writer may not touch an existing target at all. */
export const refuseAccess = firstOf([touchesKeyMaterial, heldByAnother, madeBySomeoneElse]);

/** Why the target may not become this. */
export const refuseContent = firstOf([makesKeyMaterial, mintsACredential, overlapsAnotherWriter, wouldBeInvalid]);

export function refuseDeletion({ crdBeingDeleted }: PlanContext): Problem | undefined {
  if (!crdBeingDeleted) return undefined;
  return new Problem(
    "CrdBeingDeleted",
    `nothing is deleted while the CRD ${crdBeingDeleted} is being deleted. Install it again.`,
  );
}

/** Why a target that Kubernetes will not update may not be deleted and made again. */
export function refuseRecreation(
  { origin, claim }: Intent,
  next: Target,
  live: Target,
  context: PlanContext,
): Problem | undefined {
  const target = nameOf(live);
  const policy = recreatePolicy(origin, next, context.recreate);
  const cure = `To allow recreating it: ${annotateCommand(target, `${RECREATE}=always`)}`;
  const change =
    next.type === live.type
      ? "its data must change"
      : `its type must change from ${live.type ?? ""} to ${next.type ?? ""}`;
  const refuse = (why: string) =>
    new Problem("RecreateRefused", `${describe(target)} cannot be updated in place: ${change}, and ${why}`);
  if (live.metadata.finalizers?.length)
    return refuse("it has finalizers, so it is never recreated. Remove them first.");
  if (policy === "always") return refuseDeletion(context);
  if (live.immutable)
    return new Problem(
      "Immutable",
      `the target ${target.kind} is immutable, so "${target.name}" cannot be updated. ${cure}`,
    );
  if (policy === "never") return refuse(`${RECREATE} is "never". ${cure}`);
  if (claim.hold === "merge" || context.otherWriters.size > 0)
    return refuse(`it is shared with other writers. ${cure}`);
  return refuseDeletion(context);
}
