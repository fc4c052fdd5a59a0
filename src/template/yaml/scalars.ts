import { fitsInt64, parseFloat64, parseInteger } from "../go/numbers.ts";

const spellings = (words: string) =>
  words.split(" ").flatMap((w) => [w, w.toUpperCase(), w.replace(/[a-z]/, (c) => c.toUpperCase())]);
const meaning = <T>(words: string, value: T) => spellings(words).map((word) => [word, value] as const);

const constants = new Map<string, boolean | number | null>([
  ...meaning("y yes true on", true),
  ...meaning("n no false off", false),
  ...meaning("~ null ", null),
  ...meaning(".inf +.inf", Infinity),
  ...meaning("-.inf", -Infinity),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, NaN] as const),
]);

/** What Go's YAML library takes an unquoted scalar for. */
export function resolvePlain(text: string): string | boolean | bigint | number | null {
  const constant = constants.get(text);
  if (constant !== undefined) return constant;
  if (text.startsWith(".")) return parseFloat64(text) ?? text;
  if (!/^[-+\d]/.test(text)) return text;
  const digits = text.replaceAll("_", "");
  const integer = parseInteger(digits);
  if (integer !== undefined && (fitsInt64(integer) || (/^\d/.test(text) && integer < 2n ** 64n))) return integer;
  return (/^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(digits) ? parseFloat64(digits) : undefined) ?? text;
}

/** Dates and base-60 numbers are read as strings, but written in quotes for the sake of other readers. */
export function needsQuotes(text: string): boolean {
  return (
    resolvePlain(text) !== text ||
    /^\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?(\.\d+)?)?$/.test(text) ||
    (text.length < 1000 && /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/.test(text))
  );
}
