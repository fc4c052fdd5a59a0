// Reading a 1Password item, whether it came from Connect or from the SDK.
import { Problem } from "../../../../problem.ts";
import type { Access } from "../../../../remote/connection.ts";
import type { Values } from "../../values/keys.ts";
import type { ReadOptions, RemoteSecret } from "../provider.ts";

export interface Field {
  label: string;
  value: string;
}

export interface File {
  name: string;
  content(): Promise<Buffer>;
}

export interface Item {
  title: string;
  isDocument: boolean;
  fields: readonly Field[];
  files: readonly File[];
}

/** The field that an entry with no property means. */
export const DEFAULT_LABEL = "password";

export const isId = (text: string): boolean => /^[\da-z]{26}$/.test(text);

export const hasTagNames = (tags: readonly string[], wanted: Record<string, string> = {}): boolean =>
  Object.keys(wanted).every((name) => tags.includes(name));

export function refuseVersion({ version }: ReadOptions): void {
  if (version) throw new Problem("Unsupported", "1Password serves no earlier versions. Remove version.");
}

/** A key may be an ID, so `allowed-paths` is also checked on the title that it led to. */
export function checkTitle(access: Access, title: string): void {
  if (access.mayRead(title)) return;
  throw new Problem("Forbidden", "the key leads to an item whose title is not under the store's allowed-paths.");
}

/** The one match, or nothing. */
export function atMostOne<Match>(matches: readonly Match[], what: string): Match | undefined {
  if (matches.length < 2) return matches[0];
  throw new Problem("InvalidValue", `1Password has ${matches.length} ${what}. Rename all but one.`);
}

export const fieldLabelled = <Own extends Field>(fields: readonly Own[], label: string): Own | undefined =>
  atMostOne(
    fields.filter((field) => field.label === label),
    `fields labelled "${label}" in the item`,
  );

/** An item's fields by their exact labels. */
export function fieldsOf(fields: readonly Field[]): RemoteSecret {
  const property = (label: string) => {
    const field = fieldLabelled(fields, label || DEFAULT_LABEL);
    return field && Buffer.from(field.value);
  };
  return {
    property,
    whole: () => property("") ?? lacks(`field labelled "${DEFAULT_LABEL}". Name another in property`),
    fields(only) {
      const values: Values = new Map();
      for (const { label, value } of fields.filter((field) => !only || field.label === only)) {
        if (values.has(label)) fieldLabelled(fields, label);
        values.set(label, Buffer.from(value));
      }
      return values;
    },
  };
}

function lacks(what: string): never {
  throw new Problem("Missing", `the item has no ${what}.`);
}

/** A document's properties are its files, and any other item's are its fields. `file/` and `field/` override that. */
function meaningOf({ isDocument }: Item, property = "") {
  const [, kind = isDocument ? "file" : "field", name = ""] = /^(?:(file|field)\/)?(.*)$/s.exec(property) ?? [];
  return { isFile: kind === "file", name };
}

/** The item as a secret. Only the files that `property` names are downloaded. */
export async function secretOf(item: Item, property: string | undefined): Promise<RemoteSecret> {
  const { isFile, name } = meaningOf(item, property);
  if (!isFile) {
    const secret = fieldsOf(item.fields);
    return {
      whole: () => secret.whole(),
      property: (asked) => secret.property(meaningOf(item, asked).name),
      fields: (asked) => secret.fields(meaningOf(item, asked).name),
    };
  }
  const files: [string, Buffer][] = [];
  for (const file of item.files) if (!name || file.name === name) files.push([file.name, await file.content()]);
  return {
    whole: () => files[0]?.[1] ?? lacks("file. To read a field, write field/ before its label"),
    property: () => files[0]?.[1],
    fields: () => new Map(files),
  };
}
