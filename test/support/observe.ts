import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./eventually.ts";

/** The sum of a metric's series whose labels contain the given text. */
export async function metric(operator, name, labels = "") {
  const lines = (await (await fetch(operator.metricsUrl)).text()).split("\n");
  return lines
    .filter((line) => (line.startsWith(`${name} `) || line.startsWith(`${name}{`)) && line.includes(labels))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** Waits until the operator's queues are empty and it has stopped taking successful turns. */
export const idle = (operator) =>
  eventually(async () => {
    const turns = () => metric(operator, "sealwright_reconciles_total", 'state="ready"');
    const before = await turns();
    await sleep(400);
    return (await metric(operator, "sealwright_queue_depth")) === 0 && (await turns()) === before;
  });

/** Flux's rule for a custom resource (kstatus): a missing observedGeneration or Ready condition counts as healthy. */
export const isHealthyToFlux = ({ metadata, status }) =>
  (status?.observedGeneration ?? metadata.generation) === metadata.generation &&
  (status?.conditions?.find(({ type }) => type === "Ready")?.status ?? "True") === "True";
