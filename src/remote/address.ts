// Which servers a tenant's store may make the operator talk to.
import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { matchesGlob } from "../formats/glob.ts";
import { Problem } from "../problem.ts";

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
  const usualPort = url.protocol === "https:" ? "443" : "80";
  const wantedPort = port ?? (scheme && usualPort);
  return (
    matchesGlob(host, url.hostname) &&
    (!scheme || scheme === url.protocol) &&
    (!wantedPort || wantedPort === (url.port || usualPort))
  );
}

/** Judges what the URL itself shows. What its name resolves to is for `guardedLookup`. */
export function checkTenantServer(url: URL, allowedServers: readonly string[]): void {
  if (isForbiddenAddress(url.hostname)) throw linkLocal(url.hostname);
  if (allowedServers.length > 0 && !allowedServers.some((entry) => isListed(url, entry))) {
    throw new Problem("ForbiddenServer", `${url.origin} is not in the operator's --store-allowed-servers.`);
  }
}

/** Checks the very addresses that the socket is given, so a name cannot change its answer in between. */
export const guardedLookup =
  (resolve: LookupFunction = lookup): LookupFunction =>
  (hostname, options, callback) =>
    resolve(hostname, options, (error, found, family) => {
      const addresses = error ? [] : typeof found === "string" ? [found] : found.map(({ address }) => address);
      callback(addresses.some(isForbiddenAddress) ? linkLocal(hostname) : error, found, family);
    });
