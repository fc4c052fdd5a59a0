// Reading the secrets of stores that hold one value, often JSON, under each name.
import { isUtf8 } from "node:buffer";
import {
  bytesOf,
  mapValues,
  members,
  parseJson,
  parseNearlyJson,
  stringsOf,
  type Json,
} from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import type { Values } from "../values/keys.ts";
import { firstMembers, selectPath, selectProperty } from "../values/property.ts";
import type { RemoteSecret } from "./provider.ts";

/** A secret may be asked for a thousand properties, so each value is parsed once. */
const parsed = new WeakMap<Buffer, { json: Json; fields: Map<string, Json> | undefined }>();

/** Throws for a value that has no properties, since that is not absence. */
export function parseDocument(value: Buffer): { json: Json; fields: Map<string, Json> | undefined } {
  const known = parsed.get(value);
  if (known) return known;
  const json = parseNearlyJson(value);
  if (json === undefined) throw new Problem("InvalidValue", "the value is not JSON, so it has no properties.");
  const document = { json, fields: firstMembers(json) };
  parsed.set(value, document);
  return document;
}

function propertyOf(value: Buffer, name: string): Buffer | undefined {
  const { json, fields } = parseDocument(value);
  const found = selectProperty(json, name, fields);
  return found === undefined ? undefined : bytesOf(found);
}

/**
 * @param spread how `extract` spells one field. By default a string is unquoted, and the rest is kept as written.
 * @param select how a property is found. By default as a literal name, and then as a GJSON path.
 */
export function documentOf(value: Buffer, spread = verbatim, select = propertyOf): RemoteSecret {
  return {
    whole: () => value,
    property: (name) => select(value, name),
    fields(name) {
      const chosen = name ? select(value, name) : value;
      return chosen && mapValues(objectIn(chosen, "so it cannot be extracted. Use data[] for one value"), spread);
    },
  };
}

/** For a store that gives the whole value whichever property is named. */
export const opaqueValue = (value: Buffer): RemoteSecret => documentOf(value, verbatim, () => value);

/** Finds a property as a GJSON path only. Pass it to `documentOf`. */
export function byPath(value: Buffer, path: string): Buffer | undefined {
  const found = selectPath(parseDocument(value).json, path);
  return found === undefined ? undefined : bytesOf(found);
}

const verbatim = (field: Json): Buffer => (field[0] === '"' || field === "null" ? bytesOf(field) : Buffer.from(field));

export function objectIn(value: Buffer, consequence: string): Map<string, Json> {
  const fields = members(parseJson(value));
  if (!fields) throw new Problem("InvalidValue", `the value is not a JSON object, ${consequence}.`);
  return fields;
}

/** Refuses bytes that a trip through a string would corrupt. */
export function asText(value: Buffer, what = "the value"): string {
  if (isUtf8(value)) return value.toString();
  throw new Problem(
    "InvalidValue",
    `${what} is not UTF-8, and would be stored as text. Encode it with b64enc in a template.`,
  );
}

/** One key's value as it is, or a whole Secret as a JSON object of strings. */
export function payloadOf(value: Buffer | Values): Buffer {
  if (Buffer.isBuffer(value)) return value;
  return Buffer.from(stringsOf(mapValues(value, (bytes, key) => asText(bytes, `the value of "${key}"`))));
}
