// Where each credential of a ledger is: in its Secret, in a mirror, or in a Pod.
import { createHmac } from "node:crypto";
import { pace, transiently } from "../../../budget/current.ts";
import { PAUSED } from "../../../converge/desired.ts";
import { originalOf } from "../../../converge/guard.ts";
import { readRecord } from "../../../converge/record.ts";
import { readTarget } from "../../../converge/references.ts";
import type { Runtime } from "../../../converge/runtime.ts";
import { describe, type Target, type TargetKind } from "../../../converge/target.ts";
import { hasStatus } from "../../../kube/errors.ts";
import { keyOf, parseKey, type ObjectMeta } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import type { Context } from "../context.ts";
import { readNote } from "../sync/note.ts";
import { DATA_HASH, hasValidHash } from "../sync/upstream.ts";
import type { Credential, Ledger, Place } from "./ledger.ts";
import { claimedMirrorsOf, mayBeMirroredOutside, sharesOnlySomeKeys } from "./mirrors.ts";
import { changeTimeOf, isOlderThan, keepsValueOf, podsIn, type PodUses } from "./pods.ts";

type Digest = readonly [key: string, digest: string];

/** A Secret or ConfigMap, with keyed digests in place of its values. */
interface Seen {
  metadata: ObjectMeta;
  digests: Map<string, string>;
  isAsWritten: boolean;
}

/** What may still be using a credential that its Secret no longer holds, in words. */
export interface Users {
  pods: string[];
  /** The places from which a new Pod could still get it. */
  copies: string[];
}

const isPaused = ({ annotations }: ObjectMeta) => annotations?.[PAUSED] === "true";

function remembered<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  const value = known.get(key) ?? find();
  known.set(key, value);
  return value;
}

/** One look at the cluster. It asks the API server and not a cache, and asks for each thing once. */
export class Survey {
  readonly #objects = new Map<string, Promise<Seen | undefined>>();
  readonly #pods = new Map<string, Promise<PodUses[]>>();

  private readonly runtime: Runtime;
  private readonly claims: Context["mirrors"];
  /** The credentials that a sync has yet to write, and will try to again. */
  private readonly onItsWay: Set<string | undefined>;

  constructor(
    { runtime, undelivered, mirrors }: Context,
    private readonly ledger: Ledger,
  ) {
    this.runtime = runtime;
    this.claims = mirrors;
    this.onItsWay = new Set(Array.from(undelivered.get(ledger.key)?.values() ?? [], ({ generation }) => generation.id));
  }

  /** Notes in the ledger which places hold each credential, and when the others stopped doing so. */
  async update(): Promise<void> {
    for (const credential of this.ledger.credentials) {
      if (!credential.offered) continue;
      await pace();
      const { kind, target } = credential;
      const live = await this.#read(kind, target);
      const holds = live ? this.#holds(live, credential) : "no";
      if (holds === "yes" && live?.isAsWritten)
        for (const pair of live.digests) if (!had(credential, pair)) credential.digests.push(pair);
      const { namespaces } = this.runtime;
      if (live || !namespaces)
        credential.isSharedOutside =
          (live && namespaces && mayBeMirroredOutside(live.metadata, namespaces)) || undefined;
      const changed = changedKeys(credential, live);
      const isOld = (pair: Digest) => changed?.has(pair[0]) === true && had(credential, pair);
      const isSources = (pair: Digest) =>
        live?.digests.get(pair[0]) === pair[1] || this.ledger.credentials.some((each) => had(each, pair));
      if (live && sharesOnlySomeKeys(live.metadata)) credential.isSharedInPart = true;
      const keys = [...(live?.digests ?? credential.digests)].map(([key]) => key);
      // Anyone can guess a value that never changes, such as a port. So where a mirror gets every key, it must show them.
      // A mirror of a mirror may get fewer keys than the source has.
      const isCopy = ({ metadata, digests }: Seen) =>
        credential.isSharedInPart === true ||
        keyOf(originalOf(metadata) ?? target) !== keyOf(target) ||
        keys.every((key) => isSources([key, digests.get(key) ?? ""])) ||
        (live !== undefined && [...digests].some(isOld));
      // A mirror that is first seen any later was made after the change, and counts only if it got the old value even so.
      await this.#findMirrors(credential, isCopy, holds !== "no" || target.movedAt === undefined ? isSources : isOld);
      if (holds !== "no" || this.onItsWay.has(credential.id)) {
        for (const place of [target, ...credential.mirrors]) place.movedAt = undefined;
        credential.unusedSince = undefined;
        continue;
      }
      target.movedAt ??= live ? changeTimeOf(live.metadata) : Date.now();
      for (const place of credential.mirrors) {
        if (place.movedAt !== undefined) continue;
        const mirror = await this.#readMirror(kind, place);
        if (mirror !== "hidden" && ![...(mirror?.digests ?? [])].some(isOld))
          place.movedAt = mirror ? changeTimeOf(mirror.metadata) : Date.now();
      }
    }
  }

