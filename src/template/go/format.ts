// One value under one verb of Go's fmt.
import { checkBytes } from "../limits.ts";
import { Complex, Dict, isNil, List, Sized, Struct, typeOf, type Value } from "../values.ts";
import { formatMagnitude } from "./numbers.ts";
import { canBackquote, hex, quote } from "./quote.ts";
import { decode, encodeRune, isPrint, runeCount, splitRunes, toBuffer } from "./runes.ts";

export interface Flags {
  plus?: boolean;
  minus?: boolean;
  sharp?: boolean;
  space?: boolean;
  zero?: boolean;
  /** `%#v`. */
  goSyntax?: boolean;
  width?: number;
  precision?: number;
}

function pad(text: string, { width, minus, zero }: Flags): string {
  if (!width) return text;
  const fill = (zero && !minus ? "0" : " ").repeat(Math.max(width - runeCount(text), 0));
  return minus ? text + fill : fill + text;
}

const padWithSpaces = (text: string, flags: Flags) => pad(text, { ...flags, zero: false });
const signOf = (negative: boolean, flags: Flags) => (negative ? "-" : flags.plus ? "+" : flags.space ? " " : "");
const bases: Partial<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

function formatInteger(value: bigint, verb: string, flags: Flags): string | undefined {
  const unsigned = BigInt.asUintN(64, value);
  const rune = () => encodeRune(Number(unsigned));
  if (verb === "c") return pad(rune(), flags);
  if (verb === "q") return pad(quote(rune(), "'", flags.plus), flags);
  if (verb === "U") {
    const printable = flags.sharp && unsigned <= 0x10ffffn && isPrint(String.fromCodePoint(Number(unsigned)));
    const digits = unsigned
      .toString(16)
      .toUpperCase()
      .padStart(Math.max(flags.precision ?? 0, 4), "0");
    return padWithSpaces(`U+${digits}${printable ? ` '${rune()}'` : ""}`, flags);
  }
  const base = bases[verb];
  if (base === undefined) return undefined;
  if (flags.precision === 0 && value === 0n) return padWithSpaces("", flags);
  const sign = signOf(value < 0n, flags);
  const least = flags.precision ?? (flags.zero && !flags.minus ? (flags.width ?? 0) - sign.length : 0);
  let digits = (value < 0n ? -value : value).toString(base).padStart(least, "0");
  if (flags.sharp && base === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  if (flags.sharp && (base === 2 || base === 16)) digits = `0${verb}${digits}`;
  if (verb === "O") digits = `0o${digits}`;
  return padWithSpaces(sign + (verb === "X" ? digits.toUpperCase() : digits), flags);
}

/** The `#` flag keeps the decimal point, and for `%g` the trailing zeros. */
function withPoint(text: string, verb: string, precision = 6): string {
  const [, body = "", tail = ""] = (/^0x/i.test(text) ? /^(.*)(p.*)$/i : /^([^e]*)(.*)$/i).exec(text) ?? [];
  const significant = body === "0" ? 1 : body.replace(".", "").replace(/^0+/, "").length;
  const zeros = "gGx".includes(verb) ? Math.max(precision - significant, 0) : 0;
  return `${body}${body.includes(".") ? "" : "."}${"0".repeat(zeros)}${tail}`;
}

function formatFloat(value: number, verb: string, flags: Flags): string | undefined {
  if (!"vbgGxXfFeE".includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), flags);
  if (Number.isNaN(value)) return padWithSpaces(`${sign}NaN`, flags);
  if (!Number.isFinite(value)) return padWithSpaces(`${sign || "+"}Inf`, flags);
  const form = verb === "v" ? "g" : verb;
  const precision = flags.precision ?? ("fFeE".includes(verb) ? 6 : undefined);
  let text = formatMagnitude(value, form.toLowerCase(), precision);
  if ("GXE".includes(verb)) text = text.toUpperCase();
  if (flags.sharp && verb !== "b") text = withPoint(text, form, precision);
  if (flags.zero && !flags.minus) text = text.padStart((flags.width ?? 0) - sign.length, "0");
  return pad(sign + text, flags);
}

function formatString(value: string, verb: string, flags: Flags): string | undefined {
  if (verb === "x" || verb === "X") {
    const bytes = toBuffer(value.slice(0, flags.precision));
    const prefix = flags.sharp && bytes.length > 0 ? "0x" : "";
    const text = flags.space
      ? Array.from(bytes, (byte) => prefix + hex(byte, 2)).join(" ")
      : prefix + bytes.toString("hex");
    return pad(verb === "X" ? text.toUpperCase() : text, flags);
  }
  const text = flags.precision === undefined ? value : splitRunes(value).slice(0, flags.precision).join("");
  if (verb === "q" || (verb === "v" && flags.goSyntax)) {
    return pad(flags.sharp && canBackquote(text) ? `\`${text}\`` : quote(text, '"', flags.plus), flags);
  }
  return verb === "v" || verb === "s" ? pad(text, flags) : undefined;
}

function formatCollection(value: List | Dict, verb: string, flags: Flags): string {
  let size = 0;
  const element = (item: Value) => {
    const text = isNil(item) ? (flags.goSyntax ? "interface {}(nil)" : "<nil>") : formatValue(item, verb, flags);
    checkBytes((size += text.length));
    return text;
  };
  const items =
    value instanceof List
      ? value.items.map(element)
      : value.sorted().map(([key, item]) => `${element(key)}:${element(item)}`);
  if (flags.goSyntax) return value.type + (value.nil ? "(nil)" : `{${items.join(", ")}}`);
  return `${value instanceof Dict ? "map" : ""}[${items.join(" ")}]`;
}

function formatKnown(value: Value, verb: string, flags: Flags): string | undefined {
  if (verb === "T") return formatString(typeOf(value), "s", isNil(value) ? { ...flags, precision: undefined } : flags);
  if (isNil(value)) return verb === "v" ? pad("<nil>", flags) : undefined;
  if (verb === "p" || verb === "w") return undefined;
  if (typeof value === "string") return formatString(value, verb, flags);
  if (typeof value === "boolean") return verb === "t" || verb === "v" ? pad(String(value), flags) : undefined;
  if (typeof value === "bigint") return formatInteger(value, verb, flags);
  if (typeof value === "number") return formatFloat(value, verb, flags);
  if (value instanceof Struct) return formatString(value.text(), verb, flags);
  if (value instanceof Sized) {
    if (flags.goSyntax && value.type.startsWith("u")) return formatInteger(value.value, "x", { ...flags, sharp: true });
    const named = value.text === undefined || flags.goSyntax ? undefined : formatString(value.text, verb, flags);
    return named ?? formatInteger(value.value, verb, flags);
  }
  if (value instanceof Complex) {
    const real = formatFloat(value.real, verb, flags);
    return real && `(${real}${formatFloat(value.imaginary, verb, { ...flags, plus: true }) ?? ""}i)`;
  }
  return formatCollection(value, verb, flags);
}

/** `verb` is the bytes of one character. A verb that does not suit the value gives Go's `%!d(string=a)`. */
export function formatValue(value: Value, verb = "v", flags: Flags = {}): string {
  const known = formatKnown(value, verb, flags);
  if (known !== undefined) return known;
  const shown = isNil(value) ? "<nil>" : `${typeOf(value)}=${formatValue(value, "v", flags)}`;
  return `%!${encodeRune(decode(verb).codePointAt(0) ?? 0)}(${shown})`;
}

/** As `%v`. */
export const show = (value: Value): string => (typeof value === "string" ? value : formatValue(value));
