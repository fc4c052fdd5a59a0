// YAML as sigs.k8s.io/yaml writes it. No JavaScript library chooses the same quotes, key order and line breaks.
import { Fault } from "../error.ts";
import { show } from "../go/format.ts";
import { toJson } from "../go/json.ts";
import { hex } from "../go/quote.ts";
import { codeOf, decode, encode } from "../go/runes.ts";
import { checkBytes } from "../limits.ts";
import { Dict, List, Struct, type Value } from "../values.ts";
import { needsQuotes, resolvePlain } from "./scalars.ts";

const lineWidth = 80;
const lineBreak = /[\n\r\x85\u2028\u2029]/;
const unprintable = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const indicators = /^([#,[\]{}&*!|>'"%@` ]|[-?]( |$)|---|\.\.\.)|:( |$)| #| $/;
const shortEscapes = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (c, i) => [c, '0abtnvfre"\\NLP'[i]]),
);

/** @param asV3 writes as gopkg.in/yaml.v3 does: four-space indents, lists indented too, and no folded lines. */
export function toYaml(value: Value, asV3 = false): string {
  const writer = new Writer(asV3);
  writer.node(value, -1, "root");
  return encode(writer.text.replace(/\n$/, ""));
}

const isLetter = (rune: string) => /\p{L}/u.test(rune);

/** Numbers inside keys are compared by value, and anything else comes before a letter. */
function compareKeys(left: string, right: string, asV3: boolean): number {
  const [a, b] = [Array.from(left), Array.from(right)];
  const at = a.findIndex((rune, index) => rune !== b[index]);
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const lettersFirst = asV3 && /\d/.test(a[at - 1] ?? "");
  if (isLetter(x) !== isLetter(y)) return isLetter(x) === lettersFirst ? -1 : 1;
  const digitsBefore = a.slice(a.slice(0, at).findLastIndex((rune) => /\D/.test(rune)) + 1, at);
  const lead = (x === "0" || y === "0") && digitsBefore.some((digit) => digit !== "0") ? "1" : "";
  const [m = "", n = ""] = [a, b].map((runes) => /^\d*/.exec(runes.slice(at).join(""))?.[0]);
  return Number(lead + m) - Number(lead + n) || m.length - n.length || codeOf(x) - codeOf(y);
}

function escapeRune(rune: string): string {
  if (!shortEscapes.has(rune) && !unprintable.test(rune)) return rune;
  const code = codeOf(rune);
  const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${shortEscapes.get(rune) ?? letter + hex(code, width).toUpperCase()}`;
}

function scalarText(json: string): string {
  const number = resolvePlain(json);
  return typeof number === "number" || typeof number === "bigint" ? show(number) : json;
}

/** What stands before a node on its line: nothing, `key:`, or an indicator such as `-`. */
type Position = "root" | "value" | "item";

class Writer {
  text = "";
  #column = 0;

  constructor(private readonly asV3: boolean) {}

  #write(text: string): void {
    checkBytes((this.text += text).length);
    this.#column += text.length;
  }

  #newline(indent: number): void {
    if (this.#column > 0) this.text += "\n";
    this.#column = 0;
    this.#write(" ".repeat(indent));
  }

  /** `indent` is that of the collection around the node. */
  node(given: Value, indent: number, position: Position): void {
    const value = given instanceof Struct ? given.plain() : given;
    const step = this.asV3 && position === "value" ? 4 - (indent % 4) : 2;
    const inner = position === "root" ? 0 : indent + step;
    const startEntry = (index: number, at: number) => {
      if (index > 0 || position === "value") this.#newline(at);
      else if (position === "item") this.#write(" ");
    };
    if (value instanceof List && value.items.length > 0) {
      const at = position === "value" && !this.asV3 ? indent : inner;
      value.items.forEach((item, index) => {
        startEntry(index, at);
        this.#write("-");
        this.node(item, at, "item");
      });
    } else if (value instanceof Dict && value.entries.size > 0) {
      const entries = value.sorted().map(([key, item]) => ({ key: decode(key), item }));
      entries.sort((a, b) => compareKeys(a.key, b.key, this.asV3));
      entries.forEach(({ key, item }, index) => {
        startEntry(index, inner);
        this.#entry(key, item, inner);
      });
    } else {
      if (position !== "root") this.#write(" ");
      if (this.asV3 && given instanceof Struct) this.#write(show(value));
      else if (typeof value === "string") this.#string(decode(value), Math.max(inner, 2), !this.asV3);
      else if (this.asV3 && typeof value === "number") this.#write(show(value));
      else this.#write(scalarText(toJson(value)));
    }
  }

  #entry(key: string, item: Value, indent: number): void {
    const simple = !lineBreak.test(key) && Buffer.byteLength(key) <= 128;
    if (!simple) this.#write("? ");
    this.#string(key, indent + 2, !simple);
    if (!simple) this.#newline(indent);
    this.#write(":");
    this.node(item, indent, simple ? "value" : "item");
  }

  #string(text: string, indent: number, folds: boolean): void {
    // Go converts through JSON, which leaves these bare, and its YAML reader then refuses them.
    if (/[\x7f-\x84\x86-\x9f\ufffe\uffff]/.test(text)) throw new Fault("YAML cannot hold a character in the text");
    const special = unprintable.test(text) || /[\u2028\u2029]/.test(text);
    if (text.includes("\n") && !special && !/ (\n|$)/.test(text)) this.#literal(text, indent);
    else if (special || text.includes("\n") || needsQuotes(text)) this.#words(text, '"', indent, folds);
    else this.#words(text, indicators.test(text) ? "'" : "", indent, folds);
  }

  /** Breaks the line at the first space past the margin. */
  #words(text: string, mark: string, indent: number, folds: boolean): void {
    const escape = (word: string) =>
      mark === '"' ? Array.from(word, escapeRune).join("") : mark ? word.replaceAll("'", "''") : word;
    const words = text.split(" ");
    this.#write(mark);
    words.forEach((word, index) => {
      const spaceFollows = word === "" && index < words.length - 1;
      const breakable = folds && words[index - 1] && (word !== "" || (spaceFollows && mark === '"'));
      if (breakable && this.#column > lineWidth) {
        this.#newline(indent);
        if (spaceFollows) this.#write("\\");
      } else if (index > 0) this.#write(" ");
      this.#write(escape(word));
    });
    this.#write(mark);
  }

  #literal(text: string, indent: number): void {
    const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
    this.#write(`|${/^[ \n]/.test(text) ? (this.asV3 ? "4" : "2") : ""}${chomping}`);
    for (const line of text.split("\n")) {
      this.text += "\n";
      this.#column = 0;
      if (line) this.#write(" ".repeat(indent) + line);
    }
  }
}
