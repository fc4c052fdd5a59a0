import { Problem, type Path } from "../../../problem.ts";
import { bindingOf, decrypt, looksEncrypted, parseCiphertext, type Ciphertext, type Plaintext } from "./cipher.ts";

/** A decrypted document, without its comments. */
export type Tree = Plaintext | null | Tree[] | Map<string, Tree>;

/** A place in a document, as it may be shown. */
export const describePath = (path: Path): string =>
  path
    .join(".")
    .slice(0, 400)
    .replace(/[\p{C}]/gu, "?");

export const keysOf = (path: Path): string[] => path.filter((step) => typeof step === "string");

/** Reads a value that the file's rule says is encrypted. Nothing stands for an empty one. */
export function ciphertextAt(path: Path, text: string): Ciphertext | undefined {
  const ciphertext = parseCiphertext(text);
  if (ciphertext ?? text === "") return ciphertext;
  const why = looksEncrypted(text)
    ? "is cut short or damaged. Restore it from Git"
    : "is not encrypted, and the file's rule says that it must be. Remove it, and set it with sealwright set or sops";
  throw new Problem("DecryptionFailed", `${describePath(path)} ${why}.`, path);
}

export function decryptAt(path: Path, text: string, dataKey: Buffer): Plaintext {
  const ciphertext = ciphertextAt(path, text);
  const plaintext = ciphertext ? decrypt(ciphertext, dataKey, bindingOf(keysOf(path))) : undefined;
  if (plaintext ?? !ciphertext) return plaintext ?? { type: "str", bytes: Buffer.alloc(0) };
  const why = "it was changed, renamed, or copied from another file. Restore it from Git";
  throw new Problem("DecryptionFailed", `${describePath(path)} does not decrypt: ${why}.`, path);
}
