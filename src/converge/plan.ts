import { isDeepStrictEqual } from "node:util";
import { Problem } from "../problem.ts";
import { compose } from "./compose.ts";
import type { Desired } from "./desired.ts";
import { RECORD } from "./record.ts";
import {
  isOurs,
  paused,
  refuseAccess,
  refuseContent,
  refuseDeletion,
  refuseRecreation,
  type Intent,
  type PlanContext,
} from "./refusals.ts";
import { describe, nameOf, sameData, type Target, type TargetName } from "./target.ts";

export type Plan =
  | { action: "nothing" }
  | { action: "create" | "update"; next: Target }
  | { action: "recreate"; next: Target; because: "type" | "immutable" }
  | { action: "delete" }
  | { action: "refuse"; problem: Problem };

const refuse = (problem: Problem): Plan => ({ action: "refuse", problem });

/** Decides what must be done to make a target as desired. It is pure, so the CLI can show the operator's decision. */
export function plan(target: TargetName, desired: Desired, live: Target | undefined, context: PlanContext): Plan {
  if (!live && !desired.claim.create) return { action: "nothing" };
  const denied = live && refuseAccess(desired, live, context);
  if (denied) return refuse(denied);

  const composed = compose(target, desired, live, context);
  if (live && isSame(composed, live, desired.signature !== undefined)) return { action: "nothing" };
  const annotations = { ...composed.metadata.annotations, ...desired.stamps };
  const next = { ...composed, metadata: { ...composed.metadata, annotations } };
  const problem = paused(desired.origin, live) ?? refuseContent(desired, next, live, context);
  if (problem) return refuse(problem);
  if (!live) return { action: "create", next };

  const frozen = live.immutable && !(next.immutable && sameData(next, live));
  if (next.type === live.type && !frozen) return { action: "update", next };
  const obstacle = refuseRecreation(desired, next, live, context);
  return obstacle
    ? refuse(obstacle)
    : { action: "recreate", next, because: next.type === live.type ? "immutable" : "type" };
}

/** Decides whether an unwanted target may be deleted. One that lacks our record may be only if `claim.adopt` is set. */
export function planDeletion(intent: Intent, live: Target | undefined, context: PlanContext): Plan {
  if (!live || live.metadata.deletionTimestamp) return { action: "nothing" };
  const [other] = context.otherWriters.keys();
  const shared =
    other === undefined
      ? undefined
      : new Problem("HeldByAnother", `${describe(nameOf(live))} is not deleted, because ${other} also writes to it.`);
  if (!intent.claim.adopt && !isOurs(intent, live, context)) return { action: "nothing" };
  const problem =
    refuseAccess(intent, live, context) ?? shared ?? paused(intent.origin, live) ?? refuseDeletion(context);
  return problem ? refuse(problem) : { action: "delete" };
}

function isSame(next: Target, live: Target, recordCounts: boolean): boolean {
  const shape = ({
    type,
    immutable,
    metadata: { labels = {}, annotations, ownerReferences = [], finalizers = [] },
  }: Target) => {
    const compared = recordCounts ? { ...annotations } : { ...annotations, [RECORD]: "" };
    return [type, immutable, labels, compared, ownerReferences, finalizers];
  };
  return sameData(next, live) && isDeepStrictEqual(shape(next), shape(live));
}
