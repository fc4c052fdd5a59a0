import { Fault } from "../error.ts";
import { decode } from "../go/runes.ts";
import { checkNesting, LimitFault, limits } from "../limits.ts";
import { characterConstant, numberConstant, stringConstant } from "./constants.ts";
import { tokenize, type Delimiters, type Token } from "./lexer.ts";
import type { Branch, Command, Node, Operand, Pipeline, Templates } from "./tree.ts";

interface Grammar {
  delimiters: Delimiters;
  /** Says why a function cannot be called, or nothing if it can. */
  whyUnknown: (name: string) => string | undefined;
}

const keywords = new Set(["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"]);

export function parse(name: string, source: string, grammar: Grammar): Templates {
  return new Parser(tokenize(source, grammar.delimiters), grammar).parse(name);
}

const isBlank = (nodes: Node[]) =>
  nodes.every((node) => node.kind === "text" && !/\P{White_Space}/u.test(decode(node.text)));

/** A template may come from a Secret, so a token is described and never quoted. */
function unexpected({ kind, text, at }: Token): Fault {
  if (kind === "close") return new Fault("the action ends too early", at);
  if (kind === "end of text") return new Fault('an "end" is missing', at);
  const literal = kind.length <= 2 || (kind === "word" && keywords.has(text));
  return new Fault(`unexpected ${literal ? `"${text}"` : kind}`, at);
}

class Parser {
  readonly #templates = new Map<string, Node[]>();
  #position = 0;
  #variables = ["$"];
  #loops = 0;
  #depth = 0;

  constructor(
    private readonly tokens: Token[],
    private readonly grammar: Grammar,
  ) {}

  parse(name: string): Templates {
    const nodes = this.#list();
    if (this.#peek().kind !== "end of text") throw unexpected(this.#peek());
    this.#define(name, nodes, 0);
    return this.#templates;
  }

  #peek(): Token {
    return this.tokens[this.#position] ?? { kind: "end of text", text: "", at: 0 };
  }

  #peekPastSpace(): Token {
    while (this.#peek().kind === "space") this.#position++;
    return this.#peek();
  }

  #accept(kind: Token["kind"], text?: string): Token | undefined {
    const token = this.#peekPastSpace();
    if (token.kind !== kind || (text !== undefined && token.text !== text)) return undefined;
    this.#position++;
    return token;
  }

  #expect(kind: Token["kind"], text?: string): Token {
    const token = this.#accept(kind, text);
    if (!token) throw unexpected(this.#peek());
    return token;
  }

  #nested<T>(parse: () => T): T {
    checkNesting(++this.#depth, this.#peek().at);
    const result = parse();
    this.#depth--;
    return result;
  }

