import type { PrivateKey } from "../../features/sealed/private-key.ts";
import { count, messageOf } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import type { InputError } from "../../manifests/error.ts";
import { findManifestFiles } from "../../manifests/files.ts";
import { openCluster } from "../connection.ts";
import { privateKeysIn, readBackup, type Backup } from "../sealing/backup.ts";
import { listKeys, requireKeys } from "../sealing/cluster-keys.ts";
import { findKeyPlace, type KeyFlags } from "../sealing/key-place.ts";
import { openValues } from "../sealing/recovery.ts";
import { readSealedFiles } from "../sealing/repository.ts";
import type { OpeningFlags } from "../sealing/unwrapper.ts";
import { EXIT, note, print, printJson, warn } from "../terminal.ts";
import { compareKeyMaterial } from "./key-material.ts";

/** With paths the cluster is optional, so one that does not answer is soon given up. */
const OPTIONAL_CLUSTER_MS = 3000;

type Options = KeyFlags & OpeningFlags & { output: string };

interface MissingKey {
  name: string;
  /** Null for key material other than a sealing key. */
  fingerprint: string | null;
}

const lacks = ({ name, fingerprint }: MissingKey) =>
  `the backup lacks ${fingerprint ? `${name} (${fingerprint})` : `the present version of ${name}`}`;

/** A key counts only if it was opened. A copy of the operator's backup must have the other key material too. */
async function compare(client: Client, backup: Backup, opened: PrivateKey[], options: Options) {
  const place = await findKeyPlace(client, options);
  const others = backup.isConfigMap ? await compareKeyMaterial(client, backup, options.controllerNamespace, place) : [];
  // An install without the feature `sealed` has a backup, and no sealing key.
  const mayHaveNone = others.length > 0 && backup.keys.length === 0;
  const keys = await (mayHaveNone ? listKeys : requireKeys)(client, place);
  for (const { secret, fault } of keys) if (fault) warn(`${secret.metadata.name} is not compared: ${fault}`);
  const wanted = keys.flatMap(({ key }) => (key ? { name: key.secret.name, fingerprint: key.fingerprint } : []));
  const missing: MissingKey[] = [
    ...wanted.filter((key) => !opened.some(({ fingerprint }) => fingerprint === key.fingerprint)),
    ...others.flatMap(([name, isSaved]) => (isSaved ? [] : { name, fingerprint: null })),
  ];
  return { total: wanted.length + others.length, missing };
}

async function verifyAgainstCluster(backup: Backup, keys: PrivateKey[], options: Options): Promise<void> {
  const { total, missing } = await compare(await openCluster(options), backup, keys, options);
  if (options.output === "json") printJson({ keys: total, missingKeys: missing });
  else {
    for (const key of missing) print(lacks(key));
    print(`The backup has ${total - missing.length} of the cluster's ${count(total, "key")}.`);
  }
  if (missing.length > 0) process.exitCode = EXIT.failed;
}

/** Nothing, if there is no cluster to ask. */
async function missingIfKnown(backup: Backup, keys: PrivateKey[], options: Options) {
  const requestTimeout = options.requestTimeout || OPTIONAL_CLUSTER_MS;
  const client = await openCluster({ ...options, requestTimeout }).catch(() => undefined);
  try {
    return client && (await compare(client, backup, keys, options)).missing;
  } catch (error) {
    note(`The backup was not compared with the cluster: ${messageOf(error)}`);
    return undefined;
  }
}

export async function verify(path: string, paths: string[], options: Options): Promise<void> {
  const backup = await readBackup(path, options.identity);
  const keys = await privateKeysIn(backup.keys, options);
  if (paths.length === 0) return verifyAgainstCluster(backup, keys, options);

  const { files, errors } = await readSealedFiles(await findManifestFiles(paths));
  const objects = files.flatMap((file) => file.objects);
  if (objects.length + errors.length === 0) throw new Error(`no SealedSecret was found in ${paths.join(", ")}`);
  const results = await Promise.allSettled(objects.map((object) => openValues(object, keys, options.namespace)));
  const failures = [
    ...errors,
    ...results.flatMap((result) => (result.status === "rejected" ? (result.reason as InputError) : [])),
  ];
  const opened = results.filter(({ status }) => status === "fulfilled").length;
  const missing = await missingIfKnown(backup, keys, options);
  for (const key of missing ?? []) warn(`${lacks(key)}, which the cluster has`);

  if (options.output === "json") {
    const problems = failures.map(({ file, line, reason }) => ({ file, line: line ?? null, message: reason }));
    printJson({ sealedSecrets: objects.length, opened, failures: problems, missingKeys: missing ?? null });
  } else {
    for (const { message } of failures) print(message);
    const unread = errors.length > 0 ? ` ${count(errors.length, "file")} could not be read.` : "";
    print(`The backup opens ${opened} of ${count(objects.length, "SealedSecret")}.${unread}`);
  }
  if (failures.length > 0) process.exitCode = EXIT.failed;
}
