import { InvalidArgumentError, type Command } from "commander";
import { addConnectionFlags, duration, namespaceOption } from "./connection.ts";
import { EnvOption, GoStyleCommand, outputOption, repeated } from "./flags.ts";
import { backUp } from "./keys/back-up.ts";
import { list } from "./keys/list.ts";
import { renew } from "./keys/renew.ts";
import { restore } from "./keys/restore.ts";
import { verify } from "./keys/verify.ts";
import { unwrap, wrap } from "./keys/wrap.ts";
import { controllerNamespaceOption, identityOption, keyWrapOption, operatorLinkOptions } from "./sealing/flags.ts";
import { examples } from "./terminal.ts";

const STORE_WRAPPED = "store keys wrapped by this KMS key or age recipient; may be repeated; by default the operator's";

export function command(): Command {
  const keys = new GoStyleCommand("keys").description("list, back up, restore, renew, verify and wrap sealing keys");
  const onCluster = (name: string, description: string, ...shown: string[]): Command =>
    addConnectionFlags(keys.command(name).description(description))
      .addOption(controllerNamespaceOption())
      .addOption(
        new EnvOption("--key-namespace <name>", "where the keys are; by default where the operator keeps them"),
      )
      .addOption(
        new EnvOption(
          "--key-prefix <prefix>",
          "the start of a key's name; by default the operator's, else sealed-secrets-key",
        ),
      )
      .addHelpText("after", examples(...shown));

  onCluster(
    "list",
    "show each key, its age, its backups, and how many of the cluster's values it opens",
    "sealwright keys list",
  )
    .addOption(keyWrapOption())
    .addOption(identityOption())
    .addOption(outputOption("table", "json"))
    .action(list);
  onCluster(
    "backup",
    "save every key, retired ones too, in a file of mode 0600",
    "sealwright keys backup keys.age --recipient age1…",
  )
    .argument("<file>", "the file to write, or - for standard output")
    .option("--recipient <age1…>", "encrypt to this age public key; may be repeated", repeated)
    .addOption(keyWrapOption())
    .addOption(identityOption())
    .option("--force", "replace the file if it exists")
    .action(backUp);
  const restoring = onCluster(
    "restore",
    "add the keys of a backup that the cluster lacks",
    "sealwright keys restore keys.age --identity me.txt",
  )
    .argument("<backup>", "a file from keys backup, or key Secrets or the backup's ConfigMap from kubectl")
    .addOption(keyWrapOption(STORE_WRAPPED))
    .addOption(identityOption())
    .option("--force", "replace a wrapped key that does not open, as after the loss of its KMS")
    .action(restore);
  for (const option of operatorLinkOptions()) restoring.addOption(option);
  onCluster(
    "renew",
    "make a new key to seal with; the old ones still decrypt",
    "sealwright keys renew && sealwright reseal .",
  )
    .option("--key-size <bits>", "the size of the key", keySize, 4096)
    .option("--key-ttl <duration>", "how long its certificate is valid (default: 87600h)", duration)
    .addOption(keyWrapOption(STORE_WRAPPED))
    .action(renew);
  onCluster(
    "verify",
    "check that a backup has the cluster's keys, or opens every SealedSecret of a tree",
    "sealwright keys verify keys.yaml",
    "sealwright keys verify keys.yaml clusters/prod",
  )
    .argument("<backup>", "a key backup, or PEM")
    .argument("[path...]", "files and folders, for which no cluster is needed")
    .addOption(identityOption())
    .addOption(keyWrapOption())
    .addOption(namespaceOption("the namespace of files that do not show theirs"))
    .addOption(outputOption("text", "json"))
    .action(verify);
  onCluster(
    "wrap",
    "store every key wrapped by a KMS, or move them to another",
    "sealwright keys wrap --key-wrap hashivault://sealing --key-wrap age1…",
  )
    .addOption(keyWrapOption(STORE_WRAPPED))
    .addOption(identityOption())
    .option("--force", "go on even if the operator's flags name none of these KMS keys")
    .action(wrap);
  onCluster("unwrap", "store every key in the clear, as Sealed Secrets needs it", "sealwright keys unwrap")
    .addOption(keyWrapOption())
    .addOption(identityOption())
    .action(unwrap);
  return keys.addHelpText("after", examples("sealwright keys list", "sealwright keys backup keys.yaml"));
}

function keySize(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 2048 || Number(text) > 8192)
    throw new InvalidArgumentError("Give 2048 to 8192.");
  return Number(text);
}
