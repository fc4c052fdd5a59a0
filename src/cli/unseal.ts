import { Option, type Command } from "commander";
import { InputError } from "../manifests/error.ts";
import { replaceFile } from "../manifests/write.ts";
import { printDocuments, type Format } from "../manifests/print.ts";
import { namespaceOption } from "./connection.ts";
import { GoStyleCommand, oneOf } from "./flags.ts";
import { backupOption, identityOption, keyWrapOption } from "./sealing/flags.ts";
import { recoverSecrets, type RecoveryFlags } from "./sealing/recovery.ts";
import { SealedFile } from "./sealing/sealed-file.ts";
import { examples, printData } from "./terminal.ts";

interface Options extends RecoveryFlags {
  format: Format;
  key?: string;
  write?: string;
}

export const command = (): Command =>
  new GoStyleCommand("unseal")
    .summary("open SealedSecrets with a key backup, with no cluster")
    .description("Print the Secrets that a file's SealedSecrets would become, using a key backup and no cluster.")
    .argument("[file]", "the file to open; by default standard input")
    .addOption(backupOption().makeOptionMandatory())
    .addOption(identityOption())
    .addOption(keyWrapOption())
    .addOption(namespaceOption("the namespace, if the file does not show it"))
    .addOption(oneOf(new Option("-o, --format <format>", "the output's format").default("yaml"), ["yaml", "json"]))
    .option("--key <key>", "print only the bytes of this value")
    .option("-w, --write <file>", "write this file, with mode 0600, not standard output")
    .addHelpText(
      "after",
      examples(
        "sealwright unseal db.yaml --backup keys.yaml",
        "sealwright unseal db.yaml --backup keys.age --identity me.txt --key password",
      ),
    )
    .action(run);

async function run(path: string | undefined, options: Options): Promise<void> {
  const file = await SealedFile.read(path ?? "-");
  const secrets = await recoverSecrets(file, options);
  const valueOf = (key: string): Buffer => {
    const [value, ...others] = secrets.flatMap(({ data }) => (Object.hasOwn(data, key) ? (data[key] ?? []) : []));
    if (value !== undefined && others.length === 0) return Buffer.from(value, "base64");
    throw new InputError(
      file.source.name,
      undefined,
      `${value === undefined ? "no" : "more than one"} Secret in it has the key ${key}`,
    );
  };
  const content = options.key === undefined ? printDocuments(secrets, options.format) : valueOf(options.key);
  if (options.write) await replaceFile(options.write, content, 0o600);
  else await printData(content);
}
