// What a push does to a document. Each store has its own meaning of `property`.
import { bytesOf, jsonOf, mapValues, members, objectOf, parseJson, type Json } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { stringFor, valueAtPath, withoutValueAtPath, withValueAtPath } from "../values/property-path.ts";
import { asText, objectIn, payloadOf } from "./documents.ts";
import type { Push } from "./provider.ts";

/** A document while its properties are being changed. */
interface Draft {
  get(property: string): Json | undefined;
  set(property: string, value: string): void;
  text(): Json | undefined;
}

export interface PropertyStyle {
  draft(document: Json | undefined): Draft;
  /** Nothing when the document is left empty. */
  remove(document: Json, property: string): Json | undefined;
}

/** A property is the name of a top-level field, dots and all. */
export const literalNames: PropertyStyle = {
  draft(document) {
    const fields = new Map(members(document));
    return {
      get: (name) => fields.get(name),
      set: (name, value) => fields.set(name, jsonOf(value)),
      text: () => objectOf(fields),
    };
  },
  remove(document, name) {
    const rest = [...(members(document) ?? [])].filter(([other]) => other !== name);
    return rest.length > 0 ? objectOf(rest) : undefined;
  },
};

/** A property is a path: `db.password` lies in an object `db`, and `tls\.crt` is one name. */
export const dottedPaths: PropertyStyle = {
  draft: (document) => ({
    get: (path) => document && valueAtPath(document, path),
    set: (path, value) => (document = withValueAtPath(document, path, stringFor(value))),
    text: () => document,
  }),
  remove: withoutValueAtPath,
};

function editable(current: Buffer | undefined): Json | undefined {
  const document = current && parseJson(current);
  if (!current?.length || (document && /^[{[]/.test(document))) return document;
  throw new Problem("InvalidValue", "the value is not a JSON object, so a property cannot be set in it.");
}

export function hasProperty(style: PropertyStyle, current: Buffer | undefined, property: string | undefined): boolean {
  if (!property) return current !== undefined;
  return style.draft(editable(current)).get(property) !== undefined;
}

/** The document after these pushes. It is `current` itself when they change nothing. */
export function afterPushes(style: PropertyStyle, current: Buffer | undefined, pushes: readonly Push[]): Buffer {
  let whole = current;
  let draft: Draft | undefined;
  let changed = false;
  for (const { property, value } of pushes) {
    const payload = payloadOf(value);
    if (!property) [whole, draft, changed] = [payload, undefined, false];
    else {
      const held = (draft ??= style.draft(editable(whole))).get(property);
      if (held !== undefined && bytesOf(held).equals(payload)) continue;
      draft.set(property, asText(payload));
      changed = true;
    }
  }
  const document = changed && draft?.text();
  return document ? Buffer.from(document) : (whole ?? Buffer.alloc(0));
}

/** The document without a property. Nothing when the secret should go. */
export function afterRemoving(style: PropertyStyle, current: Buffer | undefined, property: string | undefined) {
  const document = property ? editable(current) : undefined;
  const rest = document && style.remove(document, property ?? "");
  return rest && Buffer.from(rest);
}

/** The document with created values added or replaced, each under its literal name. */
export function afterAdding(current: Buffer | undefined, values: ReadonlyMap<string, string>): Buffer {
  const fields = () => (current?.length ? objectIn(current, "so a property cannot be set in it") : []);
  return Buffer.from(values.get("") ?? objectOf(new Map([...fields(), ...mapValues(values, jsonOf)])));
}

/** The value for a store that ignores `property`: each push overwrites the one before it. */
export const lastValue = (pushes: readonly Push[], encode = payloadOf): Buffer =>
  encode(pushes.at(-1)?.value ?? Buffer.alloc(0));
