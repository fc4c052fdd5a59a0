import { Fault } from "../error.ts";
import { Dict, Sized, Struct, typeOf, type Constant, type Func, type Parameter, type Value } from "../values.ts";

export const string: Parameter<string> = { name: "string", take: (v) => (typeof v === "string" ? v : undefined) };
export const bool: Parameter<boolean> = { name: "bool", take: (v) => (typeof v === "boolean" ? v : undefined) };
export const value: Parameter<Value> = { name: "value", take: (v, constant) => (constant ? v : (v ?? null)) };

/** An `int` at its full 64 bits. */
export const wideInt: Parameter<bigint> = {
  name: "int",
  take: (v, constant) => constant?.asInt ?? (typeof v === "bigint" ? v : undefined),
};

/** An `int` that counts or indexes something, so that precision past 2^53 does not matter. */
export const int: Parameter<number> = {
  name: "int",
  take: (v, constant) => {
    const wide = wideInt.take(v, constant);
    return wide === undefined ? undefined : Number(wide);
  },
};

export const float: Parameter<number> = {
  name: "float64",
  take: (v, constant) => constant?.asFloat ?? (typeof v === "number" ? v : undefined),
};

export const dict: Parameter<Dict> = {
  name: "dict",
  take: (v) => {
    if (v === undefined) return new Dict(new Map(), "map[string]interface {}", true);
    return v instanceof Dict && v.type === "map[string]interface {}" ? v : undefined;
  },
};

/** An integer type other than `int`: a constant, or a value of just that type. */
export const sized = (name: string): Parameter<bigint> => ({
  name,
  take: (v, constant) => constant?.asInt ?? (v instanceof Sized && v.type === name ? v.value : undefined),
});

export const struct = <T extends Struct>(name: string, type: new (...args: never[]) => T): Parameter<T> => ({
  name,
  take: (v) => (v instanceof type ? v : undefined),
});

export type Functions = Record<string, Func>;

type Parameters = readonly Parameter<unknown>[];
type Arguments<P extends Parameters> = { -readonly [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };
type Result = ReturnType<Func["call"]>;

export function fn<const P extends Parameters>(parameters: P, body: (...args: Arguments<P>) => Result): Func {
  return { parameters, call: (args) => body(...(args as Arguments<P>)) };
}

/** The further arguments reach `body` as one array, after the others. */
export function variadic<const P extends Parameters, R>(
  parameters: P,
  rest: Parameter<R>,
  body: (...args: [...Arguments<P>, R[]]) => Result,
): Func {
  const { length } = parameters;
  return {
    parameters,
    rest,
    call: (args) => body(...(args.slice(0, length) as Arguments<P>), args.slice(length) as R[]),
  };
}

/** Makes functions that get the module `load` gives as their first argument. It is loaded on the first call. */
export function lazily<M>(load: () => Promise<M>) {
  let module: M;
  return <const P extends Parameters>(parameters: P, body: (module: M, ...args: Arguments<P>) => Result): Func => ({
    parameters,
    load: async () => void (module ??= await load()),
    call: (args) => body(module, ...(args as Arguments<P>)),
  });
}

export const shallow = (func: Func): Func => ({ ...func, shallow: true });
export const quadratic = (func: Func): Func => ({ ...func, quadratic: true });

/** Adds Sprig's `mustName` twin for each function. Both fail alike here: Sprig's plain ones panic. */
export function withMust(functions: Functions): Functions {
  const twins = Object.entries(functions).map(
    ([name, func]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, func] as const,
  );
  return { ...functions, ...Object.fromEntries(twins) };
}

export function checkArity({ parameters, rest }: Func, count: number): void {
  const { length } = parameters;
  if (count === length || (rest && count > length)) return;
  throw new Fault(`takes ${rest ? "at least " : ""}${length} argument${length === 1 ? "" : "s"}, and got ${count}`);
}

export function convertArgument(func: Func, index: number, given: Value, constant?: Constant): unknown {
  const parameter = func.parameters[index] ?? func.rest ?? value;
  const taken = constant && given === undefined && parameter === dict ? undefined : parameter.take(given, constant);
  if (taken !== undefined) return taken;
  const got = given === undefined ? (constant ? "a number that is too large" : "no value") : typeOf(given);
  const cure = parameter.name === "int" && !constant && given !== undefined ? '; convert it with "int"' : "";
  throw new Fault(`argument ${index + 1} must be of type ${parameter.name}, and is ${got}${cure}`);
}
