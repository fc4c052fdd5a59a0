import { Problem } from "../problem.ts";
import { Fault } from "./error.ts";
import { checkArity, convertArgument } from "./functions/signature.ts";
import { show } from "./go/format.ts";
import { decode } from "./go/runes.ts";
import { checkBytes, checkNesting, type Usage } from "./limits.ts";
import type { Branch, Command, Node, Operand, Pipeline, Templates } from "./syntax/tree.ts";
import { Dict, integerOf, isTrue, List, Sized, Struct, typeOf, type Func, type Value } from "./values.ts";

interface Scope {
  dot: Value;
  variables: { name: string; value: Value }[];
  depth: number;
}

/** The arguments of a command: those written out, then the result of the command before, if any. */
interface Call {
  operands: Operand[];
  piped: Value[];
}

type Jump = "break" | "continue" | undefined;

const noArguments: Call = { operands: [], piped: [] };

/** One run of a parsed template. */
export class Evaluation {
  readonly missingKeys = new Set<string>();
  readonly functionsUsed = new Set<string>();
  #output = "";
  #at = 0;

  constructor(
    private readonly templates: Templates,
    private readonly functions: ReadonlyMap<string, Func>,
    private readonly data: Dict,
    private readonly strict: boolean,
    private readonly usage: Usage,
  ) {}

  async run(name: string): Promise<string> {
    try {
      await this.#template(name, this.data, 0);
      return this.#output;
    } catch (error) {
      throw error instanceof Fault ? new Fault(error.message, error.at ?? this.#at) : error;
    }
  }

  async #template(name: string, dot: Value, depth: number): Promise<void> {
    const nodes = this.templates.get(name);
    if (!nodes) throw new Fault("no template of this name is defined");
    checkNesting(depth);
    await this.#walk(nodes, { dot, variables: [{ name: "$", value: dot }], depth });
  }

  async #walk(nodes: Node[], scope: Scope): Promise<Jump> {
    this.usage.spend(1);
    for (const node of nodes) {
      this.#at = node.at;
      this.usage.spend(1);
      if (node.kind === "text") this.#write(node.text);
      else if (node.kind === "action") {
        const value = await this.#pipeline(node.pipeline, scope);
        if (node.pipeline.variables.length > 0) continue;
        this.usage.weigh(value);
        this.#write(value === undefined ? "<no value>" : show(value));
      } else if (node.kind === "template") {
        const dot = node.pipeline && (await this.#pipeline(node.pipeline, scope));
        this.#at = node.at;
        // Even a call with no argument must unwind JavaScript's stack.
        await Promise.resolve();
        await this.#template(node.name, dot, scope.depth + 1);
      } else {
        const jump = "body" in node ? await this.#branch(node, scope) : node.kind;
        if (jump) return jump;
      }
    }
    if (this.usage.shouldYield) await this.usage.yield();
    return undefined;
  }

  #write(text: string): void {
    checkBytes(this.#output.length + text.length);
    this.#output += text;
  }

