import { setTimeout as sleep } from "node:timers/promises";
import { creationEvent, readCertificate } from "../../features/sealed/key-secret.ts";
import { Events } from "../../kube/events.ts";
import { silentLog } from "../../kube/log.ts";
import { SECRETS } from "../../kube/objects.ts";
import { openCluster } from "../connection.ts";
import { liveBackup, requireKeys } from "../sealing/cluster-keys.ts";
import { findKeyPlace, publishedFingerprint, type KeyFlags } from "../sealing/key-place.ts";
import type { OpeningFlags } from "../sealing/unwrapper.ts";
import { note, print, warn } from "../terminal.ts";
import { wrappingForNewKeys } from "./new-form.ts";

const PUBLISH_TIMEOUT_MS = 10_000;

export async function renew(options: KeyFlags & OpeningFlags & { keySize: number; keyTtl?: number }): Promise<void> {
  const client = await openCluster(options);
  const place = await findKeyPlace(client, options, { withWrapping: true });
  const { wrapping } = (await wrappingForNewKeys(options, place, await requireKeys(client, place))) ?? {};
  const { newKeySecret } = await import("../../features/sealed/new-key.ts");
  const request = { bits: options.keySize, validForMs: options.keyTtl || 87_600 * 3_600_000 };
  const clear = await newKeySecret(request, place.prefix, { namespace: place.namespace });
  const secret = wrapping ? await wrapping.wrap(clear) : clear;
  const created = await client.create(SECRETS, secret);
  const key = readCertificate(created);
  if (typeof key === "string" || created.data?.["tls.key"] !== secret.data?.["tls.key"])
    throw new Error(`${created.metadata.name} was changed as it was created. Check the admission webhooks`);
  print(`${created.metadata.name} created (${key.fingerprint})`);
  const hasBackup = (await liveBackup(client, options.controllerNamespace)).size > 0;
  const events = new Events(client, silentLog);
  events.normal(SECRETS, created, ...creationEvent(hasBackup));
  await events.flush();

  // A `seal` or `reseal` that follows this command should get the new key.
  const deadline = Date.now() + PUBLISH_TIMEOUT_MS;
  while ((await publishedFingerprint(client, options)) !== key.fingerprint) {
    if (Date.now() > deadline) {
      const also = wrapping ? ", and can unwrap the key" : "";
      warn(`the operator has not yet published its certificate. Check that the operator is running${also}`);
      break;
    }
    await sleep(100);
  }
  note("Back it up with: sealwright keys backup FILE");
}
