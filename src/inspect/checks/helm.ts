// A chart's template is not YAML, so its Secrets are found line by line.
import type { Source } from "../../manifests/source.ts";
import type { Finding } from "../finding.ts";
import { isHarmless } from "../plaintext.ts";

const ACTION = /\{\{-?\s*\/\*.*?\*\/\s*-?\}\}|\{\{.*?\}\}/gs;
/** A comment, an assignment, or a word of control. */
const PRINTS_NOTHING = /^(\/\*|\$\w+\s*:?=|(if|else|end|range|with|define)\b)/;
/** A constant that is only encoded or quoted. */
const CONSTANT = /^((?:b64enc|quote)\s+)?["`]([^"`\\\n]*)["`]((?:\s*\|\s*(?:b64enc|s?quote))*)$/;
/** A password that the chart's user may leave unset, with the constant that is then taken. */
const DEFAULTS = [
  /^(?<value>[\w$.]+(password|token))\s*\|\s*default\s+(?<constant>"[^"]+")/i,
  /^default\s+(?<constant>"[^"]+")\s+(?<value>[\w$.]+(password|token))\b/i,
];

/** The pipeline as it runs when the password is unset. A template that tests the password may never take the default. */
function withDefault(pipeline: string, template: string): string {
  const match = DEFAULTS.map((form) => form.exec(pipeline)).find(Boolean);
  const { value = "", constant = "" } = match?.groups ?? {};
  const isTested = () => template.match(/\bif [^}]*/g)?.some((condition) => condition.includes(value));
  return match && !isTested() ? constant + pipeline.slice(match[0].length) : pipeline;
}

/** What an action prints, or a variable if that is not known. */
function outputOf(action: string, template: string): string {
  const inside = action.replace(/^\{\{-?|-?\}\}$/g, "").trim();
  if (PRINTS_NOTHING.test(inside)) return "";
  const [, before = "", constant, after = ""] = CONSTANT.exec(withDefault(inside, template)) ?? [];
  if (constant === undefined) return "${helm}";
  return (before + after).includes("b64enc") ? Buffer.from(constant).toString("base64") : constant;
}

/** The text with the same lines, and with each action's output in its place. */
const masked = (text: string): string =>
  text.replace(ACTION, (action) => outputOf(action, text) + action.replace(/[^\n]/g, ""));

/** The first line of each Secret that has a secret value which Helm does not fill in. */
export function literalsInTemplate(source: Source): Finding[] {
  const text = masked(source.normalized);
  let line = 1;
  return text.split(/^(?=---)/m).flatMap((document) => {
    const first = line;
    line += document.split("\n").length - 1;
    const offset = /^kind: *["']?Secret["']? *(#.*)?$/m.test(document) ? firstLiteral(document) : undefined;
    if (offset === undefined) return [];
    const message = "this value is written in the template, unencrypted. Take it from the chart's values, or seal it";
    const at = first + document.slice(0, offset).split("\n").length - 1;
    return { file: source.name, line: at, severity: "error", rule: "plaintext-secret", message } as const;
  });
}

function firstLiteral(document: string): number | undefined {
  for (const { 0: block, 1: field, index } of document.matchAll(/^(data|stringData):.*(\n([ #$].*)?$)*/gm))
    // A key, the rest of its line, and the lines that are empty or indented further.
    for (const entry of block.matchAll(/^( +)["']?([\w.-]+)["']?: *(.*)((?:\n(?:\1 .*| *$))*)/gm)) {
      const [, , key = "", rest = "", below = ""] = entry;
      const inline = rest.replace(/(^| )#.*|^[|>][-+\d]*|^~/g, "").trim();
      if (!isHarmless(key, inline.replace(/^(["'])(.*)\1$/, "$2") + below, field === "data"))
        return index + entry.index;
    }
  return undefined;
}
