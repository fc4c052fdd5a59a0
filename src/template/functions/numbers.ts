import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { fitsInt64, minInt64, parseDecimal, parseFloat64, parseInteger, shortestDigits } from "../go/numbers.ts";
import { checkItems, LimitFault } from "../limits.ts";
import { int64, integerOf, List, Sized, type Value } from "../values.ts";
import { float, fn, int, string, value, variadic, wideInt, type Functions } from "./signature.ts";

/** Sprig's lenient conversion: what it cannot read is zero. */
export function toInteger(given: Value): bigint {
  if (typeof given === "boolean") return BigInt(given);
  if (typeof given === "number") return Math.abs(given) < 2 ** 63 ? BigInt(Math.trunc(given)) : minInt64;
  if (given instanceof Sized && given.type === "time.Duration") return 0n;
  const integer = typeof given === "string" ? parseInteger(given.replace(/\.0+$/, "")) : integerOf(given);
  return integer !== undefined && fitsInt64(integer) ? integer : 0n;
}

function toFloat(given: Value): number {
  if (typeof given === "string") return parseFloat64(given) ?? 0;
  return typeof given === "number" ? given : Number(toInteger(given));
}

/** `units` × 10^`power`. Sprig's float arithmetic is decimal, so that 0.1 + 0.2 is 0.3. */
interface Decimal {
  units: bigint;
  power: number;
}

function toDecimal(given: Value): Decimal {
  const number = toFloat(given);
  if (!Number.isFinite(number)) throw new Fault("the number is not finite");
  const { digits, point } = shortestDigits(number);
  return { units: BigInt(digits) * (number < 0 ? -1n : 1n), power: point - digits.length };
}

const scaled = ({ units, power }: Decimal, to: number) => units * 10n ** BigInt(power - to);
const magnitude = (n: bigint) => (n < 0n ? -n : n);

function addDecimals(a: Decimal, b: Decimal): Decimal {
  const power = Math.min(a.power, b.power);
  return { units: scaled(a, power) + scaled(b, power), power };
}

/** To 16 places, rounding half away from zero. */
function divideDecimals(a: Decimal, b: Decimal): Decimal {
  const power = Math.min(a.power + 16, b.power);
  const dividend = scaled({ ...a, power: a.power + 16 }, power);
  const divisor = nonZero(scaled(b, power));
  const units = (2n * magnitude(dividend) + magnitude(divisor)) / (2n * magnitude(divisor));
  return { units: dividend < 0n === divisor < 0n ? units : -units, power: -16 };
}

function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new Fault("division by zero");
  return divisor;
}

function calculate(first: Value, others: Value[], operation: (a: Decimal, b: Decimal) => Decimal): number {
  let result = toDecimal(first);
  for (const other of others) {
    result = operation(result, toDecimal(other));
    if (magnitude(result.units) >> 8192n) throw new LimitFault("went over the limit on the size of a number");
  }
  return Number(`${result.units}e${result.power}`);
}

const decimals = (operation: (a: Decimal, b: Decimal) => Decimal) =>
  variadic([value], value, (first, others) => calculate(first, others, operation));

const integers = (operation: (a: bigint, b: bigint) => bigint) =>
  variadic([value], value, (first, others) =>
    int64(others.map(toInteger).reduce((a, b) => BigInt.asIntN(64, operation(a, b)), toInteger(first))),
  );

const binary = (operation: (a: bigint, b: bigint) => bigint) =>
  fn([value, value], (a, b) => int64(operation(toInteger(a), toInteger(b))));

function round(given: Value, places: number, [threshold = 0.5]: number[]): number {
  const scale = places < 0 ? 1 / Number(`1e${-places}`) : Number(`1e${places}`);
  const shifted = scale * toFloat(given);
  return (shifted % 1 >= threshold ? Math.ceil(shifted) : Math.floor(shifted)) / scale;
}

function steps(start: bigint, stop: bigint, step: bigint): bigint[] {
  if (step === 0n || stop < start !== step < 0n) return [];
  const length = Number((magnitude(stop - start) + magnitude(step) - 1n) / magnitude(step));
  checkItems(length);
  return Array.from({ length }, (_, index) => start + BigInt(index) * step);
}

function sequence(bounds: bigint[]): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return "";
  const [start = 1n, step] = bounds.slice(0, -1);
  const direction = end < start ? -1n : 1n;
  return steps(start, end + direction, step ?? direction).join(" ");
}

function fromOctal(given: Value): Value {
  const number = parseInteger(show(given).replace(/^([+-]?)(?:([0-7]+)$|[^]*)/, "$10o$2"));
  return int64(number !== undefined && fitsInt64(number) ? number : 0n);
}

const max = integers((a, b) => (a > b ? a : b));

export const numberFunctions: Functions = {
  atoi: fn([string], parseDecimal),
  int: fn([value], toInteger),
  int64: fn([value], (given) => int64(toInteger(given))),
  float64: fn([value], toFloat),
  toDecimal: fn([value], fromOctal),
  add: variadic([], value, (terms) => int64(terms.map(toInteger).reduce((a, b) => a + b, 0n))),
  add1: fn([value], (given) => int64(toInteger(given) + 1n)),
  sub: binary((a, b) => a - b),
  div: binary((a, b) => a / nonZero(b)),
  mod: binary((a, b) => a % nonZero(b)),
  mul: integers((a, b) => a * b),
  max,
  biggest: max,
  min: integers((a, b) => (a < b ? a : b)),
  addf: variadic([], value, (terms) => calculate(0, terms, addDecimals)),
  add1f: fn([value], (given) => calculate(given, [1], addDecimals)),
  subf: decimals((a, b) => addDecimals(a, { ...b, units: -b.units })),
  mulf: decimals((a, b) => ({ units: a.units * b.units, power: a.power + b.power })),
  divf: decimals(divideDecimals),
  maxf: variadic([value], value, (first, others) => Math.max(...[first, ...others].map(toFloat))),
  minf: variadic([value], value, (first, others) => Math.min(...[first, ...others].map(toFloat))),
  ceil: fn([value], (given) => Math.ceil(toFloat(given))),
  floor: fn([value], (given) => Math.floor(toFloat(given))),
  round: variadic([value, int], float, round),
  until: fn([wideInt], (count) => new List(steps(0n, count, count < 0n ? -1n : 1n), "[]int")),
  untilStep: fn([wideInt, wideInt, wideInt], (start, stop, step) => new List(steps(start, stop, step), "[]int")),
  seq: variadic([], wideInt, sequence),
};
