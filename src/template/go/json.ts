// JSON as Go's encoding/json writes and reads it.
import { Fault } from "../error.ts";
import { checkBytes, checkNesting } from "../limits.ts";
import { Complex, Dict, isNil, List, Sized, Struct, type Value } from "../values.ts";
import { hex } from "./quote.ts";
import { codeOf, decode, encode, replaceWide } from "./runes.ts";

interface Style {
  indent?: string;
  /** Leaves `<`, `>` and `&` as they are. */
  raw?: boolean;
}

const unicodeEscape = (rune: string) => `\\u${hex(codeOf(rune), 4)}`;

function jsonString(bytes: string, { raw }: Style): string {
  const narrow = JSON.stringify(bytes);
  return replaceWide(raw ? narrow : narrow.replace(/[<>&]/g, unicodeEscape), (rune, wide) =>
    wide.length === 1 || rune === "\u2028" || rune === "\u2029" ? unicodeEscape(rune) : wide,
  );
}

export function toJson(value: Value, style: Style = {}, margin = ""): string {
  if (isNil(value)) return "null";
  if (typeof value === "string") return jsonString(value, style);
  if (value instanceof Complex || (typeof value === "number" && !Number.isFinite(value))) {
    throw new Fault("JSON cannot hold this number");
  }
  // Go copies JavaScript's way of writing floats, but for the sign of zero.
  if (typeof value !== "object") return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Sized) return String(value.value);
  if (value instanceof Struct) return toJson(value.plain(), style, margin);
  if (value.nil) return "null";

  const inner = margin + (style.indent ?? "");
  const line = (indent: string) => (style.indent ? `\n${indent}` : "");
  let size = 0;
  const member = (label: string, item: Value) => {
    const text = line(inner) + label + toJson(item, style, inner);
    checkBytes((size += text.length));
    return text;
  };
  const members =
    value instanceof List
      ? value.items.map((item) => member("", item))
      : value.sorted().map(([key, item]) => member(jsonString(key, style) + (style.indent ? ": " : ":"), item));
  const body = members.length > 0 ? members.join(",") + line(margin) : "";
  return value instanceof List ? `[${body}]` : `{${body}}`;
}

/** Every number becomes a float64, as in Go. */
export function fromJson(bytes: string): Value {
  let parsed: unknown;
  try {
    parsed = JSON.parse(decode(bytes));
  } catch {
    throw new Fault("the text is not valid JSON");
  }
  return fromPlain(parsed, 0);
}

function fromPlain(plain: unknown, depth: number): Value {
  checkNesting(depth);
  if (typeof plain === "string") return encode(plain);
  if (typeof plain === "number" && !Number.isFinite(plain)) throw new Fault("a number in the JSON is too large");
  if (typeof plain === "number" || typeof plain === "boolean") return plain;
  if (Array.isArray(plain)) return new List(plain.map((item) => fromPlain(item, depth + 1)));
  if (typeof plain !== "object" || plain === null) return null;
  return new Dict(new Map(Object.entries(plain).map(([key, item]) => [encode(key), fromPlain(item, depth + 1)])));
}
