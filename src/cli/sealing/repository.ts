import { InputError } from "../../manifests/error.ts";
import { isHelmTemplate, readIfMentions } from "../../manifests/repository.ts";
import { Source } from "../../manifests/source.ts";
import { SealedFile } from "./sealed-file.ts";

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
