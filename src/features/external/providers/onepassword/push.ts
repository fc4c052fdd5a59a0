// What a push does to a 1Password item, whether through Connect or through the SDK.
import { Problem } from "../../../../problem.ts";
import { asText } from "../documents.ts";
import type { Push } from "../provider.ts";
import { DEFAULT_LABEL, fieldLabelled, type Field } from "./item.ts";

/** The fields after these pushes. A whole Secret replaces them all. */
export function afterPushes<Own extends Field>(
  current: readonly Own[],
  pushes: readonly Push[],
  withValue: (field: Field, existing: Own | undefined) => Own,
): Own[] {
  let fields = [...current];
  for (const { property, value } of pushes) {
    const values = Buffer.isBuffer(value) ? new Map([[property ?? DEFAULT_LABEL, value]]) : value;
    if (!Buffer.isBuffer(value)) {
      if (property) throw new Problem("InvalidSpec", "a whole Secret replaces all the item's fields. Remove property.");
      fields = fields.filter(({ label }) => values.has(label));
    }
    for (const [label, bytes] of values) {
      const existing = fieldLabelled(fields, label);
      const next = withValue({ label, value: asText(bytes, `the value of "${label}"`) }, existing);
      fields = existing ? fields.map((field) => (field === existing ? next : field)) : [...fields, next];
    }
  }
  return fields;
}

export function afterRemoving<Own extends Field>(fields: readonly Own[], property = DEFAULT_LABEL): Own[] {
  const removed = fieldLabelled(fields, property);
  return fields.filter((field) => field !== removed);
}

/** Whether the item should go. 1Password gives many items one section with no ID and no name, which does not count. */
export const isEmpty = (
  fields: readonly Field[],
  files: readonly unknown[],
  sectionNames: readonly string[],
): boolean => fields.length === 0 && files.length === 0 && sectionNames.join("") === "";

/** 1Password may give tags back in another order. */
export const hasSameTags = (held: readonly string[], wanted: readonly string[] = held): boolean =>
  held.every((tag) => wanted.includes(tag)) && wanted.every((tag) => held.includes(tag));
