// The functions of text/template itself. Its `slice` is absent because Sprig's takes that name.
import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { sprint, sprintf } from "../go/printf.ts";
import { hex } from "../go/quote.ts";
import { codeOf, isPrint, replaceWide } from "../go/runes.ts";
import { escape } from "../go/url.ts";
import { deepEqual, Dict, integerOf, isNil, isTrue, List, Sized, Struct, typeOf, type Value } from "../values.ts";
import { fn, shallow, string, value, variadic, type Functions } from "./signature.ts";

const incomparable = (a: Value, b: Value) => new Fault(`cannot compare ${typeOf(a)} with ${typeOf(b)}`);
const isNilLike = (v: Value) => isNil(v) || ((v instanceof List || v instanceof Dict) && v.nil);

function equal(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNilLike(a) && isNilLike(b);
  if (integerOf(a) !== undefined && integerOf(b) !== undefined) return integerOf(a) === integerOf(b);
  if ((a instanceof List && b instanceof List) || (a instanceof Dict && b instanceof Dict)) {
    if (a.nil || b.nil) return a.nil === b.nil;
    throw incomparable(a, b);
  }
  if (typeOf(a) !== typeOf(b)) throw incomparable(a, b);
  return a instanceof Struct && a.type.startsWith("*") ? a === b : deepEqual(a, b);
}

function less(a: Value, b: Value): boolean {
  const [x, y] = [integerOf(a), integerOf(b)];
  if (x !== undefined && y !== undefined) return x < y;
  if (typeof a === "number" && typeof b === "number") return a < b;
  if (typeof a === "string" && typeof b === "string") return a < b;
  throw incomparable(a, b);
}

function index(item: Value, key: Value): Value {
  if (item instanceof Dict) {
    if (typeof key !== "string") throw new Fault(`a dict takes a string as its key, not ${typeOf(key)}`);
    return item.entries.get(key) ?? (item.type === "map[string]string" ? "" : null);
  }
  if (typeof item !== "string" && !(item instanceof List)) throw new Fault(`cannot index ${typeOf(item)}`);
  const position = Number(integerOf(key));
  if (Number.isNaN(position)) throw new Fault(`a list takes an integer as its index, not ${typeOf(key)}`);
  if (position < 0 || position >= length(item)) throw new Fault("the index is out of range");
  return item instanceof List ? item.items[position] : new Sized("uint8", BigInt(item.charCodeAt(position)));
}

function length(item: Value): number {
  if (typeof item === "string") return item.length;
  if (item instanceof List) return item.items.length;
  if (item instanceof Dict) return item.entries.size;
  throw new Fault(`${typeOf(item)} has no length`);
}

const escaper = (escapeText: (text: string) => string) =>
  variadic([], value, (values) => escapeText(sprint(values.map((v) => v ?? "<no value>"))));

const entities = new Map([
  ["&", "&amp;"],
  ["<", "&lt;"],
  [">", "&gt;"],
  ["\0", "\xef\xbf\xbd"],
]);

function escapeJs(text: string): string {
  const unicode = (rune: string) => `\\u${hex(codeOf(rune), 4).toUpperCase()}`;
  const narrow = text.replace(/[\\'"]/g, "\\$&").replace(/[<>&=]|[^ -\xff]/g, unicode);
  return replaceWide(narrow, (rune, bytes) => (isPrint(rune) ? bytes : unicode(rune)));
}

// The evaluator runs "and" and "or" itself, to stop at the argument that decides. It calls this for a lone piped value.
const onlyArgument = shallow(variadic([value], value, (first) => first));

export const builtins: Functions = {
  and: onlyArgument,
  or: onlyArgument,
  not: shallow(fn([value], (v) => !isTrue(v))),
  eq: variadic([value, value], value, (a, b, others) => [b, ...others].some((other) => equal(a, other))),
  ne: fn([value, value], (a, b) => !equal(a, b)),
  lt: fn([value, value], less),
  le: fn([value, value], (a, b) => less(a, b) || equal(a, b)),
  gt: fn([value, value], (a, b) => !less(a, b) && !equal(a, b)),
  ge: fn([value, value], (a, b) => !less(a, b)),
  len: shallow(fn([value], (item) => BigInt(length(item)))),
  index: shallow(
    variadic([value], value, (item, keys) => {
      if (isNil(item)) throw new Fault("cannot index nil");
      return keys.reduce(index, item);
    }),
  ),
  call: variadic([value], value, (callee) => {
    throw new Fault(`${typeOf(callee)} is not a function`);
  }),
  print: variadic([], value, sprint),
  println: variadic([], value, (values) => `${values.map(show).join(" ")}\n`),
  printf: variadic([string], value, sprintf),
  html: escaper((text) => text.replace(/[&<>"'\0]/g, (char) => entities.get(char) ?? `&#${codeOf(char)};`)),
  js: escaper(escapeJs),
  urlquery: escaper((text) => escape(text, "query")),
};
