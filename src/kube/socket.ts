import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { CredentialsError } from "./errors.ts";
import type { Credentials, Identity } from "./identity.ts";

const CONNECT_MS = 10_000;

const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");
const portOf = (url: URL): number => Number(url.port || (url.protocol === "https:" ? 443 : 80));

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for a server. Loopback is never proxied. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const host = hostOf(server);
  if (server.protocol !== "https:" || /^(localhost|127\.[\d.]+|::1)$/.test(host)) return undefined;
  const exempts = (entry: string): boolean => {
    const [network = "", bits] = entry.split("/");
    if (bits && net.isIP(network) && net.isIP(network) === net.isIP(host)) {
      const family = net.isIPv6(host) ? "ipv6" : "ipv4";
      const range = new net.BlockList();
      range.addSubnet(network, Number(bits), family);
      return range.check(host, family);
    }
    return entry === "*" || entry === host || entry === server.host || host.endsWith(entry.replace(/^\*?\.?/, "."));
  };
  const exemptions = (env.NO_PROXY ?? env.no_proxy ?? "").split(/[\s,]+/).filter(Boolean);
  return exemptions.some(exempts) ? undefined : (env.HTTPS_PROXY ?? env.https_proxy);
}

async function tunnel(proxy: URL, server: URL, signal: AbortSignal): Promise<net.Socket> {
  if (!/^https?:$/.test(proxy.protocol)) throw new CredentialsError("only http and https proxies are supported");
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const request = (proxy.protocol === "https:" ? https : http).request({
    host: hostOf(proxy),
    port: portOf(proxy),
    method: "CONNECT",
    path: `${server.hostname}:${portOf(server)}`,
    headers: proxy.username ? { "proxy-authorization": `Basic ${login}` } : {},
  });
  request.end();
  try {
    const [reply, socket] = (await once(request, "connect", { signal })) as [http.IncomingMessage, net.Socket];
    if (reply.statusCode === 200) return socket;
    socket.destroy();
    throw new CredentialsError(`the proxy at ${proxy.host} answered ${reply.statusCode ?? 0}`);
  } catch (error) {
    request.on("error", () => undefined).destroy();
    throw error;
  }
}

/** Opens a connection to the API server, offering these application protocols if it speaks TLS. */
export async function openSocket(credentials: Credentials, { cert, key }: Identity, protocols: string[]) {
  const { server, proxy, ca, insecure, serverName } = credentials;
  const signal = AbortSignal.timeout(CONNECT_MS);
  const host = hostOf(server);
  const plain = proxy
    ? await tunnel(proxy, server, signal)
    : net.connect({ host, port: portOf(server), noDelay: true });
  let socket: net.Socket = plain;
  try {
    if (plain.connecting) await once(plain, "connect", { signal });
    if (server.protocol !== "https:") return { socket, http2: false };
    const name = serverName ?? host;
    const secure = tls.connect({
      socket: plain,
      host: name,
      servername: net.isIP(name) ? undefined : name,
      ALPNProtocols: protocols,
      rejectUnauthorized: !insecure,
      ca,
      allowPartialTrustChain: true,
      cert,
      key,
    });
    socket = secure;
    await once(secure, "secureConnect", { signal });
    return { socket, http2: secure.alpnProtocol === "h2" };
  } catch (error) {
    socket.destroy();
    throw signal.aborted ? Object.assign(new Error("timed out"), { code: "ETIMEDOUT" }) : error;
  }
}
