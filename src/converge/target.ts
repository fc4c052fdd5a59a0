import { CONFIG_MAPS, SECRETS, type DataObject, type ObjectMeta, type Resource } from "../kube/objects.ts";

export type TargetKind = "Secret" | "ConfigMap";

/** A Secret or ConfigMap with its values as bytes. */
export interface Target {
  kind: TargetKind;
  metadata: ObjectMeta & { namespace: string };
  /** Absent for a ConfigMap. */
  type?: string | undefined;
  immutable: boolean;
  data: ReadonlyMap<string, Buffer>;
  /** The keys that a ConfigMap holds under `binaryData`. */
  binaryKeys: ReadonlySet<string>;
}

export interface TargetName {
  kind: TargetKind;
  namespace: string;
  name: string;
}

export const resourceOf = (kind: TargetKind): Resource => (kind === "Secret" ? SECRETS : CONFIG_MAPS);

export const nameOf = ({ kind, metadata: { namespace, name } }: Target): TargetName => ({ kind, namespace, name });

export const describe = ({ kind, name }: TargetName): string => `${kind} "${name}"`;

/** The command that sets an annotation on a target, for messages. */
export const annotateCommand = ({ kind, namespace, name }: TargetName, annotation: string): string =>
  `kubectl annotate --overwrite -n ${namespace} ${kind.toLowerCase()} ${name} ${annotation}`;

export function decodeTarget(kind: TargetKind, object: DataObject): Target {
  const data = new Map<string, Buffer>();
  for (const [key, value] of Object.entries<string | null>(object.data ?? {}))
    data.set(key, Buffer.from(value ?? "", kind === "Secret" ? "base64" : "utf8"));
  for (const [key, value] of Object.entries<string | null>(object.binaryData ?? {}))
    data.set(key, Buffer.from(value ?? "", "base64"));
  return {
    kind,
    metadata: { ...object.metadata, namespace: object.metadata.namespace ?? "" },
    type: kind === "Secret" ? (object.type ?? "Opaque") : undefined,
    immutable: object.immutable ?? false,
    data,
    binaryKeys: new Set(Object.keys(object.binaryData ?? {})),
  };
}

export function encodeTarget({ kind, metadata, type, immutable, data, binaryKeys }: Target): DataObject {
  const encode = (wanted: (key: string) => boolean, encoding: BufferEncoding) =>
    Object.fromEntries([...data].filter(([key]) => wanted(key)).map(([key, value]) => [key, value.toString(encoding)]));
  const values =
    kind === "Secret"
      ? { type, data: encode(() => true, "base64") }
      : {
          data: encode((key) => !binaryKeys.has(key), "utf8"),
          binaryData: encode((key) => binaryKeys.has(key), "base64"),
        };
  return { apiVersion: "v1", kind, metadata, ...values, ...(immutable && { immutable }) };
}

export function sameData(a: Target, b: Target): boolean {
  const same = ([key, value]: [string, Buffer]) =>
    b.data.get(key)?.equals(value) && a.binaryKeys.has(key) === b.binaryKeys.has(key);
  return a.data.size === b.data.size && [...a.data].every(same);
}

const REQUIRED_KEYS = new Map([
  ["kubernetes.io/tls", { all: true, keys: ["tls.crt", "tls.key"] }],
  ["kubernetes.io/dockerconfigjson", { all: true, keys: [".dockerconfigjson"] }],
  ["kubernetes.io/dockercfg", { all: true, keys: [".dockercfg"] }],
  ["kubernetes.io/ssh-auth", { all: true, keys: ["ssh-privatekey"] }],
  ["kubernetes.io/basic-auth", { all: false, keys: ["username", "password"] }],
]);

/** The keys that Kubernetes demands of a Secret of this type, and that the data lacks. */
export function missingKeys(type: string | undefined, data: ReadonlyMap<string, unknown>): string[] {
  const { all = true, keys = [] } = REQUIRED_KEYS.get(type ?? "") ?? {};
  const missing = keys.filter((key) => !data.has(key));
  return all || missing.length === keys.length ? missing : [];
}
