import { Command } from "commander";
import { count } from "../formats/text.ts";
import { keyOf } from "../kube/objects.ts";
import type { Change } from "../operator/diff/changes.ts";
import type { Differences } from "../operator/diff/run.ts";
import { outputOption } from "./flags.ts";
import { addOperatorFlags, optionsOf } from "./operator-flags.ts";
import { examples, EXIT, note, printJson, printLines, showProgress, styleText } from "./terminal.ts";

interface Options {
  output: "text" | "json";
  controllerNamespace?: string;
}

const HARMLESS: Change["action"][] = ["update", "pause", "restart"];

export function command(): Command {
  const given = new Map<string, unknown>();
  const diff = new Command("diff")
    .summary("show what the operator would change, without writing anything")
    .description(
      "Run the operator once with these flags, as if every refresh were due, and list what it would create, change, " +
        "delete, push, restart or refuse. Nothing is written to the cluster or to a store, and no value is shown. " +
        "It exits with status 1 if any data or type would change, or any object would be refused.",
    )
    .addOption(outputOption("text", "json"))
    .option("--controller-namespace <name>", "the operator's namespace; by default POD_NAMESPACE, else kube-system")
    .addHelpText(
      "after",
      examples(
        "sealwright diff --key-namespace=sealed-secrets",
        "sealwright diff --features=external --namespaces=shop -o json",
      ),
    );
  return addOperatorFlags(diff, given).action((options: Options) => run(options, given));
}

async function run({ output, controllerNamespace }: Options, given: ReadonlyMap<string, unknown>): Promise<void> {
  const options = optionsOf(given);
  const { findDifferences } = await import("../operator/diff/run.ts");
  const namespace = controllerNamespace || process.env.POD_NAMESPACE || "kube-system";
  const differences = await findDifferences(options, namespace, (checked, total) =>
    showProgress(`Checked ${checked} of ${count(total, "object")}.`),
  );
  const differs = differences.changes.some(({ action }) => !HARMLESS.includes(action));
  if (differs) process.exitCode = EXIT.failed;
  if (output === "json") printJson(differences);
  else printDifferences(differences, differs);
}

function detailsOf({ keys, type, metadata = [], reason, message }: Change): string[] {
  const marked = (key: string) => (keys?.random.includes(key) ? `${key} (random)` : key);
  return [
    ...(type ? [`type: ${type.from ?? ""} -> ${type.to ?? ""}`] : []),
    ...(["added", "changed", "removed"] as const).flatMap((how) =>
      keys?.[how].length ? `${how}: ${keys[how].map(marked).join(", ")}` : [],
    ),
    ...(metadata.length > 0 ? [`metadata: ${metadata.join(", ")}`] : []),
    ...(message ? [!reason || reason === "NotRun" ? message : `${reason}: ${message}`] : []),
  ];
}

function printDifferences({ checked, changes, warnings }: Differences, differs: boolean): void {
  const item = (word: string, colour: "red" | "yellow" | "dim", title: string, details: string[]) =>
    printLines([styleText(colour, word.padEnd(9)) + title, ...details.map((detail) => " ".repeat(11) + detail)]);
  for (const change of changes) {
    const { action, kind, origin, place } = change;
    const colour = HARMLESS.includes(action) ? "dim" : /^(refuse|delete|remove)$/.test(action) ? "red" : "yellow";
    const title = [kind, keyOf(change), origin && `(from ${origin})`, place && `at ${place}`].filter(Boolean).join(" ");
    item(action, colour, title, detailsOf(change));
  }
  for (const { kind, reason, message, ...name } of warnings)
    item("warning", "dim", `${kind} ${keyOf(name)}`, [`${reason}: ${message}`]);
  const actions = [...new Set(changes.map(({ action }) => action))].sort();
  const counts = actions.map((action) => `${changes.filter((change) => change.action === action).length} to ${action}`);
  const verdict = differs ? "" : " No data would change, and nothing would be refused.";
  note(
    `${changes.length + warnings.length > 0 ? "\n" : ""}Checked ${[count(checked, "object"), counts.join(", ")].filter(Boolean).join(": ")}.${verdict}`,
  );
}
