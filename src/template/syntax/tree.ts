import type { Constant } from "../values.ts";

/** `at` is a byte offset in the source. `fields` are the `.names` that follow. */
export type Operand = { at: number; fields: string[] } & (
  | Constant
  | { kind: "nil" | "dot" }
  | { kind: "variable" | "function"; name: string }
  | { kind: "pipeline"; pipeline: Pipeline }
);

export type Command = [Operand, ...Operand[]];

export interface Pipeline {
  at: number;
  variables: string[];
  /** `=` rather than `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface Branch {
  kind: "if" | "with" | "range";
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node = { at: number } & (
  | { kind: "text"; text: string }
  | { kind: "action"; pipeline: Pipeline }
  | Branch
  | { kind: "break" | "continue" }
  | { kind: "template"; name: string; pipeline?: Pipeline }
);

/** The main template and those that it defines, by name. */
export type Templates = ReadonlyMap<string, Node[]>;
