import type { LineageNode } from "../inspect/inspector.ts";
import { styleState, styleText, widthOf } from "./terminal.ts";

const LINE_WIDTH = 100;

export const titleOf = ({ kind, name }: LineageNode): string => `${kind} ${name}`;

/** Each step once, parents first. Several keys or stores may lead to one step. */
export const stepsOf = (roots: LineageNode[]): LineageNode[] => [
  ...new Set(roots.flatMap((step) => [step, ...stepsOf(step.children)])),
];

export function drawText(roots: LineageNode[]): string[] {
  const visitsLeft = new Map<LineageNode, number>();
  for (const child of stepsOf(roots).flatMap(({ children }) => children))
    visitsLeft.set(child, (visitsLeft.get(child) ?? 0) + 1);

  const draw = (step: LineageNode, lead: string, indent: string): string[] => {
    const left = (visitsLeft.get(step) ?? 1) - 1;
    visitsLeft.set(step, left);
    if (left > 0) return [lead + styleText("dim", `${titleOf(step)} (below)`)];
    const state =
      step.state && styleState(step.state) + (step.reason && step.state !== "Ready" ? ` (${step.reason})` : "");
    const title = [titleOf(step), state].filter(Boolean).join("  ");
    const detail = step.detail ? styleText("dim", step.detail) : "";
    const fits = widthOf(lead + title + detail) < LINE_WIDTH;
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

export function drawMermaid(roots: LineageNode[]): string[] {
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
export function asGraph(roots: LineageNode[]) {
  const steps = stepsOf(roots);
  const indexes = new Map(steps.map((step, index) => [step, index]));
  return {
    steps: steps.map(({ children, copy, ...fields }) => fields),
    edges: steps.flatMap((step, from) => step.children.map((child) => ({ from, to: indexes.get(child) }))),
  };
}
