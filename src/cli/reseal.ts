import type { Command } from "commander";
import { count } from "../formats/text.ts";
import { InputError } from "../manifests/error.ts";
import { findManifestFiles } from "../manifests/files.ts";
import { editFile } from "../manifests/write.ts";
import { namespaceOption } from "./connection.ts";
import { GoStyleCommand } from "./flags.ts";
import { readPrivateKeys } from "./sealing/backup.ts";
import { loadSealingCertificate } from "./sealing/certificate.ts";
import {
  addCertificateFlags,
  backupOption,
  identityOption,
  keyWrapOption,
  type CertificateFlags,
} from "./sealing/flags.ts";
import { readSealedFiles } from "./sealing/repository.ts";
import { offlineResealer, operatorResealer, resealFile, type Resealer } from "./sealing/resealer.ts";
import { SealedFile } from "./sealing/sealed-file.ts";
import { examples, fail, note, UsageError } from "./terminal.ts";

interface Options extends CertificateFlags {
  backup?: string[];
  identity?: string;
  keyWrap?: string[];
  all?: true;
  dryRun?: true;
}

export function command(): Command {
  const reseal = new GoStyleCommand("reseal")
    .summary("move every SealedSecret of a tree to the newest key")
    .description(
      "Seal every SealedSecret under the paths again, changing only ciphertexts and hints. The operator does it with " +
        "its newest key, and no value reaches this machine. With --backup it is done here, for any certificate.",
    )
    .argument("<path...>", "files and folders")
    .addOption(backupOption())
    .addOption(identityOption())
    .addOption(keyWrapOption())
    .addOption(namespaceOption("the namespace of files that do not show theirs"))
    .option("--all", "also redo values whose hints say that they have this key")
    .option("--dry-run", "do everything but write the files");
  return addCertificateFlags(reseal)
    .addHelpText(
      "after",
      examples("sealwright reseal clusters/prod", "sealwright reseal . --backup old-keys.yaml --cert new-cluster.pem"),
    )
    .action(run);
}

async function resealerFor(options: Options): Promise<Resealer> {
  if (!options.backup) return operatorResealer(options);
  const keys = await readPrivateKeys(options.backup, options);
  return offlineResealer(keys, await loadSealingCertificate(options), options.namespace);
}

async function run(paths: string[], options: Options): Promise<void> {
  if (paths.includes("-")) throw new UsageError("reseal edits files. For a pipe, use: sealwright seal --re-encrypt");
  const { files, errors } = await readSealedFiles(await findManifestFiles(paths));
  errors.forEach(fail);
  if (files.length === 0) throw new Error(`no SealedSecret was found in ${paths.join(", ")}`);
  const resealer = await resealerFor(options);
  if (options.cert && !options.backup) await expectSameKey(resealer, options);

  const done = { values: 0, files: 0, failed: errors.length };
  for (const [index, file] of files.entries()) {
    const progress = `[${index + 1}/${files.length}] ${file.source.name}`;
    try {
      const reseal = (each: SealedFile) => resealFile(each, resealer, options.all ?? false);
      const { bytes, values } = await reseal(file);
      // The file may have been saved again since the tree was read.
      if (values > 0 && !options.dryRun)
        await editFile(file.source.name, async (source) =>
          source.text === file.source.text ? bytes : (await reseal(SealedFile.from(source))).bytes,
        );
      note(`${progress}: ${values > 0 ? count(values, "value") : "up to date"}`);
      done.values += values;
      done.files += Math.sign(values);
    } catch (error) {
      // One bad file does not stop the rest, but an operator that cannot be reached does.
      if (!(error instanceof InputError)) throw error;
      note(`${progress}: failed`);
      fail(error);
      done.failed++;
    }
  }
  const amount = `${count(done.values, "value")} in ${count(done.files, "file")}`;
  const failed = done.failed > 0 ? ` ${count(done.failed, "file")} failed, with no change.` : "";
  note(`${options.dryRun ? "Would reseal" : "Resealed"} ${amount} for ${resealer.certificate.fingerprint}.${failed}`);
}

async function expectSameKey({ certificate }: Resealer, options: Options): Promise<void> {
  if ((await loadSealingCertificate(options)).fingerprint === certificate.fingerprint) return;
  throw new UsageError(
    "the operator seals only with its newest key, which --cert is not. To seal for --cert, add --backup",
  );
}
