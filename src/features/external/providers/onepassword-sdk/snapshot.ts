import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { pushOptions } from "../marks.ts";
import { fieldsOf, type Field } from "../onepassword/item.ts";
import { afterPushes, afterRemoving, hasSameTags, isEmpty } from "../onepassword/push.ts";
import type { RemoteSnapshot } from "../provider.ts";
import type { SdkApi, SdkItem } from "./api.ts";

const optionsSchema = z.strictObject({ tags: z.array(z.string()).optional(), fieldType: z.string().default("") });
const FIELD_TYPES = ["Text", "Email", "Url", "Phone", "Date", "MonthYear"];

/** Any other name means a concealed field, as it does to External Secrets Operator. */
const typeNamed = (name: string) =>
  FIELD_TYPES.find((type) => type.toLowerCase() === name.toLowerCase().replace(/^string$/, "text")) ?? "Concealed";

type LabelledField = SdkItem["fields"][number] & Field;

export const labelled = ({ fields }: SdkItem): LabelledField[] =>
  fields.map((field) => ({ ...field, label: field.title }));

/** The SDK gives an empty section ID for some fields, and refuses to take one back. */
const unlabelled = (fields: readonly LabelledField[]) =>
  fields.map(({ label, sectionId, ...field }) => ({ ...field, ...(sectionId && { sectionId }) }));

export async function snapshotOf(api: SdkApi, key: string, item: SdkItem | undefined, given: unknown) {
  const options = pushOptions(optionsSchema, given);
  const fieldType = typeNamed(options.fieldType);
  const vaultId = await api.vaultId();
  const held = item ? labelled(item) : [];
  return {
    holder: item ? "stranger" : "nobody",
    has: (property) => (property ? held.some(({ label }) => label === property) : item !== undefined),
    read: () => item && fieldsOf(held),
    identity: () => Promise.resolve(["1password", vaultId, item?.title ?? key].join("/")),
    put(pushes) {
      const fields = afterPushes(held, pushes, (field, old) => ({
        ...(old ?? { id: field.label, title: field.label }),
        ...field,
        fieldType,
      }));
      if (item && isDeepStrictEqual(fields, held) && hasSameTags(item.tags, options.tags)) return undefined;
      const next = { vaultId, fields: unlabelled(fields), tags: options.tags ?? item?.tags ?? [] };
      if (item) return () => api.change("ItemsPut", [{ ...item, ...next }], item.id);
      const created = { title: key, category: "Server", ...next };
      return () => api.create(created);
    },
    async remove(property, wasWholeSecret) {
      const fields = wasWholeSecret && !property ? [] : afterRemoving(held, property);
      if (!item || fields.length === held.length) return true;
      const sections = item.sections.map(({ id, title }) => id + title);
      const hasMore = Boolean(item.notes) || Boolean(item.document);
      if (!hasMore && isEmpty(fields, item.files, sections)) return api.delete(item);
      return api.change("ItemsPut", [{ ...item, fields: unlabelled(fields) }], item.id);
    },
  } satisfies RemoteSnapshot;
}
