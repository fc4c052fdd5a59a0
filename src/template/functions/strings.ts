import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { quote } from "../go/quote.ts";
import { decode, encode, isSpace, splitRunes, trimRunes } from "../go/runes.ts";
import { checkBytes, checkItems, limits } from "../limits.ts";
import { Dict, isNil, List, strings, type Value } from "../values.ts";
import { fn, int, string, value, variadic, type Functions } from "./signature.ts";

const present = (values: Value[]) => values.filter((item) => !isNil(item)).map(show);

export const toStrings = (given: Value) => present(given instanceof List ? given.items : [given]);

function join(parts: string[], separator: string): string {
  checkBytes(parts.reduce((sum, part) => sum + part.length, separator.length * (parts.length - 1)));
  return parts.join(separator);
}

function repeat(count: number, text: string): string {
  if (count < 0) throw new Fault("the count is negative");
  checkBytes(count * text.length);
  return text && text.repeat(count);
}

function split(separator: string, text: string, most = -1): string[] {
  const parts = separator ? text.split(separator, limits.listItems + 1) : splitRunes(text);
  checkItems(parts.length);
  if (most === 0) return [];
  return most < 0 || parts.length <= most
    ? parts
    : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

const numbered = (parts: string[]) => new Dict(new Map(parts.map((part, i) => [`_${i}`, part])), "map[string]string");

const replace = (old: string, replacement: string, text: string) =>
  join(old ? text.split(old) : ["", ...splitRunes(text), ""], replacement);

function indent(width: number, text: string): string {
  const margin = repeat(width, " ");
  return margin + replace("\n", `\n${margin}`, text);
}

function substring(start: number, end: number, text: string): string {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? text.length : Math.min(end, text.length)];
  if (from > to || to > text.length) throw new Fault("the range is out of bounds");
  return text.slice(from, to);
}

function abbreviate(text: string, offset: number, width: number): string {
  if (width < 4 || (offset > 0 && width < 7) || text.length <= width) return text;
  const room = width - 3;
  const start = Math.min(offset, text.length - room);
  if (start <= 4) return `${text.slice(0, room)}...`;
  return `...${abbreviate(text.slice(start), 0, room)}`;
}

function wrap(text: string, wantedWidth: number, newline: string, breakWords: boolean): string {
  const width = Math.max(wantedWidth, 1);
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > width) {
    const space = text.slice(start, start + width + 1).lastIndexOf(" ");
    const end = space >= 0 ? start + space : breakWords ? start + width : text.indexOf(" ", start);
    if (text[start] === " ") start++;
    else if (end < 0) break;
    else {
      lines.push(text.slice(start, end));
      start = text[end] === " " ? end + 1 : end;
    }
  }
  return join([...lines, text.slice(start)], newline || "\n");
}

const trimAll = fn([string, string], (cutset, text) => {
  const runes = new Set(decode(cutset));
  return trimRunes(text, (rune) => runes.has(rune));
});

// "nospace" and "initials" take each byte for a Latin-1 character, and so garble UTF-8. That is Sprig's behaviour.
const latinSpace = /\p{White_Space}+/u;

export const stringFunctions: Functions = {
  hello: fn([], () => "Hello!"),
  trim: fn([string], (text) => trimRunes(text, isSpace)),
  trimAll,
  trimall: trimAll,
  trimPrefix: fn([string, string], (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: fn([string, string], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  contains: fn([string, string], (part, text) => text.includes(part)),
  hasPrefix: fn([string, string], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn([string, string], (suffix, text) => text.endsWith(suffix)),
  repeat: fn([int, string], repeat),
  replace: fn([string, string, string], replace),
  substr: fn([int, int, string], substring),
  trunc: fn([int, string], (count, text) => (count < 0 ? text.slice(count) : text.slice(0, count))),
  abbrev: fn([int, string], (width, text) => abbreviate(text, 0, width)),
  abbrevboth: fn([int, int, string], (offset, width, text) => abbreviate(text, offset, width)),
  nospace: fn([string], (text) => (latinSpace.test(text) ? encode(text.split(latinSpace).join("")) : text)),
  initials: fn([string], (text) => encode(text.replace(/\p{White_Space}|(.)\P{White_Space}*/gsu, "$1"))),
  wrap: fn([int, string], (width, text) => wrap(text, width, "\n", false)),
  wrapWith: fn([int, string, string], (width, newline, text) => wrap(text, width, newline, true)),
  indent: fn([int, string], indent),
  nindent: fn([int, string], (width, text) => `\n${indent(width, text)}`),
  plural: fn([string, string, int], (one, many, count) => (count === 1 ? one : many)),
  quote: variadic([], value, (values) =>
    join(
      present(values).map((text) => quote(text)),
      " ",
    ),
  ),
  squote: variadic([], value, (values) =>
    join(
      present(values).map((text) => `'${text}'`),
      " ",
    ),
  ),
  cat: variadic([], value, (values) => join(present(values), " ")),
  toString: fn([value], show),
  toStrings: fn([value], (given) =>
    given instanceof List && given.type === "[]string" ? given : strings(toStrings(given)),
  ),
  join: fn([string, value], (separator, list) => join(toStrings(list), separator)),
  split: fn([string, string], (separator, text) => numbered(split(separator, text))),
  splitn: fn([string, int, string], (separator, most, text) => numbered(split(separator, text, most))),
  splitList: fn([string, string], (separator, text) => strings(split(separator, text))),
};
