import {
  decode,
  encode,
  isAscii,
  isSpace,
  isUpper,
  mapRunes,
  replacement,
  splitRunes,
  toLower,
  toTitle,
  toUpper,
} from "../go/runes.ts";
import { fn, string, type Functions } from "./signature.ts";

const startsWord = (previous: string) => (isAscii(previous) ? /\W/.test(previous) : isSpace(previous));

function swapCase(rune: string, previous: string): string {
  if (/[\p{Lu}\p{Lt}]/u.test(rune)) return toLower(rune);
  if (!/\p{Ll}/u.test(rune)) return rune;
  return isSpace(previous) ? toTitle(rune) : toUpper(rune);
}

/** Drops the last connector before each word, and turns a leading run of capitals into one. */
function pascalCase(bytes: string): string {
  const text = decode(bytes);
  // Sprig repeats the last character of a text that has only connectors.
  if (!/[^-_\p{White_Space}]/u.test(text)) return encode(text + text.slice(-1));
  let first = true;
  const pascal = text.replace(
    /([-_\p{White_Space}]?)([^-_\p{White_Space}])([^-_\p{White_Space}]*)/gu,
    (_, connector: string, initial: string, rest: string) => {
      const kept = first ? connector : "";
      first = false;
      const tail = isUpper(initial) ? rest.replace(/^\p{Lu}+/u, (run) => Array.from(run, toLower).join("")) : rest;
      return kept + toUpper(initial) + tail;
    },
  );
  return encode(pascal);
}

// Ideographs count as letters in Unicode, but not for splitting words.
const letter = "(?:(?![\\u3400-\\u4d85\\u4e00-\\u9fcc\\u{20000}-\\u{2b81d}])\\p{L})";
const small = `(?:(?!\\p{Lu})${letter})`;
const wordPattern = new RegExp(
  [
    "(?<connector>[-_\\p{White_Space}]+)",
    "(?<punctuation>\\p{P}+)",
    `(?<capital>\\p{Lu}${small}+|\\p{Lu}+(?!${small}))`,
    `(?<small>${small}+)`,
    "(?<number>\\p{N}+)",
    `(?<other>(?:(?!${letter})[^\\p{White_Space}\\p{N}\\p{P}])+)`,
  ].join("|"),
  "gu",
);

interface Word {
  kind: string;
  text: string;
}

/** A byte that is not UTF-8 belongs to the word of the next character, or at the end to the last word. */
function splitWords(bytes: string): Word[] {
  const runes = splitRunes(bytes);
  const text = decode(bytes);
  let next = Array.from(text).findLast((rune) => rune !== replacement) ?? replacement;
  const standIns = Array.from(text)
    .reverse()
    .map((rune) => (next = rune === replacement ? next : rune));
  let end = 0;
  return Array.from(standIns.reverse().join("").matchAll(wordPattern), (match) => {
    const [kind = ""] = Object.entries<string | undefined>(match.groups ?? {}).find(([, part]) => part) ?? [];
    return { kind, text: runes.slice(end, (end += Array.from(match[0]).length)).join("") };
  });
}

const separates = (word?: Word) => word === undefined || word.kind === "connector" || word.kind === "punctuation";

/** A number joins the word before it ("http2_x") unless small letters follow it ("http_2xx"), which it then keeps. */
function lowerCase(bytes: string, connector: string): string {
  const words = splitWords(bytes);
  let inNumber = false;
  const parts = words.map((word, index) => {
    const before = words[index - 1];
    let joined = separates(word) || separates(before);
    if (inNumber && (word.kind === "small" || word.kind === "number")) joined = true;
    else {
      inNumber = word.kind === "number";
      if (inNumber && words[index + 1]?.kind !== "small") joined = true;
    }
    const changes = word.kind === "capital" || word.kind === "connector";
    const change = (rune: string) => (isUpper(rune) ? toLower(rune) : rune.replace(/[-_\p{White_Space}]/u, connector));
    return (joined ? "" : connector) + (changes ? mapRunes(word.text, change) : word.text);
  });
  return parts.join("");
}

export const caseFunctions: Functions = {
  upper: fn([string], (text) => (isAscii(text) ? text.toUpperCase() : mapRunes(text, toUpper))),
  lower: fn([string], (text) => (isAscii(text) ? text.toLowerCase() : mapRunes(text, toLower))),
  title: fn([string], (text) => mapRunes(text, (rune, previous) => (startsWord(previous) ? toTitle(rune) : rune))),
  untitle: fn([string], (text) => mapRunes(text, (rune, previous) => (isSpace(previous) ? toLower(rune) : rune))),
  swapcase: fn([string], (text) => mapRunes(text, swapCase)),
  camelcase: fn([string], pascalCase),
  snakecase: fn([string], (text) => lowerCase(text, "_")),
  kebabcase: fn([string], (text) => lowerCase(text, "-")),
};
