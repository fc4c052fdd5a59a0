import {
  constants,
  createCipheriv,
  createDecipheriv,
  createHash,
  publicEncrypt,
  randomBytes,
  type KeyObject,
} from "node:crypto";
import { decodeBase64 } from "../../formats/base64.ts";

const SESSION_KEY_BYTES = 32;
const TAG_BYTES = 16;
/** OAEP with SHA-256 cannot fit a session key into less. */
const SHORTEST_BLOCK = 98;
/** The format fixes the nonce, which is safe only because each session key is used once. */
const NONCE = Buffer.alloc(12);

/** A ciphertext taken apart. */
export interface Envelope {
  /** The session key under RSA-OAEP. */
  block: Buffer;
  /** The value under AES-256-GCM, with its tag. */
  body: Buffer;
}

/** Resolves with the session key, or with nothing if this key and label do not open the block. */
export interface Unwrapper {
  unwrap(block: Buffer, label: string): Promise<Buffer | undefined>;
}

/** Seals a value for the holder of a public key, as base64. */
export function sealValue(publicKey: KeyObject, label: string, value: Uint8Array): string {
  const sessionKey = randomBytes(SESSION_KEY_BYTES);
  const oaep = {
    padding: constants.RSA_PKCS1_OAEP_PADDING,
    oaepHash: "sha256",
    ...(label && { oaepLabel: Buffer.from(label) }),
  };
  const block = publicEncrypt({ key: publicKey, ...oaep }, sessionKey);
  const length = Buffer.alloc(2);
  length.writeUInt16BE(block.length);
  const cipher = createCipheriv("aes-256-gcm", sessionKey, NONCE, { authTagLength: TAG_BYTES });
  return Buffer.concat([length, block, cipher.update(value), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Takes a ciphertext apart, or says what is visibly wrong with it. It needs no key. */
export function readEnvelope(ciphertext: string): Envelope | { damage: string } {
  const text = ciphertext.replace(/[\r\n]/g, "");
  if (text === "") return { damage: "it is empty" };
  // A ciphertext that was cut short is filled up first, so that the message names the likelier cause.
  const bytes = decodeBase64(text.padStart(Math.ceil(text.length / 4) * 4, "A"));
  if (!bytes) return { damage: "it is damaged: it is not valid base64" };
  const length = bytes.length >= 2 ? bytes.readUInt16BE() : 0;
  if (text.length % 4 !== 0 || bytes.length < 2 + length + TAG_BYTES) return { damage: "it is damaged or cut short" };
  if (length < SHORTEST_BLOCK) return { damage: "it is damaged, or is not a sealed value" };
  return { block: bytes.subarray(2, 2 + length), body: bytes.subarray(2 + length) };
}

/** Returns nothing if the body is not what was sealed under this session key. */
export function openBody(sessionKey: Buffer, body: Buffer): Buffer | undefined {
  try {
    const decipher = createDecipheriv("aes-256-gcm", sessionKey, NONCE, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(body.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(body.subarray(0, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** OpenSSH's `SHA256:…` fingerprint of an RSA key, public or private. */
export function fingerprintOf(key: KeyObject): string {
  const { e = "", n = "" } = key.export({ format: "jwk" });
  const signed = (bytes: Buffer) => ((bytes[0] ?? 0) & 0x80 ? Buffer.concat([Buffer.alloc(1), bytes]) : bytes);
  const hash = createHash("sha256");
  for (const field of [
    Buffer.from("ssh-rsa"),
    signed(Buffer.from(e, "base64url")),
    signed(Buffer.from(n, "base64url")),
  ]) {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(field.length);
    hash.update(length).update(field);
  }
  return `SHA256:${hash.digest("base64").replace(/=+$/, "")}`;
}
