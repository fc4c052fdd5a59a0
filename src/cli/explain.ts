import { styleText } from "node:util";
import { Option, type Command } from "commander";
import type { TargetKind } from "../converge/target.ts";
import { traceLineage, type Lineage } from "../inspect/lineage.ts";
import { keyOf } from "../kube/objects.ts";
import { loadInspectors } from "../operator/features.ts";
import { addConnectionFlags, namespaceOption, objectName, openCluster } from "./connection.ts";
import { asGraph, drawMermaid, drawText, stepsOf, titleOf } from "./draw.ts";
import { GoStyleCommand, oneOf, outputOption } from "./flags.ts";
import { openReader } from "./installed.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { examples, print, printJson } from "./terminal.ts";

interface Options extends OperatorFlags {
  kind?: string;
  output: "text" | "mermaid" | "json";
}

const KINDS: TargetKind[] = ["Secret", "ConfigMap"];

export function command(): Command {
  const explain = new GoStyleCommand("explain")
    .summary("show where a Secret comes from, where it goes, and what is stuck")
    .description(
      "Draw a Secret's way from its key or store to every mirror and workload, with the reason for each namespace " +
        "that has no mirror, and the next step for whatever is stuck. No value is shown.",
    )
    .argument("<namespace/name>", "a Secret, a mirror, or the object that makes one")
    .addOption(namespaceOption("the namespace, for a bare name"))
    .addOption(
      oneOf(new Option("--kind <kind>", "which, if a Secret and a ConfigMap share the name"), ["secret", "configmap"]),
    )
    .addOption(outputOption("text", "mermaid", "json"))
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(explain)
    .addHelpText("after", examples("sealwright explain shop/db", "sealwright explain shop/db -o mermaid"))
    .action(run);
}

async function run(argument: string, options: Options): Promise<void> {
  const asked = await objectName(argument, options);
  const cluster = await openReader(await openCluster(options), options, asked.namespace);
  let lineage: Lineage | undefined;
  for (const kind of KINDS.filter((each) => !options.kind || each.toLowerCase() === options.kind)) {
    lineage ??= await traceLineage(cluster, await loadInspectors(), { kind, ...asked });
  }
  if (!lineage) throw new Error(`nothing is named ${keyOf(asked)}, and nothing makes it. See: sealwright status -A`);

  const { roots, absences } = lineage;
  if (options.output === "json") printJson({ ...asGraph(roots), absences });
  else if (options.output === "mermaid") print(drawMermaid(roots).join("\n"));
  else {
    print(drawText(roots).join("\n"));
    const steps = stepsOf(roots);
    if (lineage.isUnmanaged) print("\nSealwright does not make, mirror or push it.");
    const stuck = steps.filter(({ message }) => message);
    if (stuck.length > 0) print(styleText("bold", "\nNext steps"));
    for (const step of stuck) print(`  ${titleOf(step)}: ${step.message ?? ""}`);
  }
}
