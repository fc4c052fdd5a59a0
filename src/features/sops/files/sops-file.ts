// A YAML or JSON file as sops reads it.
import { createHash, hash } from "node:crypto";
import type { InputError } from "../../../manifests/error.ts";
import { Manifest } from "../../../manifests/manifest.ts";
import { parseDocuments } from "../../../manifests/parse.ts";
import type { Source } from "../../../manifests/source.ts";
import type { Node, ScalarNode } from "../../../manifests/tree.ts";
import { Problem, type Path } from "../../../problem.ts";
import { decrypt, parseCiphertext, type Plaintext } from "../format/cipher.ts";
import { readMetadata, type Metadata } from "../format/metadata.ts";
import { plaintextOf, timeOf } from "../format/scalars.ts";
import { decryptAt, keysOf, type Tree } from "../format/values.ts";
import { commentsOn, dashOf } from "./comments.ts";

/** A value that is not null. */
export interface Leaf {
  document: Manifest;
  path: Path;
  node: ScalarNode;
  /** Whether the file's rule says that it is encrypted. */
  encrypted: boolean;
}

/** The documents of a file, with `<<` as a key like any other. */
export const documentsOf = (source: Source): Manifest[] =>
  parseDocuments(source, { verbatim: true }).flatMap((node) =>
    node.kind === "mapping" ? new Manifest(source, node) : [],
  );

/** A chart's values may have a key named sops too. */
export const hasSopsEntry = (document: Manifest): boolean =>
  ["mac", "lastmodified"].some((field) => document.node(["sops", field])?.kind === "scalar");

/** Runs work on a document, and points a Problem at its line. */
export function within<T>(document: Manifest, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Problem ? asInputError(document, error) : error;
  }
}

export const asInputError = (document: Manifest, { field = [], message }: Problem): InputError =>
  document.error(field, message.replace(/\.$/, ""));

/** A node as plain data, with every scalar as it was typed. */
export function textsOf(node: Node | undefined): unknown {
  if (node?.kind === "sequence") return node.items.map(textsOf);
  if (node?.kind === "mapping")
    return Object.fromEntries([...node.entries].map(([key, { value }]) => [key, textsOf(value)]));
  return node && node.value !== null ? node.text : null;
}

function leavesOf(document: Manifest, { rule }: Metadata): Leaf[] {
  const { text } = document.source;
  const leaves: Leaf[] = [];
  function walk(node: Node, path: Path, comments: string[], opensAt: number): void {
    let after = opensAt;
    const visit = (step: string | number, child: Node, start: number, childOpensAt: number) => {
      const own = rule.readsComments ? commentsOn(text, after, start, child) : [];
      if (path.length > 0 || step !== "sops") walk(child, [...path, step], [...comments, ...own], childOpensAt);
      after = child.end;
    };
    if (node.kind === "mapping")
      for (const [name, { key, value }] of node.entries) visit(name, value, key.start, key.end);
    else if (node.kind === "sequence")
      for (const [index, item] of node.items.entries()) {
        const dash = rule.readsComments ? dashOf(text, after, item) : item.start;
        visit(index, item, dash, dash);
      }
    else if (plaintextOf(node)) leaves.push({ document, path, node, encrypted: rule.encrypts(keysOf(path), comments) });
  }
  walk(document.root, [], [], Math.max(0, text.lastIndexOf("\n---", document.root.start)));
  return leaves;
}

/** Documents that were encrypted together. Each repeats the `sops` entry, and one MAC covers them all. */
export class SopsFile {
  readonly metadata: Metadata;
  /** In the order of the file, on which the MAC depends. */
  readonly leaves: Leaf[];
  readonly first: Manifest;

  /** Nothing, if no document has a `sops` entry. */
  static from(source: Source): SopsFile | undefined {
    const documents = documentsOf(source);
    const [file, ...others] = SopsFile.allIn(documents);
    const stray = others[0]?.first ?? documents.find((document) => !hasSopsEntry(document));
    if (file && stray) throw stray.error([], JOINED);
    return file;
  }

