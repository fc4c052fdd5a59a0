import { InvalidArgumentError, type Command } from "commander";
import { count, messageOf, MultilineError } from "../formats/text.ts";
import type { Client } from "../kube/client.ts";
import type { Report } from "../migrate/report.ts";
import { dueActions, type Action } from "../migrate/step.ts";
import { TOOLS } from "../operator/replaced-tools.ts";
import { addConnectionFlags, openCluster, type ConnectionFlags } from "./connection.ts";
import { EnvOption, GoStyleCommand, outputOption } from "./flags.ts";
import { confirm } from "./prompt.ts";
import { examples, note, printJson, printText, UsageError, warn } from "./terminal.ts";

interface Options extends ConnectionFlags {
  apply?: true;
  yes?: true;
  features?: string[];
  release?: string;
  controllerNamespace?: string;
  output: "text" | "json" | "values";
}

const FEATURES: string[] = TOOLS.map(({ feature }) => feature);

function someFeatures(list: string): string[] {
  const names = list.split(",");
  if (names.every((name) => FEATURES.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${FEATURES.join(", ")}.`);
}

function releaseName(name: string): string {
  if (/^[a-z0-9]([-.a-z0-9]{0,51}[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError('Use up to 53 lower-case letters, digits, "-" and ".".');
}

export function command(): Command {
  const migrate = new GoStyleCommand("migrate")
    .summary(
      "plan the move from Sealed Secrets, External Secrets Operator and the other tools that Sealwright replaces",
    )
    .description(
      "Find the tools that Sealwright replaces, list what it could not serve, and print the steps and chart values " +
        "for this cluster. Without --apply it only reads. Run it again after each step.",
    )
    .option("--apply", "make the safe changes that are due, after asking")
    .option("--yes", "with --apply, do not ask")
    .option("--features <list>", `replace only the tools of these: ${FEATURES.join(", ")}`, someFeatures)
    .option("--release <name>", "Sealwright's Helm release; by default the installed one, else sealwright", releaseName)
    .addOption(
      new EnvOption(
        "--controller-namespace <name>",
        "its namespace; by default where it is installed, else Sealed Secrets', else kube-system",
      ),
    )
    .addOption(outputOption("text", "json", "values"));
  return addConnectionFlags(migrate)
    .addHelpText(
      "after",
      examples(
        "sealwright migrate",
        "sealwright migrate -o values > sealwright-values.yaml",
        "sealwright migrate --apply",
      ),
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  if (options.yes && !options.apply) throw new UsageError("--yes goes with --apply");
  const { printReport, valuesAsYaml } = await import("./migrate-output.ts");
  const client = await openCluster(options);
  if (options.output === "text" && (options.context || options.kubeconfig))
    warn("the printed kubectl, helm and sealwright commands act on your current context. Switch to this cluster first");
  let report = await readReport(client, options);
  if (options.apply && (await apply(client, report.steps.flatMap(dueActions), options)))
    report = await readReport(client, options);

  if (options.output === "values") printText(valuesAsYaml(report));
  else if (options.output === "text") printReport(report, invocationOf(options));
  else {
    const steps = report.steps.map((step) => ({
      ...step,
      actions: step.actions.map(({ description }) => description),
    }));
    printJson({ ...report, steps });
  }
}

async function readReport(client: Client, options: Options): Promise<Report> {
  const [{ takeInventory }, { reportOn }] = await Promise.all([
    import("../migrate/inventory.ts"),
    import("../migrate/report.ts"),
  ]);
  const { features = FEATURES, release, controllerNamespace } = options;
  const inventory = await takeInventory(client, { features, release, namespace: controllerNamespace || undefined });
  return reportOn(inventory, invocationOf(options));
}

function invocationOf({ kubeconfig, context, features, release, controllerNamespace }: Options): string {
  const given = {
    kubeconfig,
    context,
    features: features?.join(),
    release,
    "controller-namespace": controllerNamespace,
  };
  const flags = Object.entries(given).flatMap(([name, value]) => (value ? `--${name} ${value}` : []));
  return ["sealwright migrate", ...flags].join(" ");
}

/** Resolves with whether anything was changed. */
async function apply(client: Client, actions: Action[], { yes }: Options): Promise<boolean> {
  if (actions.length === 0) {
    note("There is nothing for --apply to do now.");
    note("");
    return false;
  }
  note(`On ${client.transport.credentials.server.host}, this will:`);
  for (const { description } of actions) note(`  ${description}`);
  if (!yes && !process.stdin.isTTY)
    throw new UsageError("there is no terminal to ask at, so nothing was changed. Add --yes");
  if (!yes && !(await confirm("Go on?"))) throw new Error("cancelled; nothing was changed");
  // A later change counts on the earlier ones, so the first failure ends the run.
  for (const action of actions) {
    await action.run(client).catch((error: unknown) => {
      throw new MultilineError([
        `failed to ${action.description}: ${messageOf(error)}`,
        "What came before it is done, and it is safe to run this again.",
      ]);
    });
  }
  note(`Made ${count(actions.length, "change")}.`);
  note("");
  return true;
}
