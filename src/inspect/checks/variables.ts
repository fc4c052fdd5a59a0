// Text that another tool fills in before the object reaches a cluster, and that therefore cannot be judged.
import type { Manifest } from "../../manifests/manifest.ts";
import type { MappingNode, Node } from "../../manifests/tree.ts";

export const VARIABLE = new RegExp(
  [
    // Flux, envsubst and kustomize. A doubled $ is their escape.
    /(?<!\$)\$(\{[A-Za-z_][^}]{0,500}\}|\([A-Z_]\w*\))/,
    // Azure Pipelines. In the middle of a word, this is more likely a part of a password.
    /(?<![^\s:/=@"'-])\$\([A-Za-z][\w.-]{0,100}\)(?![^\s:/@"';,&.-])/,
    // Argo CD's Vault plugin, and what a script replaces.
    /<(path:[^>]{1,500}|[A-Z][A-Z0-9_]{2,100})>/,
    // The tokens that a pipeline replaces, as in Azure DevOps.
    /#\{[\w.]{1,100}\}#|(?<!\w)__[A-Z][A-Z0-9_]{0,100}__(?!\w)/,
    // The 1Password CLI, vals, and Bank-Vaults.
    /\b(op|ref\+\w+|secretref\+\w+):\/\/[^\s"']+|^(>>)?vault:[\w/.-]+#.*/,
    /ENC\[\w+,[^\]]*\]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Stands for each variable. It is valid in a name, a key, a pattern and a template's field. */
export const UNKNOWN = "xvariablex";

export const isUnknown = (text: string): boolean => text.includes(UNKNOWN);

const fill = (text: string): string => text.replace(VARIABLE, UNKNOWN);

function filledNode(node: Node): Node {
  if (node.kind === "mapping") return filledMapping(node);
  if (node.kind === "sequence") return { ...node, items: node.items.map(filledNode) };
  const text = fill(node.text);
  return text === node.text ? node : { ...node, text, value: text };
}

function filledMapping(node: MappingNode): MappingNode {
  const entries = Array.from(node.entries, ([key, entry], index) => {
    // Two keys that are both variables stay two.
    const name = fill(key) === key ? key : `${fill(key)}${index}`;
    return [name, { ...entry, value: filledNode(entry.value) }] as const;
  });
  return { ...node, entries: new Map(entries) };
}

/** The object with UNKNOWN in place of each variable. */
export const filledIn = (manifest: Manifest): Manifest => manifest.with(filledMapping(manifest.root));

export function hasUnknown(node: Node | undefined): boolean {
  if (node?.kind === "mapping") return [...node.entries.values()].some(({ value }) => hasUnknown(value));
  return node?.kind === "sequence" ? node.items.some(hasUnknown) : isUnknown(node?.text ?? "");
}