  async #branch(node: Branch, scope: Scope): Promise<Jump> {
    const mark = scope.variables.length;
    const value = await this.#pipeline(node.pipeline, scope);
    let jump: Jump;
    if (node.kind === "range") jump = await this.#range(node, value, scope);
    else if (!isTrue(value)) jump = await this.#walk(node.otherwise, scope);
    else jump = await this.#walk(node.body, node.kind === "with" ? { ...scope, dot: value } : scope);
    scope.variables.length = mark;
    return jump;
  }

  async #range({ pipeline, body, otherwise }: Branch, over: Value, scope: Scope): Promise<Jump> {
    const mark = scope.variables.length;
    this.#at = pipeline.at;
    if (over instanceof Dict) this.usage.spend(over.entries.size);
    let ran = false;
    for (const [key, dot] of iterate(over, pipeline.variables.length)) {
      ran = true;
      const values = pipeline.variables.length === 2 ? [key, dot] : [dot];
      pipeline.variables.forEach((name, index) => (this.#variable(name, scope).value = values[index]));
      const jump = await this.#walk(body, { ...scope, dot });
      scope.variables.length = mark;
      if (jump === "break") break;
    }
    // In Go, a "break" in the else part leaves this range, not the one around it.
    return !ran && (await this.#walk(otherwise, scope)) === "continue" ? "continue" : undefined;
  }

  #variable(name: string, { variables }: Scope): { value: Value } {
    const variable = variables.findLast((candidate) => candidate.name === name);
    if (!variable) throw new Fault(`the variable ${decode(name)} is not defined`);
    return variable;
  }

  async #pipeline({ commands, variables, assigns }: Pipeline, scope: Scope): Promise<Value> {
    let piped: Value[] = [];
    for (const command of commands) piped = [(await this.#command(command, piped, scope)) ?? undefined];
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.#variable(name, scope).value = value;
      else scope.variables.push({ name, value });
    }
    return value;
  }

  #command([head, ...operands]: Command, piped: Value[], scope: Scope): Promise<Value> {
    if (head.kind === "nil") throw new Fault("nil is not a command", head.at);
    if (head.kind === "constant" && head.value === undefined) throw new Fault("the number is too large", head.at);
    return this.#operand(head, { operands, piped }, scope);
  }

  async #operand(operand: Operand, call: Call, scope: Scope): Promise<Value> {
    const { at, fields } = operand;
    this.#at = at;
    this.usage.spend(1 + fields.length);
    let value: Value;
    if (operand.kind === "function") {
      value = await this.#function(operand.name, at, fields.length > 0 ? noArguments : call, scope);
    } else {
      if (fields.length === 0) refuseArguments(call);
      if (operand.kind === "pipeline") value = await this.#pipeline(operand.pipeline, scope);
      else if (operand.kind === "variable") value = this.#variable(operand.name, scope).value;
      else if (operand.kind === "constant") value = operand.value;
      else if (operand.kind === "dot") value = scope.dot;
    }
    for (const [index, name] of fields.entries()) {
      this.#at = at;
      const own = index === fields.length - 1 ? call : noArguments;
      const method = value instanceof Struct ? value.members().get(name) : undefined;
      value = method ? await this.#call(name, method, at, own, scope) : this.#field(value, name, own);
    }
    return value;
  }

  #field(receiver: Value, name: string, call: Call): Value {
    const key = decode(name);
    if (receiver === undefined && !this.strict) return undefined;
    if (!(receiver instanceof Dict)) {
      const dotted =
        typeof receiver === "string" ? '; for a key with a dot in its name, write (index . "the.key")' : "";
      throw new Fault(`cannot read .${key} from ${receiver === undefined ? "no value" : typeOf(receiver)}${dotted}`);
    }
    refuseArguments(call);
    if (receiver.entries.has(name)) return receiver.entries.get(name);
    if (this.strict) {
      const dotted = receiver === this.data && [...receiver.entries.keys()].some((k) => k.startsWith(`${name}.`));
      const cure = dotted
        ? `for a key with a dot in its name, write (index . "${key}.…")`
        : `if it is optional, write (index ${receiver === this.data ? "." : "$dict"} "${key}")`;
      throw new Fault(`map has no entry for key "${key}"; ${cure}`);
    }
    if (receiver === this.data) this.missingKeys.add(key);
    return undefined;
  }

  async #function(name: string, at: number, call: Call, scope: Scope): Promise<Value> {
    const func = this.functions.get(name);
    if (!func) throw new Fault(`function "${name}" is not defined`, at);
    this.functionsUsed.add(name);
    if ((name !== "and" && name !== "or") || call.operands.length === 0) return this.#call(name, func, at, call, scope);
    let value: Value;
    for (const operand of call.operands) {
      value = await this.#operand(operand, noArguments, scope);
      if (isTrue(value) === (name === "or")) return value;
    }
    return call.piped.length > 0 ? call.piped[0] : value;
  }

  async #call(name: string, func: Func, at: number, { operands, piped }: Call, scope: Scope): Promise<Value> {
    const values: Value[] = [];
    for (const operand of operands) values.push(await this.#operand(operand, noArguments, scope));
    values.push(...piped);
    const usage = this.usage;
    try {
      checkArity(func, values.length);
      const args = values.map((value, index) => {
        const operand = operands[index];
        return convertArgument(func, index, value, operand?.kind === "constant" ? operand : undefined);
      });
      if (!func.shallow) for (const value of values) usage.weigh(value);
      if (func.quadratic) usage.spend(values.reduce(addItems, 0) ** 2 / 64);
      if (func.load) await usage.offTheClock(func.load);
      else if (usage.shouldYield) await usage.yield();
      const result = await this.#finish(func.call(args));
      if (!func.shallow) usage.keep(result);
      return result;
    } catch (error) {
      if (error instanceof Problem) throw error;
      // Any other error comes from a library, and may quote its input.
      throw new Fault(`${name}: ${error instanceof Fault ? error.message : "it could not use its arguments"}`, at);
    }
  }

  #finish(result: Value | Promise<Value>): Value | Promise<Value> {
    if (!(result instanceof Promise)) return result;
    // A limit may end the run before this is awaited.
    result.catch(() => undefined);
    this.usage.countSlowCall();
    return this.usage.offTheClock(() => result);
  }
}

const addItems = (sum: number, value: Value) => sum + (value instanceof List ? value.items.length : 1);

function refuseArguments({ operands, piped }: Call): void {
  if (operands.length + piped.length > 0) throw new Fault("this is not a function, so it takes no arguments");
}

function* iterate(over: Value, variables: number): Generator<[Value, Value]> {
  const count = integerOf(over);
  if (over instanceof List) for (const [index, item] of over.items.entries()) yield [BigInt(index), item];
  else if (over instanceof Dict) yield* over.sorted();
  else if (count !== undefined) {
    if (variables > 1) throw new Fault("a range over an integer takes one variable");
    for (let i = 0n; i < count; i++) yield [undefined, over instanceof Sized ? new Sized(over.type, i) : i];
  } else if (over !== undefined) throw new Fault(`cannot range over ${typeOf(over)}`);
}
