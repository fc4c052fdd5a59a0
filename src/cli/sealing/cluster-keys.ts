import { BACKUP_CONFIG_MAP, isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { entriesOf } from "../../converge/key-backup.ts";
import { HINTS, readHints } from "../../features/sealed/hints.ts";
import {
  isActive,
  isWrapped,
  readCertificate,
  readKeySecret,
  type CertifiedKey,
} from "../../features/sealed/key-secret.ts";
import { ciphertextsOf, readSpec, SEALED_SECRETS, type SealedSecret } from "../../features/sealed/schema.ts";
import { unseal, type Key } from "../../features/sealed/unseal.ts";
import { wrappersOf } from "../../features/sealed/wrapping.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { CONFIG_MAPS, SECRETS, type DataObject } from "../../kube/objects.ts";
import { warn } from "../terminal.ts";
import type { KeyPlace } from "./key-place.ts";

export type ListedKey = Awaited<ReturnType<typeof listKeys>>[number];

/** The public half of a key in either form, or why the Secret holds no key. It asks no KMS. */
export function readEitherForm(secret: DataObject): CertifiedKey | string {
  if (!isWrapped(secret)) return readKeySecret(secret);
  return wrappersOf(secret).length > 0
    ? readCertificate(secret)
    : "tls.key is a wrapped key that is damaged, or from a later release";
}

/** The entries of the backup that the operator keeps. None, if it keeps none. */
export async function liveBackup(client: Client, namespace: string): Promise<ReturnType<typeof entriesOf>> {
  const backup = await client
    .get<DataObject>(CONFIG_MAPS, { namespace, name: BACKUP_CONFIG_MAP })
    .catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      warn(`you may not read the ConfigMap ${BACKUP_CONFIG_MAP}, so what it holds is not known`);
    });
  return entriesOf(backup?.data);
}

/** The key Secrets, retired and unreadable ones included, oldest first. */
export async function listKeys(client: Client, { namespace, prefix }: KeyPlace) {
  const [labelled, legacy] = await Promise.all([
    client.list<DataObject>(SECRETS, { namespace, labelSelector: SEALING_KEY_LABEL }),
    client.get<DataObject>(SECRETS, { namespace, name: prefix }),
  ]);
  const secrets = new Map([...labelled, ...(legacy ? [legacy] : [])].map((secret) => [secret.metadata.name, secret]));
  return [...secrets.values()]
    .filter(({ metadata }) => !isMirror(metadata))
    .map((secret) => {
      const read = readEitherForm(secret);
      const [key, fault] = typeof read === "string" ? [undefined, read] : [read, undefined];
      const created = key?.notBefore ?? Date.parse(secret.metadata.creationTimestamp ?? "");
      return { secret, key, fault, created, active: isActive(secret.metadata, prefix) };
    })
    .sort(
      (a, b) =>
        a.created - b.created || Number(a.secret.metadata.resourceVersion) - Number(b.secret.metadata.resourceVersion),
    );
}

/** As `listKeys`, where finding none means that the user is looking in the wrong place. */
export async function requireKeys(client: Client, place: KeyPlace): ReturnType<typeof listKeys> {
  const keys = await listKeys(client, place);
  if (keys.length > 0) return keys;
  throw new Error(`namespace "${place.namespace}" has no sealing keys. Say where they are with --key-namespace`);
}

/** How many of the cluster's values each key opens, by fingerprint; under undefined, those that none opens. */
export async function countUses(client: Client, keys: Key[]): Promise<Map<string | undefined, number>> {
  const uses = new Map<string | undefined, number>();
  const countObject = async ({ metadata, spec }: SealedSecret): Promise<void> => {
    const ciphertexts = ciphertextsOf(readSpec(spec));
    const hints = readHints(metadata.annotations?.[HINTS], ciphertexts);
    let last: string | undefined;
    for (const [name, ciphertext] of ciphertexts) {
      const likely = [hints.get(name)?.key ?? [], last ?? []].flat();
      const opened = await unseal(metadata, { encryptedData: { ciphertext } }, keys, { terse: true, likely }).catch(
        () => undefined,
      );
      last = opened?.usedKeys[0];
      uses.set(last, (uses.get(last) ?? 0) + 1);
    }
  };
  // An object with an invalid spec has no values to count.
  for await (const { items } of client.pages<SealedSecret>(SEALED_SECRETS))
    await Promise.allSettled(items.map(countObject));
  return uses;
}
