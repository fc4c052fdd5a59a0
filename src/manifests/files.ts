import { randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, readdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InputError } from "./error.ts";
import { Source } from "./source.ts";

/** The most that is read from one file, and the most that its aliases may expand to. */
export const MAX_FILE_BYTES = 16 * 2 ** 20;

const STDIN = ["-", "/dev/stdin"];

const FAULTS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

function fileError(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InputError(path, undefined, FAULTS[code] ?? message);
}

const displayName = (path: string): string => (STDIN.includes(path) ? "<stdin>" : path);

/** Reads a file, or standard input for `-`. */
export async function readBytes(path: string): Promise<Buffer> {
  return readLimited(displayName(path), STDIN.includes(path) ? process.stdin : createReadStream(path));
}

export async function readLimited(name: string, stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw new InputError(name, undefined, "larger than the limit of 16 MiB");
      chunks.push(chunk);
    }
  } catch (error) {
    throw fileError(name, error);
  }
  return Buffer.concat(chunks);
}

/** Reads a text file, or standard input for `-`, in whatever encoding it was saved. */
export const readSource = async (path: string): Promise<Source> => new Source(displayName(path), await readBytes(path));

/**
 * Writes a file whole or not at all. A link is followed, and an existing file keeps its owner and, unless `mode` is
 * given, its permissions.
 */
export async function replaceFile(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  const target = await realpath(path).catch(() => path);
  const scratch = join(dirname(target), `.${basename(target)}.${randomBytes(4).toString("hex")}.tmp`);
  try {
    if (existing && !existing.isFile()) {
      // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
      await writeFile(path, content);
      return;
    }
    const permissions = mode ?? (existing && existing.mode & 0o777);
    const file = await open(scratch, "wx", permissions);
    try {
      if (permissions !== undefined) await file.chmod(permissions);
      // Only root may give a file away; for anyone else the new file is their own, as after any editor's save.
      if (existing) await file.chown(existing.uid, existing.gid).catch(() => undefined);
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(scratch, target);
  } catch (error) {
    await rm(scratch, { force: true }).catch(() => undefined);
    throw fileError(path, error);
  }
}

/** The files named, and the YAML and JSON files under the folders named. Links inside a folder are not followed. */
export async function findManifestFiles(paths: string[]): Promise<string[]> {
  const found = new Set<string>();
  const walk = async (folder: string): Promise<void> => {
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && ![".git", "node_modules"].includes(entry.name)) await walk(path);
      else if (entry.isFile() && /\.(ya?ml|json)$/i.test(entry.name)) found.add(path);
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
