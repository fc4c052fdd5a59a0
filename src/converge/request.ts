import { currentBudget, pace } from "../budget/current.ts";
import { Problem } from "../problem.ts";
import { heldBefore } from "./compose.ts";
import type { Claim, Content, Desired, Origin, RecreatePolicy } from "./desired.ts";
import { withoutTrackingMarks, yieldingTo } from "./metadata.ts";
import { plan, planDeletion, type Plan } from "./plan.ts";
import { contentOf, readRecord, signContent, signInputs, withoutReserved } from "./record.ts";
import { paused, recreatePolicy, refuseAccess, type Intent, type PlanContext } from "./refusals.ts";
import type { Target, TargetName } from "./target.ts";

/** The HMAC key that follows from the named keys, or nothing if one of them is no longer in use. */
export type Signer = (signedWith: readonly string[]) => Uint8Array | undefined;

/** This writer's part of an existing target. */
export interface Previous {
  /** As the target holds it now. Without a record, it is what counts as ours: all keys, for a sole writer. */
  content: Content;
  /** Whether the target's record has an entry for this writer. */
  recorded: boolean;
  /** The content is proven to be what we wrote. */
  intact: boolean;
  /** It was written from today's inputs. */
  sameInputs: boolean;
}

export interface LiveState {
  live: Target | undefined;
  previous: Previous | undefined;
  recreate: RecreatePolicy;
}

/** What a feature hands to the Writer. */
export interface WriteRequest extends Pick<Desired, "marks" | "stamps"> {
  target: TargetName;
  origin: Origin;
  /** By default, the origin's `Kind/name`. */
  writer?: string;
  /** A function of the live target and of `inputs` alone. It may throw a Problem. */
  claim: (live: Target | undefined) => Claim;
  /** Everything that the content follows from. While it is unchanged and the target intact, `resolve` is not called. */
  inputs: string;
  /** Calls `resolve` even so, as for a refresh that is due. */
  fresh?: boolean;
  /** Asks the API server even if the cache has no such target, for a `resolve` that does more when it is absent. */
  readFirst?: boolean;
  /**
   * Has an update that leaves the data alone made by another field manager. The time of the data's manager is all that
   * dates a change of the values, so metadata that changes often must not move it.
   */
  keepsDataTime?: boolean;
  /** By default, the install's key. `unsigned` is for content that is cheap to work out again after a restart. */
  signer?: Signer | "unsigned";
  /** The costly part. It is not called for a target that we may not write, and is called again after a conflict. */
  resolve: (state: LiveState) => Promise<Content | "delete" | "keep">;
}

interface Decision {
  plan: Plan;
  claim: Claim;
  content?: Content;
}

/** Gathers what `plan` needs. It calls `resolve` only if the target's record does not prove that it is up to date. */
export async function decide(
  request: WriteRequest & { writer: string },
  live: Target | undefined,
  context: PlanContext,
  installKey: { get(): Promise<Uint8Array> },
): Promise<Decision> {
  const { target, origin, writer, marks, stamps } = request;
  const claim = request.claim(live);
  const intent = { writer, origin, claim };
  if (!live && !claim.create) return { plan: { action: "nothing" }, claim };
  const denied = live && refuseAccess(intent, live, context);
  if (denied) throw denied;

  const shared = request.signer ? undefined : await installKey.get();
  const signer = typeof request.signer === "function" ? request.signer : () => shared;
  const previous = live && inspect(request, intent, live, context, signer);
  const reusable = previous?.intact && previous.sameInputs && !request.fresh;
  const pause = reusable || request.signer === "unsigned" ? undefined : paused(origin, live);
  if (pause) throw pause;

  if (!reusable) await pace();
  const resolved = reusable
    ? previous.content
    : await request.resolve({ live, previous, recreate: recreatePolicy(origin, live, context.recreate) });
  // Content is not to be trusted if the budget stopped while it was worked out, even if no error got this far.
  if (!reusable) currentBudget()?.check();
  if (resolved === "keep") return { plan: { action: "nothing" }, claim };
  if (resolved === "delete")
    return { plan: planDeletion({ ...intent, claim: { ...claim, adopt: false } }, live, context), claim };

  const safe = claim.copiesMetadata && !claim.own ? withoutTrackingMarks(resolved) : resolved;
  const content = yieldingTo(context.otherWriters, withoutReserved(safe), live);
  const key = signer(content.signedWith ?? []);
  if (!key && request.signer !== "unsigned")
    throw new Problem("KeyRetired", "a key was retired while it was in use. This is tried again.");
  const inputs = key && signInputs(key, target, writer, request.inputs);
  const signature = key && inputs ? { inputs, mac: signContent(key, target, inputs, content) } : undefined;
  return { plan: plan(target, { ...intent, content, signature, marks, stamps }, live, context), claim, content };
}

function inspect(request: WriteRequest, intent: Intent, live: Target, context: PlanContext, signer: Signer): Previous {
  const entry = readRecord(live.metadata).get(intent.writer);
  const content = contentOf(live, entry ?? { hold: intent.claim.hold, ...heldBefore(intent, live, context) });
  const key = entry?.inputs === undefined ? undefined : signer(entry.signedWith ?? []);
  if (!key || entry?.inputs === undefined)
    return { content, recorded: entry !== undefined, intact: false, sameInputs: false };
  return {
    content,
    recorded: true,
    intact: entry.mac === signContent(key, request.target, entry.inputs, content),
    sameInputs: entry.inputs === signInputs(key, request.target, intent.writer, request.inputs),
  };
}
