import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { Fault } from "../error.ts";
import { decode, encode } from "../go/runes.ts";
import { checkBytes } from "../limits.ts";
import { fn, int, string, wideInt, type Functions } from "./signature.ts";

const printable = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

function randomText(allowed: RegExp) {
  const alphabet = printable.match(allowed)?.join("") ?? "";
  return fn([int], (count) => {
    checkBytes(count);
    const text = Buffer.alloc(Math.max(count, 0)).map(() => alphabet.charCodeAt(randomInt(alphabet.length)));
    return Buffer.from(text).toString();
  });
}

function shuffle(bytes: string): string {
  const ranked = Array.from(decode(bytes), (rune) => ({ rune, rank: randomInt(2 ** 47) }));
  return encode(ranked.sort((a, b) => a.rank - b.rank).reduce((text, { rune }) => text + rune, ""));
}

export const randomFunctions: Functions = {
  randAlphaNum: randomText(/[a-z\d]/gi),
  randAlpha: randomText(/[a-z]/gi),
  randNumeric: randomText(/\d/g),
  randAscii: randomText(/./g),
  randBytes: fn([int], (count) => {
    if (count < 0) throw new Fault("the count is negative");
    checkBytes(count);
    return randomBytes(count).toString("base64");
  }),
  randInt: fn([wideInt, wideInt], (min, max) => {
    if (max <= min) throw new Fault("the maximum must be above the minimum");
    // 192 random bits leave no bias worth the name in a 64-bit range.
    return min + (BigInt(`0x${randomBytes(24).toString("hex")}`) % (max - min));
  }),
  uuidv4: fn([], () => randomUUID()),
  shuffle: fn([string], shuffle),
};
