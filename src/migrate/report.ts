// From what a cluster has to what is left to do. Nothing is stored between runs.
import { ExternalObjects } from "./external.ts";
import type { Finding } from "./finding.ts";
import { findObstacles } from "./findings.ts";
import { cleanUp, handOver, untilStopped, waitingFeatures } from "./handover.ts";
import { followsGit } from "./installers.ts";
import { presenceOf, type Inventory, type Presence } from "./inventory.ts";
import { redirect } from "./kubeseal.ts";
import { preview } from "./preview.ts";
import { stopReloader } from "./reloader.ts";
import { backUp, detach, findRisks, keep } from "./safeguards.ts";
import { split } from "./split.ts";
import { nameOf, type MigrationStep } from "./step.ts";
import { install, isInstalled, remove, stop, upgrade } from "./switchover.ts";
import { chartValues, type ChartValues } from "./values.ts";

export interface Report {
  tools: {
    name: string;
    feature: string;
    state: "running" | "stopped" | "removed";
    controllers: string[];
    installers: string[];
    objects: number;
  }[];
  findings: Finding[];
  steps: MigrationStep[];
  values: ChartValues;
  /** What does not work until Sealwright's CRDs are in place. */
  afterHandover: string[];
}

/** @param invocation the command line that gives this report, for the steps to repeat. */
export async function reportOn(inventory: Inventory, invocation: string): Promise<Report> {
  const external = new ExternalObjects(inventory);
  const found = inventory.moving.filter((presence) => presence.found);
  const eso = presenceOf(inventory, "external");
  const shared = eso?.found && external.isSplit ? eso : undefined;
  const leaving = found.filter((presence) => presence !== shared);
  const { values, gaps } = chartValues(inventory, external);
  const installed = isInstalled(inventory, values);

  const steps: MigrationStep[] = [];
  const after = (...ids: MigrationStep["id"][]) =>
    steps.flatMap(({ id, state }, index) => (ids.includes(id) && state !== "done" ? `step ${index + 1}` : []));
  if (found.length > 0) steps.push(...backUp(inventory, installed));
  steps.push(...keep(inventory, await findRisks(inventory, external)), ...detach(inventory));
  const splitting = shared && split(shared, external);
  const storeClass = splitting?.state === "due" ? external.oldClass : undefined;
  if (found.length > 0) steps.push(preview(inventory, values, { installed, invocation, storeClass }));
  if (splitting) steps.push(splitting);
  const stoppingFirst = leaving.filter(({ tool }) => tool.feature !== "restart");
  steps.push(...stop(stoppingFirst, installed ? undefined : `${invocation} -o values`));
  if (found.length > 0) steps.push(install(inventory, installed, gaps, after("split", "stop")));
  steps.push(...stopReloader(inventory, after("install")));
  const sealedInGit = presenceOf(inventory, "sealed")?.installers.some(followsGit) ?? false;
  steps.push(...redirect(inventory, sealedInGit, after("install")));
  if (eso && !external.isSplit) steps.push(...cleanUp(inventory, eso));
  steps.push(...handOver(inventory, leaving));
  const isSafe = after("keep", "detach").length === 0;
  steps.push(
    ...remove(inventory, leaving, after("keep", "detach", "stop", "install", "stop-reloader", "clean-up"), isSafe),
  );
  steps.push(...upgrade(inventory, leaving, after("install", "hand-over", "remove")));
  return {
    tools: found.map(describe),
    findings: findObstacles(inventory, external),
    steps,
    values,
    afterHandover: waitingFeatures(found),
  };
}

function describe(presence: Presence): Report["tools"][number] {
  const { tool, controllers, workloads, installers, objects } = presence;
  return {
    name: tool.title,
    feature: tool.feature,
    state:
      untilStopped(presence).length > 0 ? "running" : workloads.length + installers.length > 0 ? "stopped" : "removed",
    controllers: controllers.map(({ workload }) => nameOf(workload)),
    installers: installers.map(({ id }) => id),
    objects: objects.length,
  };
}
