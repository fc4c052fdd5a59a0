import { isDeepStrictEqual } from "node:util";
import { SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { BACKED_UP, isWrapped, readCertificate, storedKeyOf, withStoredKey } from "../../features/sealed/key-secret.ts";
import { wrappersOf } from "../../features/sealed/wrapping.ts";
import { count, messageOf } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, SECRETS, timestamp, type DataObject } from "../../kube/objects.ts";
import { InputError } from "../../manifests/error.ts";
import { openCluster } from "../connection.ts";
import { readBackup, secretOf, type BackedUpKey } from "../sealing/backup.ts";
import { listKeys, readEitherForm, type ListedKey } from "../sealing/cluster-keys.ts";
import { findKeyPlace, type KeyFlags } from "../sealing/key-place.ts";
import { untilLoaded } from "../sealing/loaded-keys.ts";
import { unwrapperFor, type OpeningFlags } from "../sealing/unwrapper.ts";
import { fail, note, print } from "../terminal.ts";
import { wrappingForNewKeys } from "./new-form.ts";
import { store } from "./wrap.ts";

/** The Secret to create for a key of a backup. A retired key stays retired. */
function secretToRestore(path: string, { secret }: BackedUpKey, namespace: string): DataObject {
  if (!secret)
    throw new InputError(
      path,
      undefined,
      "a bare PEM key cannot be restored: it takes the key's Secret, with its certificate",
    );
  const { metadata, data } = secretOf(secret);
  const restored = {
    metadata: {
      name: metadata.name,
      namespace,
      labels: { [SEALING_KEY_LABEL]: "active", ...metadata.labels },
      annotations: { [BACKED_UP]: timestamp(Date.now()), ...metadata.annotations },
    },
    type: "kubernetes.io/tls",
    data,
  };
  const fault = readEitherForm(restored);
  if (typeof fault === "string") throw secret.error([], fault);
  return restored;
}

/** Key stores and the like go back where they were. One that is there is never replaced. */
async function restoreOther(client: Client, secret: DataObject): Promise<void> {
  const name = keyOf(secret.metadata);
  const live = await client.get<DataObject>(SECRETS, secret.metadata);
  if (live && !isDeepStrictEqual(live.data ?? {}, secret.data))
    throw new Error("it is there with other data, and is left as it is. To restore it, delete it first");
  if (!live) await client.create(SECRETS, secret);
  print(`${name} ${live ? "is there already" : "restored"}`);
}

/** A wrapped key that is damaged is known by its certificate. */
function holds({ secret, key }: ListedKey, fingerprint: string): boolean {
  const known = isWrapped(secret) ? readCertificate(secret) : key;
  return typeof known === "object" && known.fingerprint === fingerprint;
}

export async function restore(path: string, options: KeyFlags & OpeningFlags & { force?: true }): Promise<void> {
  const backup = await readBackup(path, options.identity);
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options, { withWrapping: true });
  const wanted = new Map(backup.keys.map((key) => [key.fingerprint, secretToRestore(path, key, place.namespace)]));
  const present = await listKeys(client, place);
  const form = await wrappingForNewKeys(options, place, present);
  const unwrapper = await unwrapperFor(options);

  /** A wrapped key is never stored in the clear, and needs no KMS here if it has the right form already. */
  async function toStore(secret: DataObject): Promise<DataObject> {
    if (!form || isDeepStrictEqual(new Set(wrappersOf(secret)), new Set(form.wrappers))) return secret;
    return form.wrapping.wrap(isWrapped(secret) ? await unwrapper.unwrap(secret) : secret);
  }

  // The operator has no age identity, so a key that only --identity opens is of no use to it.
  const kms = await unwrapperFor({ keyWrap: form?.wrappers });

  /** A key that is there is left alone, unless it is wrapped and does not open. The new form is proven first. */
  async function mend({ secret, active }: ListedKey, saved: DataObject): Promise<string> {
    const isInDoubt = isWrapped(secret) && !storedKeyOf(secret).equals(storedKeyOf(saved));
    const cause = isInDoubt && (await kms.unwrap(secret).then(() => undefined, messageOf));
    if (!cause) return `is there already${active ? "" : ", and stays retired"}`;
    if (!options.force)
      throw new Error(`it is there, and does not open: ${cause} If it never will, replace it with --force`);
    if (!form) throw new Error("name the KMS key that is to wrap it with --key-wrap");
    const wrapped = await form.wrapping.wrap(isWrapped(saved) ? await unwrapper.unwrap(saved) : saved);
    await store(client, withStoredKey(secret, storedKeyOf(wrapped)));
    return "replaced";
  }

  const failFor = (name: string) => (error: unknown) => fail(new Error(`${name} is not restored: ${messageOf(error)}`));
  let isAnyClear = false;
  for (const [fingerprint, saved] of wanted) {
    const same = present.find((each) => holds(each, fingerprint));
    if (same) {
      const { name } = same.secret.metadata;
      await mend(same, saved).then((outcome) => print(`${name} ${outcome}`), failFor(name));
      continue;
    }
    const secret = await toStore(saved).catch(failFor(saved.metadata.name));
    if (!secret) continue;
    isAnyClear ||= !isWrapped(secret);
    const created = await client.create(SECRETS, secret).catch((error: unknown) => {
      // Another key has the name. It is never replaced.
      if (!hasStatus(error, 409) && secret.metadata.name) throw error;
      const metadata = { ...secret.metadata, name: "", generateName: place.prefix };
      return client.create(SECRETS, { ...secret, metadata });
    });
    print(`${created.metadata.name} restored (${fingerprint})`);
  }
  for (const { secret } of backup.others) await restoreOther(client, secret).catch(failFor(keyOf(secret.metadata)));
  if (backup.unopened > 0)
    fail(new Error(`${count(backup.unopened, "Secret")} of the backup did not open, and could not be restored`));
  if (isAnyClear && backup.isConfigMap)
    note("The sealing keys are stored in the clear. If they were wrapped before, run: sealwright keys wrap");

  const active = (await listKeys(client, place)).flatMap(({ key, active }) =>
    key && active && wanted.has(key.fingerprint) ? key.publicKey : [],
  );
  if (active.length > 0 && !(await untilLoaded(active, options))) {
    throw new Error(
      `the keys are in namespace "${place.namespace}", but the operator has not loaded them. If it keeps its keys ` +
        "elsewhere, give that --key-namespace. Sealed Secrets' own controller loads keys when it is restarted",
    );
  }
}
