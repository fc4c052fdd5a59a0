import { createReadStream, fstatSync, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { GrowingBuffer } from "../formats/growing-buffer.ts";
import { InputError } from "./error.ts";
import { Source } from "./source.ts";

/** The most that is read from one file, and the most that its aliases may expand to. */
export const MAX_FILE_BYTES = 16 * 2 ** 20;

const STDIN = ["-", "/dev/stdin"];

/** The usual names of a file of age identities. */
const KEY_FILE = /(\.agekey|\bage\.(key|txt)|\bkeys?\.txt)$/i;

const FAULTS: Record<string, string> = {
  ENOENT: "no such file or directory",
  ENOTDIR: "no such file or directory",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EPIPE: "the reader closed it before the end",
  ELOCKED: "another command is still editing it",
};

export function fileError(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InputError(path, undefined, FAULTS[code] ?? message);
}

const displayName = (path: string): string => (STDIN.includes(path) ? "<stdin>" : path);

/** The same for every name of one regular file, and for standard input that comes from it. Undefined for anything else. */
export function identityOf(path: string): string | undefined {
  try {
    const file = STDIN.includes(path) ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    return file.isFile() ? `${file.dev}:${file.ino}` : undefined;
  } catch {
    return undefined;
  }
}

/** The identities of the files that this command has read, and so must not overwrite. */
export const inputs = new Set<string | undefined>();

/** Reads a file, or standard input for `-`. */
export async function readBytes(path: string): Promise<Buffer> {
  inputs.add(identityOf(path));
  return readLimited(displayName(path), STDIN.includes(path) ? process.stdin : createReadStream(path));
}

export async function readLimited(name: string, stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const content = new GrowingBuffer();
  try {
    for await (const chunk of stream) {
      if (content.length + chunk.length > MAX_FILE_BYTES)
        throw new InputError(name, undefined, "larger than the limit of 16 MiB");
      content.append(chunk);
    }
  } catch (error) {
    throw fileError(name, error);
  }
  return content.bytes();
}

/** Reads a text file, or standard input for `-`, in whatever encoding it was saved. */
export const readSource = async (path: string): Promise<Source> => new Source(displayName(path), await readBytes(path));

/** The files named, and the YAML and JSON files under the folders named. Links inside a folder are not followed. */
export async function findManifestFiles(paths: string[], { keyFiles = false } = {}): Promise<string[]> {
  const found = new Set<string>();
  const walk = async (folder: string): Promise<void> => {
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && ![".git", "node_modules"].includes(entry.name)) await walk(path);
      else if (entry.isFile() && /\.(ya?ml|json)$/i.test(entry.name)) found.add(path);
      else if (entry.isFile() && keyFiles && KEY_FILE.test(entry.name)) found.add(path);
    }
  };
  for (const path of paths) {
    try {
      if (!STDIN.includes(path) && (await stat(path)).isDirectory()) await walk(path);
      else found.add(join(path));
    } catch (error) {
      throw fileError((error as NodeJS.ErrnoException).path ?? path, error);
    }
  }
  return [...found];
}
