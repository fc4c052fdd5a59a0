import * as z from "zod";
import { stringsOf } from "../../../../formats/json.ts";
import { documentOf } from "../documents.ts";
import { hasTags, userTags } from "../marks.ts";
import type { RemoteSecret } from "../provider.ts";

type TagList = { Key?: string | undefined; Value?: string | undefined }[];

export const fromTagList = (list: TagList = []): Map<string, string> =>
  new Map(list.map(({ Key = "", Value = "" }) => [Key, Value]));

export const toTagList = (tags: Record<string, string> = {}): { Key: string; Value: string }[] =>
  Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

/** What `metadataPolicy: Fetch` reads. */
export const tagDocument = (list: TagList | undefined): RemoteSecret =>
  documentOf(Buffer.from(stringsOf(fromTagList(list))));

/** What a push must do to a secret's tags. Only those that the entry itself had at its last push are removed. */
export function tagChanges(
  current: ReadonlyMap<string, string>,
  wanted: Record<string, string> = {},
  lastOptions: unknown,
) {
  const last = z.object({ tags: userTags }).safeParse(lastOptions).data?.tags ?? {};
  const removed = Object.keys(last).filter((name) => current.has(name) && !Object.hasOwn(wanted, name));
  return {
    added: hasTags(current, wanted) ? undefined : toTagList(wanted),
    removed: removed.length > 0 ? removed : undefined,
  };
}
