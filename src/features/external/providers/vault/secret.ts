import { bytesOf, reencoded, type Json } from "../../../../formats/json.ts";
import { documentOf, parseDocument } from "../documents.ts";
import type { RemoteSecret } from "../provider.ts";

/** A top-level field as a Secret holds it. A number stays as Vault spelt it. */
export const fieldValue = (field: Json): Buffer => (/^[-\d]/.test(field) ? Buffer.from(field) : bytesOf(field));

/** Vault writes its replies as Go does, compact and sorted, which is how a Secret holds them. */
export function secretOf(data: Buffer): RemoteSecret {
  return documentOf(
    data,
    (field) => bytesOf(reencoded(field, true)),
    (value, name) => {
      const field = parseDocument(value).fields?.get(name);
      return field === undefined ? documentOf(value).property(name) : fieldValue(field);
    },
  );
}
