import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import manifest from "../../package.json" with { type: "json" };
import type { Controller, ControllerServices } from "../converge/controller.ts";
import type { Expiry } from "../converge/expiry.ts";
import { qualifiedName, type ObjectName } from "../kube/objects.ts";
import type { ReplacedToolDetector } from "./replaced-tool-detector.ts";
import type { Watches } from "./watches.ts";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];

interface Observed {
  controllers: readonly Controller[];
  leading: () => boolean;
  watches: Watches;
  replacedTools: ReplacedToolDetector;
  expiries: () => (Expiry & ObjectName)[];
}

/** The metrics that all features share. */
export function createMetrics({ controllers, leading, watches, replacedTools, expiries }: Observed) {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, labelNames: string[], fill: (metric: Gauge) => void) =>
    new Gauge({
      name: `sealwright_${name}`,
      help,
      labelNames,
      registers,
      collect() {
        this.reset();
        fill(this);
      },
    });
  const seconds = (name: string, help: string) =>
    new Histogram({ name: `sealwright_${name}_seconds`, help, labelNames: ["kind"], buckets: SECONDS, registers });

  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  gauge("build_info", "The running version.", ["version"], (metric) => metric.set({ version: manifest.version }, 1));
  gauge("leader", "1 on the replica that writes.", [], (metric) => metric.set(Number(leading())));
  gauge("crds_being_deleted", "Our CRDs that are being deleted.", [], (metric) =>
    metric.set(watches.crdsBeingDeleted().length),
  );
  gauge("watches_failing", "Watches that lack a right, or get no answer.", ["resource"], (metric) => {
    for (const { resource, failing } of watches.all) metric.inc({ resource: qualifiedName(resource) }, Number(failing));
  });
  gauge(
    "replaced_controller_last_write_timestamp_seconds",
    "When a replaced tool last wrote to an object that we serve.",
    ["tool"],
    (metric) => {
      for (const [tool, at] of replacedTools.lastWrites) metric.set({ tool: tool.name }, at / 1000);
    },
  );
  gauge("queue_depth", "Objects that are waiting for a turn. Only the leader reports it.", ["kind"], (metric) => {
    for (const { kind, queue } of leading() ? controllers : []) metric.inc({ kind }, queue.depth);
  });
  gauge(
    "objects",
    "Objects by the outcome of their last turn. Only the leader reports it.",
    ["kind", "state"],
    (metric) => {
      for (const controller of leading() ? controllers : []) {
        const counts = new Map(["ready", "failed", "skipped"].map((state) => [state, 0]));
        for (const [, state] of controller.states()) counts.set(state, (counts.get(state) ?? 0) + 1);
        for (const [state, count] of counts) metric.inc({ kind: controller.kind, state }, count);
      }
    },
  );
  for (const [metricName, field, help] of [
    ["secret_expiry_timestamp_seconds", "at", "When the first certificate, lease or token in a Secret ends."],
    ["secret_lifetime_seconds", "lifetime", "For how long that was granted."],
  ] as const)
    gauge(metricName, `${help} Only the leader reports it.`, ["namespace", "name"], (metric) => {
      for (const { namespace = "", name, ...expiry } of leading() ? expiries() : [])
        metric.set({ namespace, name }, expiry[field] / 1000);
    });
  const reconciles = new Counter({
    name: "sealwright_reconciles_total",
    help: "Turns of work, by outcome.",
    labelNames: ["kind", "state"],
    registers,
  });
  const took = seconds("reconcile_duration", "How long a turn took.");
  const waited = seconds("queue_wait", "How long an object waited for its turn.");

  const measure: ControllerServices["measure"] = (kind, waitedMs) => {
    waited.observe({ kind }, waitedMs / 1000);
    return (state, tookMs) => {
      reconciles.inc({ kind, state });
      took.observe({ kind }, tookMs / 1000);
    };
  };
  return { registry, measure };
}
