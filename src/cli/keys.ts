import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { InvalidArgumentError, type Command } from "commander";
import { SEALING_KEY_LABEL } from "../converge/guard.ts";
import { readKeySecret } from "../features/sealed/key-secret.ts";
import { count } from "../formats/text.ts";
import { hasStatus } from "../kube/errors.ts";
import { SECRETS, timestamp, type DataObject } from "../kube/objects.ts";
import { InputError } from "../manifests/error.ts";
import { findManifestFiles } from "../manifests/files.ts";
import { toYaml } from "../manifests/print.ts";
import { COPIES, readValues } from "../manifests/secret.ts";
import { replaceFile } from "../manifests/write.ts";
import { addConnectionFlags, duration, namespaceOption, openCluster } from "./connection.ts";
import { EnvOption, GoStyleCommand, outputOption, repeated } from "./flags.ts";
import { encryptBackup, readBackup, readPrivateKeys, type BackedUpKey } from "./sealing/backup.ts";
import { countUses, listKeys, requireKeys } from "./sealing/cluster-keys.ts";
import { controllerNamespaceOption, identityOption, operatorLinkOptions } from "./sealing/flags.ts";
import { findKeyPlace, publishedFingerprint, type KeyFlags } from "./sealing/key-place.ts";
import { untilLoaded } from "./sealing/loaded-keys.ts";
import { openValues } from "./sealing/recovery.ts";
import { readSealedFiles } from "./sealing/repository.ts";
import { age, examples, EXIT, note, print, printData, printJson, printTable, warn } from "./terminal.ts";

const PUBLISH_TIMEOUT_MS = 10_000;

export function command(): Command {
  const keys = new GoStyleCommand("keys").description("list, back up, restore, renew and verify sealing keys");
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

  onCluster("list", "show each key, its age, and how many of the cluster's values it opens", "sealwright keys list")
    .addOption(outputOption("table", "json"))
    .action(list);
  onCluster(
    "backup",
    "save every key, retired ones too, in a file of mode 0600",
    "sealwright keys backup keys.age --recipient age1…",
  )
    .argument("<file>", "the file to write, or - for standard output")
    .option("--recipient <age1…>", "encrypt to this age public key; may be repeated", repeated)
    .option("--force", "replace the file if it exists")
    .action(backUp);
  const restoring = onCluster(
    "restore",
    "add the keys of a backup that the cluster lacks",
    "sealwright keys restore keys.age --identity me.txt",
  )
    .argument("<backup>", "a file from keys backup, or key Secrets from kubectl")
    .addOption(identityOption())
    .action(restore);
  for (const option of operatorLinkOptions()) restoring.addOption(option);
  onCluster(
    "renew",
    "make a new key to seal with; the old ones still decrypt",
    "sealwright keys renew && sealwright reseal .",
  )
    .option("--key-size <bits>", "the size of the key", keySize, 4096)
    .option("--key-ttl <duration>", "how long its certificate is valid (default: 87600h)", duration)
    .action(renew);
  keys
    .command("verify")
    .description("check, with no cluster, that a backup opens every SealedSecret of a tree")
    .argument("<backup>", "a key backup, or PEM")
    .argument("<path...>", "files and folders")
    .addOption(identityOption())
    .addOption(namespaceOption("the namespace of files that do not show theirs"))
    .addOption(outputOption("text", "json"))
    .addHelpText("after", examples("sealwright keys verify keys.yaml clusters/prod"))
    .action(verify);
  return keys.addHelpText("after", examples("sealwright keys list", "sealwright keys backup keys.yaml"));
}

function keySize(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 2048 || Number(text) > 8192)
    throw new InvalidArgumentError("Give 2048 to 8192.");
  return Number(text);
}

