import { decode } from "../go/runes.ts";
import type { Command, Node, Operand, Pipeline, Templates } from "./tree.ts";

/** Stands for a use of the whole data, such as `range .` or `toJson .`. No key can be undefined. */
type Read = string | undefined;

const isRoot = (operand: Operand) => operand.kind === "dot" || (operand.kind === "variable" && operand.name === "$");

function inOperand(operand: Operand): Read[] {
  if (operand.kind === "pipeline") return inPipeline(operand.pipeline);
  return isRoot(operand) ? [operand.fields[0]] : [];
}

function inCommand(command: Command): Read[] {
  const [head, from, key, ...rest] = command;
  const indexesRoot = head.kind === "function" && head.name === "index" && from && isRoot(from) && !from.fields.length;
  if (indexesRoot && key?.kind === "constant" && typeof key.value === "string")
    return [key.value, ...rest.flatMap(inOperand)];
  return command.flatMap(inOperand);
}

const inPipeline = (pipeline: Pipeline | undefined): Read[] => pipeline?.commands.flatMap(inCommand) ?? [];

function inNode(node: Node): Read[] {
  const own = "pipeline" in node ? inPipeline(node.pipeline) : [];
  return "body" in node ? [...own, ...[...node.body, ...node.otherwise].flatMap(inNode)] : own;
}

/**
 * The keys of the data that a template may read, or "all". It errs towards more: inside `with` or `range`, a field of
 * the current value counts as a key too.
 */
export function keysReadBy(templates: Templates): string[] | "all" {
  const reads = [...templates.values()].flat().flatMap(inNode);
  return reads.every((key) => key !== undefined) ? reads.map(decode) : "all";
}
