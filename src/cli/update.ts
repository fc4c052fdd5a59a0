import { basename } from "node:path";
import { Command } from "commander";
import { ENCRYPTED_SECRETS } from "../features/encrypted/schema.ts";
import { editManifests } from "../manifests/edit.ts";
import { InputError } from "../manifests/error.ts";
import { readBytes, readSource } from "../manifests/files.ts";
import { parseManifests } from "../manifests/manifest.ts";
import { keyFault, MAX_SECRET_BYTES, sizeOf } from "../manifests/secret.ts";
import { formatted, loadConfig, withEncryptionFlags, type EncryptionOptions } from "./encryption-config.ts";
import { examples, UsageError, warn, printData } from "./terminal.ts";

interface Options extends EncryptionOptions {
  fromLiteral?: string[];
  fromFile?: string[];
}

export function command(): Command {
  const repeated = (text: string, earlier: string[] = []) => [...earlier, text];
  const update = new Command("update").description("print an EncryptedSecret with values added or replaced");
  return withEncryptionFlags(update, "the EncryptedSecret")
    .option("--from-literal <key=value>", `a value; one with a comma goes in double quotes, as '"key=a,b"'`, repeated)
    .option("--from-file <[key=]path>", "a file's content; the key is its name unless one is given", repeated)
    .addHelpText(
      "after",
      examples(
        "sealwright update -c config.yaml -f encrypted.yaml --from-literal user=admin --from-file tls.key > new.yaml",
      ),
    )
    .action(run);
}

/** secreter reads both flags as a line of CSV. No error quotes the text, which holds values. */
function fieldsOf(flag: string, line: string): string[] {
  const matches = [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^",]*)),/gy)];
  if (matches.map(([whole]) => whole).join("") !== `${line},`)
    throw new UsageError(`${flag} has a stray ". Put the whole key=value in double quotes, and double each one inside`);
  return matches.map(([, quoted, bare = ""]) => quoted?.replaceAll('""', '"') ?? bare);
}

async function readEntries({ fromFile = [], fromLiteral = [] }: Options): Promise<Map<string, Buffer>> {
  const values = new Map<string, Buffer>();
  const set = (flag: string, key: string, value: Buffer) => {
    const fault = keyFault(key);
    if (fault) throw new UsageError(`${flag}: ${fault}`);
    values.set(key, value);
  };
  for (const field of fromFile.flatMap((line) => fieldsOf("--from-file", line))) {
    const [, key, path] = /^(?:([^=]+)=)?([^=]+)$/.exec(field) ?? [];
    if (path === undefined) throw new UsageError("--from-file takes a path, or key=path");
    set("--from-file", key ?? basename(path), await readBytes(path));
  }
  for (const fields of fromLiteral.map((line) => fieldsOf("--from-literal", line))) {
    const advice = `If a value has a comma, put the whole key=value in double quotes, as '"key=a,b"'`;
    for (const field of fields) {
      const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(field) ?? [];
      if (key === undefined) throw new UsageError(`--from-literal takes key=value. ${advice}`);
      set("--from-literal", key, Buffer.from(value));
    }
    if (fields.length > 1) warn(`one --from-literal set ${fields.length} keys. ${advice}`);
  }
  if (values.size === 0) throw new UsageError("give at least one --from-literal or --from-file");
  if (sizeOf(values) > MAX_SECRET_BYTES) throw new Error("the values pass Kubernetes' limit of 1 MiB a Secret");
  return values;
}

async function run(options: Options): Promise<void> {
  const config = await loadConfig(options);
  const source = await readSource(options.filename);
  const manifests = parseManifests(source);
  const [manifest, second] = manifests.filter(({ kind }) => kind === ENCRYPTED_SECRETS.kind);
  if (!manifest) throw new InputError(options.filename, undefined, "there is no EncryptedSecret in it");
  if (second) throw second.error([], "this is a second EncryptedSecret. Give a file with just one");
  const path = ["encryptionConfigRef", "name"];
  if (manifest.text(path) !== config.name)
    throw manifest.error(path, `this is for the config "${manifest.text(path) ?? ""}", and -c gives "${config.name}"`);

  const data = await config.encryptAll(await readEntries(options));
  // In the format that it came in, the file keeps its comments, its layout and its other objects.
  if (options.output === (source.text.trimStart().startsWith("{") ? "json" : "yaml")) {
    await printData(editManifests(source, manifests, new Map([[manifest, { data }]])));
    return;
  }
  const updated = { ...manifest.value, data: { ...Object.fromEntries(manifest.texts(["data"])), ...data } };
  const items = manifests.map((other) => (other === manifest ? updated : other.value));
  await printData(formatted(items.length === 1 ? updated : { apiVersion: "v1", kind: "List", items }, options.output));
}
