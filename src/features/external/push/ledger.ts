// `status.syncedPushSecrets`: what has been pushed, and so what a deletion policy may remove.
import * as z from "zod";
import type { Runtime } from "../../../converge/runtime.ts";
import type { Cache } from "../../../kube/cache.ts";
import { pushEntry, type PushEntry } from "../api/push-secret.ts";
import type { Declared, SyncStatus } from "../api/resources.ts";
import type { Named } from "../support.ts";

export type PushSecret = Declared<SyncStatus & { syncedPushSecrets?: unknown }>;

export interface Pushed {
  store: Named;
  entry: PushEntry;
}

const stored = z.record(z.string(), z.record(z.string(), pushEntry));

const nameOf = ({ match: { remoteRef } }: PushEntry) =>
  [remoteRef.remoteKey, remoteRef.property].filter(Boolean).join("/");

export const placeOf = ({ store, entry: { match } }: Pushed): string =>
  JSON.stringify([store.kind, store.name, match.remoteRef.remoteKey, match.remoteRef.property || ""]);

export function readLedger({ status }: PushSecret): Pushed[] {
  return Object.entries(stored.safeParse(status?.syncedPushSecrets).data ?? {}).flatMap(([id, entries]) => {
    const [kind = "", name = ""] = id.split("/");
    return Object.values(entries).map((entry) => ({ store: { kind, name }, entry }));
  });
}

export function writeLedger(all: Iterable<Pushed>): object | undefined {
  const stores = new Map<string, [string, PushEntry][]>();
  for (const { store, entry } of all) {
    const id = `${store.kind}/${store.name}`;
    stores.set(id, [...(stores.get(id) ?? []), [nameOf(entry), entry]]);
  }
  return stores.size > 0
    ? Object.fromEntries(Array.from(stores, ([id, entries]) => [id, Object.fromEntries(entries)]))
    : undefined;
}

/** Whether an entry pushed this property, or the whole secret. With `null`, whether it pushed any part of the secret. */
export function covers({ store, entry }: Pushed, at: Named, key: string, property: string | null | undefined): boolean {
  const { remoteKey, property: pushed } = entry.match.remoteRef;
  const isSameSecret = store.kind === at.kind && store.name === at.name && remoteKey === key;
  return isSameSecret && (property === null || !pushed || pushed === property);
}

/** Writes the ledger in the middle of a reconcile. */
export const saveLedger = (runtime: Runtime, cache: Cache<PushSecret>, object: PushSecret, status: object) =>
  runtime.status.write(cache, object, { ...status });
