import { stripVTControlCharacters } from "node:util";
import { paint } from "../terminal.ts";
import { paintState, type Health } from "./health.ts";

/** One step on a value's way: a key, a store, an object, a Secret or a mirror. Its children come from it. */
export interface Step extends Partial<Health> {
  kind: string;
  name: string;
  detail?: string | undefined;
  children: Step[];
}

const LINE_WIDTH = 100;

export const titleOf = ({ kind, name }: Step): string => `${kind} ${name}`;

/** Each step once, parents first. Several keys or stores may lead to one step. */
export const stepsOf = (roots: Step[]): Step[] => [
  ...new Set(roots.flatMap((step) => [step, ...stepsOf(step.children)])),
];

export function drawText(roots: Step[]): string[] {
  const visitsLeft = new Map<Step, number>();
  for (const child of stepsOf(roots).flatMap(({ children }) => children))
    visitsLeft.set(child, (visitsLeft.get(child) ?? 0) + 1);

  const draw = (step: Step, lead: string, indent: string): string[] => {
    const left = (visitsLeft.get(step) ?? 1) - 1;
    visitsLeft.set(step, left);
    if (left > 0) return [lead + paint("dim", `${titleOf(step)} (below)`)];
    const state =
      step.state && paintState(step.state) + (step.reason && step.state !== "Ready" ? ` (${step.reason})` : "");
    const title = [titleOf(step), state].filter(Boolean).join("  ");
    const detail = step.detail ? paint("dim", step.detail) : "";
    const fits = stripVTControlCharacters(lead + title + detail).length < LINE_WIDTH;
    const lines =
      fits || !detail
        ? [`${lead}${title}  ${detail}`.trimEnd()]
        : [lead + title, `${indent}${step.children.length > 0 ? "│" : " "} ${detail}`];
    const below = step.children.flatMap((child, index) =>
      index === step.children.length - 1
        ? draw(child, `${indent}└─ `, `${indent}   `)
        : draw(child, `${indent}├─ `, `${indent}│  `),
    );
    return [...lines, ...below];
  };
  return roots.flatMap((root) => draw(root, "", ""));
}

export function drawMermaid(roots: Step[]): string[] {
  const steps = stepsOf(roots);
  const ids = new Map(steps.map((step, index) => [step, `n${index}`]));
  const escape = (text = ""): string => text.replace(/["<>#&`\r\n]/g, (character) => `#${character.charCodeAt(0)};`);
  const nodes = steps.map((step) => {
    const lines = [titleOf(step), step.state, step.detail].filter(Boolean).map((line) => escape(line));
    const style = step.state && step.state !== "Ready" ? ":::stuck" : "";
    return `  ${ids.get(step) ?? ""}["${lines.join("<br/>")}"]${style}`;
  });
  const edges = steps.flatMap((step) =>
    step.children.map((child) => `  ${ids.get(step) ?? ""} --> ${ids.get(child) ?? ""}`),
  );
  return ["flowchart LR", ...nodes, ...edges, "  classDef stuck stroke:#c00,stroke-width:2px"];
}

/** The same graph as lists, for JSON. An edge holds two indexes into `steps`. */
export function asGraph(roots: Step[]) {
  const steps = stepsOf(roots);
  const indexes = new Map(steps.map((step, index) => [step, index]));
  return {
    steps: steps.map(({ children, ...fields }) => fields),
    edges: steps.flatMap((step, from) => step.children.map((child) => ({ from, to: indexes.get(child) }))),
  };
}
