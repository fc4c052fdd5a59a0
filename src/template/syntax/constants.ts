import { Fault } from "../error.ts";
import { fitsInt64, parseFloat64, parseInteger } from "../go/numbers.ts";
import { unescape } from "../go/quote.ts";
import { codeOf, decode, runeCount } from "../go/runes.ts";
import { Complex, type Constant } from "../values.ts";
import type { Token } from "./lexer.ts";

export function stringConstant({ text, at }: Token): string {
  const body = text.slice(1, -1);
  const value = text.startsWith("`") ? body.replaceAll("\r", "") : unescape(body, text.charAt(0));
  if (value === undefined) throw new Fault("malformed escape; write a backslash as \\\\, or use `raw quotes`", at);
  return value;
}

export function characterConstant(token: Token): Constant {
  const bytes = stringConstant(token);
  if (runeCount(bytes) !== 1) throw new Fault("single quotes hold one character; use double quotes for text", token.at);
  const code = codeOf(bytes.length === 1 ? bytes : decode(bytes));
  return { kind: "constant", value: BigInt(code), asInt: BigInt(code), asFloat: code };
}

export function numberConstant({ text, at }: Token): Constant {
  const integer = parseInteger(text);
  if (integer !== undefined && fitsInt64(integer)) {
    // Go takes the "e" of -0x1e for an exponent.
    const float = /^[+-].*e/i.test(text);
    return { kind: "constant", value: float ? Number(integer) : integer, asInt: integer, asFloat: Number(integer) };
  }
  if (integer !== undefined && /^\d/.test(text) && integer < 2n ** 64n) {
    return { kind: "constant", value: undefined, asFloat: Number(integer) };
  }
  const [, realText = "0", imaginaryText] = /^(.*[^eEpP](?=[+-]))?(.+)i$/.exec(text) ?? [];
  const real = parseFloat64(imaginaryText === undefined ? text : realText);
  const imaginary = imaginaryText === undefined ? 0 : parseFloat64(imaginaryText);
  if (real === undefined || imaginary === undefined || !/[.eEpPi]/.test(text)) {
    throw new Fault("the number is malformed or too large", at);
  }
  const value = imaginaryText === undefined ? real : new Complex(real, imaginary);
  if (imaginary !== 0) return { kind: "constant", value };
  const whole = Number.isInteger(real) && fitsInt64(BigInt(real));
  return { kind: "constant", value, asInt: whole ? BigInt(real) : undefined, asFloat: real };
}
