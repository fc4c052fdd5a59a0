import { isUtf8 } from "node:buffer";
import { parseDocument } from "yaml";
import { hold } from "../../../budget/current.ts";
import { parseYamlWithinBudget } from "../../../formats/yaml.ts";
import { Problem } from "../../../problem.ts";
import type { Values } from "./keys.ts";

/** Null is empty. Other scalars keep their spelling, so that a password such as `007` or `no` is not turned into a number or `false`. */
export function keysAndValues(output: Buffer): Values {
  const document = parseYamlWithinBudget(output.toString(), (text) =>
    parseDocument(text, { schema: "failsafe", customTags: ["null"], prettyErrors: false, uniqueKeys: false }),
  );
  const unusable = new Problem(
    "TemplateError",
    "the output is not a YAML map of strings. Pipe each value through quote or toJson.",
  );
  if (document.errors.length > 0 || !isUtf8(output)) throw unusable;
  let map: unknown;
  try {
    map = document.toJS({ mapAsMap: true }) ?? new Map();
  } catch {
    throw unusable;
  }
  if (!(map instanceof Map)) throw unusable;
  const values: Values = new Map();
  for (const [key, value] of map as Map<unknown, unknown>) {
    if (typeof key !== "string" || (typeof value !== "string" && value !== null)) throw unusable;
    hold(value?.length ?? 0);
    values.set(key, Buffer.from(value ?? ""));
  }
  return values;
}
