import { Composer, Lexer, Parser, type ErrorCode } from "yaml";
import { InputError } from "./error.ts";
import { readJson } from "./json.ts";
import type { Source } from "./source.ts";
import { TreeBuilder, type Node, type Span } from "./tree.ts";

/** Words, brackets, spaces and line ends in one YAML document. A List of about 2 MB has as many. */
const MAX_TOKENS = 400_000;

// The parser's own messages quote the text that it stumbled on, which may be a password.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash inside double quotes starts an escape, and this one is not valid: use single quotes",
  BAD_INDENT: "the indentation is wrong, or a bracket above is not closed",
  BAD_SCALAR_START: "a value starts with a character that YAML reserves: quote it",
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value holds ": " and needs quotes',
  MISSING_CHAR: "a closing quote, a comma, a colon or a space is missing",
  MULTILINE_IMPLICIT_KEY: 'a key has no ": " after it, or the indentation is wrong',
  TAB_AS_INDENT: "the line is indented with a tab: use spaces",
  TAG_RESOLVE_FAILED: "a value that starts with ! is read as a tag: quote it",
  UNEXPECTED_TOKEN: "there is unexpected text here. If it is part of a value, quote the whole value",
};

/** What comes along when text is copied from a page or a chat. The parser would blame something else. */
const PASTED: [line: RegExp, cause: string][] = [
  [/^\s*```/, "this line is a Markdown code fence: remove it"],
  [/^\s*\/[/*]/, "neither has comments that start with /: remove this line"],
  [/(^ *|:)\u00a0/, "this line has a no-break space where a plain one belongs: type it again"],
];

/** Go writes `{} # comment` with the comment inside, and the closing brace unindented, which only Go reads. */
const COMMENT_IN_BRACES = /(?<=[:-] \{)\r?\n(?: +#.*\r?\n)+(?=\})/g;

/** Is told of a YAML document that cannot be read, with that document's text. The others are still returned. */
export type OnFault = (error: InputError, document: string) => void;

/** The documents of a YAML stream, or of JSON values one after another. Empty documents are left out. */
export function parseDocuments(
  source: Source,
  { verbatim = false, onFault }: { verbatim?: boolean; onFault?: OnFault | undefined } = {},
): Node[] {
  // Each replacement keeps the length, so offsets hold for the source. A mark in mid-file comes from `cat a b`.
  const text = source.text
    .replace(/\r(?!\n)/g, "\n")
    .replace(/^\ufeff(?=\{)/gm, " ")
    .replace(COMMENT_IN_BRACES, (inside) => " ".repeat(inside.length));
  const stray = text.search(/\0|^\ufeff/m);
  if (stray >= 0) throw source.errorAt(stray, "files of different encodings or with byte order marks were joined here");

  const builder = new TreeBuilder(source, verbatim);
  const spans = splitJson(source, text);
  try {
    if (!spans) return [...readYaml(builder, text, { start: 0, end: text.length }, onFault)];
    return spans.flatMap((span) => readJson(builder, text, span) ?? [...readYaml(builder, text, span)]);
  } catch (error) {
    // The YAML parser runs out of stack before our own limit on nesting is checked.
    throw error instanceof RangeError ? source.errorAt(0, "not valid YAML or JSON: it is nested too deeply") : error;
  }
}

/** One document at a time, since the parser's form of one takes hundreds of bytes for each token. */
function* readYaml(builder: TreeBuilder, text: string, { start, end }: Span, onFault?: OnFault): Generator<Node> {
  const { source } = builder;
  const part = text.slice(start, end);
  if (part.length > MAX_TOKENS) refuseLargeDocuments(source, part, start);
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
  for (const { contents, errors, range } of composer.compose(new Parser().parse(part))) {
    try {
      const [error] = errors;
      if (error) throw syntaxError(source, text, start + error.pos[0], error.code);
      const node = contents && builder.document(contents, start);
      if (node && !(node.kind === "scalar" && node.value === null)) yield node;
    } catch (error) {
      if (!onFault || !(error instanceof InputError)) throw error;
      // After a fault, the parser's range may end before the document does.
      onFault(error, part.slice(range[0]).split(/\n---(?=\s)/, 1)[0] ?? "");
    }
  }
}

function syntaxError(source: Source, text: string, position: number, code: ErrorCode): InputError {
  const offset = Math.min(position, text.trimEnd().length);
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0] ?? "";
  const cause = PASTED.find(([sign]) => sign.test(line))?.[1] ?? CAUSES[code];
  return source.errorAt(offset, `not valid YAML or JSON: ${cause ?? "it cannot be parsed here"}`);
}

function refuseLargeDocuments(source: Source, part: string, start: number): void {
  let [tokens, offset] = [0, start];
  for (const token of new Lexer().lex(part)) {
    // The lexer also yields markers, which are control characters and not in the text.
    if (token.length === 1 && token < " " && token.trim()) continue;
    tokens = token === "---" ? 0 : tokens + 1;
    offset += token.length;
    if (tokens > MAX_TOKENS)
      throw source.errorAt(
        offset,
        "this YAML document is too large to read. Split it with lines of ---, or save it as JSON",
      );
  }
}

/** The top-level values of a text that is nothing but JSON. Anything else is left to the YAML parser. */
function splitJson(source: Source, text: string): Span[] | undefined {
  if (!/^\s*(\[\s*)?\{\s*"/.test(text)) return undefined;
  const spans: Span[] = [];
  let [depth, start, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (quoted) {
      if (character === "\\") at++;
      else if (character === '"') quoted = false;
      else if (character === "\n") return undefined;
    } else if ("{[".includes(character)) {
      if (depth++ === 0) start = at;
    } else if (depth === 0) {
      if (character.trim()) return undefined;
    } else if ("}]".includes(character)) {
      if (--depth === 0) spans.push({ start, end: at + 1 });
    } else if ("#'".includes(character)) return undefined;
    else quoted = character === '"';
  }
  if (depth === 0) return spans;
  throw source.errorAt(text.trimEnd().length, `the JSON that starts on line ${source.lineAt(start)} is cut short`);
}
