import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./eventually.ts";

const scrape = async (operator) => (await (await fetch(operator.metricsUrl)).text()).split("\n");

function sumOf(lines, name, labels = "") {
  const family = name.replace(/_(count|sum)$/, "");
  if (!lines.some((line) => line.startsWith(`# TYPE ${name} `) || line.startsWith(`# TYPE ${family} `)))
    throw new Error(`the operator has no metric ${name}`);
  return lines
    .filter((line) => (line.startsWith(`${name} `) || line.startsWith(`${name}{`)) && line.includes(labels))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** The sum of a metric's series whose labels contain the given text. It throws if there is no such metric. */
export const metric = async (operator, name, labels?) => sumOf(await scrape(operator), name, labels);

/** Waits until nothing is queued or running. It looks twice, since a watch event may be on its way. */
export const idle = (operator) =>
  eventually(async () => {
    const before = await scrape(operator);
    await sleep(400);
    const after = await scrape(operator);
    const busy = (lines) =>
      sumOf(lines, "sealwright_queue_depth") > 0 ||
      sumOf(lines, "sealwright_queue_wait_seconds_count") > sumOf(lines, "sealwright_reconcile_duration_seconds_count");
    const succeeded = (lines) => sumOf(lines, "sealwright_reconciles_total", 'state="ready"');
    return !busy(after) && succeeded(after) === succeeded(before);
  });

/** Flux's rule for a custom resource (kstatus): a missing observedGeneration or Ready condition counts as healthy. */
export const isHealthyToFlux = ({ metadata, status }) =>
  (status?.observedGeneration ?? metadata.generation) === metadata.generation &&
  (status?.conditions?.find(({ type }) => type === "Ready")?.status ?? "True") === "True";
