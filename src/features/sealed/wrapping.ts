// A private key under a data key, which each KMS or age recipient wraps. docs/sealing-keys.md describes the format.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import * as z from "zod";
import { problemOf } from "../../converge/errors.ts";
import { decryptWithAge, encryptWithAge, faultyRecipient, isAgeRecipient } from "../../formats/age-files.ts";
import { cached } from "../../kube/cached.ts";
import type { DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import type { Kms } from "../../remote/kms/kms.ts";
import { parseKmsUri } from "../../remote/kms/uri.ts";
import { readCertificate, readKeySecret, storedKeyOf, withStoredKey } from "./key-secret.ts";

const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const wrappedKey = z.object({
  v: z.literal(1),
  /** A wrapper is quoted in messages, so it must look like one. */
  dataKeys: z.array(z.object({ wrapper: z.string().regex(/^[\w.:/-]{1,2500}$/), key: z.string() })).min(1),
  /** The nonce, the PEM under AES-256-GCM, and the tag. */
  privateKey: z.string(),
});
type WrappedKey = z.infer<typeof wrappedKey>;

function readWrapped(secret: DataObject): WrappedKey | undefined {
  try {
    return wrappedKey.parse(JSON.parse(storedKeyOf(secret).toString()));
  } catch {
    return undefined;
  }
}

/** The URIs and age recipients that can open a key's Secret. None, for a key in the clear. */
export const wrappersOf = (secret: DataObject): string[] =>
  readWrapped(secret)?.dataKeys.map(({ wrapper }) => wrapper) ?? [];

/** Throws unless an operator could open what these wrap. */
export async function checkWrappers(wrappers: readonly string[]): Promise<void> {
  if (wrappers.every(isAgeRecipient))
    throw new Error("--key-wrap needs a KMS as well: the operator cannot open a key with an age recipient alone.");
  const faulty = await faultyRecipient(wrappers.filter(isAgeRecipient));
  if (faulty) throw new Error(`--key-wrap: ${faulty} is not an age public key. Check it for a typing mistake.`);
}

function encrypt(pem: Buffer, dataKey: Buffer, fingerprint: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", dataKey, nonce).setAAD(Buffer.from(fingerprint));
  return Buffer.concat([nonce, cipher.update(pem), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

function decrypt({ privateKey }: WrappedKey, dataKey: Buffer, fingerprint: string): Buffer | undefined {
  const bytes = Buffer.from(privateKey, "base64");
  try {
    const cipher = createDecipheriv("aes-256-gcm", dataKey, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    cipher.setAAD(Buffer.from(fingerprint)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
  } catch {
    return undefined;
  }
}

const contextOf = (fingerprint: string) => ({ "sealwright-sealing-key": fingerprint });
const serviceOf = (uri: string) => uri.split(":")[0];
const failure = (message: string) => new Problem("KmsError", message);

export interface WrappingOptions {
  /** The values of `--key-wrap`. */
  wrappers: readonly string[];
  /** age identities, for unwrapping. */
  identities?: readonly string[];
  /** Also unwraps with the KMS that a Secret names, unless its URI chooses the server. The operator never does. */
  followsSecrets?: boolean;
}

/** Turns key Secrets from the clear form into the wrapped one, and back. A failure rejects with a Problem. */
export class Wrapping {
  readonly #clients = new Map<string, () => Promise<Kms>>();

  constructor(private readonly options: WrappingOptions) {}

  /** Resolves only when every KMS has opened its part of the result. */
  async wrap(clear: DataObject): Promise<DataObject> {
    const key = readKeySecret(clear);
    if (typeof key === "string") throw failure(`${key}.`);
    const [pem, dataKey, { fingerprint }] = [storedKeyOf(clear), randomBytes(KEY_BYTES), key];
    const privateKey = encrypt(pem, dataKey, fingerprint);
    const wrapWith = async (wrapper: string): Promise<string> => {
      if (isAgeRecipient(wrapper)) return encryptWithAge(dataKey, [wrapper]);
      const kms = await this.#connect(wrapper);
      const wrapped = await kms.wrap(dataKey, contextOf(fingerprint));
      const opened = await kms.unwrap(wrapped, contextOf(fingerprint));
      if (opened && decrypt({ v: 1, dataKeys: [], privateKey }, opened, fingerprint)?.equals(pem))
        return wrapped.toString("base64");
      throw failure("it does not open what it has just wrapped. Check the key's type.");
    };
    const dataKeys = await Promise.all(
      [...new Set(this.options.wrappers)].map(async (wrapper) => ({
        wrapper,
        key: await wrapWith(wrapper).catch((error: unknown) => {
          throw failure(`${wrapper} cannot wrap a sealing key: ${problemOf(error).message}`);
        }),
      })),
    );
    return withStoredKey(clear, JSON.stringify({ v: 1, dataKeys, privateKey } satisfies WrappedKey));
  }

  /** The Secret as it would be in the clear. */
  async unwrap(secret: DataObject): Promise<DataObject> {
    const [wrapped, certificate] = [readWrapped(secret), readCertificate(secret)];
    if (!wrapped || typeof certificate === "string")
      throw failure("its Secret is damaged, or was written by a later release. Restore it from a backup.");
    const { fingerprint } = certificate;
    const causes = new Set<string>();
    for (const [wrapper, open] of this.#waysToOpen(wrapped, fingerprint)) {
      try {
        const dataKey = await open();
        const pem = dataKey && decrypt(wrapped, dataKey, fingerprint);
        const clear = pem && withStoredKey(secret, pem);
        if (clear && typeof readKeySecret(clear) !== "string") return clear;
        causes.add(`${wrapper}: it did not wrap this key, or the Secret was altered.`);
      } catch (error) {
        causes.add(`${wrapper}: ${problemOf(error).message}`);
      }
    }
    if (causes.size > 0) throw failure([...causes].join(" "));
    throw failure(`it is wrapped by ${wrappersOf(secret).join(" and ")}. Name one such KMS in --key-wrap.`);
  }

  /** An identity comes first, since it is given when a KMS is lost. */
  *#waysToOpen({ dataKeys }: WrappedKey, fingerprint: string): Generator<[string, () => Promise<Buffer | undefined>]> {
    const { wrappers, identities = [], followsSecrets } = this.options;
    for (const { wrapper, key } of dataKeys)
      if (isAgeRecipient(wrapper) && identities.length > 0) yield ["--identity", () => decryptWithAge(key, identities)];
    const through = (uri: string, key: string) => async () =>
      (await this.#connect(uri)).unwrap(Buffer.from(key, "base64"), contextOf(fingerprint));
    for (const { wrapper, key } of dataKeys) {
      const uri = parseKmsUri(wrapper);
      if (uri && (wrappers.includes(wrapper) || (followsSecrets && !uri.namesServer)))
        yield [wrapper, through(wrapper, key)];
    }
    // The same key may have another name by now: an alias, a replica in another region, or a restored vault.
    for (const uri of wrappers.filter((each) => parseKmsUri(each) && !dataKeys.some(({ wrapper }) => wrapper === each)))
      for (const { wrapper, key } of dataKeys)
        if (serviceOf(wrapper) === serviceOf(uri)) yield [`${uri}, in place of ${wrapper}`, through(uri, key)];
  }

  #connect(uri: string): Promise<Kms> {
    const connect = () => parseKmsUri(uri)?.connect() ?? Promise.reject(failure("it is not the URI of a KMS key."));
    const client = this.#clients.get(uri) ?? cached(connect);
    this.#clients.set(uri, client);
    return client();
  }
}
