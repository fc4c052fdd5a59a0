import { setTimeout as sleep } from "node:timers/promises";
import type { Pod } from "../kube/workloads.ts";
import type { Api } from "./api.ts";

const POLL_MS = 100;
const PENDING = { fieldSelector: "status.phase=Pending" };

/** Stands in for the nodes: it reports each new Pod as running and ready, so that rollouts proceed. No container runs. */
export class Kubelet {
  /** Asked again and again about each Pod that is pending. A test answers false to keep a rollout from finishing. */
  starts: (pod: Pod) => boolean | Promise<boolean> = () => true;
  #stopped = false;

  constructor(private readonly api: Api) {}

  async run(): Promise<void> {
    while (!this.#stopped) {
      // The API server may be restarting, or a Pod gone. The next round tries again.
      await this.#startPending().catch(() => undefined);
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  /** If no Pod is pending, `run` waits on a watch, and ends only when the `Api` is closed. */
  stop(): void {
    this.#stopped = true;
  }

  async #startPending(): Promise<void> {
    const pending = (await this.api.list("v1/Pod", "", PENDING)) as Pod[];
    if (pending.length === 0) return this.api.waitForAny("v1/Pod", PENDING);
    await Promise.allSettled(
      pending.map(async (pod) => {
        const { namespace = "", name, uid, deletionTimestamp } = pod.metadata;
        if (deletionTimestamp || !(await this.starts(pod))) return;
        const now = new Date().toISOString();
        const conditions = [{ type: "Ready", status: "True", lastTransitionTime: now }];
        const status = { phase: "Running", startTime: now, conditions };
        await this.api.patch("v1/Pod", namespace, `${name}/status`, { metadata: { uid }, status }, "kubelet");
      }),
    );
  }
}
