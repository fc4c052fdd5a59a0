import { InvalidArgumentError, Option, type Command } from "commander";
import { flags as sealedFlags } from "../../features/sealed/flags.ts";
import { messageOf } from "../../formats/text.ts";
import { addConnectionFlags, type ConnectionFlags } from "../connection.ts";
import { EnvOption, repeated } from "../flags.ts";

export interface OperatorFlags extends ConnectionFlags {
  controllerNamespace: string;
  controllerName?: string | undefined;
  controllerUrl?: string | undefined;
}

export interface CertificateFlags extends OperatorFlags {
  cert?: string | undefined;
  fingerprint?: string | undefined;
}

export const controllerNamespaceOption = (): EnvOption =>
  new EnvOption("--controller-namespace <name>", "the operator's namespace")
    .default("kube-system")
    .argParser((value: string, earlier: string) => value || earlier);

export const operatorLinkOptions = (): EnvOption[] => [
  new EnvOption("--controller-name <name>", "the operator's Service, if it has neither usual name"),
  new EnvOption("--controller-url <url>", "reach the operator here, not through the API server"),
];

export const identityOption = (): EnvOption =>
  new EnvOption("--identity <file>", "the age identity that opens an encrypted backup, or a key wrapped for it");

export const keyWrapOption = (help = "a KMS key that opens wrapped keys; by default the one that each names"): Option =>
  new Option("--key-wrap <uri>", help).argParser((value: string, earlier: readonly string[] | undefined) => {
    try {
      return sealedFlags.keyWrap.parse(value, earlier);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });

export const backupOption = (): Option =>
  new Option("--backup <file>", "private keys: a key backup, or PEM; may be repeated").argParser(repeated);

/** The flags that say which key to seal with, and how to reach the operator. */
export function addCertificateFlags(command: Command): Command {
  const options = [
    new EnvOption("--cert <file|url>", "the certificate to seal with; by default the cluster's"),
    new EnvOption("--fingerprint <SHA256:…>", "refuse any key but this one"),
    controllerNamespaceOption(),
    ...operatorLinkOptions(),
  ];
  for (const option of options) command.addOption(option.helpGroup("Certificate:"));
  return addConnectionFlags(command);
}
