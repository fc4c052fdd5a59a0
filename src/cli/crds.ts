import { Command } from "commander";
import { stringify } from "yaml";
import { crdOf } from "../kube/crd.ts";
import { features } from "../operator/features.ts";
import { flags } from "../operator/flags.ts";
import { examples, messageOf, UsageError } from "./terminal.ts";

export function command(): Command {
  return new Command("crds")
    .description("print the CustomResourceDefinitions as YAML")
    .option("--features <list>", "only those of these features")
    .addHelpText(
      "after",
      examples("sealwright crds | kubectl apply --server-side -f -", "sealwright crds --features=sealed"),
    )
    .action(async (options: { features?: string }) => {
      const names = chosen(options.features);
      const selected = features.filter(({ name }) => names.length === 0 || names.includes(name));
      const definitions = (await Promise.all(selected.map((feature) => feature.definitions()))).flat();
      // kubectl reads YAML 1.1, in which an unquoted "on" or "y" is a boolean.
      const documents = definitions.map((definition) =>
        stringify(crdOf(definition), { aliasDuplicateObjects: false, version: "1.1", lineWidth: 0 }),
      );
      process.stdout.write(documents.map((document) => `---\n${document}`).join(""));
    });
}

function chosen(list = ""): readonly string[] {
  try {
    return flags.features.parse(list);
  } catch (error) {
    throw new UsageError(`--features is invalid. ${messageOf(error)}`);
  }
}
