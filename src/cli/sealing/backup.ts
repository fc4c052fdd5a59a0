import { PrivateKey } from "../../features/sealed/private-key.ts";
import { pastedPem } from "../../formats/pem.ts";
import { InputError } from "../../manifests/error.ts";
import { readBytes, readSource } from "../../manifests/files.ts";
import { Manifest } from "../../manifests/manifest.ts";
import { parseDocuments } from "../../manifests/parse.ts";
import { isSecret, readValues } from "../../manifests/secret.ts";
import { Source } from "../../manifests/source.ts";
import type { Node } from "../../manifests/tree.ts";
import { UsageError } from "../terminal.ts";

export interface BackedUpKey {
  privateKey: PrivateKey;
  /** Absent for a bare PEM key. */
  secret?: Manifest;
}

const AGE_LABEL = /^AGE ENCRYPTED FILE$/;

/** Reads PEM keys, or key Secrets as `keys backup` and kubectl save them, encrypted with age or not. */
export async function readBackup(path: string, identity: string | undefined): Promise<BackedUpKey[]> {
  const source = await openBackup(path, identity);
  const isManifest = /\b(kind|data)"?\s*:/.test(source.text);
  const keys = isManifest ? objectsIn(source, parseDocuments(source)).map(keyInSecret) : keysInPem(source);
  if (keys.length === 0) throw new InputError(path, undefined, "there is no private key in it, as PEM or as a Secret");
  return keys;
}

export async function readPrivateKeys(paths: string[], identity: string | undefined): Promise<PrivateKey[]> {
  const backups = await Promise.all(paths.map((path) => readBackup(path, identity)));
  return backups.flat().map(({ privateKey }) => privateKey);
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
  const pem = isSecret(secret) ? readValues(secret).get("tls.key") : undefined;
  const privateKey = pem && PrivateKey.fromPem(pem);
  if (!privateKey) throw secret.error([], "this is not a sealing key: a Secret with an RSA private key in tls.key");
  return { privateKey, secret };
}

function keysInPem({ name, text }: Source): BackedUpKey[] {
  const keys = pastedPem(text, /^(RSA )?PRIVATE KEY$/).flatMap((pem) => PrivateKey.fromPem(pem) ?? []);
  if (keys.length === (text.match(/BEGIN [A-Z ]*PRIVATE KEY/g) ?? []).length)
    return keys.map((privateKey) => ({ privateKey }));
  throw new InputError(name, undefined, "a key in it is damaged, is not RSA, or is protected by a passphrase");
}

async function openBackup(path: string, identity: string | undefined): Promise<Source> {
  const bytes = await readBytes(path);
  const source = bytes.toString("latin1", 0, 19) === "age-encryption.org/" ? undefined : new Source(path, bytes);
  if (source && !source.text.includes("BEGIN AGE ENCRYPTED FILE")) return source;
  if (!identity)
    throw new InputError(path, undefined, "it is encrypted with age. Give the identity with --identity FILE");

  const { armor, Decrypter } = await import("age-encryption");
  const identities = (await readSource(identity)).text.match(/^AGE-SECRET-KEY-\S+/gm);
  if (!identities) throw new InputError(identity, undefined, "there is no AGE-SECRET-KEY line in it");
  try {
    const decrypter = new Decrypter();
    for (const line of identities) decrypter.addIdentity(line);
    const [armored = ""] = pastedPem(source?.text ?? "", AGE_LABEL);
    return new Source(path, await decrypter.decrypt(source ? armor.decode(armored) : bytes));
  } catch {
    throw new InputError(
      path,
      undefined,
      `${identity} does not open it: it was encrypted to someone else, or is damaged`,
    );
  }
}

/** Encrypts to age recipients, in age's text form. */
export async function encryptBackup(text: string, recipients: string[]): Promise<string> {
  const { armor, Encrypter } = await import("age-encryption");
  const encrypter = new Encrypter();
  try {
    for (const recipient of recipients) encrypter.addRecipient(recipient);
  } catch {
    throw new UsageError("--recipient takes an age public key, which starts with age1");
  }
  return armor.encode(await encrypter.encrypt(text));
}
