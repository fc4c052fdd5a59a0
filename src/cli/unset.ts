import { Command } from "commander";
import { editFile } from "../manifests/write.ts";
import { patchFor, SealedFile } from "./sealing/sealed-file.ts";
import { examples, note } from "./terminal.ts";

export const command = (): Command =>
  new Command("unset")
    .summary("remove one value from a SealedSecret's file")
    .description("Remove one value, and its hint, from a SealedSecret's file. It needs no cluster and no key.")
    .argument("<file>", "the file that holds the SealedSecret")
    .argument("<key>", "the key to remove")
    .option("--name <name>", "which SealedSecret, if the file holds several")
    .option("-n, --namespace <name>", "which one, if several have that name")
    .addHelpText("after", examples("sealwright unset db.yaml old-password"))
    .action(run);

async function run(
  path: string,
  key: string,
  { name, namespace }: { name?: string; namespace?: string },
): Promise<void> {
  await editFile(path, (source) => {
    const file = SealedFile.from(source);
    const object = file.choose(name, namespace);
    if (!object.ciphertexts.has(key)) {
      const keys = [...object.ciphertexts.keys()].join(", ") || "none";
      throw object.manifest.error(["spec", "encryptedData"], `${object.name} has no key ${key}. It has: ${keys}`);
    }
    const patch = patchFor(object, { ciphertexts: new Map(), hints: new Map() }, { remove: [key], addHints: false });
    return file.edited(new Map([[object, patch]]));
  });
  note(`Removed ${key} from ${path}`);
}
