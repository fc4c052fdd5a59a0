import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { getAsset, isSea } from "node:sea";
import { onOurDeath } from "./daemon.ts";
import { commandFor, ownPath } from "./own-program.ts";
import { findProgram } from "./programs.ts";

export interface Example {
  name: string;
  folder: string;
  /** The commands of its `# Try:` comments. */
  suggestions: string[];
}

const SCRIPT = "run.sh";
const SUGGESTION = /^# Try: (.+)$/gm;
const TIMEOUT_MS = 180_000;

/** Resolves to the folder of the built-in examples. The binary holds them itself, and writes them into `scratch`. */
export async function builtInExamples(scratch: string): Promise<string> {
  if (!isSea()) return join(dirname(ownPath()), "..", "examples");
  for (const [path, text] of JSON.parse(getAsset("examples.json", "utf8")) as [string, string][]) {
    await mkdir(dirname(join(scratch, path)), { recursive: true });
    await writeFile(join(scratch, path), text);
  }
  return scratch;
}

/** Each folder under `root` is an example, and holds a `run.sh`. */
export async function findExamples(root: string): Promise<Example[]> {
  const entries = await readdir(root, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  return Promise.all(
    names.sort().map(async (name) => {
      const folder = join(root, name);
      if (!existsSync(join(folder, SCRIPT))) throw new Error(`the example ${folder} has no ${SCRIPT}`);
      const script = await readFile(join(folder, SCRIPT), "utf8");
      return { name, folder, suggestions: Array.from(script.matchAll(SUGGESTION), ([, command = ""]) => command) };
    }),
  );
}

/** Runs an example's script, showing each of its lines and what it printed. Resolves to whether it succeeded. */
export async function runExample(
  example: Example,
  env: NodeJS.ProcessEnv,
  show: (line: string) => void,
): Promise<boolean> {
  // One pipe for both streams keeps commands and their output in order.
  const args = ["-c", `exec bash -euv -o pipefail ${SCRIPT} 2>&1`];
  const child = spawn("bash", args, { cwd: example.folder, env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const { pid } = child;
  if (pid !== undefined) {
    const timer = setTimeout(() => process.kill(-pid, "SIGKILL"), TIMEOUT_MS);
    child.on("close", () => clearTimeout(timer)).on("close", onOurDeath('kill -KILL "-$0"', String(pid)));
  }
  createInterface(child.stdout).on("line", (line) => {
    if (line.trim() && !/^#(!| Try: )/.test(line)) show(line);
  });
  return once(child, "close").then(([code]) => code === 0);
}

/** Fills a folder with `kubectl`, `vault`, `sops` and `sealwright`, to go first on PATH. */
export async function linkPrograms(folder: string, sealwright: string): Promise<void> {
  await mkdir(folder);
  for (const program of ["kubectl", "vault", "sops"] as const)
    await symlink(await findProgram(program), join(folder, program));
  const launcher = `#!/bin/sh\nexec ${commandFor(sealwright).flat().map(shellQuote).join(" ")} "$@"\n`;
  await writeFile(join(folder, "sealwright"), launcher, { mode: 0o755 });
}

export const shellQuote = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
