import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { MAX_FILE_BYTES } from "./files.ts";
import type { Source } from "./source.ts";

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** Offsets into a Source's text. A span ends at its last character, before any comment or line end. */
export interface Span {
  start: number;
  end: number;
}

export interface ScalarNode extends Span {
  kind: "scalar";
  /** As typed: `012345` is "012345" here, and 5349 in `value`. */
  text: string;
  /** As kubectl reads it. */
  value: string | number | boolean | null;
  /** Only when YAML is read verbatim: its tag, such as `binary`. Without one, `str` if it is quoted and `?` if not. */
  tag?: string;
}

export interface Entry {
  key: Span;
  value: Node;
  /** It comes from a `<<` merge, so its text is somewhere else. */
  inherited: boolean;
}

export interface MappingNode extends Span {
  kind: "mapping";
  entries: Map<string, Entry>;
  /** In braces, as JSON is. */
  flow: boolean;
}

export type Node = ScalarNode | MappingNode | (Span & { kind: "sequence"; items: Node[] });

const MAX_DEPTH = 200;
const MAX_VALUES = 1_000_000;
const MAX_ALIASED_NODES = 100_000;
const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|timestamp|merge)$/;
const BINARY_TAG = "tag:yaml.org,2002:binary";

/** Turns the parser's nodes into ours: aliases and merges resolved, duplicates refused, and expansion limited. */
export class TreeBuilder {
  readonly #anchors = new Map<string, { node: Node; nodes: number; characters: number }>();
  #nodes = 0;
  #characters = 0;
  #aliasedNodes = 0;
  #written = 0;

  /** @param verbatim keeps `<<` as a key, accepts `!!binary`, and notes each scalar's tag. */
  constructor(
    readonly source: Source,
    private readonly verbatim = false,
  ) {}

  /** @param base where the parsed text starts in the source. */
  document(root: ParsedNode, base: number): Node {
    this.#anchors.clear();
    return this.#build(root, base, 0);
  }

  /** Call this for each key and value that is read. */
  count(offset: number, depth: number): void {
    if (depth > MAX_DEPTH) throw this.source.errorAt(offset, `nested more than ${MAX_DEPTH} levels deep`);
    if (++this.#written > MAX_VALUES)
      throw this.source.errorAt(offset, "it has more than a million keys and values. Split the file");
  }

  addEntry(entries: Map<string, Entry>, key: ScalarNode, value: Node): void {
    const earlier = entries.get(key.text);
    if (earlier && !earlier.inherited) {
      const line = this.source.lineAt(earlier.key.start);
      const advice = /^(apiVersion|kind)$/.test(key.text) ? ". Put a line of --- between documents" : "";
      throw this.source.errorAt(key.start, `this key is a duplicate of the one on line ${line}${advice}`);
    }
    entries.set(key.text, { key, value, inherited: false });
  }

  #build(parsed: ParsedNode, base: number, depth: number): Node {
    const span = { start: base + parsed.range[0], end: base + parsed.range[1] };
    const fail = (reason: string): Error => this.source.errorAt(span.start, reason);
    this.count(span.start, depth);
    if (isAlias(parsed)) {
      const anchored = this.#anchors.get(parsed.source);
      if (!anchored)
        throw fail("a value that starts with * is read as an alias, and there is no such anchor: quote it");
      this.#nodes += anchored.nodes;
      this.#aliasedNodes += anchored.nodes;
      this.#characters += anchored.characters;
      if (this.#aliasedNodes > MAX_ALIASED_NODES || this.#characters > MAX_FILE_BYTES) {
        throw fail("aliases expand past the limit of 100,000 values or 16 MiB");
      }
      return { ...anchored.node, ...span };
    }
    if (parsed.tag !== undefined && !CORE_TAG.test(parsed.tag) && !(this.verbatim && parsed.tag === BINARY_TAG)) {
      throw fail("a value that starts with ! is read as a tag: quote it");
    }

    const [nodes, characters] = [this.#nodes++, this.#characters];
    const child = (node: ParsedNode): Node => this.#build(node, base, depth + 1);
    let node: Node;
    if (isMap(parsed)) node = this.#mapping(parsed, span, child);
    else if (isSeq(parsed)) {
      const items = parsed.items.map(child);
      node = { kind: "sequence", items, ...span, end: parsed.flow ? span.end : (items.at(-1)?.end ?? span.end) };
    } else node = this.#scalar(parsed, span);
    if (parsed.anchor) {
      this.#anchors.set(parsed.anchor, { node, nodes: this.#nodes - nodes, characters: this.#characters - characters });
    }
    return node;
  }

  #scalar(parsed: Scalar.Parsed, { start, end }: Span): ScalarNode {
    let text = parsed.source;
    this.#characters += text.length;
    if (parsed.type === "BLOCK_LITERAL" || parsed.type === "BLOCK_FOLDED") {
      const raw = this.source.text.slice(start, end);
      // kubectl adds no line end to a block that the file ends in the middle of.
      if (end === this.source.text.length && !/[\r\n] *$/.test(raw)) text = text.replace(/\n$/, "");
      end = start + (/^.\d?\+/.test(raw) ? raw : raw.replace(/(\r?\n *)+$/, "")).replace(/\r?\n$|\r$/, "").length;
    }
    const typed = parsed.type === "PLAIN" && !parsed.tag?.endsWith(":str");
    const node: ScalarNode = { kind: "scalar", text, value: typed ? resolvePlain(text) : text, start, end };
    if (this.verbatim) node.tag = parsed.tag?.replace(/^.*:/, "") ?? (typed ? "?" : "str");
    return node;
  }

  #mapping(parsed: YAMLMap.Parsed, span: Span, child: (node: ParsedNode) => Node): MappingNode {
    const entries = new Map<string, Entry>();
    let end = span.end;
    for (const pair of parsed.items) {
      const key = child(pair.key);
      if (key.kind !== "scalar") {
        throw this.source.errorAt(key.start, "a key is not text. If a value here starts with { or [, quote it");
      }
      const absent: ScalarNode = { kind: "scalar", text: "", value: null, start: key.end, end: key.end };
      const value = pair.value ? child(pair.value) : absent;
      if (!parsed.flow) end = value.end;
      if (key.text === "<<" && !this.verbatim && isScalar(pair.key) && pair.key.type === "PLAIN") {
        this.#merge(entries, key, value);
        continue;
      }
      this.addEntry(entries, key, value);
    }
    return { kind: "mapping", entries, flow: parsed.flow ?? false, start: span.start, end };
  }

  #merge(entries: Map<string, Entry>, key: Span, value: Node): void {
    for (const merged of value.kind === "sequence" ? value.items : [value]) {
      if (merged.kind !== "mapping") throw this.source.errorAt(key.start, "<< can merge only mappings");
      for (const [name, entry] of merged.entries) {
        if (!entries.has(name)) entries.set(name, { ...entry, inherited: true });
      }
    }
  }
}

/** kubectl reads YAML 1.1 without its timestamps and base-60 numbers. */
export function resolvePlain(text: string): ScalarNode["value"] {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  const [, sign, digits] = /^([-+]?)([\d.].*)$/.exec(text.startsWith("_") ? "" : text.replaceAll("_", "")) ?? [];
  if (digits === undefined) return text;
  const number = Number(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
  if (!Number.isFinite(number)) return text;
  return sign === "-" ? -number : number;
}

export function valueOf(node: Node): Value {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "sequence") return node.items.map(valueOf);
  // fromEntries makes `__proto__` a key like any other.
  return Object.fromEntries(Array.from(node.entries, ([key, { value }]) => [key, valueOf(value)]));
}
