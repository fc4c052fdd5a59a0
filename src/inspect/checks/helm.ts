// A chart's template is not YAML, so its Secrets are found line by line.
import type { Source } from "../../manifests/source.ts";
import type { Finding } from "../finding.ts";
import { isHarmless } from "../plaintext.ts";

const ACTION = /\{\{(?:\/\*.*?\*\/|.)*?\}\}/gs;
/** An action that only encodes or quotes a constant. */
const CONSTANT = /^\{\{-?\s*((?:b64enc|quote)\s+)?"([^"\\\n]*)"((?:\s*\|\s*(?:b64enc|s?quote))*)\s*-?\}\}$/;

/** The text with the same lines, and with a variable for each action whose output is not known. */
function masked(text: string): string {
  return text.replace(ACTION, (action) => {
    const [, before = "", constant, after = ""] = CONSTANT.exec(action) ?? [];
    const breaks = action.replace(/[^\n]/g, "");
    if (constant === undefined) return `\${helm}${breaks}`;
    return ((before + after).includes("b64enc") ? Buffer.from(constant).toString("base64") : constant) + breaks;
  });
}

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
    // A key, the rest of its line, and the lines that are indented further.
    for (const entry of block.matchAll(/^( +)["']?([\w.-]+)["']?: *(.*)((?:\n\1 .*)*)/gm)) {
      const [, , key = "", rest = "", below = ""] = entry;
      const inline = rest.replace(/(^| )#.*|^[|>][-+\d]*/g, "").trim();
      if (!isHarmless(key, inline.replace(/^(["'])(.*)\1$/, "$2") + below, field === "data"))
        return index + entry.index;
    }
  return undefined;
}
