import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { CATALOG, type Program, type Source } from "./catalog.ts";
import { withLock } from "./lock.ts";

export interface FindOptions {
  env?: NodeJS.ProcessEnv;
  /** Told what is being fetched. Nothing is reported for a program that is already there. */
  progress?: (line: string) => void;
  source?: Source;
}

/** Finds a program, fetching it into the user's cache when the machine lacks it. Resolves to its path. */
export async function findProgram(program: Program, options: FindOptions = {}): Promise<string> {
  const { env = process.env, progress = (line) => process.stderr.write(`${line}\n`) } = options;
  const source: Source = options.source ?? CATALOG[program];
  const installed = search(program, [env.KUBEBUILDER_ASSETS ?? "", ...searchPath(env)]);
  if (installed) return installed;

  const cache = cacheFolder(env);
  const version = source.conda[0].replace("=", "-");
  const environment = join(cache, "conda", version);
  const downloaded = join(cache, "releases", version, program);
  const cached = (): string | undefined => {
    if (existsSync(join(environment, COMPLETE))) return join(environment, "bin", program);
    return existsSync(downloaded) ? downloaded : undefined;
  };

  const fetch = async (): Promise<string> => {
    const manager = ["micromamba", "mamba", "conda"].map((name) => search(name, searchPath(env))).find(Boolean);
    if (manager) {
      progress(`Installing ${source.conda.join(", ")} from conda-forge into ${environment}`);
      const failure = await installWithConda(manager, environment, source.conda, env);
      if (failure === undefined) return join(environment, "bin", program);
      progress(`${manager} failed: ${failure}`);
    }
    const platform = { os: process.platform, arch: process.arch === "x64" ? "amd64" : process.arch };
    const release = process.platform === "win32" ? undefined : source.release(platform);
    if (!release) {
      throw new Error(
        `${program} was not found, and its makers publish no download for ${platform.os}/${platform.arch}. ` +
          "Put it on PATH, or install micromamba so that it can come from conda-forge.",
      );
    }
    const { download } = await import("./download.ts");
    await download(release, downloaded, progress);
    return downloaded;
  };

  await mkdir(cache, { recursive: true });
  return cached() ?? withLock(join(cache, "lock"), async () => cached() ?? fetch());
}

/** A conda environment cannot be moved, so it is built in place and marked once it is whole. */
const COMPLETE = ".complete";

async function installWithConda(
  manager: string,
  environment: string,
  packages: string[],
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  await rm(environment, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", environment, "--override-channels", "-c", "conda-forge"];
  const failure = await new Promise<string | undefined>((resolve) => {
    execFile(manager, [...args, ...packages], { env, maxBuffer: Infinity }, (error, _stdout, stderr) =>
      resolve(error ? stderr.trim() || error.message : undefined),
    );
  });
  if (failure === undefined) await writeFile(join(environment, COMPLETE), "");
  return failure;
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  if (env.SEALWRIGHT_CACHE_DIR) return env.SEALWRIGHT_CACHE_DIR;
  const usual = join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return join(env.XDG_CACHE_HOME || usual, "sealwright");
}

const searchPath = (env: NodeJS.ProcessEnv): string[] => (env.PATH ?? "").split(delimiter);

function search(program: string, folders: string[]): string | undefined {
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, program))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
