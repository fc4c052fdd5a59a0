// A rollout that stalls on a source's new value keeps that value from the other workloads.
import { pace } from "../../budget/current.ts";
import type { Job } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { annotateCommand, describe, type TargetName } from "../../converge/target.ts";
import { keyOf, type ObjectMeta } from "../../kube/objects.ts";
import { RELEASE } from "./annotations.ts";
import { changeOf, Digests, keysIn, sourceIn, type Baseline, type Change } from "./baseline.ts";
import type { Sources } from "./sources.ts";

/** A workload whose baseline says that it holds other restarts. */
export interface Holder {
  kind: string;
  metadata: ObjectMeta;
  baseline: Baseline;
}

interface Stall {
  holder: Holder;
  source: TargetName;
  at: string;
}

const TOPIC = "restart-holds";

export const digestsFor = async ({ installKey }: Runtime, kind: string, metadata: ObjectMeta): Promise<Digests> =>
  new Digests(await installKey.get(), `${kind} ${keyOf(metadata)} ${metadata.uid ?? ""}`);

export class Holds {
  readonly #holders = new Map<string, Holder>();

  constructor(
    private readonly runtime: Runtime,
    private readonly sources: Sources,
  ) {}

  set(id: string, holder: Holder | undefined): void {
    const before = JSON.stringify(this.#holders.get(id)?.baseline);
    if (holder) this.#holders.set(id, holder);
    else this.#holders.delete(id);
    if (before !== JSON.stringify(holder?.baseline)) this.runtime.topics.publish(TOPIC);
  }

  /**
   * Why a workload must not restart for these changes yet, with the command that releases it.
   *
   * A stall holds the restarts for its own source, and for the mirrors of that source. A stall on a mirror holds nothing
   * outside its namespace, which would let one tenant stop all the others, unless a second namespace has stalled too.
   */
  async on(job: Job, id: string, changes: readonly Change[]): Promise<string | undefined> {
    job.dependsOn(TOPIC);
    for (const change of changes) {
      const source = sourceIn(job.namespace, change.source);
      const stalls = await this.#stallsOn(job, id, source);
      const own = stalls.find((stall) => keyOf(stall.source) === keyOf(source));
      const isOnOriginal = stalls.some((stall) => keyOf(stall.source) === keyOf(this.sources.original(job, source)));
      if (!own && !isOnOriginal && new Set(stalls.map((stall) => stall.source.namespace)).size < 2) continue;
      const who = own ? `${own.holder.kind} "${own.holder.metadata.name}"` : "a workload in another namespace";
      const [latest = ""] = stalls
        .map(({ at }) => at)
        .sort()
        .reverse();
      return (
        `the restart for ${describe(source)} is held, because the rollout of ${who} stalled on the same change. ` +
        `Correct the value, or release it: ${annotateCommand(source, `${RELEASE}=${latest}`)}`
      );
    }
    return undefined;
  }

  /** The unreleased stalls of other workloads on the value that this source has now, here or through a mirror. */
  async #stallsOn(job: Job, id: string, wanted: TargetName): Promise<Stall[]> {
    const { sources } = this;
    const family = keyOf(sources.original(job, wanted));
    const releasedUntil = Math.max(...sources.timesIn(job, wanted, RELEASE));
    const stalls: Stall[] = [];
    for (const [holderId, holder] of [...this.#holders]) {
      await pace();
      const { restart: { at = "", holds = [] } = {}, sources: entries } = holder.baseline;
      if (holderId === id || Date.parse(at) <= releasedUntil) continue;
      for (const entry of entries.filter(({ source }) => holds.includes(source))) {
        const source = sourceIn(holder.metadata.namespace ?? "", entry.source);
        if (source.kind !== wanted.kind || keyOf(sources.original(undefined, source)) !== family) continue;
        const contents = await sources.contents(job, source);
        // Anyone can claim to be a mirror, but only a real one has the same data.
        if (!contents || contents.all !== (await sources.contents(job, wanted))?.all) continue;
        const digests = await digestsFor(this.runtime, holder.kind, holder.metadata);
        if (!changeOf(entry, digests.entry(entry.source, contents, keysIn(entry)))) stalls.push({ holder, source, at });
      }
    }
    return stalls;
  }
}
