import { canonical, dig, members, stringsOf, textOf, type Json } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Find } from "../../api/external-secret.ts";
import type { Values } from "../../values/keys.ts";
import { afterAdding, documentOf, hasTags } from "../documents.ts";
import type { Creation, Provider } from "../provider.ts";
import { Engine, tagsIn, type Stored } from "./engine.ts";
import { apiPath, splitKey } from "./paths.ts";
import { NO_CHECK_AND_SET, type VaultConfig } from "./schema.ts";
import { openSession } from "./session.ts";
import { openSnapshot } from "./snapshot.ts";

const MAX_LISTED = 10_000;
const READS_AT_ONCE = 8;

export async function connectKv(config: VaultConfig, connection: Connection): Promise<Provider> {
  const engine = new Engine(config, await openSession(config, connection));
  const seen = new Map<string, Stored>();
  const locate = (key: string) => apiPath(config, splitKey(config, key), "data");

  const creation: Creation = {
    wholeValues: false,
    async origin(key) {
      const { origin, pathname } = engine.session.server.url;
      const server = origin + pathname.replace(/\/$/, "") + (config.namespace ? ` namespace ${config.namespace}` : "");
      return { server, mount: await engine.accessor(splitKey(config, key)) };
    },
    add(key, values) {
      const stored = seen.get(locate(key)) ?? { data: undefined, version: 0, tags: undefined };
      const next = afterAdding(stored.data && Buffer.from(stored.data), values);
      return engine.write(splitKey(config, key), next.toString() as Json, stored);
    },
  };

  return {
    locate,
    creation: engine.versioned ? creation : { refused: NO_CHECK_AND_SET },
    countsAsDeleted: ({ onlyProperty, metadata }) => !onlyProperty && !metadata,
    validate: () => engine.session.validate().then(() => true),
    async read(key, { version, metadata }) {
      const place = splitKey(config, key);
      if (metadata) return describe(await engine.metadata(place));
      const stored = await engine.read(place, version);
      if (!version) seen.set(locate(key), stored);
      // Vault writes its replies as Go does, compact and sorted, which is how a Secret holds them.
      return stored.data && documentOf(Buffer.from(stored.data));
    },
    find: (query, wanted) => find(engine, query, wanted),
    open: (key) => openSnapshot(engine, key),
  };
}

function describe(metadata: Json | undefined) {
  if (!metadata) return undefined;
  const system = ["created_time", "current_version", "delete_version_after"];
  const fields = [...(members(metadata) ?? [])].filter(([name]) => system.includes(name));
  const all = [
    ...fields.map(([name, value]) => [name, textOf(value)] as const),
    ...tagsIn(dig(metadata, "custom_metadata")),
  ];
  return documentOf(Buffer.from(canonical(stringsOf(all), true)));
}

async function find(engine: Engine, query: Find, wanted: (name: string, path: string) => Promise<boolean>) {
  const { config } = engine;
  if (!config.path && !query.path) throw new Problem("InvalidSpec", "find needs a path, in the store or in the entry.");
  // A made-up child makes a folder split as a secret does, the mount's own root included.
  const { mount, name: child } = splitKey(config, `${query.path ?? ""}/_`);
  const root = child.slice(0, -1);
  const prefix = query.path?.replace(/\/*$/, "/").replace(/^\/$/, "") ?? "";
  const shown = (name: string) => prefix + name.slice(root.length);

  const names: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of await engine.list({ mount, name: folder.slice(0, -1) })) {
      (entry.endsWith("/") ? folders : names).push(folder + entry);
    }
    if (names.length + folders.length > MAX_LISTED) {
      throw new Problem("InvalidSpec", `there are more than ${MAX_LISTED} secrets to look through. Narrow find.path.`);
    }
  }

  if (names.length === 0) return undefined;

  const found: Values = new Map();
  const waiting: string[] = [];
  for (const name of names) if (await wanted(shown(name), apiPath(config, { mount, name }, "data"))) waiting.push(name);
  const fetch = async (name: string) => {
    if (query.tags && !query.name) {
      const tags = tagsIn(dig(await engine.metadata({ mount, name }), "custom_metadata"));
      if (!hasTags(tags, query.tags)) return;
    }
    const { data } = await engine.read({ mount, name });
    if (data) found.set(shown(name), Buffer.from(data));
  };
  while (waiting.length > 0) await Promise.all(waiting.splice(0, READS_AT_ONCE).map(fetch));
  return found;
}
