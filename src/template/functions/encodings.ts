import { Fault } from "../error.ts";
import { fromJson, toJson } from "../go/json.ts";
import { sprintf } from "../go/printf.ts";
import { codeOf, fromBuffer, toBuffer } from "../go/runes.ts";
import { orElse } from "../limits.ts";
import { fn, string, value, withMust, type Functions } from "./signature.ts";

const base32Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Regroups digits of `from` bits as digits of `to` bits, and returns the bits left over, moved to the high end. */
function regroup(
  digits: Iterable<number>,
  from: number,
  to: number,
  emit: (digit: number) => void,
): number | undefined {
  let [held, count] = [0, 0];
  for (const digit of digits) {
    held = ((held & ((1 << count) - 1)) << from) | digit;
    for (count += from; count >= to; count -= to) emit((held >> (count - to)) & ((1 << to) - 1));
  }
  return count > 0 ? (held << (to - count)) & ((1 << to) - 1) : undefined;
}

function encodeBase32(bytes: string): string {
  const text = Buffer.alloc(Math.ceil(bytes.length / 5) * 8, "=");
  let at = 0;
  const emit = (digit: number) => (text[at++] = base32Digits.charCodeAt(digit));
  const last = regroup(toBuffer(bytes), 8, 5, emit);
  if (last !== undefined) emit(last);
  return fromBuffer(text);
}

/** Where Go's decoder gives up, if it does. */
function base32Error(text: string): number | undefined {
  const end = /^[A-Z2-7]*/.exec(text)?.[0].length ?? 0;
  const [inGroup, after] = [end % 8, text.length - end - 1];
  if (after < 0) return inGroup === 0 ? undefined : end - inGroup;
  if (text[end] !== "=" || inGroup < 2 || after >= 8) return end;
  if (after + inGroup < 7) return text.length;
  const stray = text.slice(end + 1, end + 8 - inGroup).search(/[^=]/);
  if (stray >= 0) return end + stray;
  return inGroup === 3 || inGroup === 6 ? end : undefined;
}

function decodeBase32(lines: string): string {
  const text = lines.replace(/[\r\n]/g, "");
  const error = base32Error(text);
  if (error !== undefined) return `illegal base32 data at input byte ${error}`;
  const digits = toBuffer(text.split("=", 1).join("")).map((code) => (code >= 65 ? code - 65 : code - 24));
  const bytes: number[] = [];
  regroup(digits, 5, 8, (byte) => bytes.push(byte));
  return fromBuffer(Uint8Array.from(bytes));
}

function base64Error(text: string): number | undefined {
  const body = /^[A-Za-z\d+/\r\n]*/.exec(text)?.[0] ?? "";
  const inGroup = body.replace(/[\r\n]/g, "").length % 4;
  if (body.length === text.length) return inGroup === 0 ? undefined : text.length - inGroup;
  if (text[body.length] !== "=" || inGroup < 2) return body.length;
  const pastPadding = (at: number) => at + (/^=[\r\n]*/.exec(text.slice(at))?.[0].length ?? 0);
  let at = pastPadding(body.length);
  if (inGroup === 2) {
    if (text[at] !== "=") return at === text.length ? at : at - 1;
    at = pastPadding(at);
  }
  return at < text.length ? at : undefined;
}

export function strictBase64(text: string): Buffer {
  if (base64Error(text) !== undefined) throw new Fault("the text is not base64");
  return Buffer.from(text, "base64");
}

function decodeBase64(text: string): string {
  const error = base64Error(text);
  return error === undefined ? fromBuffer(Buffer.from(text, "base64")) : `illegal base64 data at input byte ${error}`;
}

export const hexdec = fn([string], (text) => {
  const [stray] = /[^\da-f]/i.exec(text) ?? [];
  if (stray) return sprintf("encoding/hex: invalid byte: %#U", [BigInt(codeOf(stray))]);
  return text.length % 2 ? "encoding/hex: odd length hex string" : fromBuffer(Buffer.from(text, "hex"));
});

// Given bad input, the decoders return Go's error text as their value, as Sprig's do.
export const encodingFunctions: Functions = {
  b64enc: fn([string], (bytes) => toBuffer(bytes).toString("base64")),
  b64dec: fn([string], decodeBase64),
  b32enc: fn([string], encodeBase32),
  b32dec: fn([string], decodeBase32),
  fromJson: fn([string], (text) => orElse(() => fromJson(text), null)),
  mustFromJson: fn([string], fromJson),
  toJson: fn([value], (given) => orElse(() => toJson(given), "")),
  mustToJson: fn([value], toJson),
  toPrettyJson: fn([value], (given) => orElse(() => toJson(given, { indent: "  " }), "")),
  mustToPrettyJson: fn([value], (given) => toJson(given, { indent: "  " })),
  ...withMust({ toRawJson: fn([value], (given) => toJson(given, { raw: true })) }),
};
