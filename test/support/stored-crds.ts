// An API server takes seconds to validate large CRDs and to write their status. To put them back into etcd, as it left
// them, takes a third of that.
import { randomUUID } from "node:crypto";

/** By a CRD's JSON, its value in etcd and the UID within that. */
const values = new Map();

export const wasStored = (crd) => values.has(JSON.stringify(crd));

/** @param value base64, as etcd gives it. */
export const keepStored = (crd, uid, value) => values.set(JSON.stringify(crd), { uid, value });

/** It has a new UID each time, since an API server keeps its handler for a CRD by that. */
export function storedValueOf(crd) {
  const { uid, value } = values.get(JSON.stringify(crd));
  return btoa(atob(value).replace(uid, randomUUID()));
}
