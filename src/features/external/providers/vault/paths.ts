import { encodePath } from "../../../../remote/http.ts";
import type { VaultConfig } from "./schema.ts";

type Layout = Pick<VaultConfig, "path" | "version">;

/** A secret's place: the mount, and the name within it. */
export interface KvPath {
  mount: string;
  name: string;
}

const tidy = (path: string) => path.split("/").filter(Boolean).join("/");

/** A key may repeat the store's path, and after it `data/`, as `vault kv get` and the HTTP API spell it. */
export function splitKey({ path, version }: Layout, key: string): KvPath {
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
