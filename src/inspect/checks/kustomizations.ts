// What the kustomizations around a file say of it. A patch, and often a base, holds only part of an object.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../../manifests/error.ts";
import { readSource } from "../../manifests/files.ts";
import { Manifest } from "../../manifests/manifest.ts";
import { parseDocuments } from "../../manifests/parse.ts";
import type { Path } from "../../problem.ts";

const NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export const isKustomization = (path: string): boolean => /(^|[/\\])kustomization\.ya?ml$/i.test(path);

/** A text, or the texts of a list. An item that is a mapping stands for its `path`. */
export function textsAt(manifest: Manifest, path: Path): string[] {
  const node = manifest.node(path);
  return (node?.kind === "sequence" ? node.items : [node]).flatMap((item) => {
    const value = item?.kind === "mapping" ? item.entries.get("path")?.value : item;
    return value?.kind === "scalar" && value.value !== null && value.text ? value.text : [];
  });
}

interface Kustomization {
  patches: string[];
  resources: string[];
  namespace: string | undefined;
}

export interface Role {
  /** `resource` and `base` are listed under `resources`. `unlisted` is beside a kustomization that does not name it. */
  is: "patch" | "base" | "resource" | "unlisted" | "plain";
  /** Files with the same one are applied together. */
  batch: string;
  /** The namespace into which its kustomization puts it. */
  namespace?: string | undefined;
}

async function read(folder: string): Promise<Kustomization | undefined> {
  const path = NAMES.map((name) => join(folder, name)).find((each) => existsSync(each));
  if (!path) return undefined;
  try {
    const source = await readSource(path);
    const [root] = parseDocuments(source);
    const texts = (field: string) => (root?.kind === "mapping" ? textsAt(new Manifest(source, root), [field]) : []);
    const files = (...fields: string[]) => fields.flatMap(texts).map((name) => resolve(folder, name));
    const [namespace] = texts("namespace");
    return { patches: files("patches", "patchesStrategicMerge"), resources: files("resources"), namespace };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export class Kustomizations {
  readonly #byFolder = new Map<string, Promise<Kustomization | undefined>>();
  #patches: Promise<Set<string>> | undefined;

  /** @param paths all the files that are checked. */
  constructor(private readonly paths: readonly string[]) {}

  /** Looks in the folders above the file. Flux also lets a kustomization anywhere else name it as a patch. */
  async roleOf(name: string): Promise<Role> {
    if (name === "<stdin>") return { is: "plain", batch: name };
    const file = resolve(name);
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
      const { patches = [], resources = [], namespace } = (await this.#in(folder)) ?? {};
      if (patches.includes(file)) return { is: "patch", batch: file };
      if (resources.includes(file))
        return { is: /[/\\]bases?([/\\]|$)/.test(folder) ? "base" : "resource", batch: folder, namespace };
    }
    if ((await (this.#patches ??= this.#allPatches())).has(file)) return { is: "patch", batch: file };
    return (await this.#in(dirname(file))) ? { is: "unlisted", batch: file } : { is: "plain", batch: dirname(file) };
  }

  async #allPatches(): Promise<Set<string>> {
    const patches = new Set<string>();
    for (const path of this.paths.filter(isKustomization))
      for (const patch of (await this.#in(dirname(resolve(path))))?.patches ?? []) patches.add(patch);
    return patches;
  }

  #in(folder: string): Promise<Kustomization | undefined> {
    const kustomization = this.#byFolder.get(folder) ?? read(folder);
    this.#byFolder.set(folder, kustomization);
    return kustomization;
  }
}
