// Go's view of a byte string as UTF-8: a byte that fits no character is one U+FFFD, one byte wide.

export const replacement = "\ufffd";

export const toBuffer = (bytes: string) => Buffer.from(bytes, "latin1");
export const fromBuffer = (bytes: Uint8Array) =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("latin1");

export const isAscii = (text: string) => !/[\u0080-\uffff]/.test(text);

/** The UTF-8 bytes of JavaScript text. */
export const encode = (text: string) => (isAscii(text) ? text : Buffer.from(text).toString("latin1"));

const multibyte =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;

function decodeRune(bytes: string): string {
  if (bytes.length === 1) return bytes < "\x80" ? bytes : replacement;
  let code = bytes.charCodeAt(0) & (0x7f >> bytes.length);
  for (let i = 1; i < bytes.length; i++) code = (code << 6) | (bytes.charCodeAt(i) & 0x3f);
  return String.fromCodePoint(code);
}

/** JavaScript text for the bytes. */
export const decode = (bytes: string) => bytes.replace(multibyte, decodeRune);

/** Replaces each character beyond ASCII, and each stray byte, given as text and as its bytes. */
export const replaceWide = (bytes: string, replace: (rune: string, bytes: string) => string) =>
  bytes.replace(multibyte, (match) => replace(decodeRune(match), match));

const anyRune = new RegExp(`${multibyte.source}|[^]`, "g");

/** The bytes of each character in turn. */
export const splitRunes = (bytes: string): string[] => bytes.match(anyRune) ?? [];

export const runeCount = (bytes: string) => bytes.replace(multibyte, "?").length;

export function encodeRune(code: number): string {
  const valid = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return encode(valid ? String.fromCodePoint(code) : replacement);
}

export const codeOf = (rune: string) => rune.codePointAt(0) ?? 0;
export const isSpace = (rune: string) => /\p{White_Space}/u.test(rune);
export const isPrint = (rune: string) => /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(rune);
export const isUpper = (rune: string) => /\p{Lu}/u.test(rune);

// Go maps one character to one. Where JavaScript gives several ("ß" to "SS"), Go mostly changes nothing.
const single = (mapped: string, rune: string) => (mapped === String.fromCodePoint(codeOf(mapped)) ? mapped : rune);

export function toUpper(rune: string): string {
  if (/[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/.test(rune)) return String.fromCodePoint(codeOf(rune) + 8);
  if (/[\u1fb3\u1fc3\u1ff3]/.test(rune)) return String.fromCodePoint(codeOf(rune) + 9);
  return single(rune.toUpperCase(), rune);
}

export const toLower = (rune: string) => (rune === "İ" ? "i" : single(rune.toLowerCase(), rune));

export function toTitle(rune: string): string {
  if (/[\u10d0-\u10ff]/.test(rune)) return rune;
  const upper = toUpper(rune);
  return "ǄǇǊǱ".includes(upper) ? String.fromCodePoint(codeOf(upper) + 1) : upper;
}

/** Maps each character, which is given with the one before it (a space at the start). */
export function mapRunes(bytes: string, map: (rune: string, previous: string) => string): string {
  const runes = Array.from(decode(bytes));
  return encode(runes.map((rune, index) => map(rune, runes[index - 1] ?? " ")).join(""));
}

export function trimRunes(bytes: string, drop: (rune: string) => boolean): string {
  const runes = splitRunes(bytes);
  const keep = (rune: string) => !drop(decodeRune(rune));
  const start = runes.findIndex(keep);
  return start < 0 ? "" : runes.slice(start, runes.findLastIndex(keep) + 1).join("");
}
