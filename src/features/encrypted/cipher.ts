// secreter's ciphertexts. The first byte names the suite; docs/encrypted-secrets.md gives the layouts.
import { createPrivateKey, createPublicKey, diffieHellman, hkdfSync, randomBytes, type KeyObject } from "node:crypto";
import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";

/** In the order of their first bytes. */
export const SUITES = ["curve25519", "gcpkms", "awskms"] as const;
export type Suite = (typeof SUITES)[number];

export const KEY_BYTES = 32;
const TAG_BYTES = 16;
const KMS_HEADER_BYTES = 3;

function box(secret: Uint8Array, context: Uint8Array) {
  const key = new Uint8Array(hkdfSync("blake2b512", secret, context, "", KEY_BYTES));
  // The format takes the nonce from the key. That is safe only because each key seals one value.
  return xchacha20poly1305(key, key.slice(0, 24), context);
}

export const sealBox = (secret: Uint8Array, context: Uint8Array, plaintext: Uint8Array): Buffer =>
  Buffer.from(box(secret, context).encrypt(plaintext));

/** Nothing, for a wrong key or damage. `sealed` is left as it was, so that the next key can be tried. */
export function openBox(secret: Uint8Array, context: Uint8Array, sealed: Uint8Array): Buffer | undefined {
  try {
    return Buffer.from(box(secret, context).decrypt(sealed));
  } catch {
    return undefined;
  }
}

export interface KeyPair {
  publicKey: Buffer;
  privateKey: Buffer;
}

const PKCS8_PREFIX = Buffer.from("302e020100300506032b656e04220420", "hex");

const importPublic = (raw: Buffer): KeyObject =>
  createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "X25519", x: raw.toString("base64url") } });

const importPrivate = (raw: Buffer): KeyObject =>
  createPrivateKey({ format: "der", type: "pkcs8", key: Buffer.concat([PKCS8_PREFIX, raw]) });

export const publicKeyOf = (privateKey: Buffer): Buffer =>
  Buffer.from(createPublicKey(importPrivate(privateKey)).export({ format: "jwk" }).x ?? "", "base64url");

export function newKeyPair(): KeyPair {
  const privateKey = randomBytes(KEY_BYTES);
  return { privateKey, publicKey: publicKeyOf(privateKey) };
}

export function encryptFor(recipient: Buffer, plaintext: Uint8Array): Buffer {
  const sender = newKeyPair();
  const shared = diffieHellman({ privateKey: importPrivate(sender.privateKey), publicKey: importPublic(recipient) });
  const sealed = sealBox(shared, Buffer.concat([recipient, sender.publicKey]), plaintext);
  return Buffer.concat([Buffer.of(SUITES.indexOf("curve25519")), sender.publicKey, sealed]);
}

/** A ciphertext taken apart. `header` is the sender's public key, or the data key as a KMS wrapped it. */
export interface Envelope {
  suite: Suite;
  header: Buffer;
  sealed: Buffer;
}

export function openerFor(pair: KeyPair): (envelope: Envelope) => Buffer | undefined {
  const privateKey = importPrivate(pair.privateKey);
  return ({ header, sealed }) => {
    try {
      const shared = diffieHellman({ privateKey, publicKey: importPublic(header) });
      return openBox(shared, Buffer.concat([pair.publicKey, header]), sealed);
    } catch {
      // OpenSSL refuses a sender's key of low order.
      return undefined;
    }
  };
}

export function packKms({ suite, header, sealed }: Envelope): Buffer {
  const start = Buffer.alloc(KMS_HEADER_BYTES, SUITES.indexOf(suite));
  start.writeUInt16LE(header.length, 1);
  return Buffer.concat([start, header, sealed]);
}

/** The parts of a ciphertext, or why it has none. */
export function unpack(ciphertext: Buffer): Envelope | string {
  const [first] = ciphertext;
  if (first === undefined) return "ciphertext cannot be empty";
  const suite = SUITES[first];
  // The byte is not quoted: a value that was left unencrypted by mistake would give away its first character.
  if (!suite) return "unknown cipher suite: the value is damaged, or is not encrypted";
  const tooShort = `${suite}: ciphertext too short`;
  if (ciphertext.length < KMS_HEADER_BYTES) return tooShort;
  const [start, length] = suite === "curve25519" ? [1, KEY_BYTES] : [KMS_HEADER_BYTES, ciphertext.readUInt16LE(1)];
  if (start + length + TAG_BYTES > ciphertext.length) return tooShort;
  return { suite, header: ciphertext.subarray(start, start + length), sealed: ciphertext.subarray(start + length) };
}
