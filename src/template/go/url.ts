// URLs as Go's net/url escapes, splits and joins them. WHATWG's URL normalises, and so gives other bytes.
import { isIPv6 } from "node:net";
import { Fault } from "../error.ts";
import { hex } from "./quote.ts";
import { codeOf } from "./runes.ts";

const mustEscape = {
  query: /[^\w.~-]/g,
  path: /[^\w.~$&+,/:;=@-]/g,
  user: /[^\w.~$&+,;=-]/g,
  host: /[^\w.~!$&'()*+,;=:[\]<>"-]/g,
  fragment: /[^\w.~$&+,/:;=?@!()*-]/g,
};

export function escape(text: string, part: keyof typeof mustEscape): string {
  return text.replace(mustEscape[part], (char) =>
    char === " " && part === "query" ? "+" : `%${hex(codeOf(char), 2).toUpperCase()}`,
  );
}

const malformed = (part: string) => new Fault(`the URL has a malformed ${part}`);

function unescape(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw malformed("% escape");
  return text.replace(/%(..)/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 16)));
}

function cut(text: string, mark: string): [string, string | undefined] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

export type Url = Record<"scheme" | "opaque" | "userinfo" | "host" | "path" | "query" | "fragment", string>;

function normalUserinfo(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) throw malformed("user name or password");
  const parts = cut(userinfo, ":").filter((part) => part !== undefined);
  return parts.map((part) => escape(unescape(part), "user")).join(":");
}

function parseHost(host: string): string {
  if (host.includes("[")) {
    const [, address] = /^\[([^\]]*)\](?::\d*)?$/.exec(host) ?? [];
    if (address === undefined || !isIPv6(unescape(address))) throw malformed("host");
  } else if (host.includes(":") && !/^\d*$/.test(host.slice(host.lastIndexOf(":") + 1))) throw malformed("port");
  if (host.replace(/%25|%[89a-f][\da-f]|[\x80-\xff]/gi, "").search(mustEscape.host) >= 0) throw malformed("host");
  return unescape(host);
}

export function parseUrl(text: string): Url {
  const [address, fragment = ""] = cut(text, "#");
  if (/[^ -~\x80-\xff]/.test(address)) throw new Fault("the URL holds a control character");
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(address)?.[0].toLowerCase() ?? "";
  const [rest, query = ""] = cut(address.slice(scheme ? scheme.length + 1 : 0), "?");
  const url = { scheme, opaque: "", userinfo: "", host: "", path: "", query, fragment: unescape(fragment) };
  if (scheme && !rest.startsWith("/")) return { ...url, opaque: rest };
  if (/^[^/]*:/.test(rest)) throw malformed("scheme");
  if (!rest.startsWith("//") || (!scheme && rest.startsWith("///"))) return { ...url, path: unescape(rest) };
  const [authority, path] = cut(rest.slice(2), "/");
  const at = authority.lastIndexOf("@");
  return {
    ...url,
    userinfo: at < 0 ? "" : normalUserinfo(authority.slice(0, at)),
    host: parseHost(authority.slice(at + 1)),
    path: path === undefined ? "" : unescape(`/${path}`),
  };
}

export const hostname = (host: string) => host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/s, "$1");

export function joinUrl({ scheme, opaque, userinfo, host, path, query, fragment }: Url): string {
  const user = userinfo && parseUrl(`scheme://${userinfo}@host`).userinfo;
  let text = scheme && `${scheme}:`;
  if (opaque) text += opaque;
  else {
    if (host || user || (scheme && path)) text += `//${user && `${user}@`}${escape(host, "host")}`;
    const escaped = path === "*" ? path : escape(path, "path");
    if (host && path && !path.startsWith("/")) text += "/";
    if (!text && /^[^/]*:/.test(escaped)) text += "./";
    text += escaped;
  }
  return text + (query && `?${query}`) + (fragment && `#${escape(fragment, "fragment")}`);
}
