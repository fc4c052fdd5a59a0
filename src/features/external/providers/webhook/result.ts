// Takes the values out of a webhook's reply.
import { query, type JsonValue } from "jsonpath-rfc9535";
import { bounded } from "../../../../budget/current.ts";
import { bytesOf, elements, mapValues, parseJson, reencoded, textOf, type Json } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Values } from "../../values/keys.ts";
import { objectIn } from "../documents.ts";

const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

/** A path with a wildcard, filter, slice, union or descent gives a list, and any other its one value or nothing. */
function select(reply: Buffer, path: string): Json | undefined {
  const json = parseJson(reply);
  if (json === undefined) throw new Problem("InvalidReply", "the reply is not JSON, so jsonPath cannot be applied.");
  return bounded(() => {
    let found: JsonValue[];
    try {
      found = query(JSON.parse(json) as JsonValue, path.trim());
    } catch {
      throw new Problem("InvalidSpec", "result.jsonPath is not a JSONPath, such as $.data.value.");
    }
    const givesList = /[*?:,]|\.\./.test(path.replace(QUOTED, ""));
    return JSON.stringify(givesList ? found : found[0]) as Json | undefined;
  });
}

const spelt = (value: Json) => bytesOf(reencoded(value, true));

/** An array stands for its first element. */
export function valueIn(reply: Buffer, path: string): Buffer | undefined {
  if (!path) return reply;
  let value = select(reply, path);
  while (value?.[0] === "[") value = elements(value)?.[0];
  return value && spelt(value);
}

export function fieldsIn(reply: Buffer, path: string): Values | undefined {
  const chosen = path ? select(reply, path) : (parseJson(reply) ?? "null");
  if (chosen === undefined) return undefined;
  return mapValues(objectIn(Buffer.from(textOf(chosen as Json)), "so it has no fields"), spelt);
}

export const nothingSelected = (): Problem =>
  new Problem("Missing", "result.jsonPath selects nothing in the reply. Correct it, or the key.");
