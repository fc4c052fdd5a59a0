// One value of a SOPS file: ENC[AES256_GCM,data:…,iv:…,tag:…,type:…].
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { decodeBase64 } from "../../../formats/base64.ts";

const TYPES = ["str", "int", "float", "bool", "time", "comment", "bytes"] as const;
const FORM = /^ENC\[AES256_GCM,data:([^,]+),iv:([^,]+),tag:([^,]+),type:(\w+)\]/;
const IV_BYTES = 32;
/** OpenSSL takes no longer one. */
const MAX_IV_BYTES = 128;
const TAG_BYTES = 16;

/** A value in the form that is encrypted, and that the MAC covers. */
export interface Plaintext {
  type: (typeof TYPES)[number];
  bytes: Buffer;
}

export interface Ciphertext {
  type: Plaintext["type"];
  data: Buffer;
  iv: Buffer;
  tag: Buffer;
}

export const looksEncrypted = (text: string): boolean => text.startsWith("ENC[AES256_GCM");

/** Nothing, if the text is not a whole ciphertext. */
export function parseCiphertext(text: string): Ciphertext | undefined {
  const [, ...fields] = FORM.exec(text) ?? [];
  const [data, iv, tag] = fields.slice(0, 3).map((field) => decodeBase64(field));
  const type = TYPES.find((name) => name === fields[3]);
  const isWhole = type && data && iv?.length && iv.length <= MAX_IV_BYTES && tag?.length === TAG_BYTES;
  return isWhole ? { type, data, iv, tag } : undefined;
}

/** What a value is bound to: the keys that lead to it. Positions in lists are left out. */
export const bindingOf = (keys: readonly string[]): string => `${keys.join(":")}:`;

/** Nothing, if it was encrypted with another key or binding, or was changed. */
export function decrypt({ type, data, iv, tag }: Ciphertext, key: Buffer, binding: string): Plaintext | undefined {
  const decipher = createDecipheriv("aes-256-gcm", key, iv, { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(binding)).setAuthTag(tag);
  try {
    return { type, bytes: Buffer.concat([decipher.update(data), decipher.final()]) };
  } catch {
    return undefined;
  }
}

/** Encrypts text. An empty one stays empty, since the format has no ciphertext for it. */
export function encrypt(bytes: Buffer, key: Buffer, binding: string): string {
  if (bytes.length === 0) return "";
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, iv, { authTagLength: TAG_BYTES }).setAAD(Buffer.from(binding));
  const data = Buffer.concat([cipher.update(bytes), cipher.final()]).toString("base64");
  return `ENC[AES256_GCM,data:${data},iv:${iv.toString("base64")},tag:${cipher.getAuthTag().toString("base64")},type:str]`;
}
