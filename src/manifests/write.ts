import { randomBytes } from "node:crypto";
import { open, readlink, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "./error.ts";
import { fileError, identityOf, inputs, readSource } from "./files.ts";
import type { Source } from "./source.ts";

/** A path to a file that the shell has opened for us, perhaps to append to it. */
const DESCRIPTOR = /^\/dev\/(stdout|stderr|fd\/\d+)$/;

/** About a minute. The lock of a command that was killed expires after ten seconds. */
const LOCK_RETRIES = { retries: 600, minTimeout: 20, maxTimeout: 100, randomize: true };

export function refuseIfInput(path: string): void {
  if (inputs.has(identityOf(path) ?? ""))
    throw new InputError(path, undefined, "it is also an input of this command, and would be lost. Write another file");
}

/**
 * Writes a file whole or not at all, unless the command has read it. A link is followed, and an existing file keeps its
 * owner and, unless `mode` is given, its permissions.
 */
export async function replaceFile(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  refuseIfInput(path);
  await writeWhole(path, content, mode).catch((error: unknown) => {
    throw fileError(path, error);
  });
}

/** Reads a file, and replaces it with what `edit` returns. Commands that edit the same file wait for each other. */
export async function editFile(path: string, edit: (source: Source) => Buffer | Promise<Buffer>): Promise<void> {
  const fail = (error: unknown): never => {
    throw fileError(path, error);
  };
  const target = await realpath(path).catch(fail);
  const { lock } = (await import("proper-lockfile")).default;
  const lockfilePath = besides(target, "sealwright-lock");
  const take = (retries: typeof LOCK_RETRIES | 0) => lock(target, { lockfilePath, retries });
  // The library retries every error, and only a lock that is held is worth waiting for.
  const release = await take(0)
    .catch((error: unknown) => ((error as { code?: string }).code === "ELOCKED" ? take(LOCK_RETRIES) : fail(error)))
    .catch(fail);
  try {
    const source = await readSource(path);
    const content = await edit(source);
    // Editors and Git take no lock.
    if ((await readSource(path)).text !== source.text)
      throw new InputError(path, undefined, "another program changed it just now. Run this again");
    await writeWhole(path, content).catch(fail);
  } finally {
    await release();
  }
}

const besides = (path: string, suffix: string): string => join(dirname(path), `.${basename(path)}.${suffix}`);

/** As `realpath`, for a file that may be yet to be made. */
async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    const link = await readlink(path).catch(() => undefined);
    return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link));
  }
}

async function writeWhole(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // A device or a pipe must be written to and not replaced.
  if (DESCRIPTOR.test(path) || (existing && !existing.isFile())) return writeFile(path, content, { flag: "a" });
  const target = await followLinks(path);
  const scratch = besides(target, `${randomBytes(4).toString("hex")}.tmp`);
  const permissions = mode ?? (existing && existing.mode & 0o777);
  try {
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
    throw error;
  }
}
