import { Option, type Command } from "commander";
import { InputError } from "../manifests/error.ts";
import { readSource } from "../manifests/files.ts";
import type { Source } from "../manifests/source.ts";
import { replaceFile } from "../manifests/write.ts";
import { printDocuments, type Format } from "../manifests/print.ts";
import { namespaceOption } from "./connection.ts";
import { GoStyleCommand, oneOf } from "./flags.ts";
import { backupOption, identityOption, keyWrapOption } from "./sealing/flags.ts";
import { recoverSecrets, type RecoveryFlags } from "./sealing/recovery.ts";
import { SealedFile } from "./sealing/sealed-file.ts";
import { sopsCommandsFor } from "./sops/load.ts";
import { examples, printData, UsageError } from "./terminal.ts";

interface Options extends Partial<RecoveryFlags> {
  name?: string;
  format: Format;
  key?: string;
  write?: string;
}

export const command = (): Command =>
  new GoStyleCommand("unseal")
    .summary("open SealedSecrets with a key backup, or a SOPS file, with no cluster")
    .description(
      "Print the Secrets that a file's SealedSecrets would become, using a key backup and no cluster. " +
        "A SOPS file needs one of its private keys, and no backup.",
    )
    .argument("[file]", "the file to open; by default standard input")
    .addOption(backupOption())
    .addOption(identityOption())
    .addOption(keyWrapOption())
    .addOption(namespaceOption("the namespace, if the file does not show it"))
    .addOption(oneOf(new Option("-o, --format <format>", "the output's format").default("yaml"), ["yaml", "json"]))
    .option("--key <key>", "print only the bytes of this value")
    .option("--name <name>", "in a SOPS file, open only this Secret")
    .option("-w, --write <file>", "write this file, with mode 0600, not standard output")
    .addHelpText(
      "after",
      examples(
        "sealwright unseal db.yaml --backup keys.yaml",
        "sealwright unseal db.yaml --backup keys.age --identity me.txt --key password",
      ),
    )
    .action(run);

const missingBackup = () => new UsageError("required option '--backup <file>' not specified");

/** The file's Secrets. Bytes, if `--key` is the path of a value in a SOPS file. */
async function open(source: Source, options: Options) {
  const sops = await sopsCommandsFor(source);
  if (sops) return sops.unseal(source, options);
  const { backup, name } = options;
  if (!backup) throw missingBackup();
  if (name) throw new UsageError("--name is only for SOPS files");
  return recoverSecrets(SealedFile.from(source), { ...options, backup });
}

async function run(path: string | undefined, options: Options): Promise<void> {
  if (!options.backup && !path && process.stdin.isTTY) throw missingBackup();
  const source = await readSource(path ?? "-");
  const opened = await open(source, options);
  const secrets = Buffer.isBuffer(opened) ? [] : opened;
  const valueOf = (key: string): Buffer => {
    if (Buffer.isBuffer(opened)) return opened;
    const [value, ...others] = secrets.flatMap(({ data }) => (Object.hasOwn(data, key) ? (data[key] ?? []) : []));
    if (value !== undefined && others.length === 0) return Buffer.from(value, "base64");
    throw new InputError(
      source.name,
      undefined,
      `${value === undefined ? "no" : "more than one"} Secret in it has the key ${key}`,
    );
  };
  const content = options.key === undefined ? printDocuments(secrets, options.format) : valueOf(options.key);
  if (options.write) await replaceFile(options.write, content, 0o600);
  else await printData(content);
}
