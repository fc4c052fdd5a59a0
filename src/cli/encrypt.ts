import { mkdir, readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { RECREATE } from "../converge/desired.ts";
import { ENCRYPTED_SECRETS } from "../features/encrypted/schema.ts";
import { apiVersionOf, keyOf } from "../kube/objects.ts";
import { InputError } from "../manifests/error.ts";
import { readBytes } from "../manifests/files.ts";
import { readManifests, type Manifest } from "../manifests/manifest.ts";
import { readSecret } from "../manifests/secret.ts";
import { refuseIfInput, replaceFile } from "../manifests/write.ts";
import { formatted, loadConfig, withEncryptionFlags, type EncryptionOptions } from "./encryption-config.ts";
import { examples, note, warn, printData } from "./terminal.ts";

interface Options extends EncryptionOptions {
  recursive?: boolean;
  outputDir?: string;
}

export function command(): Command {
  const encrypt = new Command("encrypt").description("turn Secrets into EncryptedSecrets, without a cluster");
  return withEncryptionFlags(encrypt, "the Secrets")
    .option("-R, --recursive", "read every file below the folder that -f names")
    .option("--output-dir <folder>", "write <folder>/<namespace>/<name>.<format> in place of standard output")
    .addHelpText(
      "after",
      examples(
        "sealwright encrypt -c config.yaml -f secret.yaml > encrypted.yaml",
        "sealwright encrypt -c config.yaml -R -f plain/ --output-dir manifests/",
        "kubectl get -n kube-system secretencryptionconfig default -o yaml | sealwright encrypt -c - -f secret.yaml",
      ),
    )
    .action(run);
}

/** A Secret may be in a file of any name, so only one that is not YAML or JSON and never mentions one is passed over. */
async function filesBelow(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(entry.name === ".git" ? [] : await filesBelow(path)));
    else if (!entry.isFile()) note(`skipped ${path}: not a regular file`);
    else if (/\.(ya?ml|json)$/i.test(path)) files.push(path);
    // UTF-16 puts a NUL beside each of these letters.
    else if (/kind\W+secret/i.test((await readBytes(path)).toString("latin1").replaceAll("\0", ""))) files.push(path);
    else note(`skipped ${path}: not a manifest`);
  }
  return files;
}

async function findSecrets({ filename, recursive }: Options): Promise<Manifest[]> {
  const isFolder = (await stat(filename).catch(() => undefined))?.isDirectory();
  if (isFolder && !recursive) throw new InputError(filename, undefined, "this is a folder. Add -R to read it");
  const secrets: Manifest[] = [];
  for (const file of isFolder ? await filesBelow(filename) : [filename]) {
    for (const manifest of await readManifests(file)) {
      if (manifest.kind.toLowerCase() === "secret") secrets.push(manifest);
      else note(`skipped the ${manifest.kind} at ${file}:${manifest.line()}`);
    }
  }
  if (secrets.length === 0) throw new InputError(filename, undefined, "there is no Secret in it");
  return secrets;
}

function read(manifest: Manifest, seen: Set<string>) {
  const { name = "", namespace, labels, annotations, immutable, type, data } = readSecret(manifest);
  // They become parts of a path.
  for (const [field, text] of Object.entries({ name, namespace: namespace ?? "default" })) {
    if (!/^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/.test(text))
      throw manifest.error(["metadata", field], `metadata.${field} needs lower-case letters, digits, "-" and "." only`);
  }
  const key = keyOf({ namespace, name });
  if (seen.has(key)) throw manifest.error(["metadata", "name"], `this is a second Secret named ${key}`);
  seen.add(key);

  const recreate = annotations.get(RECREATE);
  const lost = [...annotations.keys()].filter((other) => other !== RECREATE).map((other) => `the annotation ${other}`);
  if (immutable) lost.push("immutable");
  if (lost.length > 0) warn(`${key}: an EncryptedSecret has no place for ${lost.join(", ")}`);
  const metadata = {
    annotations: recreate === undefined ? undefined : { [RECREATE]: recreate },
    labels: labels.size > 0 ? Object.fromEntries(labels) : undefined,
    name,
    namespace,
  };
  return { metadata, type, data };
}

async function run(options: Options): Promise<void> {
  const { output, outputDir } = options;
  const config = await loadConfig(options);
  const seen = new Set<string>();
  const secrets = (await findSecrets(options)).map((manifest) => read(manifest, seen));
  const apiVersion = apiVersionOf(ENCRYPTED_SECRETS);
  const { kind } = ENCRYPTED_SECRETS;
  const items = [];
  for (const { metadata, type, data: values } of secrets) {
    const data = values.size > 0 ? await config.encryptAll(values) : undefined;
    items.push({ apiVersion, kind, metadata, type, encryptionConfigRef: { name: config.name }, data });
  }

  if (outputDir === undefined) {
    const result = items.length === 1 ? items[0] : { apiVersion, kind: `${kind}List`, metadata: {}, items };
    await printData(formatted(result, output));
    return;
  }
  const files = new Map(
    items.map((item) => [resolve(outputDir, item.metadata.namespace ?? "", `${item.metadata.name}.${output}`), item]),
  );
  for (const path of files.keys()) refuseIfInput(path);
  for (const [path, item] of files) {
    await mkdir(dirname(path), { recursive: true });
    await replaceFile(path, formatted(item, output));
    note(`wrote ${path}`);
  }
}
