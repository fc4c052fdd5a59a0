import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../manifests/error.ts";
import { readBytes } from "../../manifests/files.ts";
import { Source } from "../../manifests/source.ts";
import { SealedFile } from "./sealed-file.ts";

/**
 * A file's text, if it could hold what is looked for. A repository has many files that are not ours to judge, such as
 * CI settings with tags of their own, and those are never parsed.
 */
export async function readIfMentions(path: string, pattern: RegExp): Promise<Source | undefined> {
  const bytes = await readBytes(path);
  const ascii = bytes.toString("latin1").replaceAll("\0", "");
  return pattern.test(ascii) ? new Source(path === "-" ? "<stdin>" : path, bytes) : undefined;
}

/** The files that hold SealedSecrets, and an error for each that seems to but cannot be read. */
export async function readSealedFiles(paths: string[]): Promise<{ files: SealedFile[]; errors: InputError[] }> {
  const files: SealedFile[] = [];
  const errors: InputError[] = [];
  for (const path of paths) {
    let source: Source | undefined;
    try {
      source = await readIfMentions(path, /\bkind["']?\s*:\s*["']?SealedSecret/);
      const file = source && new SealedFile(source);
      if (file?.objects.some(({ ciphertexts }) => ciphertexts.size > 0)) files.push(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const isTemplate = source && isHelmTemplate(source);
      errors.push(
        isTemplate ? new InputError(path, error.line, "a Helm template cannot be read until it is rendered") : error,
      );
    }
  }
  return { files, errors };
}

/** A chart's template is not YAML until Helm has rendered it. */
export function isHelmTemplate({ name, text }: Source): boolean {
  if (!text.includes("{{")) return false;
  for (let folder = dirname(resolve(name)); folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(folder) === "templates" && existsSync(join(folder, "../Chart.yaml"))) return true;
  }
  return false;
}
