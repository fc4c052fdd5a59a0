// Holds a copy of the operator's backup against the key material other than sealing keys.
import { isDeepStrictEqual } from "node:util";
import { Guard, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { belongsInBackup, isMadeByFeature, isSubjectOfKey, subjectOfSecret } from "../../converge/key-backup.ts";
import type { Options as EncryptedOptions } from "../../features/encrypted/flags.ts";
import type { Client } from "../../kube/client.ts";
import { keyOf, SECRETS, type DataObject, type ObjectMeta } from "../../kube/objects.ts";
import { operatorsIn, runs } from "../installed.ts";
import type { Backup } from "../sealing/backup.ts";
import { liveBackup } from "../sealing/cluster-keys.ts";
import type { KeyPlace } from "../sealing/key-place.ts";

/** The Secrets that the operator would save, as far as their metadata and its flags tell. */
async function keyMaterialIn(client: Client, home: string, place: KeyPlace): Promise<DataObject[]> {
  const operators = await operatorsIn(client, home);
  const protectedSecrets = operators.flatMap((operator) => operator.protectedSecrets);
  const guard = new Guard({ namespace: home, protectedSecrets });
  const ofStores = operators
    .filter((operator) => runs(operator, "encrypted"))
    .map((operator) => (operator as typeof operator & EncryptedOptions).encryptionNamespace || home);
  const isWanted = (secret: ObjectMeta) =>
    belongsInBackup(guard, secret) && !isMadeByFeature(secret) && !(SEALING_KEY_LABEL in (secret.labels ?? {}));
  const found: DataObject[] = [];
  for (const namespace of new Set([home, place.namespace, ...ofStores]))
    for (const { metadata } of await client.list(SECRETS, { namespace, metadataOnly: true })) {
      const secret = isWanted(metadata) && (await client.get<DataObject>(SECRETS, metadata));
      if (secret) found.push(secret);
    }
  return found;
}

/**
 * Each Secret's name, and whether the copy has its present version. The live ConfigMap can be stale too, as when it is
 * full or the flag was removed, so it decides only for Secrets that are gone or that only the operator recognises.
 */
export async function compareKeyMaterial(client: Client, { others }: Backup, home: string, place: KeyPlace) {
  const verdicts = new Map<string, [name: string, isSaved: boolean]>();
  for (const [subject, [newest]] of await liveBackup(client, home))
    if (!isSubjectOfKey(subject))
      verdicts.set(subject, [
        subject.split("_").slice(1).join("/"),
        others.some(({ entry }) => entry === newest?.name),
      ]);
  for (const { metadata, data = {} } of await keyMaterialIn(client, home, place)) {
    const name = keyOf(metadata);
    const saved = others.find(({ secret }) => keyOf(secret.metadata) === name)?.secret.data;
    verdicts.set(subjectOfSecret(metadata.namespace ?? "", metadata.name), [name, isDeepStrictEqual(saved, data)]);
  }
  return [...verdicts.values()];
}
