import { isUtf8 } from "node:buffer";

declare const valid: unique symbol;

/**
 * The text of one valid JSON value. Values stay text, because `JSON.parse` would round big numbers and lose the order
 * and spelling that a Secret must keep.
 */
export type Json = string & { readonly [valid]: true };

/** Returns nothing for input that is not JSON: the parser's own error would quote it. */
export function parseJson(input: string | Buffer): Json | undefined {
  if (typeof input !== "string" && !isUtf8(input)) return undefined;
  const text = input.toString();
  try {
    JSON.parse(text);
    return text.trim() as Json;
  } catch {
    return undefined;
  }
}

/**
 * Also reads an object or array as people paste it: with trailing commas, with raw line breaks or tabs in its strings,
 * or with other text around it, such as a byte order mark.
 */
export function parseNearlyJson(input: Buffer): Json | undefined {
  const strict = parseJson(input);
  if (strict !== undefined || !isUtf8(input)) return strict;
  const text = input.toString();
  const end = Math.max(text.lastIndexOf("}"), text.lastIndexOf("]"));
  const pieces: string[] = [];
  let lastComma: number | undefined;
  for (let at = text.search(/[{[]/); at >= 0 && at <= end; at++) {
    const start = at;
    if (text[at] === '"') at = endOfString(text, at);
    const piece = text.slice(start, at + 1);
    if (lastComma !== undefined && (piece === "}" || piece === "]")) pieces[lastComma] = "";
    if (piece.trim()) lastComma = piece === "," ? pieces.length : undefined;
    pieces.push(at > start ? piece.replace(/[^ -\uffff]/g, (control) => jsonOf(control).slice(1, -1)) : piece);
  }
  return parseJson(pieces.join(""));
}

/** The index of the quote that ends the string opened at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Where the elements of an array, or the names and values of an object in turn, start and end. */
export function spansOf(json: Json): [start: number, end: number][] {
  const found: [number, number][] = [];
  let depth = 0;
  let start = 1;
  for (let at = 1; at < json.length; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === "{" || character === "[") depth++;
    else if (depth > 0) depth -= character === "}" || character === "]" ? 1 : 0;
    else if (character === "," || character === ":" || at === json.length - 1) {
      const part = json.slice(start, at).trimStart();
      if (part) found.push([at - part.length, at - part.length + part.trimEnd().length]);
      start = at + 1;
    }
  }
  return found;
}

const parts = (json: Json): Json[] => spansOf(json).map((span) => json.slice(...span) as Json);

export const elements = (json: Json | undefined): Json[] | undefined => (json?.[0] === "[" ? parts(json) : undefined);

/** An object's members in their order. A name that is repeated appears each time. */
export function entriesOf(json: Json | undefined): [string, Json][] | undefined {
  if (json?.[0] !== "{") return undefined;
  const found: [string, Json][] = [];
  let name: string | undefined;
  for (const part of parts(json)) {
    if (name !== undefined) found.push([name, part]);
    name = name === undefined ? textOf(part) : undefined;
  }
  return found;
}

/** Of a repeated name, the last value counts, as in Go's decoder. */
export function members(json: Json | undefined): Map<string, Json> | undefined {
  const entries = entriesOf(json);
  return entries && new Map(entries);
}

/** Follows member names. Null counts as absent. */
export function dig(json: Json | undefined, ...names: string[]): Json | undefined {
  const found = names.reduce((at, name) => members(at)?.get(name), json);
  return found === "null" ? undefined : found;
}

/** A value as a Secret holds it: a string unquoted, null as nothing, a number without an exponent, the rest as JSON. */
export function textOf(json: Json | undefined): string {
  if (json === undefined || json === "null") return "";
  if (json[0] === '"') return JSON.parse(json) as string;
  if (!/^-?\d+[.eE]/.test(json) || !Number.isFinite(Number(json))) return json;
  const [, sign = "", first = "", rest = "", power] = /^(-?)(\d)\.?(\d*)e(.+)$/.exec(String(Number(json))) ?? [];
  if (power === undefined) return String(Number(json));
  const exponent = Number(power);
  return exponent > 0
    ? sign + first + rest.padEnd(exponent, "0")
    : `${sign}0.${"0".repeat(-exponent - 1)}${first}${rest}`;
}

const STRINGS_AND_NUMBERS = /"[^"\\]*(?:\\.[^"\\]*)*"|\d[\d.eE+-]*/g;

const significantDigits = (number: string) => /[1-9](\d*[1-9])?/.exec(number.replace(/e.*|\./gi, ""))?.[0] ?? "";

/** Whether every number in the value comes back from a 64-bit float with all its digits. */
export function fitsFloats(json: Json): boolean {
  const tokens = json.match(STRINGS_AND_NUMBERS) ?? [];
  return tokens.every(
    (token) => token.startsWith('"') || significantDigits(token) === significantDigits(String(Number(token))),
  );
}

export const bytesOf = (json: Json): Buffer => Buffer.from(textOf(json));

export const jsonOf = (value: object | string | number): Json => JSON.stringify(value) as Json;

export const arrayOf = (items: readonly Json[]): Json => `[${items.join(",")}]` as Json;

export const objectOf = (entries: Iterable<readonly [string, Json]>): Json =>
  `{${Array.from(entries, ([name, value]) => `${jsonOf(name)}:${value}`).join(",")}}` as Json;

/** Go's order for strings: by UTF-8 bytes. */
export const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

const MAX_DEPTH = 32;

/** The value as Go writes it: compact, with sorted names, and with `<>&` escaped where `html` is set. */
export function canonical(json: Json, html = false, depth = 0): Json {
  // Each level scans its text again, so a hostile nesting is left as it came.
  if (depth > MAX_DEPTH) return json;
  const inner = (value: Json) => canonical(value, html, depth + 1);
  const fields = members(json);
  if (fields) {
    const sorted = [...fields].sort(([a], [b]) => byBytes(a, b));
    return `{${sorted.map(([name, value]) => `${inner(jsonOf(name))}:${inner(value)}`).join(",")}}` as Json;
  }
  const items = elements(json);
  if (items) return arrayOf(items.map(inner));
  if (json[0] !== '"') return json;
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return jsonOf(textOf(json)).replace(html ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g, escape) as Json;
}

/** The value as Go writes it after decoding it without a schema, where `1.10` becomes `1.1`. Integers keep their digits. */
export function reencoded(json: Json, html = false): Json {
  const respell = (token: string) =>
    /^-?\d+[.eE]/.test(token) && isFinite(Number(token)) ? String(Number(token)) : token;
  return canonical(json.replace(STRINGS_AND_NUMBERS, respell) as Json, html);
}

/** An object of strings, as Go writes a `map[string]string`. */
export const stringsOf = (entries: Iterable<readonly [string, string]>): Json =>
  canonical(objectOf(Array.from(entries, ([name, value]) => [name, jsonOf(value)])));

export const mapValues = <From, To>(
  map: Iterable<readonly [string, From]>,
  change: (value: From, key: string) => To,
): Map<string, To> => new Map(Array.from(map, ([key, value]) => [key, change(value, key)]));
