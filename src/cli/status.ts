import { Option, type Command } from "commander";
import { count } from "../formats/text.ts";
import { STATES, type Health } from "../inspect/health.ts";
import type { Inspector } from "../inspect/inspector.ts";
import { dependencyRows, flowsOf, secretRows, unusedFlows } from "../inspect/overview.ts";
import type { DependencyRow, SecretRow } from "../inspect/overview.ts";
import { keyOf } from "../kube/objects.ts";
import type { Requirement } from "../kube/selector.ts";
import { features, loadInspectors } from "../operator/features.ts";
import { addConnectionFlags, currentNamespace, namespaceOption, openCluster } from "./connection.ts";
import { commaSeparated, GoStyleCommand, outputOption, someOf } from "./flags.ts";
import { openReader } from "./installed.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { selectorOption } from "./selector.ts";
import { examples, EXIT, note, printJson, printTable, styleState, UsageError } from "./terminal.ts";

interface Options extends OperatorFlags {
  allNamespaces?: true;
  output: "table" | "wide" | "json";
  exitCode?: true;
  unused?: true;
  state?: Health["state"][];
  kind?: string[];
  features?: string[];
  selector?: Requirement[];
}

export function command(): Command {
  const names = features.map(({ name }) => name);
  const status = new GoStyleCommand("status")
    .description("show every managed Secret and each failing store or config, with its state and reason")
    .addOption(namespaceOption("the namespace to show; by default the kubeconfig's"))
    .option("-A, --all-namespaces", "show all namespaces")
    .addOption(someOf(new Option("--state <list>", "show only these states"), STATES))
    .option("--kind <list>", "show only these kinds, such as ExternalSecret or SecretStore", commaSeparated)
    .addOption(someOf(new Option("--features <list>", "show only the objects of these features"), names))
    .addOption(selectorOption("show only what has these labels, on the object or on its Secret"))
    .addOption(outputOption("table", "wide", "json"))
    .option("--exit-code", "exit with status 1 if anything that is shown is not Ready")
    .option("--unused", "show only the Secrets that no workload, ServiceAccount or Ingress names")
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(status)
    .addHelpText(
      "after",
      examples(
        "sealwright status -A",
        "sealwright status -A --state failed,pending -o wide",
        "sealwright status -n shop --features sealed -l team=web --exit-code",
      ),
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const all = await loadInspectors();
  const kinds = options.kind?.map((word) => kindNamed(word, all));
  const chosen = features.filter(({ name }) => options.features?.includes(name) ?? true);
  const inspectors = await Promise.all(chosen.map((feature) => feature.inspect()));
  const client = await openCluster(options);
  const home = await currentNamespace(options);
  const cluster = await openReader(client, options, home);
  const namespace = options.allNamespaces ? undefined : home;
  const query = { namespace, inspectors, states: options.state, kinds, labels: options.selector ?? [] };

  const flows = await flowsOf(cluster, query);
  const shown = options.unused ? await unusedFlows(cluster, flows, all) : flows;
  const [items, dependencies] = await Promise.all([
    secretRows(cluster, shown, query, options.output !== "table"),
    options.unused ? [] : dependencyRows(cluster, flows, query),
  ]);
  const isStuck = [...items, ...dependencies].some(({ state }) => state !== "Ready");
  if (isStuck && options.exitCode) process.exitCode = EXIT.failed;
  if (options.output === "json") printJson({ items, dependencies });
  else printRows(items, dependencies, namespace, options);
}

function kindNamed(word: string, inspectors: Inspector[]): string {
  const kinds = inspectors.flatMap(({ originKinds = [], dependencies }) => [
    ...originKinds,
    ...(dependencies?.kinds ?? []),
  ]);
  const kind = kinds.find((each) => each.toLowerCase() === word.trim().toLowerCase());
  if (!kind) throw new UsageError(`"${word}" is not a kind that status shows. Choose from ${kinds.join(", ")}`);
  return kind;
}

function printRows(
  items: SecretRow[],
  dependencies: DependencyRow[],
  only: string | undefined,
  options: Options,
): void {
  if (items.length + dependencies.length === 0) {
    const isFiltered = options.state ?? options.kind ?? options.features ?? options.selector;
    const subject = options.unused ? "unused Secrets" : "managed Secrets";
    const none = isFiltered ? "Nothing passes the filters" : `No ${subject}`;
    note(only ? `${none} in namespace "${only}". Try -A.` : `${none}.`);
    return;
  }
  const columns = (cells: string[]): string[] => cells.slice(only ? 1 : 0, options.output === "wide" ? undefined : -2);
  printTable(
    columns(["NAMESPACE", "NAME", "ORIGIN", "STATE", "REASON", "EXPIRES", "MESSAGE"]),
    [...dependencies.map(cellsOfDependency), ...items.map(cellsOf)].map(columns),
  );
  if (options.unused)
    note("\nPrograms that read Secrets from the API, such as stores, Flux and Gateways, cannot be seen.");
  const cause = dependencies.find(({ state }) => state !== "Ready");
  const stuck = items.find(({ state, name, namespace }) => state !== "Ready" && name && namespace);
  const next = cause ? `${keyOf(cause)} --kind ${cause.kind}` : stuck && keyOf(stuck);
  if (next) note(`\nFor the cause and the cure: sealwright explain ${next}`);
}

const cellsOfDependency = ({ namespace, kind, name, dependants, state, reason, message }: DependencyRow): string[] => [
  namespace ?? "-",
  `${kind.toLowerCase()}/${name}`,
  `used by ${count(dependants, "object")}`,
  styleState(state),
  state === "Ready" ? "" : reason,
  "",
  message,
];

function cellsOf({ namespace, kind, name, origin, state, reason, expires, message }: SecretRow): string[] {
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
