// Go's string and character literals, written and read.
import { codeOf, encodeRune, isPrint, replaceWide } from "./runes.ts";

const controls = "\x07\b\f\n\r\t\v";
const letters = "abfnrtv";

export const hex = (code: number, width: number) => code.toString(16).padStart(width, "0");

export function quote(bytes: string, mark = '"', asciiOnly = false): string {
  const narrow = bytes.replace(/[^ -~\x80-\xff]|["'\\]/g, (char) => {
    if (char === mark || char === "\\") return `\\${char}`;
    if (char === '"' || char === "'") return char;
    return `\\${letters[controls.indexOf(char)] ?? `x${hex(codeOf(char), 2)}`}`;
  });
  const body = replaceWide(narrow, (rune, raw) => {
    if (raw.length === 1) return `\\x${hex(codeOf(raw), 2)}`;
    if (!asciiOnly && isPrint(rune)) return raw;
    return rune.length === 1 ? `\\u${hex(codeOf(rune), 4)}` : `\\U${hex(codeOf(rune), 8)}`;
  });
  return mark + body + mark;
}

export function canBackquote(bytes: string): boolean {
  const narrow = replaceWide(bytes, (rune, raw) => (raw.length === 1 || rune === "\ufeff" ? "`" : ""));
  return !/[^\t -~]|`/.test(narrow);
}

/** The bytes that the inside of a quoted literal stands for, or nothing if an escape is malformed. */
export function unescape(body: string, mark: string): string | undefined {
  const parts = replaceWide(body, (rune) => encodeRune(codeOf(rune))).split(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/,
  );
  const pieces = parts.map((part, index) => (index % 2 ? escaped(part, mark) : part));
  return pieces.includes(undefined) ? undefined : pieces.join("");
}

function escaped(escape: string, mark: string): string | undefined {
  if (escape === mark || escape === "\\") return escape;
  if (escape.length === 1) return controls[letters.indexOf(escape)];
  if (/^\d/.test(escape)) return String.fromCharCode(parseInt(escape, 8));
  const code = parseInt(escape.slice(1), 16);
  if (escape.startsWith("x")) return String.fromCharCode(code);
  return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? undefined : encodeRune(code);
}
