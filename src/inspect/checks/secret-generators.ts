// The values that a kustomization's `secretGenerator` lists, or reads from files.
import { stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { InputError } from "../../manifests/error.ts";
import { readBytes } from "../../manifests/files.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { isIgnoredByGit } from "../../manifests/repository.ts";
import { Source } from "../../manifests/source.ts";
import { error, type Remark } from "../finding.ts";
import { isHarmless } from "../plaintext.ts";
import { textsAt } from "./kustomizations.ts";

/** A line with no `=` takes its value from the environment. */
function isSecretPair(line: string): boolean {
  const [, key, value = ""] = /^\s*([^#=][^=]*)=(.*)$/s.exec(line) ?? [];
  return key !== undefined && !isHarmless(key, value.replace(/^(["'])(.*)\1$/s, "$2"));
}

/** Nothing for a file that is absent, that Git ignores, or that SOPS or git-crypt has encrypted. */
async function readableText(path: string): Promise<string | undefined> {
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  if (!isFile || (await isIgnoredByGit(path))) return undefined;
  const bytes = await readBytes(path);
  if (bytes.includes("ENC[AES256_GCM") || bytes.includes("\0GITCRYPT")) return undefined;
  try {
    return new Source(path, bytes).normalized;
  } catch (failure) {
    // A key store is not text.
    if (failure instanceof InputError) return bytes.toString("latin1");
    throw failure;
  }
}

export async function checkSecretGenerators(manifest: Manifest, isExcluded: (file: string) => boolean) {
  const remarks: Remark[] = [];
  const generators = manifest.node(["secretGenerator"]);
  const read = (name: string) => {
    const path = resolve(dirname(manifest.source.name), name);
    return isExcluded(path) ? undefined : readableText(path);
  };
  for (const index of generators?.kind === "sequence" ? generators.items.keys() : []) {
    const at = (field: string) => ["secretGenerator", index, field];
    const report = (field: string, what: string, flag: string) =>
      remarks.push(
        error(
          "plaintext-secret",
          at(field),
          `${what} not encrypted. Make a SealedSecret with: sealwright seal ${flag}`,
        ),
      );
    if (textsAt(manifest, at("literals")).some(isSecretPair))
      report("literals", "these literals are", "--from-literal");
    for (const field of ["envs", "env"])
      for (const name of textsAt(manifest, at(field)))
        if ((await read(name))?.split("\n").some(isSecretPair))
          report(field, `the values in ${name} are`, "--from-env-file");
    for (const entry of textsAt(manifest, at("files"))) {
      const [, key, name = ""] = /^(?:([^=]*)=)?(.*)$/s.exec(entry) ?? [];
      if (!isHarmless(key ?? basename(name), (await read(name)) ?? "")) report("files", `${name} is`, "--from-file");
    }
  }
  return remarks;
}