  /** Why the Secret itself cannot be trusted to have given the credential up, if it cannot. */
  async doubtAbout({ kind, target }: Credential): Promise<string | undefined> {
    const live = await this.#read(kind, target);
    const title = describe({ kind, ...target });
    if (live && isPaused(live.metadata)) return `the pause on ${title}`;
    return live && !live.isAsWritten ? `an edit of ${title} that is not yet repaired` : undefined;
  }

  /** Throws if some of them could be out of sight. */
  async usersOf(credential: Credential): Promise<Users> {
    const { kind, target, mirrors } = credential;
    const live = await this.#read(kind, target);
    await this.checkSight(credential);
    const changed = changedKeys(credential, live);
    const users: string[] = [];
    const carriers = mirrors.filter(({ keys }) => keys.some((key) => changed?.has(key) ?? true));
    for (const { namespace, name, movedAt = Infinity } of [target, ...carriers])
      for (const pod of await this.#podsIn(namespace)) {
        const uses = pod.uses.filter((use) => use.kind === kind && use.name === name);
        if (keepsValueOf(uses, changed) && isOlderThan(pod, movedAt))
          // The names of another namespace's Pods are not for this one's Events.
          users.push(namespace === target.namespace ? `Pod ${pod.name}` : `a Pod in namespace ${namespace}`);
      }
    const copies = carriers.flatMap(({ namespace, movedAt }) =>
      movedAt === undefined ? `a mirror in namespace ${namespace} that still has it` : [],
    );
    return { pods: [...new Set(users)].sort(), copies: [...new Set(copies)].sort() };
  }

  /** Throws if some of the Pods that could use the credential are out of sight. */
  async checkSight({ kind, target, isSharedOutside }: Credential): Promise<void> {
    await this.#podsIn(target.namespace);
    if (!isSharedOutside) return;
    const title = describe({ kind, ...target });
    throw new Problem(
      "PodsUnseen",
      (await this.#read(kind, target))
        ? `${title} may be mirrored to namespaces that this install does not serve, so nothing is revoked. Name only served namespaces in its reflection-allowed-namespaces.`
        : `${title} was deleted, and may have left mirrors in namespaces that this install does not serve, so nothing is revoked. Revoke it at its issuer, or let it end.`,
    );
  }

  /** `maybe` where the record that would say so is lost, or does not vouch for the data. */
  #holds(live: Seen, credential: Credential): "yes" | "maybe" | "no" {
    const entry = readRecord(live.metadata).get(`ExternalSecret/${parseKey(this.ledger.key).name}`);
    const { generated = [] } = readNote(entry?.note);
    if (generated.some(({ id }) => id === credential.id)) return "yes";
    const isUnnamed = generated.some(
      ({ id, source, sealed, at }) => source === credential.source && !id && (!sealed || at <= credential.at),
    );
    const sharesValues = [...live.digests].some((pair) => had(credential, pair));
    const isUnrecorded = !entry && (sharesValues || credential.digests.length === 0);
    // Whoever edits a paused Secret may have put an earlier credential back.
    const isEdited = isPaused(live.metadata) && !live.isAsWritten;
    return isUnnamed || isUnrecorded || isEdited || hasAllValuesOf(credential, live) ? "maybe" : "no";
  }

