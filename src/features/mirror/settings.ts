// `sealwright status` judges mirrors itself, so it has to know the flags that keep the operator from making some.
import { isDeepStrictEqual } from "node:util";
import type { Runtime } from "../../converge/runtime.ts";
import { CONFIG_MAPS, keyOf, type DataObject } from "../../kube/objects.ts";
import { linkOf, listOf } from "./annotations.ts";
import type { Options } from "./flags.ts";

/** In the operator's namespace. It exists only while one of the two flags is set. */
export const SETTINGS_CONFIG_MAP = "sealwright-mirror-settings";

export function readSettings(published: DataObject | undefined): Partial<Options> {
  if (!published || linkOf(published.metadata)) return {};
  const { exclude = "", sources = "" } = published.data ?? {};
  return { mirrorExcludeNamespaces: listOf(exclude), mirrorSourceNamespaces: listOf(sources) };
}

export function publishSettings({ client, namespace, namespaces, ...runtime }: Runtime, options: Options): void {
  if (namespaces?.includes(namespace) === false) return;
  const metadata = { namespace, name: SETTINGS_CONFIG_MAP };
  const data = { exclude: options.mirrorExcludeNamespaces.join(), sources: options.mirrorSourceNamespaces.join() };
  const controller = runtime.control({
    kind: "MirrorSettings",
    async reconcile() {
      const live = await client.get<DataObject>(CONFIG_MAPS, metadata);
      if (live && linkOf(live.metadata)) return { state: "gone" };
      if (!data.exclude && !data.sources) await (live && client.delete(CONFIG_MAPS, live));
      else if (!live) await client.create(CONFIG_MAPS, { metadata, data });
      else if (!isDeepStrictEqual(live.data, data)) await client.patch(CONFIG_MAPS, metadata, { data });
      return { state: "gone" };
    },
  });
  controller.enqueue(keyOf(metadata));
}
