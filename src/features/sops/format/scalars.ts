// The bytes that the MAC takes from a value that is not encrypted. They follow from the type that Go's YAML gives it.
import { decodeBase64 } from "../../../formats/base64.ts";
import type { ScalarNode } from "../../../manifests/tree.ts";
import type { Plaintext } from "./cipher.ts";

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

function integerOf(text: string): string | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  return BigInt.asIntN(64, value) === value ? String(value) : undefined;
}

/** The shortest decimal that reads back as the number, with no exponent. */
function decimalOf(value: number): string {
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const point = Number(exponent) + 1;
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return `${value < 0 || Object.is(value, -0) ? "-" : ""}${whole}${fraction && `.${fraction}`}`;
}

function floatOf(text: string): string | undefined {
  if (/^\.(nan|NaN|NAN)$/.test(text)) return "NaN";
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return text.startsWith("-") ? "-Inf" : "+Inf";
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? decimalOf(Number(text)) : undefined;
}

/** RFC 3339, in the zone that was given. */
export function timeOf(text: string): string | undefined {
  const [, year, month, day, separator, hour, minute, second, fraction = "", zone] = TIME.exec(text) ?? [];
  // Go wants a zone after a T, and none after a space.
  if (!year || /t/i.test(separator ?? "") !== (zone !== undefined)) return undefined;
  const two = (part = "0") => part.padStart(2, "0");
  const time = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}`;
  if (!(new Date(`${time}Z`).toJSON() as string | null)?.startsWith(time)) return undefined;
  const nanoseconds = `.${fraction.slice(0, 9)}`.replace(/\.?0*$/, "");
  return time + nanoseconds + (zone ?? "Z").replace(/^[-+]00:00$/, "Z");
}

/** Null, for YAML's null. */
export function plaintextOf({ text, tag, value }: ScalarNode): Plaintext | null {
  const as = (type: Plaintext["type"], form: string) => ({ type, bytes: Buffer.from(form) });
  if (tag === "binary") return { type: "str", bytes: decodeBase64(text) ?? Buffer.alloc(0) };
  // JSON's numbers are all floats to sops, so "-0" keeps its sign there.
  if (tag === undefined && Object.is(value, -0)) return as("float", "-0");
  if (tag === "str" || (tag === undefined && typeof value === "string")) return as("str", text);
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return as("bool", /^t/i.test(text) ? "True" : "False");
  const number = /^[-+\d]/.test(text) ? text.replaceAll("_", "") : text;
  const [time, integer, float] = [timeOf(text), integerOf(number), floatOf(number)];
  if (time) return as("time", time);
  if (integer) return as("int", integer);
  return float ? as("float", float) : as("str", text);
}
