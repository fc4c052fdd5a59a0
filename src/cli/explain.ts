import { Option, type Command } from "commander";
import type { TargetKind } from "../converge/target.ts";
import { traceDependants } from "../inspect/dependants.ts";
import { traceLineage, type Lineage } from "../inspect/lineage.ts";
import { keyOf } from "../kube/objects.ts";
import { loadInspectors } from "../operator/features.ts";
import { addConnectionFlags, namespaceOption, objectName, openCluster } from "./connection.ts";
import { asGraph, drawMermaid, drawText, stepsOf, titleOf } from "./draw.ts";
import { GoStyleCommand, oneOf, outputOption } from "./flags.ts";
import { openReader } from "./installed.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { examples, note, print, printJson, printLines, styleText } from "./terminal.ts";

interface Options extends OperatorFlags {
  kind?: string;
  output: "text" | "mermaid" | "json";
}

const TARGETS: TargetKind[] = ["Secret", "ConfigMap"];
const STORES = ["SecretStore", "ClusterSecretStore", "SecretEncryptionConfig"];

export function command(): Command {
  const explain = new GoStyleCommand("explain")
    .summary("show where a Secret comes from, where it goes, and what is stuck")
    .description(
      "Draw a Secret's way from its key or store to every mirror and workload, with the reason for each namespace " +
        "that has no mirror, and the next step for whatever is stuck. For a store or a config, list what depends on " +
        "it. No value is shown.",
    )
    .argument("<namespace/name>", "a Secret, a mirror, the object that makes one, a store or a config")
    .addOption(namespaceOption("the namespace, for a bare name"))
    .addOption(
      oneOf(
        new Option("--kind <kind>", "which, if several kinds share the name"),
        [...TARGETS, ...STORES].map((kind) => kind.toLowerCase()),
      ),
    )
    .addOption(outputOption("text", "mermaid", "json"))
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(explain)
    .addHelpText(
      "after",
      examples(
        "sealwright explain shop/db",
        "sealwright explain shop/db -o mermaid",
        "sealwright explain vault --kind ClusterSecretStore",
      ),
    )
    .action(run);
}

async function run(argument: string, options: Options): Promise<void> {
  const asked = await objectName(argument, options);
  const cluster = await openReader(await openCluster(options), options, asked.namespace);
  const inspectors = await loadInspectors();
  const isAsked = (kind: string): boolean => !options.kind || kind.toLowerCase() === options.kind;
  let lineage: Lineage | undefined;
  for (const kind of TARGETS.filter(isAsked)) lineage ??= await traceLineage(cluster, inspectors, { kind, ...asked });
  // A store often has the name of the Secret that holds its token.
  if (!lineage || lineage.isUnmanaged) {
    const stores = await traceDependants(cluster, inspectors, STORES.filter(isAsked), asked);
    if (lineage) for (const { kind } of stores) note(`A ${kind} has this name too. To see it, add: --kind ${kind}`);
    else if (stores.length > 0) lineage = { roots: stores, absences: [] };
  }
  if (!lineage) throw new Error(`nothing is named ${keyOf(asked)}, and nothing makes it. See: sealwright status -A`);

  const { roots, absences } = lineage;
  if (options.output === "json") printJson({ ...asGraph(roots), absences });
  else if (options.output === "mermaid") printLines(drawMermaid(roots));
  else {
    printLines(drawText(roots));
    const steps = stepsOf(roots);
    if (lineage.isUnmanaged) print("\nSealwright does not make, mirror or push it.");
    const stuck = steps.filter(({ message }) => message);
    if (stuck.length > 0) printLines(["", styleText("bold", "Next steps")]);
    for (const step of stuck) print(`  ${titleOf(step)}: ${step.message ?? ""}`);
  }
}
