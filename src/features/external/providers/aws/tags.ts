import { stringsOf } from "../../../../formats/json.ts";
import { documentOf } from "../documents.ts";
import type { RemoteSecret } from "../provider.ts";

type TagList = { Key?: string | undefined; Value?: string | undefined }[];

export const fromTagList = (list: TagList = []): Map<string, string> =>
  new Map(list.map(({ Key = "", Value = "" }) => [Key, Value]));

export const toTagList = (tags: Record<string, string> = {}): { Key: string; Value: string }[] =>
  Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

/** What `metadataPolicy: Fetch` reads. */
export const tagDocument = (list: TagList | undefined): RemoteSecret =>
  documentOf(Buffer.from(stringsOf(fromTagList(list))));
