import { encodePath } from "../../../../remote/http.ts";
import type { VaultConfig } from "./schema.ts";

type Layout = Pick<VaultConfig, "path" | "version">;

/** A secret's place: the mount, and the name within it. */
export interface KvPath {
  mount: string;
  name: string;
}

const tidy = (path: string) => path.split("/").filter(Boolean).join("/");

/** A key that does not start with the store's path and a slash, to the letter, lies whole inside the mount. */
export const splitKey = (layout: Layout, key: string): KvPath =>
  layout.path && !key.startsWith(`${layout.path}/`) ? insideMount(layout, key) : splitLoosely(layout, key);

/** Takes nothing off the key, unless the store has no path. */
export const insideMount = (layout: Layout, key: string): KvPath =>
  tidy(layout.path ?? "") ? { mount: tidy(layout.path ?? ""), name: tidy(key) } : splitLoosely(layout, key);

/** Takes the store's path off a key that repeats it, and `data/` after that, wherever the slashes are. */
export function splitLoosely({ path, version }: Layout, key: string): KvPath {
  const name = tidy(key);
  const mount = tidy(path ?? "");
  if (mount) {
    if (!name.startsWith(`${mount}/`)) return { mount, name };
    const rest = name.slice(mount.length + 1);
    return { mount, name: version === "v2" ? rest.replace(/^data\//, "") : rest };
  }
  const marked = version === "v2" ? /^(.+?)\/data\/(.+)$/s.exec(name) : null;
  const [, first = name, rest = ""] = marked ?? /^([^/]+)\/(.+)$/s.exec(name) ?? [];
  return { mount: first, name: rest };
}

/** The path in Vault's HTTP API, which is also the one that policies name. Throws for one that could be misread. */
export function apiPath({ version }: Layout, { mount, name }: KvPath, area: "data" | "metadata"): string {
  const path = [mount, version === "v2" ? area : "", name].filter(Boolean).join("/");
  encodePath(path);
  return path;
}
