import { stat } from "node:fs/promises";
import { BACKED_UP, isWrapped } from "../../features/sealed/key-secret.ts";
import { encryptWithAge, faultyRecipient } from "../../formats/age-files.ts";
import { count, messageOf } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import { SECRETS, timestamp, type DataObject } from "../../kube/objects.ts";
import { InputError } from "../../manifests/error.ts";
import { toYaml } from "../../manifests/print.ts";
import { replaceFile } from "../../manifests/write.ts";
import { openCluster } from "../connection.ts";
import { requireKeys, type ListedKey } from "../sealing/cluster-keys.ts";
import { findKeyPlace, publishedFingerprint, type KeyFlags } from "../sealing/key-place.ts";
import { unwrapperFor, type OpeningFlags } from "../sealing/unwrapper.ts";
import { note, printData, UsageError, warn } from "../terminal.ts";

/**
 * Under age the keys are saved in the clear, so that the backup outlives the KMS. Throws if a key in use does not open:
 * once the KMS is lost, a scheduled backup would otherwise replace the only file that could recover from that.
 */
async function unwrapped(keys: ListedKey[], flags: OpeningFlags): Promise<DataObject[]> {
  const unwrapper = await unwrapperFor(flags);
  const open = ({ secret, active }: ListedKey) =>
    unwrapper.unwrap(secret).catch((error: unknown) => {
      const { name } = secret.metadata;
      if (active)
        throw new Error(
          `nothing was saved, since ${name} cannot be unwrapped: ${messageOf(error)} ` +
            "To save the keys wrapped, leave out --recipient",
        );
      warn(`the retired key ${name} is saved wrapped: ${messageOf(error)}`);
      return secret;
    });
  return Promise.all(keys.map(async (key) => (isWrapped(key.secret) ? open(key) : key.secret)));
}

/** Oldest first, since the order of the writes decides between two keys of the same second. */
async function markBackedUp(client: Client, secrets: DataObject[]): Promise<void> {
  const annotations = { [BACKED_UP]: timestamp(Date.now()) };
  try {
    for (const { metadata } of secrets)
      await client.patch(SECRETS, metadata, { metadata: { uid: metadata.uid, annotations } });
  } catch (error) {
    warn(`the backup is complete, but the keys could not be marked as backed up: ${messageOf(error)}`);
  }
}

export async function backUp(path: string, options: KeyFlags & OpeningFlags & { recipient?: string[]; force?: true }) {
  const { recipient: recipients } = options;
  if ((await faultyRecipient(recipients ?? [])) !== undefined)
    throw new UsageError("--recipient takes an age public key, which starts with age1");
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
  if (sealing && !keys.some(({ key }) => key?.fingerprint === sealing)) {
    throw new Error(
      `the operator seals with ${sealing}, which is not among the keys of namespace "${place.namespace}". ` +
        "Say which to save with --key-namespace and --key-prefix",
    );
  }
  for (const { secret, fault } of keys) if (fault) warn(`${secret.metadata.name} is left out: ${fault}`);
  const readable = keys.filter(({ key }) => key);
  const secrets = readable.map(({ secret }) => secret);
  if (secrets.length === 0) throw new Error("there is no readable key to back up");
  const saved = recipients ? await unwrapped(readable, options) : secrets;
  const items = saved.map(({ metadata: { name, namespace, labels }, type, data }) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace, labels },
    type,
    data,
  }));
  const text = toYaml({ apiVersion: "v1", kind: "List", items });
  const content = recipients ? await encryptWithAge(text, recipients) : text;
  if (path === "-") await printData(content);
  else await replaceFile(path, content, 0o600);
  await markBackedUp(client, secrets);

  const wrapped = saved.filter(isWrapped).length;
  const clear = wrapped > 0 ? "The others are" : "They are";
  note(
    [
      `Saved ${count(items.length, "key")}.`,
      wrapped > 0 &&
        `The backup holds ${count(wrapped, "wrapped key")}, which only a --key-wrap KMS or recipient can open.`,
      !recipients && wrapped < items.length && `${clear} not encrypted: keep them out of Git.`,
      "Back up again after each renewal.",
    ]
      .filter(Boolean)
      .join(" "),
  );
}
