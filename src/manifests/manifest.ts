import type { Path } from "../problem.ts";
import type { InputError } from "./error.ts";
import { readSource } from "./files.ts";
import { parseDocuments, type OnFault } from "./parse.ts";
import type { Source } from "./source.ts";
import { valueOf, type Entry, type MappingNode, type Node, type Value } from "./tree.ts";

/** One Kubernetes object in a file: its fields, and where each was written. */
export class Manifest {
  constructor(
    readonly source: Source,
    readonly root: MappingNode,
    /** The kind of a typed List's items, which the API server sends without their own. */
    private readonly implied: { apiVersion?: string | undefined; kind?: string | undefined } = {},
  ) {}

  get kind(): string {
    return this.#peek("kind") ?? this.implied.kind ?? "";
  }

  get apiVersion(): string {
    return this.#peek("apiVersion") ?? this.implied.apiVersion ?? "";
  }

  /** The whole object, typed as kubectl would type it. */
  get value(): Record<string, Value> {
    return valueOf(this.root) as Record<string, Value>;
  }

  /** As `value`, with the kind and version that a typed List leaves out of its items. */
  get object(): Record<string, Value> {
    return { apiVersion: this.apiVersion, kind: this.kind, ...this.value };
  }

  /** The same object, in the same place, with other content. */
  with(root: MappingNode): Manifest {
    return new Manifest(this.source, root, this.implied);
  }

  /** Undefined when the field is absent. */
  node(path: Path): Node | undefined {
    const { node, depth } = this.#descend(path);
    return depth === path.length ? node : undefined;
  }

  /** A field's text as it was typed; undefined when it is absent or null. */
  text(path: Path): string | undefined {
    const node = this.node(path);
    if (node && node.kind !== "scalar") throw this.error(path, `${path.join(".")} must be text: quote it`);
    return node && node.value !== null ? node.text : undefined;
  }

  /** The keys of a mapping, in order; none when it is absent or null. */
  keys(path: Path): string[] {
    const node = this.node(path);
    if (node?.kind === "mapping") return [...node.entries.keys()];
    if (!node || (node.kind === "scalar" && node.value === null)) return [];
    throw this.error(path, `${path.join(".")} must be a mapping of "key: value" lines`);
  }

  /** A mapping of text, such as labels, as it was typed. */
  texts(path: Path): Map<string, string> {
    return new Map(this.keys(path).map((key) => [key, this.text([...path, key]) ?? ""]));
  }

  /** The line of a field, or of the nearest one around it that is there. */
  line(path: Path = []): number {
    return this.source.lineAt(this.#descend(path).offset);
  }

  error(path: Path, reason: string): InputError {
    return this.source.errorAt(this.#descend(path).offset, reason);
  }

  #peek(field: string): string | undefined {
    const node = this.node([field]);
    return node?.kind === "scalar" ? node.text : undefined;
  }

  #descend(path: Path): { node: Node; depth: number; offset: number } {
    let [node, offset, depth]: [Node, number, number] = [this.root, this.root.start, 0];
    for (const step of path) {
      const entry: Entry | undefined = node.kind === "mapping" ? node.entries.get(String(step)) : undefined;
      const next: Node | undefined = node.kind === "sequence" ? node.items[Number(step)] : entry?.value;
      if (!next) break;
      [node, offset, depth] = [next, (entry?.key ?? next).start, depth + 1];
    }
    return { node, depth, offset };
  }
}

export interface ParseOptions {
  /** Leaves out documents that are not Kubernetes objects, which are otherwise an error. */
  skipOthers?: boolean;
  onFault?: OnFault;
}

/** Every object in a source, with Lists opened. Without `onFault`, a fault anywhere in it throws an InputError. */
export function parseManifests(source: Source, { skipOthers = false, onFault }: ParseOptions = {}): Manifest[] {
  const open = (node: Node, implied?: Manifest["implied"]): Manifest[] => {
    if (node.kind === "sequence") return node.items.flatMap((item) => open(item, implied));
    const manifest = node.kind === "mapping" ? new Manifest(source, node, implied) : undefined;
    if (!manifest?.kind) {
      if (skipOthers) return [];
      throw source.errorAt(node.start, "this is not a Kubernetes object: it has no kind");
    }
    const items = manifest.kind.endsWith("List") ? manifest.node(["items"]) : undefined;
    if (items?.kind !== "sequence") return [manifest];
    return open(
      items,
      manifest.kind === "List" ? {} : { apiVersion: manifest.apiVersion, kind: manifest.kind.slice(0, -4) },
    );
  };
  return parseDocuments(source, { onFault }).flatMap((node) => open(node));
}

/** Reads the objects of a file, or of standard input for `-`. */
export const readManifests = async (path: string, options?: ParseOptions): Promise<Manifest[]> =>
  parseManifests(await readSource(path), options);
