import { parseDuration } from "../formats/duration.ts";

/** A flag of `sealwright run`. Its name is its key in a Flags object: `keyPrefix` is `--key-prefix`. */
export interface Flag<T> {
  help: string;
  /** What stands for the value in the help. Absent for a switch. */
  placeholder?: string;
  fallback: T;
  /** The fallback as it would be typed, for the help. */
  shown?: string;
  /** Throws an Error that says what is expected. `earlier` is the value so far, if the flag was given before. */
  parse(text: string, earlier?: T): T;
  alias?: string;
}

export type Flags = Record<string, Flag<unknown>>;

export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: F[Name]["fallback"] };

function expected(what: string): never {
  throw new Error(`Expected ${what}.`);
}

export function text(help: string, fallback = "", placeholder = "text"): Flag<string> {
  return { help, placeholder, fallback, shown: fallback, parse: (value) => value };
}

/** `--flag`, `--flag=true` and `--flag=false`, as in Go. */
export function toggle(help: string, fallback = false): Flag<boolean> {
  const parse = (value: string) =>
    /^(1|t|true)$/i.test(value) || (/^(0|f|false)$/i.test(value) ? false : expected("true or false"));
  return { help, fallback, shown: fallback ? "true" : "", parse };
}

export function integer(help: string, fallback: number, least = 0): Flag<number> {
  const parse = (value: string) =>
    /^\d{1,15}$/.test(value) && Number(value) >= least
      ? Number(value)
      : expected(`a whole number of at least ${least}`);
  return { help, placeholder: "number", fallback, shown: String(fallback), parse };
}

/** In milliseconds. */
export function duration(help: string, fallback: string): Flag<number> {
  const parse = (value: string) => {
    const ms = parseDuration(value) ?? -1;
    return ms >= 0 ? ms : expected("a duration such as 90s or 720h");
  };
  return { help, placeholder: "duration", fallback: parse(fallback), shown: fallback, parse };
}

/** Comma-separated, and the flag may be repeated. */
export function list(help: string, placeholder = "list"): Flag<readonly string[]> {
  const parse = (value: string, earlier: readonly string[] = []) => [
    ...earlier,
    ...value
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  ];
  return { help, placeholder, fallback: [], parse };
}

export function choice<const T extends string>(help: string, choices: readonly T[], fallback: T): Flag<T> {
  const parse = (value: string) =>
    choices.find((name) => name.toLowerCase() === value.toLowerCase()) ?? expected(`one of ${choices.join(", ")}`);
  return { help, placeholder: choices.join("|"), fallback, shown: fallback, parse };
}