  /** A mirror counts only if it has the source's values. Otherwise any namespace could hold up another's revocations. */
  async #findMirrors(
    { kind, target, mirrors }: Credential,
    isCopy: (seen: Seen) => boolean,
    counts: (pair: Digest) => boolean,
  ): Promise<void> {
    const claimed = claimedMirrorsOf(target, (key) => this.claims[kind].get(key));
    const known = new Map(mirrors.map((mirror) => [keyOf(mirror), mirror]));
    for (const { namespace = "", name, resourceVersion } of claimed) {
      const earlier = known.get(keyOf({ namespace, name }));
      if (earlier && earlier.version === resourceVersion) continue;
      const seen = await this.#readMirror(kind, { namespace, name });
      if (seen === "hidden") continue;
      const shared = [...(seen?.digests ?? [])].filter(counts).map(([key]) => key);
      const now = {
        keys: [...new Set([...(earlier?.keys ?? []), ...shared])],
        version: seen?.metadata.resourceVersion,
      };
      if (earlier) Object.assign(earlier, now, shared.length > 0 && { movedAt: undefined });
      else if (seen && shared.length > 0 && isCopy(seen)) mirrors.push({ namespace, name, ...now });
    }
  }

  #read(kind: TargetKind, { namespace, name }: Place): Promise<Seen | undefined> {
    return remembered(this.#objects, `${kind} ${namespace}/${name}`, () =>
      transiently(async () => {
        await this.runtime.writer.settle({ kind, namespace, name });
        const target = await readTarget(this.runtime.client, { kind, namespace, name });
        return target && this.#digested(target);
      }),
    );
  }

  /** The rights in a namespace go with it. That must hold up no more than the revocation of what was mirrored there. */
  #readMirror(kind: TargetKind, place: Place): Promise<Seen | "hidden" | undefined> {
    return this.#read(kind, place).catch((error: unknown) =>
      hasStatus(error, 403) ? "hidden" : Promise.reject(error as Error),
    );
  }

  #digested(target: Target): Seen {
    const digest = (value: Buffer) => createHmac("sha256", this.ledger.key).update(value).digest("base64").slice(0, 22);
    const digests = new Map(Array.from(target.data, ([key, value]) => [key, digest(value)]));
    // Without the hash it is no ExternalSecret's, and nothing would repair it.
    const isAsWritten = target.metadata.annotations?.[DATA_HASH] === undefined || hasValidHash(target);
    return { metadata: target.metadata, digests, isAsWritten };
  }

  #podsIn(namespace: string): Promise<PodUses[]> {
    return remembered(this.#pods, namespace, () =>
      podsIn(this.runtime.client, namespace).catch((error: unknown) => {
        if (!hasStatus(error, 403)) throw error;
        throw new Problem(
          "PodsUnseen",
          `the operator may not list the Pods of namespace "${namespace}", so nothing is revoked. It needs the rights of the restart feature: set restart.enabled in the chart.`,
        );
      }),
    );
  }
}

const had = ({ digests }: Credential, [key, digest]: Digest) =>
  digests.some((pair) => pair[0] === key && pair[1] === digest);

/** As when the values were copied to a store, and the Secret now gets them from there. */
const hasAllValuesOf = (credential: Credential, { digests }: Seen) =>
  credential.lease.revocable &&
  credential.digests.length > 0 &&
  credential.digests.every(([key]) => had(credential, [key, digests.get(key) ?? ""]));

/** The keys that may have carried the credential. Nothing if the Secret was never seen with it. */
function changedKeys({ digests }: Credential, live: Seen | undefined): Set<string> | undefined {
  if (digests.length === 0) return undefined;
  return new Set(digests.filter(([key, digest]) => live?.digests.get(key) !== digest).map(([key]) => key));
}
