// Reads strict JSON into the same nodes as the YAML parser gives, in a tenth of the memory.
import { endOfString } from "../formats/json.ts";
import { resolvePlain, type Entry, type Node, type Span, type TreeBuilder } from "./tree.ts";

const SPACE = /[ \t\r\n]*/y;
const PLAIN = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Returns nothing for what is not strict JSON. The YAML parser may still read that, or can say what is wrong with it. */
export function readJson(builder: TreeBuilder, text: string, span: Span): Node | undefined {
  let at = span.start;
  const match = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const [found = ""] = pattern.exec(text) ?? [];
    at += found.length;
    return found;
  };
  const skip = (mark: string): boolean => {
    match(SPACE);
    const found = text[at] === mark;
    if (found) at++;
    return found;
  };

  /** Calls `readItem` for each item up to the closing bracket. */
  function readItems(close: string, readItem: () => void): void {
    if (skip(close)) return;
    do readItem();
    while (skip(","));
    if (!skip(close)) throw new SyntaxError();
  }

  function read(depth: number): Node {
    match(SPACE);
    const start = at;
    builder.count(start, depth);
    if (skip("[")) {
      const items: Node[] = [];
      readItems("]", () => items.push(read(depth + 1)));
      return { kind: "sequence", items, start, end: at };
    }
    if (skip("{")) {
      const entries = new Map<string, Entry>();
      readItems("}", () => {
        const key = read(depth + 1);
        if (key.kind !== "scalar" || text[key.start] !== '"' || !skip(":")) throw new SyntaxError();
        builder.addEntry(entries, key, read(depth + 1));
      });
      return { kind: "mapping", entries, flow: true, start, end: at };
    }
    if (text[at] === '"') {
      at = endOfString(text, at) + 1;
      const value = JSON.parse(text.slice(start, at)) as string;
      return { kind: "scalar", text: value, value, start, end: at };
    }
    const plain = match(PLAIN);
    if (!plain) throw new SyntaxError();
    return { kind: "scalar", text: plain, value: resolvePlain(plain), start, end: at };
  }

  try {
    return read(0);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