  /** Several, if files were joined, as kustomize does. Documents with no `sops` entry are left out. */
  static allIn(documents: Manifest[]): SopsFile[] {
    const byMac = new Map<string | undefined, [Manifest, ...Manifest[]]>();
    for (const document of documents.filter(hasSopsEntry)) {
      const mac = document.text(["sops", "mac"]);
      if (!byMac.get(mac)?.push(document)) byMac.set(mac, [document]);
    }
    return [...byMac.values()].map((together) => new SopsFile(together));
  }

  private constructor(readonly documents: [Manifest, ...Manifest[]]) {
    this.first = documents[0];
    this.metadata = within(this.first, () => readMetadata(textsOf(this.first.node(["sops"]))));
    this.leaves = documents.flatMap((document) => within(document, () => leavesOf(document, this.metadata)));
  }

  /** The plaintext of each leaf. The MAC is not checked. */
  decryptLeaves(dataKey: Buffer): Map<Leaf, Plaintext> {
    const open = ({ document, path, node, encrypted }: Leaf) =>
      encrypted ? within(document, () => decryptAt(path, node.text, dataKey)) : plaintextOf(node);
    return new Map(this.leaves.map((leaf) => [leaf, open(leaf) ?? { type: "str", bytes: Buffer.alloc(0) }]));
  }

  /** What `sops.mac` should hold, before it is encrypted. */
  digest(values: ReadonlyMap<Leaf, Plaintext>): Buffer {
    const { macOnlyEncrypted } = this.metadata;
    const digest = createHash("sha512");
    if (macOnlyEncrypted) digest.update(hash("sha256", "sops", "buffer"));
    for (const [{ encrypted }, { type, bytes }] of values)
      if (type !== "comment" && (encrypted || !macOnlyEncrypted)) digest.update(bytes);
    return Buffer.from(digest.digest("hex").toUpperCase());
  }

  hasMacOf(values: ReadonlyMap<Leaf, Plaintext>, dataKey: Buffer): boolean {
    const ciphertext = parseCiphertext(this.metadata.mac);
    const time = timeOf(this.metadata.lastModified)?.replace(/\.\d+/, "") ?? "";
    return (ciphertext && decrypt(ciphertext, dataKey, time)?.bytes.equals(this.digest(values))) ?? false;
  }

  /** Each document, decrypted. Throws unless the MAC verifies. */
  open(dataKey: Buffer): Map<Manifest, Tree> {
    const values = this.decryptLeaves(dataKey);
    if (!this.hasMacOf(values, dataKey)) throw this.first.error(["sops", "mac"], WRONG_MAC);
    const byPlace = new Map([...values].map(([leaf, value]) => [this.placeOf(leaf), value]));
    const build = (document: Manifest, node: Node, path: Path): Tree => {
      if (node.kind === "scalar") return byPlace.get(this.placeOf({ document, path })) ?? null;
      if (node.kind === "sequence") return node.items.map((item, index) => build(document, item, [...path, index]));
      return new Map([...node.entries].map(([key, { value }]) => [key, build(document, value, [...path, key])]));
    };
    return new Map(this.documents.map((document) => [document, build(document, document.root, [])]));
  }

  /** A text that stands for one place in the file, and for the same place after an edit. */
  placeOf({ document, path }: Pick<Leaf, "document" | "path">): string {
    return JSON.stringify([this.documents.indexOf(document), ...path]);
  }
}

export const JOINED =
  "this document was not encrypted together with the others, so sops cannot open the file. Move it to a file of its own";

export const WRONG_MAC =
  "the MAC does not match: a value was added, removed, moved or changed without sops. If you trust the file, " +
  "renew the MAC with: sops --ignore-mac --rotate -i FILE";
