// The labels and hashes of External Secrets Operator. It takes any other value for an edit, and regenerates.
import { hash as digest } from "node:crypto";
import type { Target, TargetKind } from "../../../converge/target.ts";
import type { ObjectMeta } from "../../../kube/objects.ts";
import { byBytes } from "../../../formats/json.ts";

export const MANAGED = "reconcile.external-secrets.io/managed";
export const CREATED_BY = "reconcile.external-secrets.io/created-by";
export const DATA_HASH = "reconcile.external-secrets.io/data-hash";

/** @param like a stored hash. Older releases wrote MD5, which is compared and never written. */
const hash = (text: string, like = "") => digest(/(^|-)\w{32}$/.test(like) ? "md5" : "sha3-224", text);

/** A map as Go prints it. */
function printed<Value>(entries: Iterable<readonly [string, Value]>, print: (value: Value) => string = String): string {
  const pairs = [...entries].sort(([a], [b]) => byBytes(a, b)).map(([key, value]) => `${key}:${print(value)}`);
  return `map[${pairs.join(" ")}]`;
}

export const dataHash = (data: Target["data"], like?: string, kind: TargetKind = "Secret"): string =>
  hash(
    printed(data, (bytes) => (kind === "Secret" ? `[${bytes.join(" ")}]` : bytes.toString())),
    like,
  );

export function hasValidHash({ kind, data, metadata }: Target): boolean {
  const stored = metadata.annotations?.[DATA_HASH];
  return stored === dataHash(data, stored, kind);
}

/** For `status.syncedResourceVersion`: it changes with any edit of the spec, labels or annotations. */
export function versionOf({ generation = 0, annotations = {}, labels = {} }: ObjectMeta, like?: string): string {
  return `${generation}-${hash(`{annotations:${printed(Object.entries(annotations))} labels:${printed(Object.entries(labels))}}`, like)}`;
}

export const createdBy = ({ namespace = "", name }: ObjectMeta): string => hash(`${namespace}/${name}`);

export const fieldManagerOf = (name: string): string =>
  `externalsecrets.external-secrets.io/${name.length > 27 ? `sha3/${hash(name)}` : name}`;
