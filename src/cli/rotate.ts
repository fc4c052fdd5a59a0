import type { Command } from "commander";
import { parseDuration } from "../formats/duration.ts";
import { addConnectionFlags, duration, namespaceOption, objectName, openCluster } from "./connection.ts";
import { GoStyleCommand } from "./flags.ts";
import { openReader } from "./installed.ts";
import { Progress } from "./rotation/progress.ts";
import { followMirrors, followRevocation, followWorkloads, replaceValues } from "./rotation/stages.ts";
import { findSubject } from "./rotation/subject.ts";
import { controllerNamespaceOption, type OperatorFlags } from "./sealing/flags.ts";
import { examples, print } from "./terminal.ts";

interface Options extends OperatorFlags {
  timeout?: number;
}

/** Longer than a rollout and the usual grace together. */
const TIMEOUT = "15m";

export function command(): Command {
  const rotate = new GoStyleCommand("rotate")
    .summary("make a new value, and follow it until the old one is out of use")
    .description(
      "Replace an ExternalSecret's generated, leased or created values, and show each stage: the store, the Secret, " +
        "its mirrors, each workload and the revocation. It exits with 0 when all have moved, or names what holds it up.",
    )
    .argument("<namespace/name>", "an ExternalSecret, or its Secret")
    .addOption(namespaceOption("the namespace, for a bare name"))
    .option("--timeout <duration>", `how long to wait (default: ${TIMEOUT})`, duration)
    .addOption(controllerNamespaceOption());
  return addConnectionFlags(rotate)
    .addHelpText("after", examples("sealwright rotate shop/db", "sealwright rotate shop/db --timeout 1h"))
    .action(run);
}

async function run(argument: string, options: Options): Promise<void> {
  const asked = await objectName(argument, options);
  const client = await openCluster(options);
  const subject = await findSubject(client, asked);
  const cluster = await openReader(client, { ...options, output: "text" }, asked.namespace);
  const progress = new Progress(options.timeout ?? parseDuration(TIMEOUT) ?? 0);
  const rotation = { client, cluster, progress, subject };

  const change = await replaceValues(rotation);
  const places = await followMirrors(rotation, change);
  const unseen = await followWorkloads(rotation, change, places);
  const isRevoked = await followRevocation(rotation, change);
  // The operator revokes only what no Pod uses, so that settles it.
  if (unseen && !isRevoked) throw new Error(`the value was replaced, but ${unseen}`);
  print("The rotation is complete.");
}
