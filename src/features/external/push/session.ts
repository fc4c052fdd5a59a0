import type { Job } from "../../../converge/controller.ts";
import { problemOf } from "../../../converge/errors.ts";
import { objectTopic } from "../../../converge/topics.ts";
import { keyOf } from "../../../kube/objects.ts";
import { Problem, type Reason } from "../../../problem.ts";
import { RequestRefused } from "../../../remote/connection.ts";
import { annotation, OVERWRITE } from "../api/annotations.ts";
import { within } from "../api/read.ts";
import { PUSH_SECRETS } from "../api/resources.ts";
import type { Context } from "../context.ts";
import { acceptsCorrections, meaningChanged } from "../corrections.ts";
import { refuseWhileCrdIsDeleted } from "../finalizers.ts";
import type { FormerPush, Push, RemoteSecret, RemoteSnapshot, Write } from "../providers/provider.ts";
import { idOf, type OpenStore } from "../stores/registry.ts";
import type { Named } from "../support.ts";
import type { Values } from "../values/keys.ts";
import { optionsOf, type Delivery } from "./deliveries.ts";
import { outranks, type Holders, type PropertyClaim } from "./holders.ts";
import { covers, placeOf, readLedger, writeLedger, type Pushed, type PushSecret } from "./ledger.ts";
import { describePush, describeRemoval } from "./preview.ts";
import { foreignness, pushTo, removeFrom, snapshotOf, type Destination } from "./remote.ts";

const LOST_ACCESS: Reason[] = ["MissingReference", "LoginFailed", "Denied", "Forbidden"];
/** After any other failure, a write may have taken effect. */
const REFUSALS: Reason[] = [...LOST_ACCESS, "Throttled", "InvalidValue", "InvalidSpec", "Contested", "ForbiddenServer"];

/** Equal for entries that name one remote secret in the same way. */
const secretOf = ({ store, entry }: Pushed) =>
  JSON.stringify([idOf(store), entry.match.remoteRef.remoteKey, entry.metadata]);

/** Limits how often one remote secret is written. */
export interface Pace {
  /** Throws if the write must wait. */
  check(secret: string): void;
  count(secret: string): void;
}

/** Writes to a PushSecret's stores during one reconcile. It lists each write at once, so a later failure loses no entry. */
export class PushSession {
  /** How many remote secrets were changed. */
  changes = 0;
  readonly #ledger: Map<string, Pushed>;
  /** Entries that stay in the ledger untouched, because their stores are not ours to write to now. */
  readonly #setAside: Pushed[];
  readonly #stores = new Map<string, Promise<OpenStore>>();

  constructor(
    private readonly context: Context,
    private readonly holders: Holders,
    private readonly job: Job,
    private readonly object: PushSecret,
    isSetAside: (store: Named) => boolean,
    private readonly saveStatus: (status: object) => Promise<void>,
  ) {
    const all = readLedger(object);
    this.#setAside = all.filter(({ store }) => isSetAside(store));
    this.#ledger = new Map(all.filter(({ store }) => !isSetAside(store)).map((pushed) => [placeOf(pushed), pushed]));
  }

  get setAside(): readonly Pushed[] {
    return this.#setAside;
  }

