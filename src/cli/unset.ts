import { Command } from "commander";
import { editFile } from "../manifests/write.ts";
import { patchFor, SealedFile } from "./sealing/sealed-file.ts";
import { sopsCommandsFor } from "./sops/load.ts";
import { examples, note } from "./terminal.ts";

export const command = (): Command =>
  new Command("unset")
    .summary("remove one value from a SealedSecret's file or a SOPS file")
    .description(
      "Remove one value, and its hint, from a SealedSecret's file. It needs no cluster and no key. " +
        "A SOPS file needs one of its private keys.",
    )
    .argument("<file>", "the file that holds the SealedSecret, or a SOPS file")
    .argument("<key>", "the key to remove")
    .option("--name <name>", "which Secret, if the file holds several")
    .option("-n, --namespace <name>", "which one, if several have that name")
    .addHelpText("after", examples("sealwright unset db.yaml old-password"))
    .action(run);

async function run(
  path: string,
  key: string,
  { name, namespace }: { name?: string; namespace?: string },
): Promise<void> {
  await editFile(path, async (source) => {
    const sops = await sopsCommandsFor(source);
    if (sops) return sops.unset(source, key, { name, namespace });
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
