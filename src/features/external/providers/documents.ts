// Reading and changing the secrets of stores that hold one value, often JSON, under each name.
import { isUtf8 } from "node:buffer";
import { z } from "zod";
import {
  bytesOf,
  jsonOf,
  mapValues,
  members,
  objectOf,
  parseJson,
  stringsOf,
  type Json,
} from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import type { Values } from "../values/keys.ts";
import { selectField, selectProperty } from "../values/property.ts";
import type { Mark, Push, RemoteSecret, RemoteSnapshot } from "./provider.ts";

/** A secret may be asked for a thousand properties, so each value is parsed once. */
const parsed = new WeakMap<Buffer, { json: Json | undefined; fields: Map<string, Json> | undefined }>();

function parse(value: Buffer) {
  const known = parsed.get(value);
  if (known) return known;
  const json = parseJson(value);
  const document = { json, fields: members(json) };
  parsed.set(value, document);
  return document;
}

/** @param spread how `extract` spells one field. */
export function documentOf(value: Buffer, spread: (field: Json) => Buffer = bytesOf): RemoteSecret {
  const property = (name: string) => {
    const { json, fields } = parse(value);
    if (json === undefined) throw new Problem("InvalidValue", "the value is not JSON, so it has no properties.");
    const found = fields ? selectField(fields, name, json) : selectProperty(json, name);
    return found === undefined ? undefined : bytesOf(found);
  };
  return {
    whole: () => value,
    property,
    fields(name) {
      const chosen = name ? property(name) : value;
      return chosen && mapValues(objectIn(chosen, "so it cannot be extracted. Use data[] for one value"), spread);
    },
  };
}

/** Unquotes a string, and keeps anything else as it was written. */
export const verbatim = (field: Json): Buffer =>
  field[0] === '"' || field === "null" ? bytesOf(field) : Buffer.from(field);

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

/** Sets or, with no value, removes a property: a literal name, unless it is a dotted path into objects that exist. */
export function withProperty(fields: ReadonlyMap<string, Json>, name: string, value?: Json): Map<string, Json> {
  const next = new Map(fields);
  const [, head = "", tail = ""] = /^([^.]+)\.(.+)$/s.exec(name) ?? [];
  const inner = tail && !fields.has(name) ? members(fields.get(head)) : undefined;
  if (inner) next.set(head, objectOf(withProperty(inner, tail, value)));
  else if (value === undefined) next.delete(name);
  else next.set(name, value);
  return next;
}

const fieldsOf = (current: Buffer | undefined) =>
  current?.length ? objectIn(current, "so a property cannot be set in it") : new Map<string, Json>();

export const hasProperty = (current: Buffer | undefined, property: string | undefined): boolean =>
  current !== undefined && (!property || documentOf(current).property(property) !== undefined);

/** The document after these pushes. It is `current` itself when they change nothing. */
export function afterPushes(current: Buffer | undefined, pushes: readonly Push[], encode = payloadOf): Buffer {
  let whole = current;
  let fields: Map<string, Json> | undefined;
  let changed = false;
  for (const { property, value } of pushes) {
    const payload = encode(value);
    if (!property) [whole, fields, changed] = [payload, undefined, false];
    else {
      const held = selectField((fields ??= fieldsOf(whole)), property);
      if (held !== undefined && bytesOf(held).equals(payload)) continue;
      [fields, changed] = [withProperty(fields, property, jsonOf(asText(payload))), true];
    }
  }
  return fields && changed ? Buffer.from(objectOf(fields)) : (whole ?? Buffer.alloc(0));
}

/** The document with created values added, each under its literal name. */
export function afterAdding(current: Buffer | undefined, values: ReadonlyMap<string, string>): Buffer {
  return Buffer.from(values.get("") ?? objectOf([...fieldsOf(current), ...mapValues(values, jsonOf)]));
}

/** The document without a property. Nothing when the secret should go. */
export function afterRemoving(current: Buffer | undefined, property: string | undefined): Buffer | undefined {
  const rest = property ? withProperty(fieldsOf(current), property) : undefined;
  return rest?.size ? Buffer.from(objectOf(rest)) : undefined;
}

const MANAGED_BY = "managed-by";
const PUSHED_FROM = "sealwright.dev/pushed-from";

/** The tags or metadata that mark a pushed secret. The first is External Secrets Operator's own. */
export const tagsFor = ({ namespace }: Mark): Record<string, string> => ({
  [MANAGED_BY]: "external-secrets",
  ...(namespace && { [PUSHED_FROM]: namespace }),
});

export const holderOf = (tags: ReadonlyMap<string, string>): Exclude<RemoteSnapshot["holder"], "nobody"> =>
  tags.get(MANAGED_BY) === "external-secrets" ? { namespace: tags.get(PUSHED_FROM) } : "stranger";

/** A user's tags, which may not forge the mark. */
export const userTags = z
  .record(z.string(), z.string())
  .refine((tags) => !(MANAGED_BY in tags || PUSHED_FROM in tags), `${MANAGED_BY} and ${PUSHED_FROM} are reserved`);

export const hasTags = (tags: ReadonlyMap<string, string>, wanted: Record<string, string> = {}): boolean =>
  Object.entries(wanted).every(([name, value]) => tags.get(name) === value);

/** Reads a PushSecretMetadata's spec. An option that we would ignore is refused. */
export function pushOptions<Options>(schema: z.ZodType<Options>, spec: unknown): Options {
  const parsed = schema.safeParse(spec ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
  throw new Problem("InvalidSpec", `metadata.spec is not valid for this store: ${faults.join("; ")}.`);
}
