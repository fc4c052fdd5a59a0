import type { Command } from "commander";
import { HINTS } from "../features/sealed/hints.ts";
import { readBytes, readSource } from "../manifests/files.ts";
import { keyFault } from "../manifests/secret.ts";
import { editFile } from "../manifests/write.ts";
import { namespaceOption } from "./connection.ts";
import { GoStyleCommand } from "./flags.ts";
import { askHidden } from "./prompt.ts";
import { loadSealingCertificate } from "./sealing/certificate.ts";
import { addCertificateFlags, type CertificateFlags } from "./sealing/flags.ts";
import { labelForNewValues, patchFor, SealedFile } from "./sealing/sealed-file.ts";
import { sealNewValues } from "./sealing/sealer.ts";
import { withinLimit } from "./sealing/values.ts";
import { sopsCommandsFor } from "./sops/load.ts";
import { examples, note, UsageError, warn } from "./terminal.ts";

interface Options extends CertificateFlags {
  name?: string;
  fromFile?: string;
  allowEmpty?: true;
}

export function command(): Command {
  const set = new GoStyleCommand("set")
    .summary("add or change one value in a SealedSecret's file or a SOPS file")
    .description(
      "Add or change one value in a SealedSecret's file. The value is asked for without being shown, or read from a " +
        `pipe or a file. Nothing else in the file changes but the value's entry in ${HINTS}, if that is there. ` +
        "A SOPS file needs one of its private keys, and gets a new lastmodified and mac.",
    )
    .argument("<file>", "the file that holds the SealedSecret, or a SOPS file")
    .argument("<key>", "the key to set; in a SOPS file also a path, such as /db/password")
    .option("--from-file <file>", "take the value from this file")
    .option("--allow-empty", "accept an empty value")
    .option("--name <name>", "which Secret, if the file holds several")
    .addOption(namespaceOption("the namespace, if the file does not show it"));
  return addCertificateFlags(set)
    .addHelpText(
      "after",
      examples(
        "sealwright set db.yaml password",
        'printf %s "$TOKEN" | sealwright set api.yaml token',
        "sealwright set tls.yaml tls.key --from-file key.pem",
      ),
    )
    .action(run);
}

async function readValue(key: string, { fromFile, allowEmpty }: Options): Promise<Buffer> {
  const typed = !fromFile && process.stdin.isTTY;
  const value = typed ? Buffer.from(await askHidden(`Value of ${key}: `)) : await readBytes(fromFile ?? "-");
  if (value.length === 0 && !allowEmpty) throw new Error("the value is empty. If that is meant, pass --allow-empty");
  withinLimit(new Map([[key, value]]));
  return value;
}

async function run(path: string, key: string, options: Options): Promise<void> {
  const fault = keyFault(key);
  const isPath = /^\/[^=]*$/.test(key);
  if (fault && !isPath)
    throw new UsageError(key.includes("=") ? "give only the key. The value is asked for, or read from a pipe" : fault);
  const source = await readSource(path);
  const sops = await sopsCommandsFor(source);
  if (sops) return sops.set(source, key, options, () => readValue(key, options));
  if (fault) throw new UsageError(fault);
  // All that can fail does so before the user is asked for a value.
  const before = SealedFile.from(source).choose(options.name, options.namespace);
  const label = await labelForNewValues(before, options);
  const certificate = await loadSealingCertificate(options);

  const sealed = sealNewValues(new Map([[key, await readValue(key, options)]]), label, certificate);

  // The file may have been saved again while we waited for the value.
  let object = before;
  await editFile(path, (source) => {
    const file = SealedFile.from(source);
    object = file.choose(options.name, options.namespace);
    if (object.label !== before.label)
      throw object.refuse("its name, namespace or scope has just changed. Run this again");
    return file.edited(new Map([[object, patchFor(object, sealed, { addHints: false })]]));
  });
  note(`${object.ciphertexts.has(key) ? "Changed" : "Added"} ${key} in ${path}`);

  const strays = [...object.hints]
    .filter(([other, hint]) => other !== key && hint.label !== label)
    .map(([other]) => other);
  if (strays.length > 0) warn(`sealed for another name, namespace or scope, and still to be set: ${strays.join(", ")}`);
}
