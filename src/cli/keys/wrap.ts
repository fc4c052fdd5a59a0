// `keys wrap` and `keys unwrap`. Each key changes form in one write, so no crash can leave it in neither.
import { RECORD } from "../../converge/record.ts";
import { isWrapped } from "../../features/sealed/key-secret.ts";
import { checkWrappers, Wrapping, wrappersOf } from "../../features/sealed/wrapping.ts";
import { isAgeRecipient } from "../../formats/age-files.ts";
import { messageOf } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import { SECRETS, type DataObject } from "../../kube/objects.ts";
import { COPIES } from "../../manifests/secret.ts";
import { openCluster } from "../connection.ts";
import { requireKeys } from "../sealing/cluster-keys.ts";
import { findKeyPlace, type KeyFlags, type KeyPlace } from "../sealing/key-place.ts";
import { unwrapperFor, type OpeningFlags } from "../sealing/unwrapper.ts";
import { fail, note, print, UsageError, warn } from "../terminal.ts";

/** A deployer's copy of the object holds the old form, so it goes in the same write. */
export async function store(client: Client, { metadata, data }: DataObject): Promise<void> {
  const annotations = Object.fromEntries(COPIES.map((name) => [name, null]));
  const { resourceVersion } = metadata;
  await client.patch(SECRETS, metadata, { metadata: { resourceVersion, annotations }, data });
}

/**
 * Goes on past a key that fails, and resolves to whether none did.
 * @param convert gives the new form, which it has proven, or nothing to leave the key alone.
 */
async function convertKeys(
  client: Client,
  place: KeyPlace,
  done: string,
  convert: (secret: DataObject) => Promise<DataObject | undefined>,
): Promise<boolean> {
  let isComplete = true;
  for (const { secret, fault } of await requireKeys(client, place)) {
    const { name } = secret.metadata;
    try {
      if (fault) throw new Error(fault);
      const converted = await convert(secret);
      if (converted) await store(client, converted);
      print(`${name} ${converted ? done : `is ${done} already`}`);
    } catch (error) {
      fail(new Error(`${name} is not ${done}: ${messageOf(error)}`));
      isComplete = false;
    }
  }
  return isComplete;
}

export async function wrap(options: KeyFlags & OpeningFlags & { force?: true }): Promise<void> {
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options, { withWrapping: true });
  const wrappers = options.keyWrap?.length ? options.keyWrap : (place.keyWrap ?? []);
  if (wrappers.length === 0)
    throw new UsageError("name the KMS key with --key-wrap, since the operator's flags name none");
  await checkWrappers(wrappers);
  const isShared = (wrapper: string) => !isAgeRecipient(wrapper) && wrappers.includes(wrapper);
  if (place.keyWrap && !place.keyWrap.some(isShared) && !options.force)
    throw new Error(
      "the operator's --key-wrap names none of these KMS keys, so it could not open the result. " +
        "Give it the flag first, or pass --force",
    );
  const [wrapping, unwrapper] = [new Wrapping({ wrappers }), await unwrapperFor({ ...options, keyWrap: wrappers })];
  const dropped = new Set<string>();
  const isComplete = await convertKeys(client, place, "wrapped", async (secret) => {
    if (RECORD in (secret.metadata.annotations ?? {}) || secret.metadata.ownerReferences?.length)
      throw new Error("another object makes this Secret, and would put the key back. Wrap it at its source");
    const wrapped = await wrapping.wrap(isWrapped(secret) ? await unwrapper.unwrap(secret) : secret);
    for (const wrapper of wrappersOf(secret)) if (!wrappers.includes(wrapper)) dropped.add(wrapper);
    return wrapped;
  });
  for (const wrapper of dropped)
    warn(`${wrapper} no longer opens the keys. If it should, run this again with one more --key-wrap`);
  if (!place.keyWrap) warn("no Deployment of the operator was found. Check that it runs with the same --key-wrap");
  if (isComplete)
    note(
      "Earlier backups and etcd snapshots still hold the old form. To leave those keys behind: sealwright keys renew",
    );
}

export async function unwrap(options: KeyFlags & OpeningFlags): Promise<void> {
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options, { withWrapping: true });
  const unwrapper = await unwrapperFor({ ...options, keyWrap: options.keyWrap ?? place.keyWrap });
  await convertKeys(client, place, "unwrapped", async (secret) =>
    isWrapped(secret) ? unwrapper.unwrap(secret) : undefined,
  );
  if (place.keyWrap?.length) warn("the operator still has --key-wrap, so it will wrap the next key that it makes");
}
