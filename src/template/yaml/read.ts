// YAML as sigs.k8s.io/yaml reads it: YAML 1.1 scalars, and then a trip through JSON, which makes every number a float.
import { isAlias, isMap, isScalar, isSeq, parseAllDocuments, visit, type Scalar, type YAMLMap } from "yaml";
import { parseYamlWithinBudget } from "../../formats/yaml.ts";
import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { decode, encode } from "../go/runes.ts";
import { checkItems, checkNesting, LimitFault } from "../limits.ts";
import { Dict, List, type Value } from "../values.ts";
import { resolvePlain } from "./scalars.ts";

/** The parser runs on the event loop, at about a megabyte a second. */
const longestText = 256 << 10;

function scalarOf({ source = "", type, tag }: Scalar) {
  if (tag?.endsWith(":binary")) return Buffer.from(source, "base64").toString();
  const resolves = tag ? /:(int|float|bool|null)$/.test(tag) : type === "PLAIN";
  return resolves ? resolvePlain(source) : source;
}

export function fromYaml(bytes: string): Dict {
  if (bytes.length > longestText) throw new LimitFault(`went over the limit of ${longestText >> 10} KiB of YAML`);
  const [document] = parseYamlWithinBudget(decode(bytes), (text) =>
    parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false }),
  );
  if (!document) return new Dict();
  if (document.errors.length > 0) throw new Fault("the text is not valid YAML");

  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  visit(document, {
    Alias: (_, alias) => void targets.set(alias, anchors.get(alias.source)),
    Value: (_, node) => void anchors.set(node.anchor ?? "", node),
  });
  let nodes = 0;

  function convert(node: unknown, depth: number): Value {
    checkNesting(depth);
    checkItems(++nodes);
    if (isAlias(node)) {
      if (!targets.get(node)) throw new Fault("an alias in the YAML has no anchor");
      return convert(targets.get(node), depth + 1);
    }
    if (isSeq(node)) return new List(node.items.map((item) => convert(item, depth + 1)));
    if (isMap(node)) return convertMap(node, depth + 1);
    const scalar = isScalar(node) ? scalarOf(node) : null;
    if (typeof scalar === "number" && !Number.isFinite(scalar))
      throw new Fault("JSON cannot hold a number in the YAML");
    return typeof scalar === "string" ? encode(scalar) : typeof scalar === "bigint" ? Number(scalar) : scalar;
  }

  function convertMap(map: YAMLMap, depth: number): Dict {
    const entries = new Map<string, Value>();
    for (const pair of map.items) {
      const keyNode = isAlias(pair.key) ? targets.get(pair.key) : pair.key;
      const key = isScalar(keyNode) ? scalarOf(keyNode) : null;
      if (key === null) throw new Fault("a key in the YAML is not a string, a number or a boolean");
      const item = convert(pair.value, depth);
      if (key !== "<<" || (isScalar(keyNode) && keyNode.type !== "PLAIN")) entries.set(encode(show(key)), item);
      else {
        for (const merged of item instanceof List ? item.items.toReversed() : [item]) {
          if (!(merged instanceof Dict)) throw new Fault('"<<" in YAML takes a map or a list of maps');
          for (const [name, value] of merged.entries) entries.set(name, value);
        }
      }
    }
    return new Dict(entries);
  }

  const top = convert(document.contents, 0) ?? new Dict(new Map(), "map[string]interface {}", true);
  if (!(top instanceof Dict)) throw new Fault("the YAML is not a map");
  return top;
}
