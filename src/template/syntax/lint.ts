// What can be told of a template without its data.
import { Fault } from "../error.ts";
import { checkArity } from "../functions/signature.ts";
import { decode } from "../go/runes.ts";
import type { Func } from "../values.ts";
import type { Node, Operand, Pipeline, Templates } from "./tree.ts";

/** Throws a Fault for the first call with a wrong count of arguments, even in a branch that may never run. */
export function checkCalls(templates: Templates, functions: ReadonlyMap<string, Func>): void {
  function inOperand(operand: Operand, count: number): void {
    if (operand.kind === "pipeline") inPipeline(operand.pipeline);
    const func = operand.kind === "function" ? functions.get(operand.name) : undefined;
    try {
      if (func) checkArity(func, operand.fields.length > 0 ? 0 : count);
    } catch (error) {
      throw error instanceof Fault && "name" in operand
        ? new Fault(`${operand.name}: ${error.message}`, operand.at)
        : error;
    }
  }
  function inPipeline({ commands }: Pipeline): void {
    for (const [index, [head, ...operands]] of commands.entries()) {
      inOperand(head, operands.length + Math.min(index, 1));
      for (const operand of operands) inOperand(operand, 0);
    }
  }
  function inNode(node: Node): void {
    if ("pipeline" in node && node.pipeline) inPipeline(node.pipeline);
    if ("body" in node) [...node.body, ...node.otherwise].forEach(inNode);
  }
  [...templates.values()].flat().forEach(inNode);
}

/** A `.key` of the data. It is `always` read, or only under some condition. */
export interface FieldRead {
  key: string;
  always: boolean;
}

/** Unlike `keysReadBy`, this errs towards fewer: only what is surely a key of the data. */
export function fieldsReadBy(nodes: Node[], always = true, dotIsData = true): FieldRead[] {
  function inOperand(operand: Operand, surely: boolean): FieldRead[] {
    if (operand.kind === "pipeline") return inPipeline(operand.pipeline, surely);
    const isData = operand.kind === "variable" ? operand.name === "$" : operand.kind === "dot" && dotIsData;
    const [key] = operand.fields;
    return isData && key !== undefined ? [{ key: decode(key), always: surely }] : [];
  }
  const inPipeline = ({ commands }: Pipeline, surely: boolean): FieldRead[] =>
    commands.flatMap((command) => {
      const stopsEarly = command[0].kind === "function" && ["and", "or"].includes(command[0].name);
      return command.flatMap((operand, index) => inOperand(operand, surely && !(stopsEarly && index > 1)));
    });
  return nodes.flatMap((node) => [
    ...("pipeline" in node && node.pipeline ? inPipeline(node.pipeline, always) : []),
    ...("body" in node ? fieldsReadBy(node.body, false, dotIsData && node.kind === "if") : []),
    ...("body" in node ? fieldsReadBy(node.otherwise, false, dotIsData) : []),
  ]);
}
