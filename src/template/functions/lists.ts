import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { checkItems } from "../limits.ts";
import { deepEqual, isNil, isTrue, List, strings, typeOf, type Value } from "../values.ts";
import { toInteger } from "./numbers.ts";
import { fn, int, quadratic, shallow, value, variadic, withMust, type Functions } from "./signature.ts";
import { toStrings } from "./strings.ts";

function asList(given: Value): List {
  if (given instanceof List) return given;
  throw new Fault(`it takes a list, not ${typeOf(given)}`);
}

const itemsOf = (given: Value) => asList(given).items;
const includes = (items: Value[], wanted: Value) => items.some((item) => deepEqual(item, wanted));
const nilWhen = (nil: boolean, items: Value[]) => new List(items, "[]interface {}", nil);

function slice(given: Value, bounds: Value[]): Value {
  const { items, type } = asList(given);
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInteger(bound)));
  if (start < 0 || start > end || end > items.length) throw new Fault("the range is out of bounds");
  return new List(items.slice(start, end), type);
}

function chunk(size: number, given: Value): List {
  const items = itemsOf(given);
  if (size < 1) throw new Fault("the size must be at least 1");
  const chunks = Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
  return new List(
    chunks.map((part) => new List(part)),
    "[][]interface {}",
  );
}

function concat(lists: Value[]): List {
  const parts = lists.map(itemsOf);
  checkItems(parts.reduce((sum, part) => sum + part.length, 0));
  const items = parts.flat();
  return nilWhen(items.length === 0, items);
}

function sortAlpha(given: Value): List {
  if (!(given instanceof List)) return strings([show(given)]);
  // Sprig sorts a list of strings in place, and a template can see that.
  const list = given.type === "[]string" ? given : strings(toStrings(given));
  list.items.sort();
  return list;
}

const list = shallow(variadic([], value, (items) => new List(items)));
const append = fn([value, value], (given, item) => new List([...itemsOf(given), item]));

export const listFunctions: Functions = {
  list,
  tuple: list,
  concat: variadic([], value, concat),
  sortAlpha: fn([value], sortAlpha),
  ...withMust({
    append,
    push: append,
    prepend: fn([value, value], (given, item) => new List([item, ...itemsOf(given)])),
    first: shallow(fn([value], (given) => itemsOf(given)[0])),
    last: shallow(fn([value], (given) => itemsOf(given).at(-1))),
    rest: fn([value], (given) => nilWhen(!isTrue(given), itemsOf(given).slice(1))),
    initial: fn([value], (given) => nilWhen(!isTrue(given), itemsOf(given).slice(0, -1))),
    reverse: fn([value], (given) => new List(itemsOf(given).toReversed())),
    compact: fn([value], (given) => new List(itemsOf(given).filter(isTrue))),
    uniq: quadratic(
      fn([value], (given) => new List(itemsOf(given).filter((item, i, all) => !includes(all.slice(0, i), item)))),
    ),
    without: quadratic(
      variadic(
        [value],
        value,
        (given, unwanted) => new List(itemsOf(given).filter((item) => !includes(unwanted, item))),
      ),
    ),
    has: fn([value, value], (wanted, given) => !isNil(given) && includes(itemsOf(given), wanted)),
    slice: variadic([value], value, slice),
    chunk: fn([int, value], chunk),
  }),
};
