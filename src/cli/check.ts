import { resolve, sep } from "node:path";
import { Command } from "commander";
import { knownAnnotations } from "../converge/annotations.ts";
import { count } from "../formats/text.ts";
import { checkFiles } from "../inspect/check.ts";
import type { Finding } from "../inspect/finding.ts";
import { findManifestFiles } from "../manifests/files.ts";
import { features, loadInspectors } from "../operator/features.ts";
import { outputOption, repeated } from "./flags.ts";
import { examples, EXIT, note, print, printJson, styleText } from "./terminal.ts";

interface Options {
  output: "text" | "json" | "github";
  exclude?: string[];
  cert?: string[];
  strict?: true;
}

export const command = (): Command =>
  new Command("check")
    .summary("find mistakes in manifests, with no cluster and no key")
    .description(
      "Look through YAML and JSON files for plaintext Secrets, damaged or moved ciphertexts, what the API server " +
        "or the operator would refuse, misspelt annotations, faulty SOPS files and age identities. It needs no " +
        "cluster and no key. With an age identity, it also verifies the MAC of SOPS files.",
    )
    .argument("<path...>", "files and folders, or - for standard input")
    .addOption(outputOption("text", "json", "github"))
    .option("--exclude <path>", "leave out a file or a folder; may be repeated", repeated)
    .option("--cert <file>", "the cluster's sealing certificates, as a file or a URL; may be repeated", repeated)
    .option("--strict", "fail on warnings too")
    .addHelpText(
      "after",
      examples(
        "sealwright check .",
        "sealwright check -o github clusters/",
        "kustomize build overlays/prod | sealwright check -",
      ),
    )
    .action(run);

async function run(paths: string[], { output, exclude = [], cert = [], strict }: Options): Promise<void> {
  const isExcluded = (file: string): boolean =>
    exclude.some((path) => (resolve(file) + sep).startsWith(resolve(path) + sep));
  const files = (await findManifestFiles(paths, { keyFiles: true })).filter((file) => !isExcluded(file));
  const sealingKeys = cert.length > 0 ? await (await import("./sealing/certificate.ts")).loadPublicKeys(cert) : [];
  const findings = await checkFiles(files, { ...(await knowledgeOfFeatures()), sealingKeys, isExcluded });
  const errors = findings.filter(({ severity }) => severity === "error").length;

  if (output === "json") printJson({ files: files.length, findings });
  else {
    for (const finding of findings) print(output === "github" ? asAnnotation(finding) : asText(finding));
    note(
      `Checked ${count(files.length, "file")}: ${count(errors, "error")}, ${count(findings.length - errors, "warning")}.`,
    );
  }
  if ((strict ? findings.length : errors) > 0) process.exitCode = EXIT.failed;
}

export const knowledgeOfFeatures = async () => ({
  inspectors: await loadInspectors(),
  definitions: (await Promise.all(features.map((feature) => feature.definitions()))).flat(),
  annotations: knownAnnotations(features),
});

const asText = ({ file, line, severity, rule, message }: Finding): string =>
  `${file}:${line}: ${styleText(severity === "error" ? "red" : "yellow", severity)}: ${message} ${styleText("dim", `[${rule}]`)}`;

/** A workflow command of GitHub Actions. */
function asAnnotation({ file, line, severity, rule, message }: Finding): string {
  const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  return `::${severity} file=${escape(file, /[%\r\n:,]/g)},line=${line},title=${rule}::${escape(message, /[%\r\n]/g)}`;
}
