import { subjectOfKey } from "../../converge/key-backup.ts";
import { BACKED_UP, isWrapped, readKeySecret } from "../../features/sealed/key-secret.ts";
import { wrappersOf } from "../../features/sealed/wrapping.ts";
import { count, messageOf } from "../../formats/text.ts";
import { hasStatus } from "../../kube/errors.ts";
import { timestamp } from "../../kube/objects.ts";
import { openCluster } from "../connection.ts";
import { countUses, liveBackup, requireKeys, type ListedKey } from "../sealing/cluster-keys.ts";
import { findKeyPlace, publishedFingerprint, type KeyFlags } from "../sealing/key-place.ts";
import { unwrapperFor, type OpeningFlags } from "../sealing/unwrapper.ts";
import { age, printJson, printTable, warn } from "../terminal.ts";

/** The private keys that this user can open, newest first. */
async function privateKeysOf(keys: ListedKey[], flags: OpeningFlags) {
  const unwrapper = await unwrapperFor(flags);
  const causes = new Set<string>();
  const opened = await Promise.all(
    keys.toReversed().map(async ({ secret, key }) => {
      if (!key) return [];
      try {
        const read = readKeySecret(isWrapped(secret) ? await unwrapper.unwrap(secret) : secret);
        return typeof read === "string" ? [] : [read.privateKey];
      } catch (error) {
        causes.add(messageOf(error));
        return [];
      }
    }),
  );
  for (const cause of causes) warn(`the values of a wrapped key are not counted: ${cause}`);
  return { privateKeys: opened.flat(), isComplete: causes.size === 0 };
}

const shortWrapper = (wrapper: string) => (wrapper.startsWith("age1") ? "age" : wrapper.replace(/:.*/, ""));

export async function list(options: KeyFlags & OpeningFlags & { output: string }): Promise<void> {
  const client = await openCluster(options);
  const keys = await requireKeys(client, await findKeyPlace(client, options));
  const { privateKeys, isComplete } = await privateKeysOf(keys, options);
  const uses = await countUses(client, privateKeys).catch((error: unknown) => {
    if (!hasStatus(error, 403, 404)) throw error;
    warn(`values are not counted: ${error.message}`);
  });
  const kept = await liveBackup(client, options.controllerNamespace);
  const newest = keys.findLast(({ key, active, created }) => key && active && created <= Date.now());
  const sealing = (await publishedFingerprint(client, options)) ?? newest?.key?.fingerprint;
  const rows = keys.map(({ secret, key, fault, active, created }) => {
    const fingerprint = key?.fingerprint;
    const usable = fingerprint === sealing ? "sealing" : "active";
    const isOpen = privateKeys.some((each) => each.fingerprint === fingerprint);
    if (fault) warn(`${secret.metadata.name}: ${fault}`);
    return {
      name: secret.metadata.name,
      fingerprint: fingerprint ?? null,
      state: fault ? "unreadable" : active ? usable : "retired",
      created: timestamp(created),
      values: uses && isOpen ? (uses.get(fingerprint) ?? 0) : null,
      wrappedBy: wrappersOf(secret),
      backups: [
        ...(secret.metadata.annotations?.[BACKED_UP] ? ["file"] : []),
        ...(fingerprint && kept.has(subjectOfKey(fingerprint)) ? ["configmap"] : []),
      ],
    };
  });
  const unopened = uses && isComplete ? (uses.get(undefined) ?? 0) : null;
  if (options.output === "json") printJson({ keys: rows, unopenedValues: unopened });
  else {
    const cells = rows.map((row) => [
      row.name,
      row.state,
      age(Date.parse(row.created)),
      String(row.values ?? "-"),
      row.fingerprint ?? "-",
      row.wrappedBy.map(shortWrapper).join() || "no",
      row.backups.join() || "never",
    ]);
    printTable(["NAME", "STATE", "AGE", "VALUES", "FINGERPRINT", "WRAPPED", "BACKUP"], cells);
    if (unopened) warn(`no key opens ${count(unopened, "value")}. See: sealwright status -A`);
  }
}
