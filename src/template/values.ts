/**
 * A Go value. A `string` holds one byte in each character, a `bigint` is an `int` and a `number` is a `float64`.
 * `null` is a nil inside a list or dict; `undefined` is no value at all, such as an absent key.
 */
export type Value = string | boolean | bigint | number | null | undefined | Sized | Complex | List | Dict | Struct;

/** An integer of a type other than `int`. Go tells them apart: `repeat` refuses what `add` returns. */
export class Sized {
  constructor(
    readonly type: "int64" | "uint8" | "uint64" | "time.Month" | "time.Weekday" | "time.Duration",
    readonly value: bigint,
    /** What its `String` method gives, if it has one. */
    readonly text?: string,
  ) {}
}

export class Complex {
  constructor(
    readonly real: number,
    readonly imaginary: number,
  ) {}
}

export class List {
  constructor(
    readonly items: Value[],
    readonly type: "[]interface {}" | "[]string" | "[]int" | "[][]interface {}" = "[]interface {}",
    /** A nil slice is empty, but is `null` in JSON. */
    readonly nil = false,
  ) {}
}

export class Dict {
  constructor(
    readonly entries = new Map<string, Value>(),
    readonly type: "map[string]interface {}" | "map[string]string" = "map[string]interface {}",
    readonly nil = false,
  ) {}

  sorted(): [string, Value][] {
    return [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1));
  }
}

/** A Go struct with methods, such as a time. Only what `members` lists can be reached from a template. */
export abstract class Struct {
  abstract readonly type: string;
  abstract members(): ReadonlyMap<string, Func>;
  abstract text(): string;
  /** What stands for it in JSON. */
  abstract plain(): Value;
}

export const int64 = (value: bigint) => new Sized("int64", BigInt.asIntN(64, value));
export const strings = (items: string[]) => new List(items, "[]string");
export const isNil = (value: Value) => value === null || value === undefined;

export function integerOf(value: Value): bigint | undefined {
  if (value instanceof Sized) return value.value;
  return typeof value === "bigint" ? value : undefined;
}

export function typeOf(value: Value): string {
  if (isNil(value)) return "<nil>";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") return "float64";
  return value instanceof Complex ? "complex128" : value.type;
}

export function kindOf(value: Value): string {
  if (isNil(value)) return "invalid";
  if (value instanceof List) return "slice";
  if (value instanceof Dict) return "map";
  if (value instanceof Struct) return value.type.startsWith("*") ? "ptr" : "struct";
  const type = typeOf(value);
  if (type === "time.Duration") return "int64";
  return type.startsWith("time.") ? "int" : type;
}

export function isTrue(value: Value): boolean {
  if (value instanceof List) return value.items.length > 0;
  if (value instanceof Dict) return value.entries.size > 0;
  if (value instanceof Sized) return value.value !== 0n;
  if (value instanceof Complex) return value.real !== 0 || value.imaginary !== 0;
  return typeof value === "number" ? value !== 0 : Boolean(value);
}

export function deepEqual(a: Value, b: Value): boolean {
  if (typeOf(a) !== typeOf(b)) return false;
  if (a instanceof List && b instanceof List) {
    return a.nil === b.nil && a.items.length === b.items.length && a.items.every((x, i) => deepEqual(x, b.items[i]));
  }
  if (a instanceof Dict && b instanceof Dict) {
    if (a.nil !== b.nil || a.entries.size !== b.entries.size) return false;
    return [...a.entries].every(([key, item]) => b.entries.has(key) && deepEqual(item, b.entries.get(key)));
  }
  if (a instanceof Sized && b instanceof Sized) return a.value === b.value;
  if (a instanceof Complex && b instanceof Complex) return a.real === b.real && a.imaginary === b.imaginary;
  if (a instanceof Struct && b instanceof Struct) return a.text() === b.text();
  return isNil(a) || a === b;
}

/** A constant takes the type that a function asks for, so `1e3` serves as an int and `2` as a float. */
export interface Constant {
  kind: "constant";
  /** Its value where any type will do; nothing for an integer that is too large for an int. */
  value: Value;
  asInt?: bigint;
  asFloat?: number;
}

/** A parameter's Go type. `take` gives nothing for a value that Go would refuse. */
export interface Parameter<T> {
  name: string;
  take: (value: Value, constant?: Constant) => T | undefined;
}

export interface Func {
  parameters: readonly Parameter<unknown>[];
  rest?: Parameter<unknown>;
  /** A promise marks a slow call, whose work is done off the event loop. */
  call: (args: unknown[]) => Value | Promise<Value>;
  /** Loads the package that `call` needs. */
  load?: () => Promise<void>;
  /** Its work does not grow with its arguments, so they are not weighed. */
  shallow?: boolean;
  /** Its work grows with the square of its arguments' items. */
  quadratic?: boolean;
}