async function list(options: KeyFlags & { output: string }): Promise<void> {
  const client = await openCluster(options);
  const keys = await requireKeys(client, await findKeyPlace(client, options));
  const newestFirst = keys.toReversed().flatMap(({ key }) => key?.privateKey ?? []);
  const uses = await countUses(client, newestFirst).catch((error: unknown) => {
    if (!hasStatus(error, 403, 404)) throw error;
    warn(`values are not counted: ${error.message}`);
  });
  const newest = keys.findLast(({ key, active, created }) => key && active && created <= Date.now());
  const sealing = (await publishedFingerprint(client, options)) ?? newest?.key?.privateKey.fingerprint;
  const rows = keys.map(({ secret, key, fault, active, created }) => {
    const fingerprint = key?.privateKey.fingerprint;
    const usable = fingerprint === sealing ? "sealing" : "active";
    if (fault) warn(`${secret.metadata.name}: ${fault}`);
    return {
      name: secret.metadata.name,
      fingerprint: fingerprint ?? null,
      state: fault ? "unreadable" : active ? usable : "retired",
      created: timestamp(created),
      values: uses && fingerprint ? (uses.get(fingerprint) ?? 0) : null,
    };
  });
  const unopened = uses && (uses.get(undefined) ?? 0);
  if (options.output === "json") printJson({ keys: rows, unopenedValues: unopened ?? null });
  else {
    const cells = rows.map((row) => [
      row.name,
      row.state,
      age(Date.parse(row.created)),
      String(row.values ?? "-"),
      row.fingerprint ?? "-",
    ]);
    printTable(["NAME", "STATE", "AGE", "VALUES", "FINGERPRINT"], cells);
    if (unopened) warn(`no key opens ${count(unopened, "value")}. See: sealwright status -A`);
  }
}

async function backUp(path: string, options: KeyFlags & { recipient?: string[]; force?: true }): Promise<void> {
  if (!options.force && (await stat(path).catch(() => undefined))?.isFile()) {
    throw new InputError(
      path,
      undefined,
      "it exists, and may hold keys that the cluster has lost. To replace it, pass --force",
    );
  }
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options);
  const keys = await requireKeys(client, place);
  const sealing = options.keyNamespace ? undefined : await publishedFingerprint(client, options);
  if (sealing && !keys.some(({ key }) => key?.privateKey.fingerprint === sealing)) {
    throw new Error(
      `the operator seals with ${sealing}, which is not among the keys of namespace "${place.namespace}". ` +
        "Say which to save with --key-namespace and --key-prefix",
    );
  }
  for (const { secret, fault } of keys) if (fault) warn(`${secret.metadata.name} is left out: ${fault}`);
  const items = keys
    .filter(({ key }) => key)
    .map(({ secret: { metadata, type, data } }) => {
      const { name, namespace, labels } = metadata;
      return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace, labels }, type, data };
    });
  if (items.length === 0) throw new Error("there is no readable key to back up");
  const text = toYaml({ apiVersion: "v1", kind: "List", items });
  const content = options.recipient ? await encryptBackup(text, options.recipient) : text;
  if (path === "-") await printData(content);
  else await replaceFile(path, content, 0o600);
  const caution = options.recipient ? "" : " They are not encrypted: keep them out of Git.";
  note(`Saved ${count(items.length, "key")}.${caution} Back up again after each renewal.`);
}

/** The Secret to create for a key of a backup. A retired key stays retired. */
function secretToRestore(path: string, { secret }: BackedUpKey, namespace: string): DataObject {
  if (!secret)
    throw new InputError(
      path,
      undefined,
      "a bare PEM key cannot be restored: it takes the key's Secret, with its certificate",
    );
  const annotations = [...secret.texts(["metadata", "annotations"])].filter(([name]) => !COPIES.includes(name));
  const restored = {
    metadata: {
      name: secret.text(["metadata", "name"]) ?? "",
      namespace,
      labels: { [SEALING_KEY_LABEL]: "active", ...Object.fromEntries(secret.texts(["metadata", "labels"])) },
      annotations: Object.fromEntries(annotations),
    },
    type: "kubernetes.io/tls",
    data: Object.fromEntries([...readValues(secret)].map(([key, value]) => [key, value.toString("base64")])),
  };
  const fault = readKeySecret(restored);
  if (typeof fault === "string") throw secret.error([], fault);
  return restored;
}

