// Which proxy a request takes, by the rules of Go's net/http.
import { BlockList, isIP } from "node:net";
import { unescape } from "node:querystring";
import { domainToASCII } from "node:url";

const USUAL_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "socks5:": 1080, "socks5h:": 1080 };

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");
export const portOf = (url: URL): number => Number(url.port || USUAL_PORTS[url.protocol]);
export const isSocks = (proxy: URL): boolean => proxy.protocol.startsWith("socks");
export const describeProxy = (proxy: URL): string => `the proxy at ${proxy.hostname}:${portOf(proxy)}`;

/** A proxy that cannot be used, is down, or said no. The message never holds its user name or password. */
export class ProxyError extends Error {
  override readonly name: string = "ProxyError";

  /** @param code that of the socket's error, if the proxy gave no answer. */
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function proxyRefusal(proxy: URL, server: URL, status: number): ProxyError {
  const cure =
    status === 407
      ? "Check the user name and password in the proxy's URL"
      : "Check that it may and can reach that server, or list the server in NO_PROXY";
  return new ProxyError(`${describeProxy(proxy)} answered ${status} for ${server.host}. ${cure}`);
}

/** @param source where the text comes from, for the message. */
export function parseProxy(text: string, source: string): URL {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  // Only under http does a URL's host get its usual form, which the address guard needs.
  if (url && isSocks(url)) url.hostname = URL.parse(`http://${url.host}`)?.hostname ?? "";
  // After an unescaped "/", "?" or "#" in a password, its start would be taken for the host and port.
  if (url?.hostname && url.protocol in USUAL_PORTS && !(url.pathname + url.search + url.hash).includes("@")) return url;
  throw new ProxyError(`${source} is not an http, https or socks5 URL. Percent-encode any password in it`);
}

function isInRange(host: string, network: string, bits?: number): boolean {
  const family = (address: string) => (isIP(address) === 4 ? "ipv4" : "ipv6");
  const width = isIP(network) === 4 ? 32 : 128;
  if (!isIP(host) || !isIP(network) || (bits ?? width) > width) return false;
  // To a BlockList, ::/0 holds every IPv4 address too.
  if (isIP(host) === 4 && isIP(network) === 6 && bits !== undefined) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? width, family(network));
  return range.check(host, family(host));
}

function exempts(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));
  const [, bracketed, bare, port] = /^(?:\[(.+)\]|([^:]+)):(\d*)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(server)) return false;
  const name = bracketed ?? bare ?? entry;
  if (isIP(host)) return isInRange(host, name);
  const [, dot, written = ""] = /^(\*?\.)?(.*)$/s.exec(name) ?? [];
  const domain = /^\p{ASCII}*$/u.test(written) ? written : domainToASCII(written);
  return host.endsWith(`.${domain}`) || (!dot && host === domain);
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for a server. Loopback is never proxied. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()] || "";
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = read(variable).trim();
  if (!proxy || server.hostname === "localhost") return undefined;
  const entries = [
    "127.0.0.0/8",
    "::1",
    ...(read("NO_PROXY")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? []),
  ];
  return entries.some((entry) => exempts(entry, server)) ? undefined : parseProxy(proxy, variable);
}

export const proxyLogin = (proxy: URL) => ({ userId: unescape(proxy.username), password: unescape(proxy.password) });

export function proxyHeaders(proxy: URL): Record<string, string> {
  const { userId, password } = proxyLogin(proxy);
  const basic = Buffer.from(`${userId}:${password}`).toString("base64");
  return userId || password ? { "proxy-authorization": `Basic ${basic}` } : {};
}

/**
 * Plain HTTP is handed to the proxy request by request, since most proxies allow a tunnel only to port 443. Returns what
 * each such request needs, and nothing when the connection reaches the server itself.
 */
export function forwarding(server: URL, proxy: URL | undefined) {
  if (!proxy || server.protocol !== "http:" || isSocks(proxy)) return undefined;
  return { proxy, pathPrefix: server.origin, headers: proxyHeaders(proxy) };
}
