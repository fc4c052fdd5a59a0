import { whyIneffective } from "../../converge/annotations.ts";
import type { Node } from "../../manifests/tree.ts";
import type { Path } from "../../problem.ts";
import { error, type Remark } from "../finding.ts";
import { isUnknown } from "./variables.ts";

/** Looks at any depth, since templates, Pod templates and a chart's values have annotations too. */
export function* checkAnnotations(node: Node, known: ReadonlySet<string>, path: Path = []): Generator<Remark> {
  if (node.kind === "sequence")
    for (const [index, item] of node.items.entries()) yield* checkAnnotations(item, known, [...path, index]);
  if (node.kind !== "mapping") return;
  const holdsAnnotations = /annotations$/i.test(String(path.at(-1)));
  for (const [name, { value }] of node.entries) {
    const why = holdsAnnotations && !isUnknown(name) && whyIneffective(name, known);
    if (why) yield error("annotation", [...path, name], why);
    yield* checkAnnotations(value, known, [...path, name]);
  }
}
