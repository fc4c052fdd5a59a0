import { BACKUP_CONFIG_MAP } from "../../converge/guard.ts";
import { entriesOf, isSubjectOfKey, namesAnEntry } from "../../converge/key-backup.ts";
import { isWrapped, readKeySecret, storedKeyOf } from "../../features/sealed/key-secret.ts";
import { PrivateKey } from "../../features/sealed/private-key.ts";
import { decryptWithAge } from "../../formats/age-files.ts";
import { pastedPem } from "../../formats/pem.ts";
import { messageOf } from "../../formats/text.ts";
import type { DataObject } from "../../kube/objects.ts";
import { InputError } from "../../manifests/error.ts";
import { readBytes } from "../../manifests/files.ts";
import { Manifest } from "../../manifests/manifest.ts";
import { parseDocuments } from "../../manifests/parse.ts";
import { COPIES, isSecret, readValues } from "../../manifests/secret.ts";
import { Source } from "../../manifests/source.ts";
import type { Node } from "../../manifests/tree.ts";
import { warn } from "../terminal.ts";
import { readEitherForm } from "./cluster-keys.ts";
import { readIdentities, unwrapperFor, type OpeningFlags } from "./unwrapper.ts";

export interface BackedUpKey {
  fingerprint: string;
  /** Absent for a wrapped key. */
  privateKey?: PrivateKey;
  /** Absent for a bare PEM key. */
  secret?: Manifest;
}

export interface Backup {
  keys: BackedUpKey[];
  /** Whether it is a copy of the ConfigMap that the operator keeps. */
  isConfigMap: boolean;
  /** The newest version of each other Secret in that ConfigMap, with the name of its entry. */
  others: { entry: string; secret: DataObject }[];
  /** How many of that ConfigMap's entries did not open. */
  unopened: number;
}

const AGE_LABEL = /^AGE ENCRYPTED FILE$/;
const MANIFEST = /\b(kind|data)"?\s*:/;

/** Reads PEM keys, key Secrets as `keys backup` and kubectl save them, encrypted with age or not, or the operator's ConfigMap. */
export async function readBackup(path: string, identity: string | undefined): Promise<Backup> {
  const source = await openBackup(path, identity);
  const objects = MANIFEST.test(source.text) ? objectsIn(source, parseDocuments(source)) : undefined;
  const [first, second] = objects ?? [];
  const backup =
    first?.kind === "ConfigMap" && !second
      ? await readConfigMap(path, first, identity)
      : { keys: objects?.map(keyInSecret) ?? keysInPem(source), isConfigMap: false, others: [], unopened: 0 };
  if (backup.keys.length + backup.others.length > 0) return backup;
  throw new InputError(path, undefined, "there is no private key in it, as PEM or as a Secret");
}

export async function readPrivateKeys(paths: string[], flags: OpeningFlags): Promise<PrivateKey[]> {
  const backups = await Promise.all(paths.map((path) => readBackup(path, flags.identity)));
  return privateKeysIn(
    backups.flatMap(({ keys }) => keys),
    flags,
  );
}

/** A wrapped key that does not open is warned of, unless no key is left. */
export async function privateKeysIn(keys: BackedUpKey[], flags: OpeningFlags): Promise<PrivateKey[]> {
  const unwrapper = keys.some(({ privateKey }) => !privateKey) ? await unwrapperFor(flags) : undefined;
  const results = await Promise.all(
    keys.map(async ({ privateKey, secret }) => {
      if (!secret || !unwrapper || privateKey) return privateKey;
      try {
        const key = readKeySecret(await unwrapper.unwrap(secretOf(secret)));
        return typeof key === "string" ? secret.error([], key) : key.privateKey;
      } catch (error) {
        return secret.error([], `this key cannot be unwrapped: ${messageOf(error)}`);
      }
    }),
  );
  const opened = results.filter((result) => result instanceof PrivateKey);
  const failures = results.filter((result) => result instanceof InputError);
  if (failures[0] && opened.length === 0) throw failures[0];
  for (const { message } of failures) warn(message);
  return opened;
}

/** A saved Secret, without what a server or a deploy tool added. */
export function secretOf(manifest: Manifest): DataObject {
  const annotations = [...manifest.texts(["metadata", "annotations"])].filter(([name]) => !COPIES.includes(name));
  return {
    metadata: {
      name: manifest.text(["metadata", "name"]) ?? "",
      namespace: manifest.text(["metadata", "namespace"]),
      labels: Object.fromEntries(manifest.texts(["metadata", "labels"])),
      annotations: Object.fromEntries(annotations),
    },
    type: manifest.text(["type"]),
    immutable: manifest.text(["immutable"]) === "true" || undefined,
    data: Object.fromEntries([...readValues(manifest)].map(([key, value]) => [key, value.toString("base64")])),
  };
}

