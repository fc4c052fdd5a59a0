import { Counter, Gauge } from "prom-client";
import type { Runtime } from "../../converge/runtime.ts";

/** `due` has not begun, and `waiting` cannot go on until someone acts. */
const STATES = ["due", "held", "rolling", "waiting", "stalled"] as const;
export type State = (typeof STATES)[number];

export class Metrics {
  /** The state of each workload's restart that has yet to begin, and of each that has begun. */
  readonly pending = new Map<string, State>();
  readonly begun = new Map<string, State>();
  readonly #total: Counter;
  readonly #byNamespace: Counter;

  constructor(runtime: Runtime) {
    const { pending, begun } = this;
    const registers = [runtime.metrics];
    // Reloader's names, which users' dashboards have.
    const name = "reloader_reload_executed_total";
    const help = "Restarts that were begun, or that could not be.";
    this.#total = new Counter({ name, help, labelNames: ["success"], registers });
    this.#byNamespace = new Counter({
      name: `${name}_by_namespace`,
      help,
      labelNames: ["success", "namespace"],
      registers,
    });
    for (const success of ["true", "false"]) this.#total.inc({ success }, 0);
    new Gauge({
      name: "sealwright_restarts",
      help: "Workloads whose restart has not ended, by state. Only the leader reports it.",
      labelNames: ["state"],
      registers,
      collect() {
        this.reset();
        if (!runtime.leading()) return;
        for (const state of STATES) this.set({ state }, 0);
        for (const state of [...pending.values(), ...begun.values()]) this.inc({ state });
      },
    });
  }

  countRestart(namespace: string, succeeded: boolean): void {
    const success = String(succeeded);
    this.#total.inc({ success });
    this.#byNamespace.inc({ success, namespace });
  }
}
