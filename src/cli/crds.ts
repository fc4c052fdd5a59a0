import { Command } from "commander";
import { stringify } from "yaml";
import { specPolicies } from "../features/external/api/admission.ts";
import { messageOf } from "../formats/text.ts";
import { crdOf } from "../kube/crd.ts";
import { chosenFeatures } from "../operator/features.ts";
import { flags } from "../operator/flags.ts";
import { typePolicyOf } from "../operator/type-policy.ts";
import { examples, printText, UsageError } from "./terminal.ts";

export function command(): Command {
  return new Command("crds")
    .description("print the CustomResourceDefinitions as YAML")
    .option("--features <list>", "only those of these features")
    .option("--type-policy", "add admission policies that refuse a change of type under sealwright.dev/recreate: never")
    .option("--spec-policy", "add admission policies that refuse a faulty ExternalSecret, PushSecret or store")
    .addHelpText(
      "after",
      examples("sealwright crds | kubectl apply --server-side -f -", "sealwright crds --features=sealed"),
    )
    .action(async (options: { features?: string; typePolicy?: boolean; specPolicy?: boolean }) => {
      const selected = chosenFeatures(chosen(options.features));
      const definitions = (await Promise.all(selected.map((feature) => feature.definitions()))).flat();
      const policies = [
        ...(options.typePolicy ? definitions.flatMap(typePolicyOf) : []),
        ...(options.specPolicy && selected.some(({ name }) => name === "external") ? specPolicies : []),
      ];
      // kubectl reads YAML 1.1, in which an unquoted "on" or "y" is a boolean.
      const documents = [...definitions.map(crdOf), ...policies].map((object) =>
        stringify(object, { aliasDuplicateObjects: false, version: "1.1", lineWidth: 0 }),
      );
      printText(documents.map((document) => `---\n${document}`).join(""));
    });
}

function chosen(list = ""): readonly string[] {
  try {
    return flags.features.parse(list);
  } catch (error) {
    throw new UsageError(`--features is invalid. ${messageOf(error)}`);
  }
}
