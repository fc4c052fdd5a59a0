import { decodeBase64 } from "../formats/base64.ts";
import type { Manifest } from "./manifest.ts";

/** A Secret as its author meant it, without what a server or a deploy tool added. */
export interface PlainSecret {
  name: string | undefined;
  namespace: string | undefined;
  labels: Map<string, string>;
  annotations: Map<string, string>;
  type: string | undefined;
  immutable: boolean | undefined;
  data: Map<string, Buffer>;
}

/** What Kubernetes allows in one Secret. */
export const MAX_SECRET_BYTES = 2 ** 20;

const FIELDS = ["apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"];

/** Annotations in which deploy tools keep a copy or a digest of the whole object, values included. */
export const COPIES = [
  "kubectl.kubernetes.io/last-applied-configuration",
  "kubecfg.ksonnet.io/last-applied-configuration",
  "kapp.k14s.io/original",
  "kapp.k14s.io/original-diff",
  "kapp.k14s.io/original-diff-full",
  "kapp.k14s.io/original-diff-md5",
  "banzaicloud.com/last-applied",
  "objectset.rio.cattle.io/applied",
  "reconcile.external-secrets.io/data-hash",
  "sealwright.dev/record",
];

/** Shorter values turn up in ordinary text by chance. */
const MIN_TELLING_BYTES = 8;

/** Why Kubernetes would refuse a key of a Secret, if it would. */
export function keyFault(key: string): string | undefined {
  if (/^[-._a-zA-Z0-9]{1,253}$/.test(key) && key !== "." && !key.startsWith("..")) return undefined;
  return 'a key may hold only letters, digits, "-", "_" and ".", up to 253 of them';
}

/** Other API groups have kinds named Secret too. */
export const isSecret = ({ kind, apiVersion }: Pick<Manifest, "kind" | "apiVersion">): boolean =>
  kind === "Secret" && !apiVersion.includes("/");

/** A Secret, or what was meant for one: a slip in its kind or version must not let its values pass unnoticed. */
export function resemblesSecret(manifest: Manifest): boolean {
  const kind = manifest.kind
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z]/g, "");
  if (manifest.apiVersion.includes(".")) return false;
  return /^secret(s|list)?$/.test(kind) || (kind !== "sealedsecret" && manifest.node(["stringData"]) !== undefined);
}

/**
 * Reads a Secret that is about to be encrypted. Whatever would be lost, changed or left readable is an InputError.
 *
 * @param options `publicAnnotations` may repeat a value.
 */
export function readSecret(
  manifest: Manifest,
  options: { publicAnnotations?: string[] | undefined } = {},
): PlainSecret {
  if (!isSecret(manifest)) throw manifest.error(["kind"], `this is a ${manifest.kind}, not a Secret of version v1`);
  const unknown = manifest.keys([]).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined) {
    const meant = FIELDS.find((field) => field.toLowerCase() === unknown.toLowerCase());
    const advice = meant ? `Did you mean ${meant}?` : "Check its spelling and its indentation.";
    throw manifest.error([unknown], `a Secret has no such field. ${advice}`);
  }
  const immutable = manifest.value.immutable ?? undefined;
  if (immutable !== undefined && typeof immutable !== "boolean") {
    throw manifest.error(["immutable"], "immutable must be true or false, without quotes");
  }

  const data = readValues(manifest);
  const annotations = manifest.texts(["metadata", "annotations"]);
  for (const name of COPIES) annotations.delete(name);
  for (const [name, text] of annotations) {
    const key = leakedKey(text, data);
    if (key === undefined || options.publicAnnotations?.includes(name)) continue;
    const reason = `the annotation ${name} holds the value of ${key}, and annotations are not encrypted. Remove it`;
    throw manifest.error(["metadata", "annotations", name], reason);
  }

  return {
    name: manifest.text(["metadata", "name"]) || undefined,
    namespace: manifest.text(["metadata", "namespace"]) || undefined,
    labels: manifest.texts(["metadata", "labels"]),
    annotations,
    type: manifest.text(["type"]),
    immutable,
    data,
  };
}

/** A Secret's `data` and `stringData` as bytes. `stringData` wins, and keeps its text as typed: `012345` stays so. */
export function readValues(manifest: Manifest): Map<string, Buffer> {
  const values = new Map<string, Buffer>();
  for (const field of ["data", "stringData"]) {
    for (const key of manifest.keys([field])) {
      const path = [field, key];
      const fault = keyFault(key);
      if (fault) throw manifest.error(path, fault);
      const text = manifest.text(path);
      if (field === "stringData" && text === undefined) {
        throw manifest.error(path, `YAML reads ${key} as null: quote it, or write "" for an empty value`);
      }
      const value = field === "data" ? decodeBase64(text ?? "") : Buffer.from(text ?? "");
      if (!value) throw manifest.error(path, `data.${key} is not base64. Plain text belongs under stringData`);
      values.set(key, value);
    }
  }
  if (sizeOf(values) > MAX_SECRET_BYTES)
    throw manifest.error([], "the values pass Kubernetes' limit of 1 MiB a Secret");
  return values;
}

export const sizeOf = (values: ReadonlyMap<string, Uint8Array>): number =>
  [...values.values()].reduce((sum, value) => sum + value.length, 0);

/** The key whose value can be read in `text`: as it is, escaped as JSON, or anywhere inside base64. */
export function leakedKey(text: string, data: ReadonlyMap<string, Buffer>): string | undefined {
  const bytes = Buffer.from(text);
  const unwrapped = text
    .replace(/\s|\\n/g, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  for (const [key, whole] of data) {
    if (whole.length < MIN_TELLING_BYTES) continue;
    const value = whole.length > MIN_TELLING_BYTES && whole.at(-1) === 0x0a ? whole.subarray(0, -1) : whole;
    if (bytes.includes(value) || text.includes(JSON.stringify(value.toString()).slice(1, -1))) return key;
    const encoded = Buffer.from(value.toString("base64url").slice(0, -1).replaceAll("-", "+").replaceAll("_", "/"));
    if ([value, encoded].flatMap(base64Forms).some((form) => unwrapped.includes(form))) return key;
  }
  return undefined;
}

/** The characters that bytes leave in a longer base64 text, for each of the three places where they can start. */
const base64Forms = (value: Buffer): string[] =>
  [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), value])
      .toString("base64")
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + value.length) * 4) / 3)),
  );
