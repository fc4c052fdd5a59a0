import { canonical, dig, fitsFloats, jsonOf, members, objectOf, type Json } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { objectIn } from "../documents.ts";
import { afterPushes, afterRemoving, literalNames } from "../edits.ts";
import { holderOf, tagsFor } from "../marks.ts";
import type { RemoteSnapshot } from "../provider.ts";
import { tagsIn, type Engine } from "./engine.ts";
import { insideMount } from "./paths.ts";
import { secretOf } from "./secret.ts";

/** KV v1 has no metadata, so the mark is a field of the data. */
const MARK_FIELD = "custom_metadata";

/** Vault has no push options. Those of an entry are ignored, so that the same entry can also go to another store. */
export async function openSnapshot(engine: Engine, key: string, place = engine.placeOf(key)): Promise<RemoteSnapshot> {
  const { versioned } = engine;
  const stored = await engine.read(place);
  const fields = members(stored.data);
  const embedded = versioned ? undefined : fields?.get(MARK_FIELD);
  if (embedded) fields?.delete(MARK_FIELD);
  const current = fields && Buffer.from(objectOf(fields));

  const tags = versioned
    ? (stored.tags ?? tagsIn(dig(await engine.metadata(place), "custom_metadata")))
    : tagsIn(embedded);
  // A deleted version can be brought back, so it still has an owner.
  const taken = current !== undefined || stored.version > 0;
  let holder: RemoteSnapshot["holder"] = taken ? holderOf(tags) : "nobody";
  // For a key that repeats the store's path, External Secrets Operator put its mark at the unshortened name.
  if (holder === "stranger" && versioned && insideMount(engine.config, key).name !== place.name) {
    const stray = await engine.metadata(insideMount(engine.config, key)).catch(() => undefined);
    const mark = holderOf(tagsIn(dig(stray, "custom_metadata")));
    // A mark that names a namespace, or has data under it, belongs to the secret of that longer name.
    if (mark !== "stranger" && !mark.namespace && dig(stray, "current_version") === "0") holder = mark;
  }

  const write = (data: Map<string, Json>, mark: Json | undefined) =>
    engine.write(place, objectOf(mark && !versioned ? [...data, [MARK_FIELD, mark]] : data), stored);
  const fieldsIn = (document: Buffer) => objectIn(document, "and Vault holds nothing else. Set remoteRef.property");

  return {
    holder,
    has: (property) => current !== undefined && (!property || secretOf(current).property(property) !== undefined),
    read: () => current && secretOf(current),
    put(pushes, mark) {
      const next = fieldsIn(afterPushes(literalNames, current, pushes));
      if (!versioned && next.has(MARK_FIELD))
        throw new Problem("InvalidValue", `on KV v1 the field ${MARK_FIELD} marks a pushed secret. Use another name.`);
      const asStored = versioned ? throughFloats : canonical;
      if (versioned && !fitsFloats(objectOf(next)))
        throw new Problem("InvalidValue", "the value holds a number that KV v2 would round. Put it in quotes.");
      if (fields && asStored(objectOf(next)) === asStored(objectOf(fields))) return undefined;
      return async () => {
        // The mark goes first: data without it would look like a stranger's after a crash.
        if (versioned && !taken) await engine.tag(place, { ...Object.fromEntries(tags), ...tagsFor(mark) });
        return write(next, embedded ?? jsonOf(tagsFor(mark)));
      };
    },
    async remove(property) {
      if (property && !fields?.has(property)) return true;
      const rest = afterRemoving(literalNames, current, property);
      if (rest) return write(fieldsIn(rest), embedded);
      await engine.destroy(place);
      return true;
    },
    identity: async () => `${await engine.accessor(place)}/${place.name}`,
  };
}

/** KV v2 keeps numbers as floats, so `1.50` must not look like a change from `1.5` for ever. */
const throughFloats = (json: Json) => canonical(JSON.stringify(JSON.parse(json)) as Json);
