import type { Job } from "../../../converge/controller.ts";
import { Problem, problemOf } from "../../../converge/problem.ts";
import { within } from "../api/read.ts";
import { PUSH_SECRETS } from "../api/resources.ts";
import type { Context } from "../context.ts";
import { refuseWhileCrdVanishes } from "../finalizers.ts";
import type { Slot } from "../providers/provider.ts";
import { idOf, type OpenStore } from "../stores/sources.ts";
import type { Named } from "../support.ts";
import { optionsOf, type Delivery } from "./deliveries.ts";
import type { PushIndex } from "./push-index.ts";
import { placeOf, readLedger, writeLedger, type Pushed, type PushSecret } from "./ledger.ts";
import { pushTo, removeFrom, type Destination } from "./remote.ts";

/** One turn's dealings with a PushSecret's stores. Its ledger is true at every step, so a failure loses no entry. */
export class Courier {
  /** How many remote secrets were changed. */
  changes = 0;
  readonly #ledger: Map<string, Pushed>;
  readonly #stores = new Map<string, Promise<OpenStore>>();

  constructor(
    private readonly context: Context,
    private readonly index: PushIndex,
    private readonly job: Job,
    private readonly object: PushSecret,
  ) {
    this.#ledger = new Map(readLedger(object).map((pushed) => [placeOf(pushed), pushed]));
  }

  get status(): object {
    return { syncedPushSecrets: writeLedger(this.#ledger.values()) };
  }

  /** Tries every destination, so that one store that is down holds up no other, and then throws the first failure. */
  async deliver(deliveries: readonly Delivery[], replace: boolean): Promise<void> {
    const groups = new Map<string, [Delivery, ...Delivery[]]>();
    for (const delivery of deliveries) {
      const id = JSON.stringify([delivery.store, delivery.entry.match.remoteRef.remoteKey, delivery.entry.metadata]);
      const group = groups.get(id);
      groups.set(id, group ? [...group, delivery] : [delivery]);
    }
    const failures: unknown[] = [];
    const down = new Set<string>();
    for (const group of groups.values()) {
      const [first] = group;
      if (down.has(idOf(first.store))) continue;
      try {
        const result = await this.#at(first, (destination) =>
          pushTo(
            destination,
            group.map(({ push }) => push),
            replace,
          ),
        );
        if (result === "written") this.changes++;
        for (const { store, entry } of group) {
          if (result === "foreign") this.#ledger.delete(placeOf({ store, entry }));
          else this.#ledger.set(placeOf({ store, entry }), { store, entry });
        }
      } catch (error) {
        failures.push(error);
        if (problemOf(error).reason === "Unreachable") down.add(idOf(first.store));
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  /** What an earlier push left under an entry, if it is ours. */
  async readBack(secretKey: string): Promise<Buffer | undefined> {
    const pushed = [...this.#ledger.values()].find(
      ({ entry }) => !entry.match.secretKey || entry.match.secretKey === secretKey,
    );
    if (!pushed) return undefined;
    const { remoteRef, secretKey: pushedKey } = pushed.entry.match;
    return this.#at(pushed, async ({ provider, key }) => {
      const secret = await provider.read(key, {});
      if (!pushedKey) return secret?.fields(remoteRef.property)?.get(secretKey);
      return remoteRef.property ? secret?.property(remoteRef.property) : secret?.whole();
    });
  }

  hasPushed(delivery: Delivery): boolean {
    return this.#ledger.has(placeOf(delivery));
  }

  /** Whether the store holds exactly this already. */
  holds(delivery: Delivery): Promise<boolean> {
    return this.#at(
      delivery,
      async ({ provider, key, options, namespace }) =>
        !(await provider.open(key, options)).put([delivery.push], { namespace }),
    );
  }

  /** Takes out of the ledger, and with `remove` out of the stores, all that is not among `kept`. */
  async retire(kept: readonly Pushed[], remove: boolean): Promise<void> {
    const places = new Set(kept.map(placeOf));
    for (const [place, pushed] of [...this.#ledger]) {
      if (places.has(place)) continue;
      if (remove && !this.index.isKeptByAnother(this.object, pushed)) await this.#remove(pushed, kept);
      this.#ledger.delete(place);
    }
  }

  async #remove(pushed: Pushed, kept: readonly Pushed[]): Promise<void> {
    const { runtime, sources } = this.context;
    const { namespace } = this.job;
    refuseWhileCrdVanishes(runtime);
    const property = pushed.entry.match.remoteRef.property || undefined;
    // Another store, or another spelling of the key, may lead to the very secret that is still being pushed.
    const isStillPushed = async (slot: Slot) => {
      const identity = await slot.identity();
      for (const other of kept) {
        const otherProperty = other.entry.match.remoteRef.property;
        if (property && otherProperty && property !== otherProperty) continue;
        if (
          identity ===
          (await this.#at(other, async ({ provider, key, options }) => (await provider.open(key, options)).identity()))
        )
          return true;
      }
      return false;
    };
    try {
      if (await this.#at(pushed, (destination) => removeFrom(destination, property, isStillPushed))) this.changes++;
    } catch (error) {
      const storeGone =
        !sources.find(this.job, pushed.store, namespace) && sources.isInStep(pushed.store.kind, namespace);
      // Nothing can be created in a namespace that is being deleted, so waiting for a credential would block it for ever.
      const hopeless =
        error instanceof Problem &&
        error.reason === "MissingReference" &&
        (storeGone || sources.isEnding(this.job, namespace));
      if (!hopeless) throw error;
      runtime.events.warning(
        PUSH_SECRETS,
        this.object,
        "LeftBehind",
        `"${pushed.entry.match.remoteRef.remoteKey}" stays in the store: ${error.message}`,
      );
    }
  }

  async #at<Result>({ store, entry }: Pushed, work: (destination: Destination) => Promise<Result>): Promise<Result> {
    const open = await this.#open(store);
    const key = entry.match.remoteRef.remoteKey;
    const path = await within(`"${key}" in ${open.id}`, () => open.resolve(key));
    return within(`${path} in ${open.id}`, () =>
      work({
        provider: open.provider,
        key,
        options: optionsOf(entry),
        namespace: this.job.namespace,
        checkFirstPush: () => open.checkFirstPush(path),
      }),
    );
  }

  #open(store: Named): Promise<OpenStore> {
    const open = this.#stores.get(idOf(store)) ?? this.context.sources.open(this.job, store, this.job.namespace);
    this.#stores.set(idOf(store), open);
    return open;
  }
}
