import { Option, type Command } from "commander";
import { count } from "../formats/text.ts";
import type { Client } from "../kube/client.ts";
import { addConnectionFlags, duration, namespaceOption, openCluster } from "./connection.ts";
import { GoStyleCommand, oneOf } from "./flags.ts";
import { findNamed, findSelected, KINDS, obstacleTo, titleOf, type Selection } from "./refreshing/subjects.ts";
import { syncAll } from "./refreshing/sync.ts";
import { selectorOption } from "./selector.ts";
import { examples, fail, note, print, showProgress, UsageError } from "./terminal.ts";

interface Options extends Selection {
  regenerate?: true;
  timeout?: number;
}

export function command(): Command {
  const refresh = new GoStyleCommand("refresh")
    .summary("sync ExternalSecrets and PushSecrets now, and wait for the results")
    .description(
      "Sync ExternalSecrets and PushSecrets now, and wait for the results. An object that you name has its generated " +
        "values made anew. With -A, -l or --store, an object that has a generator is skipped.",
    )
    .argument("[namespace/name]", "the object, or the bare name of a cluster-wide one")
    .addOption(namespaceOption("the namespace, for a bare name, -l or --store"))
    .option("-A, --all-namespaces", "refresh the objects of all namespaces")
    .addOption(selectorOption("refresh the objects that have these labels"))
    .option("--store <name>", "refresh the objects that use this store: NAME, KIND/NAME or NAMESPACE/NAME")
    .option("--regenerate", "with -A, -l or --store, also make generated values anew")
    .addOption(
      oneOf(
        new Option("--kind <kind>", "refresh only this kind"),
        KINDS.map(({ kind }) => kind.toLowerCase()),
      ),
    )
    .option("--timeout <duration>", "how long to wait for the next result (default: 1m)", duration);
  return addConnectionFlags(refresh)
    .addHelpText(
      "after",
      examples(
        "sealwright refresh shop/db",
        "sealwright refresh registry --kind ClusterExternalSecret",
        "sealwright refresh -A --store vault",
      ),
    )
    .action(run);
}

async function run(argument: string | undefined, options: Options): Promise<void> {
  const selects = (options.allNamespaces ?? options.selector ?? options.store) !== undefined;
  if (selects === (argument !== undefined))
    throw new UsageError("name one object, or else select many with -A, -l or --store");
  const client = await openCluster(options);
  await (argument === undefined ? refreshSelected(client, options) : refreshNamed(client, argument, options));
}

async function refreshNamed(client: Client, argument: string, options: Options): Promise<void> {
  const subjects = (await findNamed(client, argument, options)).filter((subject) => {
    const obstacle = obstacleTo(subject, { regenerate: true });
    if (obstacle) fail(`${titleOf(subject)} is not refreshed: ${obstacle}`);
    return !obstacle;
  });
  for await (const { isSynced, line } of syncAll(client, subjects, options.timeout)) (isSynced ? print : fail)(line);
}

async function refreshSelected(client: Client, options: Options): Promise<void> {
  const selected = await findSelected(client, options);
  const subjects = selected.filter((subject) => {
    const obstacle = obstacleTo(subject, options);
    if (obstacle) note(`${titleOf(subject)} is skipped: ${obstacle}`);
    return !obstacle;
  });
  let [synced, failed] = [0, 0];
  const progress = () => showProgress(`Refreshing: ${synced + failed} of ${count(subjects.length, "object")} done.`);
  if (subjects.length > 0) progress();
  for await (const { isSynced, line } of syncAll(client, subjects, options.timeout)) {
    (isSynced ? print : fail)(line);
    if (isSynced) synced++;
    else failed++;
    progress();
  }
  const skipped = selected.length - subjects.length;
  note(`Refreshed ${synced} of ${count(selected.length, "object")}: ${failed} failed, ${skipped} skipped.`);
}