  /** Reads up to the end of the text, or to the word `end` or `else`, which it leaves unread. */
  #list(): Node[] {
    const nodes: Node[] = [];
    for (;;) {
      const text = this.#accept("text");
      if (text) nodes.push({ kind: "text", text: text.text, at: text.at });
      else if (!this.#accept("open")) return nodes;
      else if (["end", "else"].includes(this.#peekPastSpace().text)) return nodes;
      else if (this.#depth === 0 && this.#accept("word", "define")) this.#definition();
      else nodes.push(this.#action());
    }
  }

  #end(): void {
    this.#expect("word", "end");
    this.#expect("close");
  }

  #definition(): void {
    const name = this.#expect("string");
    this.#expect("close");
    this.#body(name);
  }

  #body(name: Token): void {
    const outer = [this.#variables, this.#loops] as const;
    [this.#variables, this.#loops] = [["$"], 0];
    const nodes = this.#nested(() => this.#list());
    this.#end();
    [this.#variables, this.#loops] = outer;
    this.#define(stringConstant(name), nodes, name.at);
  }

  #define(name: string, nodes: Node[], at: number): void {
    if (isBlank(this.#templates.get(name) ?? [])) this.#templates.set(name, nodes);
    else if (!isBlank(nodes)) throw new Fault("a template of this name is already defined", at);
  }

  #action(): Node {
    const { text: word, at } = this.#peek();
    if (word === "if" || word === "with" || word === "range") return this.#branch(word);
    if (word === "break" || word === "continue") {
      this.#position++;
      this.#expect("close");
      if (this.#loops === 0) throw new Fault(`"${word}" is outside a range`, at);
      return { kind: word, at };
    }
    if (word !== "template" && word !== "block") return { kind: "action", pipeline: this.#pipeline("close"), at };
    this.#position++;
    const name = this.#expect("string");
    const pipeline = word === "template" && this.#accept("close") ? undefined : this.#pipeline("close");
    if (word === "block") this.#body(name);
    return { kind: "template", name: stringConstant(name), pipeline, at };
  }

  #branch(kind: Branch["kind"]): Node {
    return this.#nested(() => {
      const { at } = this.#expect("word");
      const scope = this.#variables.length;
      const pipeline = this.#pipeline("close", kind === "range" ? 2 : 1);
      const loop = kind === "range" ? 1 : 0;
      this.#loops += loop;
      const body = this.#list();
      this.#loops -= loop;
      const otherwise = this.#otherwise(kind);
      this.#variables.length = scope;
      return { kind, pipeline, body, otherwise, at };
    });
  }

  #otherwise(kind: Branch["kind"]): Node[] {
    let nodes: Node[] = [];
    if (this.#accept("word", "else")) {
      // "else if" and "else with" share the one "end".
      if (kind !== "range" && this.#peekPastSpace().text === kind) return [this.#branch(kind)];
      this.#expect("close");
      nodes = this.#list();
    }
    this.#end();
    return nodes;
  }

  #declaration(most: number): Pick<Pipeline, "variables" | "assigns"> {
    const start = this.#position;
    const first = this.#accept("variable");
    const second = first && most > 1 && this.#accept(",") ? this.#expect("variable") : undefined;
    const operator = first && (this.#accept(":=") ?? this.#accept("="));
    if (!first || !operator) {
      this.#position = start;
      return { variables: [], assigns: false };
    }
    const variables = second ? [first.text, second.text] : [first.text];
    this.#variables.push(...variables);
    return { variables, assigns: operator.kind === "=" };
  }

  #pipeline(end: "close" | ")", mostVariables = 1): Pipeline {
    const { at } = this.#peekPastSpace();
    const declaration = this.#declaration(mostVariables);
    const commands: Command[] = [];
    do {
      const command = this.#command();
      const [head] = command;
      if (commands.length > 0 && ["constant", "nil", "dot"].includes(head.kind) && head.fields.length === 0) {
        throw new Fault('only a function can follow "|"', head.at);
      }
      commands.push(command);
    } while (this.#accept("|") && this.#peekPastSpace().kind !== end);
    this.#expect(end);
    return { at, ...declaration, commands };
  }

  #command(): Command {
    const command: Command = [this.#operand()];
    while (this.#peek().kind === "space" && !["close", ")", "|"].includes(this.#peekPastSpace().kind)) {
      if (command.push(this.#operand()) > limits.arguments) {
        throw new LimitFault(`went over the limit of ${limits.arguments} arguments`, command[0].at);
      }
    }
    return command;
  }

  #operand(): Operand {
    const operand = this.#term();
    const closed = ["constant", "nil", "dot"].includes(operand.kind) && operand.fields.length === 0;
    while (!closed && this.#peek().kind === "field") operand.fields.push(this.#expect("field").text.slice(1));
    return operand;
  }

  #term(): Operand {
    const token = this.#peekPastSpace();
    this.#position++;
    const { at, text } = token;
    const place = { at, fields: [] };
    switch (token.kind) {
      case "dot":
        return { kind: "dot", ...place };
      case "field":
        return { kind: "dot", at, fields: [text.slice(1)] };
      case "variable":
        if (!this.#variables.includes(text)) throw new Fault(`the variable ${decode(text)} is not defined`, at);
        return { kind: "variable", name: text, ...place };
      case "string":
        return { kind: "constant", value: stringConstant(token), ...place };
      case "number":
        return { ...numberConstant(token), ...place };
      case "character":
        return { ...characterConstant(token), ...place };
      case "(":
        return { kind: "pipeline", pipeline: this.#nested(() => this.#pipeline(")")), ...place };
      case "word": {
        if (text === "nil") return { kind: "nil", ...place };
        if (text === "true" || text === "false") return { kind: "constant", value: text === "true", ...place };
        if (keywords.has(text)) throw unexpected(token);
        const why = this.grammar.whyUnknown(decode(text));
        if (why !== undefined) throw new Fault(why, at);
        return { kind: "function", name: text, ...place };
      }
      default:
        throw unexpected(token);
    }
  }
}
