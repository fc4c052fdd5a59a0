import type { Command } from "commander";
import { CLUSTER_EXTERNAL_SECRETS, CLUSTER_PUSH_SECRETS } from "../features/external/api/resources.ts";
import { keyOf } from "../kube/objects.ts";
import { addConnectionFlags, currentNamespace, namespaceOption, openCluster } from "./connection.ts";
import { GoStyleCommand, outputOption } from "./flags.ts";
import { failed, healthOf, paintState, type Health, type Reporting } from "./reports/health.ts";
import { Mirrors } from "./reports/mirrors.ts";
import { findOrigins, parentOf } from "./reports/origins.ts";
import { inBatches, Survey } from "./reports/survey.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { examples, EXIT, note, printJson, printTable } from "./terminal.ts";

interface Options extends OperatorFlags {
  allNamespaces?: true;
  output: "table" | "wide" | "json";
  exitCode?: true;
}

interface Row extends Health {
  namespace: string;
  kind: string;
  name: string;
  origin: { kind: string; name: string; namespace?: string | undefined; relation: "made" | "mirrored" | "pushed" };
}

export function command(): Command {
  const status = new GoStyleCommand("status")
    .description("show every managed Secret, with its origin, state and reason")
    .addOption(namespaceOption("the namespace to show; by default the kubeconfig's"))
    .option("-A, --all-namespaces", "show all namespaces")
    .addOption(outputOption("table", "wide", "json"))
    .option("--exit-code", "exit with status 1 if anything is not Ready")
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(status)
    .addHelpText("after", examples("sealwright status -A", "sealwright status -n shop -o wide"))
    .action(run);
}

async function run(options: Options): Promise<void> {
  const client = await openCluster(options);
  const home = await currentNamespace(options);
  const survey = await Survey.open(client, home, options);
  const only = options.allNamespaces ? undefined : home;
  const found = await Promise.all([originRows(survey, only), mirrorRows(survey, only), fanOutRows(survey)]);
  const rows = found
    .flat()
    .filter(({ namespace }) => only === undefined || namespace === only)
    .sort((a, b) => a.namespace.localeCompare(b.namespace) || a.name.localeCompare(b.name));

  const stuck = rows.find(({ state }) => state !== "Ready");
  if (stuck && options.exitCode) process.exitCode = EXIT.failed;
  if (options.output === "json") printJson({ items: rows });
  else if (rows.length === 0) note(only ? `No managed Secrets in namespace "${only}". Try -A.` : "No managed Secrets.");
  else {
    const columns = (cells: string[]): string[] =>
      cells.slice(only ? 1 : 0, options.output === "wide" ? undefined : -1);
    printTable(columns(["NAMESPACE", "NAME", "ORIGIN", "STATE", "REASON", "MESSAGE"]), rows.map(cellsOf).map(columns));
    if (stuck?.name && stuck.namespace) note(`\nFor the cause and the cure: sealwright explain ${keyOf(stuck)}`);
  }
}

function cellsOf({ namespace, kind, name, origin, state, reason, message }: Row): string[] {
  const from = `${origin.kind}/${origin.name}`;
  const relation = { made: from, mirrored: `mirror of ${keyOf(origin) || "?"}`, pushed: `pushed by ${from}` }[
    origin.relation
  ];
  const shown = kind === "Secret" ? name : `${kind.toLowerCase()}/${name}`;
  return [
    namespace || "-",
    shown || "-",
    relation,
    paintState(state),
    state === "Ready" && !message ? "" : reason,
    message,
  ];
}

async function originRows(survey: Survey, only: string | undefined): Promise<Row[]> {
  return (await findOrigins(survey, only)).map(({ resource, object: { metadata }, secret, health }) => {
    const { kind, name } = parentOf(metadata) ?? { kind: resource.kind, name: metadata.name };
    const origin = { kind, name, relation: kind.endsWith("PushSecret") ? "pushed" : "made" } as const;
    return { namespace: metadata.namespace ?? "", kind: "Secret", name: secret, origin, ...health };
  });
}

async function mirrorRows(survey: Survey, only: string | undefined): Promise<Row[]> {
  const ofKind = async (kind: "Secret" | "ConfigMap"): Promise<Row[]> => {
    const mirrors = await Mirrors.of(survey, kind);
    const shown = mirrors.all.filter(({ target }) => only === undefined || target.namespace === only);
    return inBatches(shown, async (mirror) => ({
      ...mirror.target,
      origin: { kind, name: "", ...mirror.link?.source, relation: "mirrored" as const },
      ...(await mirrors.healthOf(mirror, false)),
    }));
  };
  return (await Promise.all([ofKind("Secret"), ofKind("ConfigMap")])).flat();
}

/** Where a cluster-wide object could not make its child. The children that it did make have rows of their own. */
async function fanOutRows(survey: Survey): Promise<Row[]> {
  const rows = [CLUSTER_EXTERNAL_SECRETS, CLUSTER_PUSH_SECRETS].map(async (resource) =>
    (await survey.list<Reporting>(resource)).items.flatMap((object) => {
      const relation = resource === CLUSTER_PUSH_SECRETS ? "pushed" : "made";
      const row = {
        kind: "Secret",
        name: "",
        origin: { kind: resource.kind, name: object.metadata.name, relation },
      } as const;
      const health = healthOf(object);
      const failures = object.status?.failedNamespaces?.map(({ namespace, reason = "" }) => ({
        namespace,
        ...failed({ reason: "Errored", message: reason }),
      }));
      return (failures ?? (health.state === "Ready" ? [] : [{ namespace: "", ...health }])).map((failure) => ({
        ...row,
        ...failure,
      }));
    }),
  );
  return (await Promise.all(rows)).flat();
}
