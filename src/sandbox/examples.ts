import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onOurDeath } from "./daemon.ts";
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
export async function linkPrograms(folder: string, script: string): Promise<void> {
  await mkdir(folder);
  for (const program of ["kubectl", "vault", "sops"] as const)
    await symlink(await findProgram(program), join(folder, program));
  const launcher = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(script)} "$@"\n`;
  await writeFile(join(folder, "sealwright"), launcher, { mode: 0o755 });
}

export const shellQuote = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
