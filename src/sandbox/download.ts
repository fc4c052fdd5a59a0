import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { chmod, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import type { Release } from "./catalog.ts";

/** Puts a release's program at `destination`, whole and with its checksum verified, or not at all. */
export async function download(release: Release, destination: string, progress: (line: string) => void): Promise<void> {
  const file = basename(release.url);
  const dispatcher = new EnvHttpProxyAgent();
  const get = async (url: string): Promise<Response> => {
    const advice = `Put ${basename(destination)} on PATH, or try again.`;
    const response = await fetch(url, { dispatcher }).catch(() => undefined);
    if (!response) throw new Error(`cannot reach ${url}. ${advice}`);
    if (!response.ok) throw new Error(`${url} answered ${response.status}. ${advice}`);
    return response;
  };

  await mkdir(dirname(destination), { recursive: true });
  const scratch = await mkdtemp(`${destination}.partial-`);
  try {
    progress(`Downloading ${release.url}`);
    const expected = checksumOf(file, await (await get(release.checksums)).text());
    if (!expected) throw new Error(`${release.checksums} has no checksum for ${file}`);
    const actual = await save(await get(release.url), join(scratch, file), progress);
    if (actual !== expected) {
      throw new Error(`${file} has SHA-256 ${actual}, but its makers published ${expected}. It was not installed.`);
    }
    if (release.member) await extract(file, release.member, scratch);
    const program = join(scratch, release.member ?? file);
    await chmod(program, 0o755);
    await rename(program, destination);
  } finally {
    await rm(scratch, { recursive: true, force: true });
    await dispatcher.destroy();
  }
}

/** Reads `sha256sum` output, or a file that holds one bare digest. */
function checksumOf(file: string, listing: string): string | undefined {
  for (const line of listing.split("\n")) {
    const [, digest, name] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?\s*$/i.exec(line) ?? [];
    if (digest && (name === undefined || basename(name) === file)) return digest.toLowerCase();
  }
  return undefined;
}

/** Resolves to the SHA-256 of what was saved. */
async function save(response: Response, path: string, progress: (line: string) => void): Promise<string> {
  const hash = createHash("sha256");
  const total = Number(response.headers.get("content-length"));
  async function* measure(): AsyncGenerator<Uint8Array> {
    let received = 0;
    let quarters = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      received += chunk.length;
      const reached = total > 0 ? Math.floor((4 * received) / total) : 0;
      if (reached > quarters) progress(`  ${25 * reached}% of ${Math.ceil(total / 2 ** 20)} MiB`);
      quarters = reached;
      yield chunk;
    }
  }
  await pipeline(measure, createWriteStream(path)).catch((error: unknown) => {
    throw new Error(`the download of ${basename(path)} broke off (${String(error)}). Try again.`);
  });
  return hash.digest("hex");
}

async function extract(file: string, member: string, cwd: string): Promise<void> {
  const [tool, flag] = file.endsWith(".zip") ? ["unzip", "-q"] : ["tar", "-xzf"];
  await promisify(execFile)(tool, [flag, file, member], { cwd }).catch(() => {
    throw new Error(`cannot take ${member} out of ${file}. Check that ${tool} is installed and the disk is not full.`);
  });
}
