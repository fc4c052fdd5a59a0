import { Fault } from "../error.ts";
import { decode } from "../go/runes.ts";

export interface Delimiters {
  left: string;
  right: string;
}

type Punctuation = "|" | "(" | ")" | "," | "=" | ":=";
type Word = "word" | "field" | "variable" | "dot" | "number" | "string" | "character";

export interface Token {
  kind: "text" | "open" | "close" | "space" | "end of text" | Punctuation | Word;
  text: string;
  at: number;
}

type Lexeme = [kind: Token["kind"], length: number];

const number =
  "[+-]?(?:0[xX][\\da-fA-F_]*(?:\\.[\\da-fA-F_]*)?(?:[pP][+-]?[\\d_]*)?|0[oO][0-7_]*|0[bB][01_]*|[\\d_]*(?:\\.[\\d_]*)?(?:[eE][+-]?[\\d_]*)?)i?";
const numberPattern = new RegExp(`(?=[+\\-\\d]|\\.\\d)${number}(?:(?=[+-])${number})?`, "y");
const spaces = " \t\r\n";

const hyphenAdvice = 'a key with "-" in its name cannot follow a dot: write (index . "the-key")';

/** Splits a template, as a byte string, into tokens. Comments and trimmed space are dropped here. */
export function tokenize(source: string, delimiters: Delimiters): Token[] {
  return new Lexer(source, delimiters).run();
}

class Lexer {
  readonly #tokens: Token[] = [];
  #at = 0;

  constructor(
    private readonly source: string,
    private readonly delimiters: Delimiters,
  ) {}

  run(): Token[] {
    const { source, delimiters } = this;
    for (;;) {
      const open = source.indexOf(delimiters.left, this.#at);
      const inside = open + delimiters.left.length;
      const trims = open >= 0 && source[inside] === "-" && this.#isSpace(inside + 1);
      let end = open < 0 ? source.length : open;
      while (trims && end > this.#at && this.#isSpace(end - 1)) end--;
      if (end > this.#at) this.#emit("text", end - this.#at);
      if (open < 0) break;
      this.#at = inside + (trims ? 2 : 0);
      if (source.startsWith("/*", this.#at)) this.#comment(open);
      else this.#action(open);
    }
    this.#emit("end of text", 0);
    return this.#tokens;
  }

  #isSpace(at: number): boolean {
    return spaces.includes(this.source[at] ?? "?");
  }

  #emit(kind: Token["kind"], length: number): void {
    this.#tokens.push({ kind, text: this.source.slice(this.#at, this.#at + length), at: this.#at });
    this.#at += length;
  }

  #match(pattern: RegExp, at = this.#at): string | undefined {
    pattern.lastIndex = at;
    return pattern.exec(this.source)?.[0];
  }

  #trimsAt(at: number): boolean {
    return this.#isSpace(at) && this.source.startsWith(`-${this.delimiters.right}`, at + 1);
  }

  /** Steps over the right delimiter, if it is next. */
  #close(): boolean {
    const trims = this.#trimsAt(this.#at);
    if (!trims && !this.source.startsWith(this.delimiters.right, this.#at)) return false;
    this.#at += this.delimiters.right.length + (trims ? 2 : 0);
    while (trims && this.#isSpace(this.#at)) this.#at++;
    return true;
  }

  #comment(open: number): void {
    const end = this.source.indexOf("*/", this.#at + 2);
    if (end < 0) throw new Fault("the comment is not closed", open);
    this.#at = end + 2;
    if (!this.#close()) throw new Fault("a comment must end right at the closing delimiter", end);
  }

  #action(open: number): void {
    this.#tokens.push({ kind: "open", text: "", at: open });
    for (;;) {
      const at = this.#at;
      if (this.#close()) {
        this.#tokens.push({ kind: "close", text: "", at });
        return;
      }
      if (at >= this.source.length) throw new Fault("the action is not closed", open);
      this.#emit(...this.#next());
    }
  }

  #next(): Lexeme {
    let end = this.#at;
    while (this.#isSpace(end) && !this.#trimsAt(end)) end++;
    if (end > this.#at) return ["space", end - this.#at];
    const punctuation = this.#match(/:=|[|(),=]/y);
    if (punctuation) return [punctuation as Punctuation, punctuation.length];
    if (this.#match(/["'`]/y)) return this.#quoted();
    const digits = this.#match(numberPattern);
    if (digits === undefined) return this.#name();
    if (this.#match(/\w/y, this.#at + digits.length)) {
      const advice = digits.startsWith(".") ? '; for a key that starts with a digit, write (index . "1key")' : "";
      throw new Fault(`malformed number${advice}`, this.#at);
    }
    return ["number", digits.length];
  }

  #quoted(): Lexeme {
    const mark = this.source.charAt(this.#at);
    for (let at = this.#at + 1; at < this.source.length; at++) {
      if (this.source[at] === mark) return [mark === "'" ? "character" : "string", at + 1 - this.#at];
      if (mark === "`") continue;
      if (this.source[at] === "\\") at++;
      if (this.source[at] === "\n") break;
    }
    throw new Fault("the quotation is not closed", this.#at);
  }

  #name(): Lexeme {
    let text = this.#match(/[.$]?[\w\x80-\xff]*/y) ?? "";
    // A delimiter such as "»" ends a name although its bytes are beyond ASCII.
    const delimiter = /^\w/.test(this.delimiters.right) ? -1 : text.indexOf(this.delimiters.right, 1);
    if (delimiter > 0) text = text.slice(0, delimiter);
    if (!text || !/^[.$]?[\p{L}\p{Nd}_]*$/u.test(decode(text))) throw new Fault("unexpected character", this.#at);
    const end = this.#at + text.length;
    if (!this.#match(/[ \t\r\n.,|:()]/y, end) && end < this.source.length) {
      if (!this.source.startsWith(this.delimiters.right, end)) {
        const hyphenated = text.startsWith(".") && this.#match(/-\w/y, end);
        throw new Fault(hyphenated ? hyphenAdvice : "unexpected character", end);
      }
    }
    const kind = text === "." ? "dot" : text.startsWith(".") ? "field" : text.startsWith("$") ? "variable" : "word";
    return [kind, text.length];
  }
}
