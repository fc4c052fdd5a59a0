// Each remote property has one holder: the PushSecret that lists it in its status, or the oldest of those that do.
import { currentBudget } from "../../../budget/current.ts";
import type { Job } from "../../../converge/controller.ts";
import type { Topics } from "../../../converge/topics.ts";
import type { Cache } from "../../../kube/cache.ts";
import { keyOf, type ObjectMeta } from "../../../kube/objects.ts";
import { readLedger, type Pushed, type PushSecret } from "./ledger.ts";

/** A remote property that a PushSecret has pushed, or is pushing now. */
export interface PropertyClaim extends Pushed {
  by: ObjectMeta;
  /** False while the push is not yet in the PushSecret's status. */
  listed: boolean;
}

const ageOf = (metadata: ObjectMeta) => `${metadata.creationTimestamp ?? ""} ${keyOf(metadata)}`;

/** Whether another PushSecret's claim to a property is better than ours. */
export const outranks = (theirs: PropertyClaim, ours: PropertyClaim): boolean =>
  !ours.listed || (theirs.listed && ageOf(theirs.by) < ageOf(ours.by));

const lastSegment = (key: string) => key.split("/").findLast(Boolean) ?? "";

/** Whether two entries would change the same value, if their stores and keys lead to the same secret. */
function mayOverlap({ entry: a }: Pushed, { entry: b }: Pushed): boolean {
  const [one, other] = [a.match.remoteRef, b.match.remoteRef];
  return (
    (!one.property || !other.property || one.property === other.property) &&
    (one.remoteKey.endsWith(lastSegment(other.remoteKey)) || other.remoteKey.endsWith(lastSegment(one.remoteKey)))
  );
}

/** The claims of all the cluster's PushSecrets. */
export class Holders {
  readonly #listed = new WeakMap<PushSecret, PropertyClaim[]>();
  readonly #underWay = new Map<string, PropertyClaim[]>();
  readonly #overwritten = new Set<string>();

  constructor(
    private readonly cache: Cache<PushSecret>,
    private readonly topics: Topics,
  ) {}

  /** Other PushSecrets' claims that may be to the same value. Without a namespace, those of every namespace. */
  near(ours: PropertyClaim, namespace: string | undefined): PropertyClaim[] {
    currentBudget()?.checkStep();
    const listed = [...this.cache.values(namespace)].map((object) => {
      const claims =
        this.#listed.get(object) ?? readLedger(object).map((one) => ({ ...one, by: object.metadata, listed: true }));
      this.#listed.set(object, claims);
      return claims;
    });
    const isNear = (theirs: PropertyClaim) =>
      mayOverlap(theirs, ours) &&
      keyOf(theirs.by) !== keyOf(ours.by) &&
      (!namespace || theirs.by.namespace === namespace);
    return [...listed, ...this.#underWay.values()].flatMap((claims) => claims.filter(isNear));
  }

  /** Shows claims to other PushSecrets until `release`, so that two first pushes at once do not both win. */
  announce({ key }: Job, claims: readonly PropertyClaim[]): void {
    this.#underWay.set(key, [...(this.#underWay.get(key) ?? []), ...claims.filter(({ listed }) => !listed)]);
  }

  release({ key }: Job): void {
    this.#underWay.delete(key);
  }

  /** Has a PushSecret compare with its stores again, because the holder has changed a value that both list. */
  overwrote({ by }: PropertyClaim): void {
    this.#overwritten.add(keyOf(by));
    this.topics.publish(`overwritten:${keyOf(by)}`);
  }

  /** Whether `overwrote` was called for this PushSecret since it last asked. The job is woken by the next call. */
  wasOverwritten(job: Job): boolean {
    job.dependsOn(`overwritten:${job.key}`);
    return this.#overwritten.delete(job.key);
  }
}