  get status(): object {
    return { syncedPushSecrets: writeLedger([...this.#setAside, ...this.#ledger.values()]) };
  }

  get pushed(): Pushed[] {
    return [...this.#ledger.values()];
  }

  /** Tries every destination, so that one store that is down holds up no other, and then throws the first failure. */
  async deliver(deliveries: readonly Delivery[], replace: boolean, pace?: Pace): Promise<void> {
    const groups = new Map<string, [Delivery, ...Delivery[]]>();
    for (const delivery of deliveries) {
      const id = secretOf(delivery);
      const group = groups.get(id);
      groups.set(id, group ? [...group, delivery] : [delivery]);
    }
    const failures: unknown[] = [];
    const down = new Set<string>();
    for (const [id, group] of groups) {
      const [first] = group;
      if (down.has(idOf(first.store))) continue;
      try {
        const former = acceptsCorrections(this.object) ? undefined : await this.#formerPush(group);
        if (former) throw meaningChanged(former.correction);
        let sharers: PropertyClaim[] = [];
        const checkWrite = async (snapshot: RemoteSnapshot) => {
          sharers = await this.#claim(group, snapshot);
          pace?.check(id);
          this.context.runtime.preview?.push(describePush(this.object, group, snapshot, replace));
        };
        const pushes = group.map(({ push }) => push);
        const recording = (wanted: readonly Push[], write: Write) =>
          this.#recording(
            group.filter(({ push }) => wanted.includes(push)),
            write,
          );
        const result = await this.#at(first, (to) => pushTo({ ...to, checkWrite, recording }, pushes, replace));
        const { ignoresProperty, keepsNoMarks } = (await this.#open(first.store)).provider;
        if (group.length > 1 && ignoresProperty) {
          const message = `${idOf(first.store)} ignores property, so "${first.entry.match.remoteRef.remoteKey}" holds only one of its ${group.length} entries. Give each a remoteKey of its own.`;
          this.context.runtime.events.warning(PUSH_SECRETS, this.object, "Overwritten", message);
        }
        if (result === "written") {
          this.changes++;
          pace?.count(id);
          for (const sharer of sharers) this.holders.overwrote(sharer);
        }
        for (const { store, entry } of group) {
          if (result === "foreign") this.#ledger.delete(placeOf({ store, entry }));
          // Under IfNotExists, someone else's value may be why nothing was written.
          else if (!keepsNoMarks || replace || this.#ledger.has(placeOf({ store, entry })))
            this.#ledger.set(placeOf({ store, entry }), { store, entry });
        }
      } catch (error) {
        failures.push(error);
        if (problemOf(error).reason === "Unreachable") down.add(idOf(first.store));
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Lists new entries in the status before the write, or after a crash their values would pass for a stranger's. */
  async #recording(entries: readonly Pushed[], write: Write): Promise<boolean> {
    const added = entries.filter((pushed) => !this.#ledger.has(placeOf(pushed)));
    for (const { store, entry } of added) this.#ledger.set(placeOf({ store, entry }), { store, entry });
    let mayBeWritten = false;
    try {
      if (added.length > 0) await this.saveStatus(this.status);
      return (mayBeWritten = await write().catch((error: unknown) => {
        mayBeWritten = !(error instanceof RequestRefused || REFUSALS.includes(problemOf(error).reason));
        throw error;
      }));
    } finally {
      if (!mayBeWritten) for (const pushed of added) this.#ledger.delete(placeOf(pushed));
    }
  }

  /**
   * The values that the store holds under an entry, by the source's keys. `exact` says that pushing them again would
   * change nothing, which is not so where the store holds them in another form.
   */
  async readBack(pushed: Pushed, onlyOurs: boolean): Promise<{ values: Values; exact: boolean } | undefined> {
    const { secretKey, remoteRef } = pushed.entry.match;
    const valueIn = (secret: RemoteSecret | undefined, property: string | undefined) =>
      !secretKey ? secret?.fields(property) : property ? secret?.property(property) : secret?.whole();
    const byKey = (value: Push["value"]) => (Buffer.isBuffer(value) ? new Map([[secretKey ?? "", value]]) : value);
    const former = valueIn((await this.#formerPush([pushed]))?.secret, remoteRef.property);
    if (former) return { values: byKey(former), exact: true };
    return this.#at(pushed, async (destination) => {
      const { namespace, provider } = destination;
      const property = provider.ignoresProperty ? undefined : remoteRef.property || undefined;
      const snapshot = await snapshotOf(destination);
      if (!snapshot.has(property) || (onlyOurs && foreignness(destination, snapshot, property))) return undefined;
      const value = valueIn(snapshot.read(), property);
      if (!value) return undefined;
      const push = { value, property, source: { keys: [], labels: {}, annotations: {} } };
      return { values: byKey(value), exact: !snapshot.put([push], { namespace }) };
    });
  }

  /** @param group entries that name one remote secret. */
  async #formerPush(group: readonly Pushed[]): Promise<FormerPush | undefined> {
    const listed = group.filter((pushed) => this.#ledger.has(placeOf(pushed)));
    if (!listed[0]) return undefined;
    const properties = listed.map(({ entry }) => entry.match.remoteRef.property || undefined);
    return this.#at(listed[0], async ({ provider, key, namespace }) =>
      provider.formerPush?.(key, properties, namespace),
    );
  }

  /** Takes out of the ledger, and with `remove` out of the stores, all that is not among `kept`. */
  async retire(kept: readonly Pushed[], remove: boolean): Promise<void> {
    const places = new Set(kept.map(placeOf));
    for (const [place, pushed] of [...this.#ledger]) {
      if (places.has(place)) continue;
      if (remove) await this.#remove(pushed, kept);
      this.#ledger.delete(place);
    }
  }

  async #remove(pushed: Pushed, kept: readonly Pushed[]): Promise<void> {
    const { runtime, sources } = this.context;
    const { namespace } = this.job;
    refuseWhileCrdIsDeleted(runtime);
    const { remoteKey, property } = pushed.entry.match.remoteRef;
    const leaveBehind = (why: string) => {
      const message = `"${remoteKey}" stays in the store: ${why}`;
      runtime.events.warning(PUSH_SECRETS, this.object, "LeftBehind", message);
      // A namespace that is being deleted takes no Event.
      runtime.log.warn({ kind: PUSH_SECRETS.kind, object: this.job.key, reason: "LeftBehind" }, message);
    };
    // Another store, or another spelling of the key, may lead to the very secret that is still being pushed.
    const isStillPushed = async (snapshot: RemoteSnapshot) => {
      const identity = await snapshot.identity();
      const ours = await this.#extentOf(pushed);
      for (const other of kept) {
        const [one, otherProperty] = [ours, other].map(({ entry }) => entry.match.remoteRef.property);
        if (one && otherProperty && one !== otherProperty) continue;
        if (identity === (await (await this.#at(other, snapshotOf)).identity())) return true;
      }
      const sharers = await this.#sharers(pushed, this.#near(ours, snapshot), snapshot);
      return sharers.some(({ by }) => !by.deletionTimestamp);
    };
    try {
      const former = await this.#formerPush([pushed]);
      if (former) leaveBehind(`Sealwright 0.1.0 pushed it, and ${former.correction}`);
      else if (await this.#at(pushed, (to) => removeFrom(to, property || undefined, isStillPushed))) {
        this.changes++;
        runtime.preview?.push(describeRemoval(this.object, pushed));
      }
    } catch (error) {
      const storeGone =
        !sources.find(this.job, pushed.store, namespace) && sources.isInStep(pushed.store.kind, namespace);
      const { reason, message } = problemOf(error);
      // A namespace that is being deleted loses its accounts, Secrets and role bindings, and cannot get them back.
      const hopeless =
        (storeGone && reason === "MissingReference") ||
        (LOST_ACCESS.includes(reason) && sources.isEnding(this.job, namespace));
      if (!hopeless) throw error;
      leaveBehind(message);
    }
  }

  /** Throws if another PushSecret holds one of these. Resolves with the claims that ours outrank. */
  async #claim(group: readonly Pushed[], snapshot: RemoteSnapshot): Promise<PropertyClaim[]> {
    const extents = await Promise.all(group.map(async (pushed) => [pushed, await this.#extentOf(pushed)] as const));
    const keepsNoMarks = group[0] && (await this.#open(group[0].store)).provider.keepsNoMarks;
    const claims = extents.map(([pushed, extent]) => ({
      ours: this.#claimTo(pushed),
      // With no marks, not even an absent secret shows that another namespace has no claim to it.
      near: this.#near(extent, keepsNoMarks ? { holder: "stranger" } : snapshot),
    }));
    this.holders.announce(
      this.job,
      claims.map(({ ours }) => ours),
    );
    const outranked: PropertyClaim[] = [];
    for (const { ours, near } of claims) {
      for (const theirs of await this.#sharers(ours, near, snapshot)) {
        if (outranks(theirs, ours)) {
          this.job.dependsOn(objectTopic(PUSH_SECRETS.kind, theirs.by));
          const { property } = theirs.entry.match.remoteRef;
          const what = property ? `property "${property}"` : "the whole secret";
          throw new Problem(
            "Conflict",
            `${what} is held by PushSecret "${keyOf(theirs.by)}". Remove the entry from one of the two.`,
          );
        }
        if (theirs.listed) outranked.push(theirs);
      }
    }
    return outranked;
  }

  /** The entry without its property, if its store writes the whole secret anyway. */
  async #extentOf(pushed: Pushed): Promise<Pushed> {
    if (!(await this.#open(pushed.store)).provider.ignoresProperty) return pushed;
    return {
      ...pushed,
      entry: { ...pushed.entry, match: { remoteRef: { remoteKey: pushed.entry.match.remoteRef.remoteKey } } },
    };
  }

  #claimTo({ store, entry }: Pushed): PropertyClaim {
    return { store, entry, by: this.object.metadata, listed: this.#ledger.has(placeOf({ store, entry })) };
  }

  /** Other namespaces can push to a secret only when its mark names none. */
  #near(pushed: Pushed, { holder }: Pick<RemoteSnapshot, "holder">): PropertyClaim[] {
    const shared = holder === "stranger" || (typeof holder === "object" && !holder.namespace);
    return this.holders.near(this.#claimTo(pushed), shared ? undefined : this.job.namespace);
  }

  /** Those of the claims that lead to this very secret. One whose store cannot be asked is taken to lead elsewhere. */
  async #sharers(ours: Pushed, claims: readonly PropertyClaim[], snapshot: RemoteSnapshot): Promise<PropertyClaim[]> {
    const path = (await this.#open(ours.store)).provider.locate(ours.entry.match.remoteRef.remoteKey);
    const identityOf = async ({ store, entry, by }: PropertyClaim) => {
      const key = entry.match.remoteRef.remoteKey;
      const { provider } = await this.#open(store, by.namespace);
      if (provider.locate(key) !== path) return undefined;
      return (await snapshotOf({ provider, key, options: optionsOf(entry, provider) })).identity();
    };
    const sharers: PropertyClaim[] = [];
    for (const claim of claims) {
      const same = claim.by.namespace === this.job.namespace && secretOf(claim) === secretOf(ours);
      const identity = same ? undefined : await identityOf(claim).catch(() => undefined);
      if (same || (identity && identity === (await snapshot.identity()))) sharers.push(claim);
    }
    return sharers;
  }

  async #at<Result>({ store, entry }: Pushed, work: (destination: Destination) => Promise<Result>): Promise<Result> {
    const open = await this.#open(store);
    const key = entry.match.remoteRef.remoteKey;
    const last = this.#ledger.get(placeOf({ store, entry }))?.entry;
    const path = await within(`"${key}" in ${open.id}`, () => open.resolve(key));
    return within(`${path} in ${open.id}`, () =>
      work({
        provider: open.provider,
        key,
        options: optionsOf(entry, open.provider),
        lastOptions: last && optionsOf(last, open.provider),
        isWholeSecret: !entry.match.secretKey,
        namespace: this.job.namespace,
        checkFirstPush: () => open.checkFirstPush(path),
        owns: (property) =>
          annotation(this.object, OVERWRITE) === "true" ||
          this.pushed.some((one) => covers(one, store, key, open.provider.ignoresProperty ? null : property)),
      }),
    );
  }

  #open(store: Named, namespace = this.job.namespace): Promise<OpenStore> {
    const id = `${namespace}/${idOf(store)}`;
    const open = this.#stores.get(id) ?? this.context.sources.open(this.job, store, namespace);
    this.#stores.set(id, open);
    return open;
  }
}
