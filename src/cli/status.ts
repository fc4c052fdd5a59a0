import type { Command } from "commander";
import type { TargetName } from "../converge/target.ts";
import { inBatches } from "../inspect/cluster-reader.ts";
import { expiryTimeOf } from "../inspect/expiry.ts";
import type { Health } from "../inspect/health.ts";
import type { Flow } from "../inspect/inspector.ts";
import { unusedAmong } from "../inspect/unused.ts";
import { keyOf } from "../kube/objects.ts";
import { loadInspectors } from "../operator/features.ts";
import { addConnectionFlags, currentNamespace, namespaceOption, openCluster } from "./connection.ts";
import { GoStyleCommand, outputOption } from "./flags.ts";
import { openReader } from "./installed.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { examples, EXIT, note, printJson, printTable, styleState } from "./terminal.ts";

interface Options extends OperatorFlags {
  allNamespaces?: true;
  output: "table" | "wide" | "json";
  exitCode?: true;
  unused?: true;
}

type Row = TargetName & Pick<Flow, "origin"> & Health & { expires?: string | undefined };

export function command(): Command {
  const status = new GoStyleCommand("status")
    .description("show every managed Secret, with its origin, state and reason")
    .addOption(namespaceOption("the namespace to show; by default the kubeconfig's"))
    .option("-A, --all-namespaces", "show all namespaces")
    .addOption(outputOption("table", "wide", "json"))
    .option("--exit-code", "exit with status 1 if anything is not Ready")
    .option("--unused", "show only the Secrets that no workload, ServiceAccount or Ingress names")
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(status)
    .addHelpText("after", examples("sealwright status -A", "sealwright status -n shop -o wide"))
    .action(run);
}

async function run(options: Options): Promise<void> {
  const client = await openCluster(options);
  const home = await currentNamespace(options);
  const cluster = await openReader(client, options, home);
  const only = options.allNamespaces ? undefined : home;
  // A Secret is also in use through its mirrors in other namespaces.
  const scope = options.unused ? undefined : only;
  const flows = (
    await Promise.all((await loadInspectors()).map((inspector) => inspector.flows(cluster, scope)))
  ).flat();
  const here = flows.filter(({ target }) => only === undefined || target.namespace === only);
  const shown = options.unused ? await unusedAmong(cluster, here, flows) : here;
  const rows: Row[] = await inBatches(shown, async (flow) => ({
    ...flow.target,
    origin: flow.origin,
    ...(await flow.health()),
    expires: options.output === "table" ? undefined : await expiryTimeOf(cluster, flow.target),
  }));
  const rank = ({ origin }: Row) => Number(origin.relation === "mirrored");
  rows.sort((a, b) => a.namespace.localeCompare(b.namespace) || a.name.localeCompare(b.name) || rank(a) - rank(b));

  const subject = options.unused ? "unused Secrets" : "managed Secrets";
  const stuck = rows.find(({ state }) => state !== "Ready");
  if (stuck && options.exitCode) process.exitCode = EXIT.failed;
  if (options.output === "json") printJson({ items: rows });
  else if (rows.length === 0) note(only ? `No ${subject} in namespace "${only}". Try -A.` : `No ${subject}.`);
  else {
    const columns = (cells: string[]): string[] =>
      cells.slice(only ? 1 : 0, options.output === "wide" ? undefined : -2);
    printTable(
      columns(["NAMESPACE", "NAME", "ORIGIN", "STATE", "REASON", "EXPIRES", "MESSAGE"]),
      rows.map(cellsOf).map(columns),
    );
    if (options.unused)
      note("\nPrograms that read Secrets from the API, such as stores, Flux and Gateways, cannot be seen.");
    if (stuck?.name && stuck.namespace) note(`\nFor the cause and the cure: sealwright explain ${keyOf(stuck)}`);
  }
}

function cellsOf({ namespace, kind, name, origin, state, reason, expires, message }: Row): string[] {
  const from = `${origin.kind}/${origin.name}`;
  const relation = { made: from, mirrored: `mirror of ${keyOf(origin) || "?"}`, pushed: `pushed by ${from}` }[
    origin.relation
  ];
  const shown = kind === "Secret" ? name : `${kind.toLowerCase()}/${name}`;
  return [
    namespace || "-",
    shown || "-",
    relation,
    styleState(state),
    state === "Ready" && !message ? "" : reason,
    expires ?? "",
    message,
  ];
}
