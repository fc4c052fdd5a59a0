import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Job, QueueingOptions } from "../../converge/controller.ts";
import type { Cache } from "../../kube/cache.ts";
import { parseKey } from "../../kube/objects.ts";
import type { Declared } from "./api/resources.ts";
import { providers } from "./providers/index.ts";

/** Our measure of store requests, and External Secrets Operator's metrics under their own names. */
export class Metrics {
  readonly #requests: Histogram;
  readonly #calls: Counter;
  readonly #syncs: Counter;
  readonly #failures: Counter;
  readonly #remade: Counter;

  constructor(private readonly registry: Registry) {
    const registers = [registry];
    const counter = (name: string, help: string, labelNames: string[]) =>
      new Counter({ name, help, labelNames, registers });
    this.#requests = new Histogram({
      name: "sealwright_store_request_duration_seconds",
      help: "Requests to secret stores.",
      labelNames: ["provider", "call", "result"],
      buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
      registers,
    });
    this.#calls = counter("externalsecret_provider_api_calls_count", "Requests to secret stores.", [
      "provider",
      "call",
      "status",
    ]);
    this.#syncs = counter("externalsecret_sync_calls_total", "Syncs of an ExternalSecret.", ["name", "namespace"]);
    this.#failures = counter("externalsecret_sync_calls_error", "Failed syncs of an ExternalSecret.", [
      "name",
      "namespace",
    ]);
    this.#remade = counter("sealwright_values_remade_total", "Created values that vanished and got a new value.", []);
  }

  countRemade(): void {
    this.#remade.inc();
  }

  /** A result with an HTTP `status` counts as an error from 400 up, except for 404, which is an answer. */
  async measure<Result>(provider: string, call: string, request: () => Promise<Result>): Promise<Result> {
    const end = this.#requests.startTimer();
    let result = "error";
    try {
      const reply = await request();
      const status = typeof reply === "object" && reply && "status" in reply ? Number(reply.status) : 200;
      if (status < 400 || status === 404) result = "success";
      return reply;
    } finally {
      end({ provider, call, result });
      const upstream = providers.get(provider)?.metricLabel?.(call) ?? provider;
      this.#calls.inc({ provider: upstream, call: call.replace(/^\w+:/, ""), status: result });
    }
  }

  countSync({ name, namespace }: Job, succeeded: boolean): void {
    this.#syncs.inc({ name, namespace });
    if (!succeeded) this.#failures.inc({ name, namespace });
  }

  /** Adds a kind's `_status_condition` and `_reconcile_duration`. An object's series go when it does. */
  instrument<T extends Declared>(cache: Cache<T>): QueueingOptions["onResult"] {
    const prefix = cache.resource.kind.toLowerCase();
    const registers = [this.registry];
    const served = new Set<string>();
    const duration = new Gauge({
      name: `${prefix}_reconcile_duration`,
      help: "The last turn, in nanoseconds.",
      labelNames: ["name", "namespace"],
      registers,
    });
    new Gauge({
      name: `${prefix}_status_condition`,
      help: "1 for the status that a condition has.",
      labelNames: ["name", "namespace", "condition", "status"],
      registers,
      collect() {
        this.reset();
        for (const key of served) {
          const place = parseKey(key);
          for (const { type, status } of cache.get(place)?.status?.conditions ?? []) {
            for (const each of ["True", "False"])
              this.set({ ...place, condition: type, status: each }, Number(each === status));
          }
        }
      },
    });
    return ({ key, name, namespace }, { state }, tookMs) => {
      if (state === "gone" || state === "skipped") {
        served.delete(key);
        for (const metric of prefix === "externalsecret" ? [duration, this.#syncs, this.#failures] : [duration])
          metric.remove({ name, namespace });
      } else {
        served.add(key);
        duration.set({ name, namespace }, Math.round(tookMs * 1e6));
      }
    };
  }
}
