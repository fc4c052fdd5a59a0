// Which servers a tenant's store may make the operator talk to.
import { BlockList, isIP, type LookupFunction } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { matchesGlob } from "../formats/glob.ts";
import { hostOf, portOf } from "../kube/proxy.ts";
import { Problem } from "../problem.ts";
import { fairLookup } from "./lookup.ts";

/** Where only the proxy can resolve outside names, our own resolver may never answer. */
const PROXIED_LOOKUP_MS = 2000;

// A BlockList matches the IPv4-mapped form of an IPv4 rule by itself.
const forbidden = new BlockList();
forbidden.addSubnet("169.254.0.0", 16);
forbidden.addSubnet("fe80::", 10, "ipv6");
// The same range through NAT64, and the metadata services that lie outside it: AWS, Google and Alibaba.
forbidden.addSubnet("64:ff9b::a9fe:0", 112, "ipv6");
forbidden.addSubnet("fd00:ec2::", 32, "ipv6");
forbidden.addAddress("fd20:ce::254", "ipv6");
forbidden.addAddress("100.100.100.200");

export function isForbiddenAddress(address: string): boolean {
  const bare = address.replace(/^\[|\]$|%.*$/g, "");
  const family = isIP(bare);
  return family !== 0 && forbidden.check(bare, family === 4 ? "ipv4" : "ipv6");
}

const linkLocal = (host: string) =>
  new Problem(
    "ForbiddenServer",
    `${host} is a link-local or metadata address, which only a ClusterSecretStore may use.`,
  );

export function parseServer(server: string): URL {
  const url = URL.canParse(server) ? new URL(server) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new Problem(
    "InvalidSpec",
    "the server must be an http:// or https:// URL with no user name or password in it.",
  );
}

/** An entry is `[scheme://]host[:port]`, and `*` in the host is any run of characters. */
function isListed(url: URL, entry: string): boolean {
  const [, scheme, host = "", port] = /^(?:(https?:)\/\/)?(.*?)(?::(\d+))?\/?$/.exec(entry.toLowerCase()) ?? [];
  const wantedPort = port ?? (scheme && (scheme === "https:" ? "443" : "80"));
  return (
    matchesGlob(host, url.hostname) &&
    (!scheme || scheme === url.protocol) &&
    (!wantedPort || wantedPort === String(portOf(url)))
  );
}

/** Judges what the URL itself shows. What its name resolves to is for `guardedLookup`. */
export function checkTenantServer(url: URL, allowedServers: readonly string[]): void {
  if (isForbiddenAddress(url.hostname)) throw linkLocal(url.hostname);
  if (allowedServers.length > 0 && !allowedServers.some((entry) => isListed(url, entry))) {
    throw new Problem(
      "ForbiddenServer",
      `${url.protocol}//${url.host} is not in the operator's --store-allowed-servers.`,
    );
  }
}

/** Checks the very addresses that the socket is given, so a name cannot change its answer in between. */
export const guardedLookup =
  (resolve: LookupFunction): LookupFunction =>
  (hostname, options, callback) =>
    resolve(hostname, options, (error, found, family) => {
      const addresses = error ? [] : typeof found === "string" ? [found] : found.map(({ address }) => address);
      callback(addresses.some(isForbiddenAddress) ? linkLocal(hostname) : error, found, family);
    });

/**
 * Judges a tenant's server that a proxy will resolve, and the proxy may get another answer than we do. Over TLS that is
 * harmless, since no metadata service completes a handshake. Over plain HTTP, the administrator must have listed the name.
 */
export async function checkProxiedServer(
  url: URL,
  allowedServers: readonly string[],
  resolve = fairLookup(false, PROXIED_LOOKUP_MS),
): Promise<void> {
  if (isIP(hostOf(url))) return;
  if (url.protocol !== "https:" && !allowedServers.some((entry) => isListed(url, entry))) {
    const cure = "Use https, or have it listed in the operator's NO_PROXY or --store-allowed-servers";
    throw new Problem(
      "ForbiddenServer",
      `${url.origin} is plain HTTP through a proxy, so its address cannot be checked. ${cure}.`,
    );
  }
  const verdict = await Promise.race([
    new Promise((done) => guardedLookup(resolve)(url.hostname, { all: true }, done)),
    sleep(PROXIED_LOOKUP_MS, undefined, { ref: false }),
  ]);
  if (verdict instanceof Problem) throw verdict;
}
