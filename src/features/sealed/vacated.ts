import { pause } from "../../kube/backoff.ts";
import type { Cache } from "../../kube/cache.ts";
import { keyOf, type KubeObject, type ObjectName } from "../../kube/objects.ts";
import { SEALED_SECRETS } from "./schema.ts";

const GRACE_MS = 1000;

const isAnothers = (secret: KubeObject | undefined): boolean =>
  secret !== undefined && !secret.metadata.ownerReferences?.some(({ kind }) => kind === SEALED_SECRETS.kind);

/**
 * Someone who replaces a Secret deletes it and makes it again. A SealedSecret of that name must not take the name in
 * between, so the function that this returns waits for a moment after such a Secret has gone.
 */
export function waitForReplacement(secrets: Cache): (absent: ObjectName) => Promise<void> {
  const waits = new Map<string, Promise<unknown>>();
  secrets.onChange(({ key, previous, next }) => {
    if (next || !isAnothers(previous)) return;
    const wait: Promise<unknown> = pause(GRACE_MS).then(() => waits.get(key) === wait && waits.delete(key));
    waits.set(key, wait);
  });
  // The cache may not have heard of the deletion yet.
  return async (absent) => {
    await (isAnothers(secrets.get(absent)) ? pause(GRACE_MS) : waits.get(keyOf(absent)));
  };
}
