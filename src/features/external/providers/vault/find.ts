import { dig } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Find } from "../../api/external-secret.ts";
import type { Values } from "../../values/keys.ts";
import { hasTags } from "../marks.ts";
import { unlessDenied, type Remarks } from "../provider.ts";
import { tagsIn, type Engine } from "./engine.ts";
import { apiPath, insideMount, splitLoosely, type KvPath } from "./paths.ts";

const MAX_LISTED = 10_000;
const READS_AT_ONCE = 8;

type Wanted = (name: string, path: string) => Promise<boolean>;

/** The names under a folder, relative to it. `openBao` lists one level. */
async function namesUnder(engine: Engine, { mount, name: root }: KvPath, remarks: Remarks): Promise<string[]> {
  const names: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await engine.list({ mount, name: (root + folder).slice(0, -1) })) {
      if (!entry.endsWith("/")) names.push(folder + entry);
      else if (!engine.isOpenBao) folders.push(folder + entry);
      else remarks.corrections.add("find no longer looks into folders on openBao. Add an entry for each folder.");
    }
    if (names.length + folders.length > MAX_LISTED) {
      throw new Problem("InvalidSpec", `there are more than ${MAX_LISTED} secrets to look through. Narrow find.path.`);
    }
  }
  return names;
}

/** A path that repeats the store's means the mount's folder of that name, if Vault shows one. */
async function search(engine: Engine, path: string, remarks: Remarks) {
  // A made-up child makes a folder split as a secret does, the mount's own root included.
  const [whole, shortened] = [insideMount, splitLoosely].map((split) => {
    const { mount, name } = split(engine.config, `${path}/_`);
    return { mount, name: name.slice(0, -1) };
  }) as [KvPath, KvPath];
  if (whole.name === shortened.name) return { root: whole, names: await namesUnder(engine, whole, remarks) };
  const names = (await namesUnder(engine, whole, remarks).catch(unlessDenied)) ?? [];
  if (names.length === 0) return { root: shortened, names: await namesUnder(engine, shortened, remarks) };
  remarks.corrections.add(`find.path now leads to the folder "${whole.name}". Take the store's path out of it.`);
  return { root: whole, names };
}

export async function find(engine: Engine, query: Find, wanted: Wanted, remarks: Remarks): Promise<Values | undefined> {
  const { config } = engine;
  const { path, tags } = query;
  if (!config.path && !path) throw new Problem("InvalidSpec", "find needs a path, in the store or in the entry.");
  const { root, names } = await search(engine, path ?? "", remarks);
  if (names.length === 0) return undefined;

  const tidied = path?.replace(/\/*$/, "/").replace(/^\/$/, "") ?? "";
  const prefix = path === undefined || engine.isOpenBao ? tidied : `${path}/`;
  if (prefix !== tidied)
    remarks.corrections.add(
      `found names now start with "${prefix}". Remove the end slash of find.path, or an empty path.`,
    );

  const placeOf = (name: string) => ({ mount: root.mount, name: root.name + name });
  const found: Values = new Map();
  const waiting: string[] = [];
  for (const name of names) if (await wanted(prefix + name, apiPath(config, placeOf(name), "data"))) waiting.push(name);
  const fetch = async (name: string) => {
    if (tags && !query.name && !hasTags(tagsIn(dig(await engine.metadata(placeOf(name)), "custom_metadata")), tags))
      return;
    const { data } = await engine.read(placeOf(name));
    if (data) found.set(prefix + name, Buffer.from(data));
  };
  while (waiting.length > 0) await Promise.all(waiting.splice(0, READS_AT_ONCE).map(fetch));
  return found;
}
