// File paths and URLs.
import { posix } from "node:path";
import { Fault } from "../error.ts";
import { hostname, joinUrl, parseUrl } from "../go/url.ts";
import { Dict } from "../values.ts";
import { dict, fn, string, type Functions } from "./signature.ts";

const clean = (path: string) => posix.normalize(path).replace(/(?<=[^])\/$/, "");
const lastElement = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const base = fn([string], (path) => (path ? posix.basename(path) || "/" : "."));
const dir = fn([string], (path) => clean(path.slice(0, path.lastIndexOf("/") + 1)));
const ext = fn([string], (path) => (lastElement(path).includes(".") ? path.slice(path.lastIndexOf(".")) : ""));
const isAbs = fn([string], (path) => path.startsWith("/"));

function urlJoin({ entries }: Dict): string {
  const part = (name: string) => {
    const text = entries.has(name) ? entries.get(name) : "";
    if (typeof text !== "string") throw new Fault(`"${name}" must be a string`);
    return text;
  };
  return joinUrl({
    scheme: part("scheme"),
    opaque: part("opaque"),
    userinfo: part("userinfo"),
    host: part("host"),
    path: part("path"),
    query: part("query"),
    fragment: part("fragment"),
  });
}

export const pathFunctions: Functions = {
  base,
  dir,
  ext,
  isAbs,
  clean: fn([string], clean),
  osBase: base,
  osDir: dir,
  osExt: ext,
  osIsAbs: isAbs,
  osClean: fn([string], clean),
  urlParse: fn([string], (text) => {
    const url = parseUrl(text);
    return new Dict(new Map(Object.entries({ ...url, hostname: hostname(url.host) })));
  }),
  urlJoin: fn([dict], urlJoin),
};
