import { isDeepStrictEqual } from "node:util";
import { timestamp } from "../../../kube/objects.ts";
import { patchMappings, type Patch } from "../../../manifests/edit.ts";
import { InputError } from "../../../manifests/error.ts";
import type { Manifest } from "../../../manifests/manifest.ts";
import { Source } from "../../../manifests/source.ts";
import type { MappingNode } from "../../../manifests/tree.ts";
import type { Path } from "../../../problem.ts";
import { bindingOf, encrypt } from "../format/cipher.ts";
import { describePath, keysOf } from "../format/values.ts";
import { SopsFile } from "./sops-file.ts";

/** Null removes the value. */
export interface Change {
  path: Path;
  value: Buffer | null;
}

/** A patch cannot reach into a list, so each starts at the innermost list item on its path. */
function patchesFor(document: Manifest, texts: [Path, string | null][]): Map<MappingNode, Patch> {
  const patches = new Map<MappingNode, Patch>();
  for (const [path, text] of texts) {
    const start = path.findLastIndex((step) => typeof step === "number") + 1;
    const mapping = document.node(path.slice(0, start));
    const [field, ...rest] = keysOf(path.slice(start));
    if (mapping?.kind !== "mapping" || field === undefined)
      throw document.error(path, `${describePath(path)} is not a key of a mapping. Change it with sops`);
    const change = rest.reduceRight<Patch[string]>((inner, key) => ({ [key]: inner }), text);
    patches.set(mapping, { ...patches.get(mapping), [field]: change });
  }
  return patches;
}

function reread(name: string, bytes: Buffer): SopsFile | undefined {
  try {
    return SopsFile.from(new Source(name, bytes));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/**
 * The bytes of a file with these values changed, and `lastmodified` and `mac` renewed. No other byte changes. The caller
 * must have verified the old MAC, or the new one would vouch for someone else's edit.
 */
export function editValues(file: SopsFile, dataKey: Buffer, document: Manifest, changes: Change[]): Buffer {
  const { source } = document;
  const texts = changes.map(({ path, value }): [Path, string | null] => [
    path,
    value && encrypt(value, dataKey, bindingOf(keysOf(path))),
  ]);
  const edited = reread(source.name, patchMappings(source, patchesFor(document, texts)));

  const summaryOf = (each: SopsFile) =>
    new Map(each.leaves.map((leaf) => [each.placeOf(leaf), { text: leaf.node.text, encrypted: leaf.encrypted }]));
  const [expected, actual] = [summaryOf(file), edited && summaryOf(edited)];
  for (const [path, text] of texts) {
    const place = file.placeOf({ document, path });
    if (text === null) expected.delete(place);
    else if (actual?.get(place)?.encrypted !== false) expected.set(place, { text, encrypted: true });
    else throw document.error(path, `the file's rule leaves ${describePath(path)} unencrypted, so it was not set`);
  }
  if (!edited || !isDeepStrictEqual(actual, expected))
    throw document.error(changes[0]?.path ?? [], "this cannot be edited without changing something else. Use sops");

  const lastmodified = timestamp(Date.now());
  const mac = encrypt(edited.digest(edited.decryptLeaves(dataKey)), dataKey, lastmodified);
  const renewals = new Map(edited.documents.map(({ root }) => [root, { sops: { lastmodified, mac } }]));
  return patchMappings(edited.first.source, renewals);
}