/** Go's client saves a list of Secrets with no kind, on the list or on its items. */
function objectsIn(source: Source, nodes: Node[]): Manifest[] {
  return nodes.flatMap((node) => {
    const items = node.kind === "mapping" ? node.entries.get("items")?.value : node;
    if (items?.kind === "sequence") return objectsIn(source, items.items);
    if (node.kind === "mapping") return new Manifest(source, node, { apiVersion: "v1", kind: "Secret" });
    throw source.errorAt(node.start, "this is not a Kubernetes object");
  });
}

function keyInSecret(secret: Manifest): BackedUpKey {
  const stored = isSecret(secret) ? secretOf(secret) : undefined;
  if (stored && isWrapped(stored)) {
    const key = readEitherForm(stored);
    if (typeof key === "string") throw secret.error([], key);
    return { fingerprint: key.fingerprint, secret };
  }
  const privateKey = stored && PrivateKey.fromPem(storedKeyOf(stored));
  if (!privateKey) throw secret.error([], "this is not a sealing key: a Secret with an RSA private key in tls.key");
  return { fingerprint: privateKey.fingerprint, privateKey, secret };
}

function keysInPem({ name, text }: Source): BackedUpKey[] {
  const keys = pastedPem(text, /^(RSA )?PRIVATE KEY$/).flatMap((pem) => PrivateKey.fromPem(pem) ?? []);
  if (keys.length === (text.match(/BEGIN [A-Z ]*PRIVATE KEY/g) ?? []).length)
    return keys.map((privateKey) => ({ fingerprint: privateKey.fingerprint, privateKey }));
  throw new InputError(name, undefined, "a key in it is damaged, is not RSA, or is protected by a passphrase");
}

function identitiesFor(path: string, identity: string | undefined): Promise<string[]> {
  if (identity) return readIdentities(identity);
  throw new InputError(path, undefined, "it is encrypted with age. Give the identity with --identity FILE");
}

const notOpenedBy = (identity = "") => `${identity} does not open it: it was encrypted to someone else, or is damaged`;

async function openBackup(path: string, identity: string | undefined): Promise<Source> {
  const bytes = await readBytes(path);
  const source = bytes.toString("latin1", 0, 19) === "age-encryption.org/" ? undefined : new Source(path, bytes);
  if (
    source &&
    (!source.text.includes("BEGIN AGE ENCRYPTED FILE") || /\bkind["']?\s*:\s*["']?ConfigMap/.test(source.text))
  )
    return source;
  // kubectl prints the kind after the data, so a copy that is cut short has none.
  if (source && namesAnEntry(source.text))
    throw new InputError(
      path,
      undefined,
      `it is only a part of the ConfigMap ${BACKUP_CONFIG_MAP}, and may lack keys. Use a whole copy, made with -o yaml`,
    );
  const [armored = "", ...more] = pastedPem(source?.text ?? "", AGE_LABEL);
  if (more.length > 0) warn(`${path} holds ${more.length + 1} age files, and only the first is read`);
  const plain = await decryptWithAge(source ? armored : bytes, await identitiesFor(path, identity));
  if (!plain) throw new InputError(path, undefined, notOpenedBy(identity));
  return new Source(path, plain);
}

/** An entry may be for an earlier recipient, so one that does not open is only warned of. */
async function readConfigMap(path: string, configMap: Manifest, identity: string | undefined): Promise<Backup> {
  const identities = await identitiesFor(path, identity);
  const backup: Backup = { keys: [], isConfigMap: true, others: [], unopened: 0 };
  const unopened: InputError[] = [];
  for (const [subject, [entry]] of entriesOf(Object.fromEntries(configMap.texts(["data"])))) {
    if (!entry) continue;
    const plain = await decryptWithAge(pastedPem(entry.file, AGE_LABEL)[0] ?? "", identities);
    if (!plain) {
      unopened.push(configMap.error(["data", entry.name], `${entry.name}: ${notOpenedBy(identity)}`));
      continue;
    }
    const source = new Source(`${path}, ${entry.name}`, plain);
    for (const secret of objectsIn(source, parseDocuments(source)))
      if (isSubjectOfKey(subject)) backup.keys.push(keyInSecret(secret));
      else backup.others.push({ entry: entry.name, secret: secretOf(secret) });
  }
  if (unopened.length > 0 && backup.keys.length + backup.others.length === 0)
    throw new InputError(path, undefined, notOpenedBy(identity));
  for (const { message } of unopened) warn(message);
  return { ...backup, unopened: unopened.length };
}
