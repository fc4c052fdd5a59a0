import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readBytes } from "./files.ts";
import { Source } from "./source.ts";

/**
 * A file's text, if it could hold what is looked for. A repository has many files that are not ours to judge, such as
 * CI settings with tags of their own, and those are never parsed.
 */
export async function readIfMentions(path: string, pattern: RegExp): Promise<Source | undefined> {
  const bytes = await readBytes(path);
  const ascii = bytes.toString("latin1").replaceAll("\0", "");
  return pattern.test(ascii) ? new Source(path === "-" ? "<stdin>" : path, bytes) : undefined;
}

/** A chart's template is not YAML until Helm has rendered it. */
export function isHelmTemplate({ name, text }: Source): boolean {
  if (!text.includes("{{")) return false;
  for (let folder = dirname(resolve(name)); folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(folder) === "templates" && existsSync(join(folder, "../Chart.yaml"))) return true;
  }
  return false;
}

export const isIgnoredByGit = (path: string): Promise<boolean> =>
  new Promise((resolve) =>
    execFile("git", ["check-ignore", "-q", "--", `./${basename(path)}`], { cwd: dirname(path) }, (failure) =>
      resolve(!failure),
    ),
  );
