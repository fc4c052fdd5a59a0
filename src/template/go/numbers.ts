// Numbers as Go's strconv reads and writes them.

export const minInt64 = -(2n ** 63n);
export const maxInt64 = 2n ** 63n - 1n;
export const fitsInt64 = (value: bigint) => value >= minInt64 && value <= maxInt64;
export const clampInt64 = (value: bigint) => (value < minInt64 ? minInt64 : value > maxInt64 ? maxInt64 : value);

const integerSyntax =
  /^([+-]?)(0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/;

// Longer than any number worth reading, and short enough that BigInt and backtracking stay quick.
const longestNumber = 1000;

/** An integer of any size in Go's syntax, with its base prefixes and underscores. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length <= longestNumber ? integerSyntax.exec(text) : null) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o"));
  return sign === "-" ? -value : value;
}

/** A decimal integer, held at the nearest int64 when it is too large; zero when it is not one. */
export function parseDecimal(text: string): bigint {
  return text.length <= longestNumber && /^[+-]?\d+$/.test(text) ? clampInt64(BigInt(text)) : 0n;
}

const run = (digit: string) => `${digit}(?:_?${digit})*`;
const mantissa = (digit: string) => `(?:${run(digit)}(?:\\.(?:${run(digit)})?)?|\\.${run(digit)})`;
const decimalFloat = new RegExp(`^[+-]?${mantissa("\\d")}(?:e[+-]?${run("\\d")})?$`, "i");
const hexFloat = new RegExp(`^([+-]?)0x_?(${mantissa("[\\da-f]")})p([+-]?${run("\\d")})$`, "i");

export function parseFloat64(text: string): number | undefined {
  if (text.length > longestNumber) return undefined;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  let value = decimalFloat.test(text) ? Number(text.replaceAll("_", "")) : NaN;
  const [, sign, digits, power] = hexFloat.exec(text)?.map((part) => part.replaceAll("_", "")) ?? [];
  if (digits !== undefined) {
    const [whole = "", fraction = ""] = digits.split(".");
    value =
      (sign === "-" ? -1 : 1) * Number(BigInt(`0x${whole}${fraction}`)) * 2 ** (Number(power) - 4 * fraction.length);
  }
  return Number.isFinite(value) ? value : undefined;
}

/** The value 0.`digits` × 10^`point`. Zero has no digits. */
interface Digits {
  digits: string;
  point: number;
}

/** The fewest digits that read back as the same float. */
export function shortestDigits(value: number): Digits {
  if (value === 0) return { digits: "", point: 0 };
  const [digits = "", exponent] = Math.abs(value).toExponential().split("e");
  return { digits: digits.replace(".", ""), point: Number(exponent) + 1 };
}

function binaryParts(value: number): { significand: bigint; power: number } {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Math.abs(value));
  const bits = view.getBigUint64(0);
  const biased = Number(bits >> 52n);
  return { significand: BigInt.asUintN(52, bits) | (biased ? 1n << 52n : 0n), power: Math.max(biased, 1) - 1075 };
}

function divideHalfEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twice = (dividend % divisor) * 2n;
  return twice > divisor || (twice === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** Rounds the exact value half to even, which `toFixed` does not. `keep` gets the position of the point. */
function roundedDigits(value: number, keep: (point: number) => number): Digits {
  if (value === 0) return { digits: "", point: 0 };
  const { significand, power } = binaryParts(value);
  const exact = power >= 0 ? significand << BigInt(power) : significand * 5n ** BigInt(-power);
  const length = exact.toString().length;
  const point = length + Math.min(power, 0);
  const dropped = Math.max(length - keep(point), 0);
  const rounded = divideHalfEven(exact, 10n ** BigInt(dropped)).toString();
  if (rounded === "0") return { digits: "", point: 0 };
  return { digits: rounded.replace(/0+$/, ""), point: point + rounded.length - (length - dropped) };
}

const exponentText = (exponent: number) => (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(2, "0");

function scientific({ digits, point }: Digits, places: number): string {
  const fraction = places > 0 ? `.${digits.slice(1).padEnd(places, "0")}` : "";
  return `${digits[0] ?? "0"}${fraction}e${exponentText(digits ? point - 1 : 0)}`;
}

function fixed({ digits, point }: Digits, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

function hexadecimal(value: number, precision: number | undefined): string {
  let { significand, power } = binaryParts(value);
  if (significand === 0n) power = -52;
  for (; significand !== 0n && significand < 1n << 52n; power--) significand <<= 1n;
  if (precision !== undefined && precision < 13) {
    const unit = 1n << BigInt(52 - 4 * precision);
    significand = divideHalfEven(significand, unit) * unit;
    if (significand >> 53n) [significand, power] = [significand >> 1n, power + 1];
  }
  const digits = significand.toString(16).padStart(14, "0");
  const fraction = digits
    .slice(1)
    .replace(/0+$/, "")
    .padEnd(precision ?? 0, "0");
  return `0x${digits.charAt(0)}${fraction && "."}${fraction}p${exponentText(power + 52)}`;
}

/** The magnitude of a finite float. Without a precision, the shortest exact form. */
export function formatMagnitude(value: number, verb: string, precision?: number): string {
  if (verb === "x") return hexadecimal(value, precision);
  if (verb === "b") {
    const { significand, power } = binaryParts(value);
    return `${significand}p${power < 0 ? "" : "+"}${power}`;
  }
  if (precision !== undefined && verb === "e") {
    const rounded = roundedDigits(value, () => precision + 1);
    return scientific(rounded, precision);
  }
  if (precision !== undefined && verb === "f") {
    const rounded = roundedDigits(value, (point) => point + precision);
    return fixed(rounded, precision);
  }
  const wanted = precision === undefined ? undefined : Math.max(precision, 1);
  const number = wanted === undefined ? shortestDigits(value) : roundedDigits(value, () => wanted);
  const { length } = number.digits;
  const exponent = number.point - 1;
  const threshold = wanted ?? 6;
  if (exponent < -4 || exponent >= threshold) return scientific(number, length - 1);
  return fixed(number, length - number.point);
}
