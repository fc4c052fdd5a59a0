import { Option, type Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { sealValue } from "../features/sealed/cipher.ts";
import { SCOPES } from "../features/sealed/scope.ts";
import { InputError } from "../manifests/error.ts";
import { identityOf, inputs as filesRead, readBytes, readSource } from "../manifests/files.ts";
import { parseManifests, type Manifest } from "../manifests/manifest.ts";
import { printDocuments, type Format } from "../manifests/print.ts";
import { isSecret, readSecret, resemblesSecret } from "../manifests/secret.ts";
import { Source } from "../manifests/source.ts";
import { editFile, replaceFile } from "../manifests/write.ts";
import { namespaceOption } from "./connection.ts";
import { commaSeparated, EnvOption, GoStyleCommand, oneOf, repeated } from "./flags.ts";
import { loadCertificate, loadSealingCertificate } from "./sealing/certificate.ts";
import { addCertificateFlags, identityOption, type CertificateFlags } from "./sealing/flags.ts";
import {
  chooseNamespace,
  choosePlace,
  labelOfPlace,
  toSealedSecret,
  type Input,
  type PlaceFlags,
} from "./sealing/sealer.ts";
import {
  hasValueFlags,
  readValueFlags,
  splitAssignment,
  warnOfStrayBytes,
  withinLimit,
  type ValueFlags,
} from "./sealing/values.ts";
import { asKubeseal, examples, note, print, UsageError, warn, printData, programName } from "./terminal.ts";

interface Options extends CertificateFlags, PlaceFlags, ValueFlags {
  secretFile?: string;
  sealedSecretFile?: string;
  format: Format;
  type?: string;
  mergeInto?: string;
  allowEmptyData?: true;
  allowAnnotation?: string[];
  passThrough?: true;
  raw?: true;
  fetchCert?: true;
  validate?: true;
  reEncrypt?: true;
  rotate?: true;
  recoveryUnseal?: true;
  recoveryPrivateKey?: string[];
  identity?: string;
  version?: true;
}

/** kubeseal inherits these from its logging library. They are accepted, and do nothing. */
const LOGGING_FLAGS = [
  ...["add_dir_header", "alsologtostderr", "logtostderr", "one_output", "skip_headers", "skip_log_headers"].map(
    (name) => `--${name}`,
  ),
  ...["log_backtrace_at", "log_dir", "log_file", "log_file_max_size", "stderrthreshold", "vmodule"].map(
    (name) => `--${name} <value>`,
  ),
  "-v, --v <level>",
];

export function command(): Command {
  const seal = new GoStyleCommand("seal")
    .summary("turn a Secret into a SealedSecret; takes kubeseal's flags")
    .description(
      "Turn Secrets into SealedSecrets, which are safe to commit. They are read from standard input, from -f, or from " +
        "the --from flags. Every flag of kubeseal works, and each is also read from SEALED_SECRETS_<FLAG>.",
    );
  const options = [
    new EnvOption("-f, --secret-file <file>", "read this file, not standard input"),
    new EnvOption("-w, --sealed-secret-file <file>", "write this file, not standard output; .yaml and .yml imply YAML"),
    oneOf(new EnvOption("-o, --format <format>", "the output's format").default("json"), ["json", "yaml"]),
    new EnvOption("--name <name>", "the Secret's name, in place of its own"),
    namespaceOption("the namespace, for a Secret that states none"),
    oneOf(new EnvOption("--scope <scope>", "where it may be opened; by default as annotated, else strict"), SCOPES),
    new Option("--from-literal <key=value>", "a value; may be repeated").argParser(repeated),
    new EnvOption("--from-file <[key=]path>", "a file, or each file of a folder, as a value").argParser(commaSeparated),
    new Option("--from-env-file <file>", "a file of KEY=value lines").argParser(commaSeparated),
    new Option("--type <type>", "the type of a Secret made from the --from flags"),
    new EnvOption("--merge-into <file>", "add the values to the SealedSecret in this file"),
    new EnvOption("--allow-empty-data", "seal a Secret that has no values"),
    new Option("--allow-annotation <name>", "keep this annotation though it repeats a value").argParser(commaSeparated),
    new Option("--pass-through", "copy other kinds of object to the output"),
    new EnvOption("--raw", "seal one bare value, and print only its ciphertext"),
    new EnvOption("--fetch-cert", "print the certificate"),
    new EnvOption("--validate", "ask the operator whether a SealedSecret opens"),
    new EnvOption("--re-encrypt", "have the operator seal a SealedSecret again with its newest key"),
    new EnvOption("--recovery-unseal", "open a SealedSecret with --recovery-private-key"),
    new EnvOption("--recovery-private-key <file>", "a key backup; may be repeated").argParser(commaSeparated),
    identityOption(),
    new Option("--version", "print the version"),
    ...["--rotate", ...LOGGING_FLAGS].map((flags) => new EnvOption(flags).hideHelp()),
  ];
  for (const option of options) seal.addOption(option);
  return addCertificateFlags(seal)
    .addHelpText(
      "after",
      examples(
        "sealwright seal -f secret.yaml -w sealed.yaml",
        "sealwright seal --name db -n shop --from-env-file .env -o yaml",
        "sealwright seal --fetch-cert > cluster.pem",
        "sealwright seal --cert cluster.pem --from-file tls.key --merge-into sealed.yaml",
      ),
    )
    .action(run);
}

/** The modes, in kubeseal's order of precedence. */
async function run(options: Options): Promise<void> {
  if (options.version) print(`${programName} version: ${asKubeseal ? "v" : ""}${manifest.version}`);
  else if (options.recoveryUnseal) await recover(options);
  else if (options.validate) await (await import("./sealing/resealer.ts")).validate(await readSealed(options), options);
  else if (options.reEncrypt ?? options.rotate) await reEncrypt(options);
  else if (options.fetchCert) await write(options, (await loadCertificate(options)).pem);
  else if (options.raw && !options.mergeInto) await sealRaw(options);
  else await sealSecrets(options);
}

function inputPath({ secretFile }: Options, expected: string): string {
  if (!secretFile && process.stdin.isTTY)
    note(`Reading ${expected} from the terminal; end with Ctrl-D. See --help for other ways.`);
  return secretFile || "-";
}

const formatOf = ({ sealedSecretFile = "", format }: Options): Format =>
  /\.ya?ml$/.test(sealedSecretFile) ? "yaml" : format;

async function write({ sealedSecretFile }: Options, content: string, mode?: number): Promise<void> {
  if (sealedSecretFile && sealedSecretFile !== "-") await replaceFile(sealedSecretFile, content, mode);
  else await printData(content);
}

async function sealSecrets(options: Options): Promise<void> {
  if (options.recoveryPrivateKey) warn("--recovery-private-key does nothing without --recovery-unseal");
  // kubeseal reports a bad --cert before it reads its input.
  const given = asKubeseal && options.cert ? await loadSealingCertificate(options) : undefined;
  const items = hasValueFlags(options) ? [await inputFromFlags(options)] : await inputsFromFile(options);
  const inputs = items.filter((item) => "secret" in item);
  const empty = options.allowEmptyData ? undefined : inputs.find(({ secret }) => secret.data.size === 0);
  if (empty) throw empty.refuse("the Secret has no values. If that is meant, pass --allow-empty-data");

  const certificate = given ?? (await loadSealingCertificate(options));
  if (options.mergeInto) {
    const { mergeInto } = await import("./sealing/merge.ts");
    const { SealedFile } = await import("./sealing/sealed-file.ts");
    await editFile(options.mergeInto, (source) => mergeInto(SealedFile.from(source), inputs, options, certificate));
    return;
  }
  const objects: object[] = [];
  for (const item of items) {
    objects.push("secret" in item ? toSealedSecret(item, await choosePlace(item, options), certificate) : item.object);
  }
  await write(options, printDocuments(objects, formatOf(options)));
}

async function inputFromFlags(options: Options): Promise<Input> {
  const { name, namespace, type, secretFile, mergeInto } = options;
  if (secretFile) throw new UsageError("give either -f or the --from flags, not both");
  if (!name && !mergeInto) throw new UsageError("the --from flags need --name, the name of the Secret");
  const data = await readValueFlags(options);
  const secret = { name, namespace: namespace || undefined, type, data, immutable: undefined };
  return { secret: { ...secret, labels: new Map(), annotations: new Map() }, refuse: (reason) => new Error(reason) };
}

/** Each Secret of the input, and with `--pass-through` each other object, in order. */
async function inputsFromFile(options: Options): Promise<(Input | Manifest)[]> {
  if (options.type) throw new UsageError("--type goes with the --from flags. A Secret in a file states its own");
  const source = await readSource(inputPath(options, "a Secret in YAML or JSON"));
  // As with kubeseal, a manifest may be replaced by its sealed form, which holds all that it did.
  filesRead.delete(identityOf(options.secretFile || "-"));
  const manifests = parseManifests(source);
  if (manifests.length === 0) throw new InputError(source.name, undefined, "there is no Secret in it");
  if (options.name && manifests.filter(isSecret).length > 1) throw new UsageError("--name cannot name several Secrets");
  return manifests.map((each) => {
    if (!resemblesSecret(each) && options.passThrough) return each;
    if (!resemblesSecret(each)) {
      throw each.error(["kind"], `this is a ${each.kind}, not a Secret. To copy it to the output, pass --pass-through`);
    }
    return {
      secret: readSecret(each, { publicAnnotations: options.allowAnnotation }),
      finalizers: each.node(["metadata", "finalizers"]) && (each.value.metadata as { finalizers: unknown }).finalizers,
      refuse: (reason: string) => each.error(["metadata"], reason),
    };
  });
}

async function sealRaw(options: Options): Promise<void> {
  const { name = "", fromFile = [], fromLiteral, fromEnvFile } = options;
  const scope = options.scope || "strict";
  if (fromFile.length > 1 || fromLiteral || fromEnvFile)
    throw new UsageError("--raw seals one value: standard input, or one --from-file");
  if (scope === "strict" && !name) throw new UsageError("--raw with scope strict needs --name, the name of the Secret");
  const refuse = (reason: string): Error => new UsageError(reason);
  const namespace = scope === "cluster-wide" ? undefined : await chooseNamespace(undefined, options, refuse);
  const label = labelOfPlace({ scope, namespace, name }, refuse);

  const value = await readBytes(fromFile[0] ? splitAssignment(fromFile[0])[1] : inputPath(options, "the value"));
  withinLimit(new Map([["", value]]));
  warnOfStrayBytes("the value", value);
  if (value.length === 0) warn("the value is empty");
  await write(options, sealValue((await loadSealingCertificate(options)).publicKey, label, value));
}

async function readSealed(options: Options) {
  const { SealedFile } = await import("./sealing/sealed-file.ts");
  return SealedFile.read(inputPath(options, "a SealedSecret in YAML or JSON"));
}

async function reEncrypt(options: Options): Promise<void> {
  const { operatorResealer, resealFile } = await import("./sealing/resealer.ts");
  const { SealedFile } = await import("./sealing/sealed-file.ts");
  const file = await readSealed(options);
  const resealer = await operatorResealer(options);
  const reseal = async (source: Source) => (await resealFile(SealedFile.from(source), resealer, true)).bytes;
  const target = options.sealedSecretFile || options.secretFile || "-";
  if (target !== "-" && identityOf(target) && identityOf(target) === identityOf(options.secretFile || "-"))
    await editFile(target, reseal);
  else {
    const resealed = new Source(file.source.name, await reseal(file.source));
    const objects = parseManifests(resealed, { skipOthers: true }).map(({ object }) => object);
    await write(options, printDocuments(objects, formatOf(options)));
  }
}

async function recover(options: Options): Promise<void> {
  if (!options.recoveryPrivateKey)
    throw new UsageError(
      "no key could decrypt secret (none was given): --recovery-unseal needs --recovery-private-key FILE",
    );
  const { recoverSecrets } = await import("./sealing/recovery.ts");
  const secrets = await recoverSecrets(await readSealed(options), { ...options, backup: options.recoveryPrivateKey });
  await write(options, printDocuments(secrets, formatOf(options)), 0o600);
}