async function restore(path: string, options: KeyFlags & { identity?: string }): Promise<void> {
  const backup = await readBackup(path, options.identity);
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options);
  const wanted = new Map(
    backup.map((key) => [key.privateKey.fingerprint, secretToRestore(path, key, place.namespace)]),
  );
  const present = await listKeys(client, place);
  for (const [fingerprint, secret] of wanted) {
    const same = present.find(({ key }) => key?.privateKey.fingerprint === fingerprint);
    if (same) {
      print(`${same.secret.metadata.name} is there already${same.active ? "" : ", and stays retired"}`);
      continue;
    }
    const created = await client.create(SECRETS, secret).catch((error: unknown) => {
      // Another key has the name. It is never replaced.
      if (!hasStatus(error, 409) && secret.metadata.name) throw error;
      const metadata = { ...secret.metadata, name: "", generateName: place.prefix };
      return client.create(SECRETS, { ...secret, metadata });
    });
    print(`${created.metadata.name} restored (${fingerprint})`);
  }

  const active = (await listKeys(client, place)).flatMap(({ key, active }) =>
    key && active && wanted.has(key.privateKey.fingerprint) ? key.publicKey : [],
  );
  if (active.length > 0 && !(await untilLoaded(active, options))) {
    throw new Error(
      `the keys are in namespace "${place.namespace}", but the operator has not loaded them. If it keeps its keys ` +
        "elsewhere, give that --key-namespace. Sealed Secrets' own controller loads keys when it is restarted",
    );
  }
}

async function renew(options: KeyFlags & { keySize: number; keyTtl?: number }): Promise<void> {
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options);
  await requireKeys(client, place);
  const { newKeySecret } = await import("../features/sealed/new-key.ts");
  const request = { bits: options.keySize, validForMs: options.keyTtl || 87_600 * 3_600_000 };
  const created = await client.create(
    SECRETS,
    await newKeySecret(request, place.prefix, { namespace: place.namespace }),
  );
  const key = readKeySecret(created);
  if (typeof key === "string") throw new Error(`${created.metadata.name} was changed as it was created: ${key}`);
  print(`${created.metadata.name} created (${key.privateKey.fingerprint})`);

  // A `seal` or `reseal` that follows this command should get the new key.
  const deadline = Date.now() + PUBLISH_TIMEOUT_MS;
  while ((await publishedFingerprint(client, options)) !== key.privateKey.fingerprint) {
    if (Date.now() > deadline) {
      warn("the operator has not yet published its certificate. Check that the operator is running");
      break;
    }
    await sleep(100);
  }
  note("Back it up with: sealwright keys backup FILE");
}

async function verify(
  backup: string,
  paths: string[],
  options: { identity?: string; namespace?: string; output: string },
) {
  const keys = await readPrivateKeys([backup], options.identity);
  const { files, errors } = await readSealedFiles(await findManifestFiles(paths));
  const objects = files.flatMap((file) => file.objects);
  if (objects.length + errors.length === 0) throw new Error(`no SealedSecret was found in ${paths.join(", ")}`);
  const results = await Promise.allSettled(objects.map((object) => openValues(object, keys, options.namespace)));
  const failures = [
    ...errors,
    ...results.flatMap((result) => (result.status === "rejected" ? (result.reason as InputError) : [])),
  ];
  const opened = results.filter(({ status }) => status === "fulfilled").length;

  if (options.output === "json") {
    const problems = failures.map(({ file, line, reason }) => ({ file, line: line ?? null, message: reason }));
    printJson({ sealedSecrets: objects.length, opened, failures: problems });
  } else {
    for (const { message } of failures) print(message);
    const unread = errors.length > 0 ? ` ${count(errors.length, "file")} could not be read.` : "";
    print(`The backup opens ${opened} of ${count(objects.length, "SealedSecret")}.${unread}`);
  }
  if (failures.length > 0) process.exitCode = EXIT.failed;
}
