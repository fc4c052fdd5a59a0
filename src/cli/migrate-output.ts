import { stringify } from "yaml";
import { keyOf } from "../kube/objects.ts";
import type { Report } from "../migrate/report.ts";
import { code, dueActions, yamlLines, type MigrationStep } from "../migrate/step.ts";
import { print, printLines, printTable, styleText } from "./terminal.ts";

const COLOURS = { done: "green", due: "yellow", waiting: "dim" } as const;

/** Helm reads YAML 1.1, in which a namespace named "on" or "no" must be quoted. */
export const valuesAsYaml = ({ values }: Report): string => stringify(values, { version: "1.1", lineWidth: 0 });

function section(title: string, lines: string[]): void {
  if (lines.length > 0) printLines(["", styleText("bold", title), ...lines]);
}

export function printReport(report: Report, invocation: string): void {
  const { tools, findings, steps, afterHandover } = report;
  if (tools.length === 0) print("No tool is left to replace in this cluster.");
  else
    printTable(
      ["TOOL", "STATE", "OBJECTS", "INSTALLED BY"],
      tools.map(({ name, state, feature, objects, installers }) => [
        name,
        state,
        feature === "mirror" ? "-" : String(objects),
        installers.join(", ") || "-",
      ]),
    );
  section(
    "To settle first",
    findings.flatMap(({ kind, reason, message, ...name }) => [
      `  ${kind} ${keyOf(name)} (${reason})`,
      `    ${message}`,
    ]),
  );
  section("Steps", steps.flatMap(linesOf));
  if (steps.some(({ id, state }) => id === "install" && state !== "done"))
    section("Chart values", yamlLines(valuesAsYaml(report)));
  section("Not available until Sealwright's CRDs are in place", afterHandover.flatMap(code));
  if (steps.flatMap(dueActions).length > 0) print(`\nNext: ${invocation} --apply`);
}

function linesOf({ title, state, lines, actions }: MigrationStep, index: number): string[] {
  const automatic = actions.map(
    ({ description }) => `${state === "due" ? "--apply will" : "Then --apply will"} ${description}.`,
  );
  return [
    `${String(index + 1).padStart(3)}. ${title}  ${styleText(COLOURS[state], `[${state}]`)}`,
    ...[...lines, ...automatic].map((line) => `     ${line}`),
  ];
}
