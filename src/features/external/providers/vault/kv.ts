import { canonical, dig, members, stringsOf, textOf, type Json } from "../../../../formats/json.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { documentOf } from "../documents.ts";
import { afterAdding } from "../edits.ts";
import { isPushedFrom, mayPushFrom } from "../marks.ts";
import { Remarks, unlessDenied, type Creation, type FormerPush, type Provider } from "../provider.ts";
import { Engine, tagsIn, type Stored } from "./engine.ts";
import { find } from "./find.ts";
import { apiPath, insideMount, splitLoosely } from "./paths.ts";
import { NO_CHECK_AND_SET, type VaultConfig } from "./schema.ts";
import { secretOf } from "./secret.ts";
import { openSession } from "./session.ts";
import { openSnapshot } from "./snapshot.ts";

export async function connectKv(config: VaultConfig, connection: Connection, isOpenBao = false): Promise<Provider> {
  const { readOnly = false } = connection.environment;
  const engine = new Engine(config, await openSession(config, connection), isOpenBao, readOnly);
  const seen = new Map<string, Stored>();
  const remarks = new Remarks();
  const locate = (key: string) => apiPath(config, engine.placeOf(key), "data");

  const creation: Creation = {
    wholeValues: false,
    replaces: true,
    async origin(key) {
      const { origin, pathname } = engine.session.server.url;
      const server = origin + pathname.replace(/\/$/, "") + (config.namespace ? ` namespace ${config.namespace}` : "");
      return { server, mount: await engine.accessor(engine.placeOf(key)) };
    },
    add(key, values) {
      const stored = seen.get(locate(key)) ?? { data: undefined, version: 0, tags: undefined };
      const next = afterAdding(stored.data && Buffer.from(stored.data), values);
      return engine.write(engine.placeOf(key), next.toString() as Json, stored);
    },
  };

  /** For a key that repeats the store's path, the metadata under the whole key comes first. */
  async function metadataOf(key: string): Promise<Json | undefined> {
    const [place, whole] = [engine.placeOf(key), insideMount(config, key)];
    if (place.name === whole.name || !connection.access.mayRead(apiPath(config, whole, "data")))
      return engine.metadata(place);
    const found = await engine.metadata(whole).catch(unlessDenied);
    if (found)
      remarks.corrections.add(
        `the metadata of "${key}" is now that of "${whole.name}". Write the key as "${place.name}".`,
      );
    return found ?? engine.metadata(place);
  }

  return {
    locate,
    locatePattern: (pattern) => apiPath(config, splitLoosely(config, pattern), "data"),
    remarks,
    // A v1 store can be pointed at any engine, such as one that issues a credential for each read.
    sharesNoReads: !engine.versioned,
    creation: engine.versioned ? creation : { refused: NO_CHECK_AND_SET },
    countsAsDeleted: ({ onlyProperty, metadata }) => !isOpenBao && !onlyProperty && !metadata,
    async validate() {
      await engine.session.validate();
      if (isOpenBao) await engine.checkMount();
      return true;
    },
    async read(key, { version, metadata }) {
      const correction = keyCorrection(engine, key);
      if (correction) remarks.corrections.add(correction);
      if (metadata) return describe(await metadataOf(key));
      const stored = await engine.read(engine.placeOf(key), version);
      if (!version) seen.set(locate(key), stored);
      return stored.data && secretOf(Buffer.from(stored.data));
    },
    find: (query, wanted) => find(engine, query, wanted, remarks),
    open: (key) => openSnapshot(engine, key),
    formerPush: (key, properties, namespace) => formerPush(engine, key, properties, namespace),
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

/** Release 0.1.0 took the store's path off more keys. */
function keyCorrection(engine: Engine, key: string): string | undefined {
  const [place, former] = [engine.placeOf(key), splitLoosely(engine.config, key)];
  if (place.name === former.name) return undefined;
  return `"${key}" now leads to ${apiPath(engine.config, place, "data")}. For the former secret, write the key as "${former.name}".`;
}

async function formerPush(
  engine: Engine,
  key: string,
  properties: readonly (string | undefined)[],
  namespace: string,
): Promise<FormerPush | undefined> {
  const moved = keyCorrection(engine, key);
  const suspects = properties.filter((property) => moved ?? property?.includes("."));
  if (suspects.length === 0) return undefined;
  const former = await openSnapshot(engine, key, splitLoosely(engine.config, key)).catch(unlessDenied);
  const held = suspects.filter((property) => former?.has(property));
  if (!former || held.length === 0 || (moved && !mayPushFrom(namespace, former))) return undefined;
  const present = moved ? await openSnapshot(engine, key).catch(unlessDenied) : former;
  const whole = present?.read()?.whole();
  const isOurs = present && (!moved || isPushedFrom(namespace, present) || !isPushedFrom(namespace, former));
  const names = members(whole?.toString() as Json | undefined);
  const lost = held.filter((property) => !isOurs || (property ? !names?.has(property) : !whole));
  if (lost.length === 0) return undefined;
  const correction = moved ?? `"${lost[0] ?? ""}" now names a top-level field, and not one inside an object.`;
  return { correction, secret: former.read() };
}
