// Opens a connection to a server, directly or through a proxy. The cluster's client and the stores' clients share it.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import tls from "node:tls";
import { Problem } from "../problem.ts";
import { describeProxy, forwarding, hostOf, isSocks, portOf } from "./proxy.ts";
import { ProxyError, proxyHeaders, proxyLogin, proxyRefusal } from "./proxy.ts";
import { readSystemCas } from "./system-cas.ts";

export interface TlsSettings {
  /** Trusted in place of the system's CAs. */
  ca?: Buffer | string | undefined;
  /** A file of CAs that are trusted beside the system's. */
  extraCaFile?: string | undefined;
  cert?: Buffer | string | undefined;
  key?: Buffer | string | undefined;
  /** The name that the server's certificate must have, if not the URL's. */
  serverName?: string | undefined;
  insecure?: boolean | undefined;
}

export interface Route {
  proxy?: URL | undefined;
  /** Resolves the host that we connect to ourselves, which is the proxy if there is one. */
  lookup?: net.LookupFunction | undefined;
  /** The application protocols to offer over TLS. */
  protocols?: string[];
  timeoutMs: number;
}

// As in Go, a bundle may list an intermediate CA without its root.
const makeContext = (options: tls.SecureContextOptions) =>
  tls.createSecureContext({ ...options, allowPartialTrustChain: true });

// Parsing the system's CAs is slow, so they are read at the first handshake that needs them, and the result is shared.
const systemContexts = new Map<string | undefined, tls.SecureContext>();

function systemContext(extraCaFile: string | undefined): tls.SecureContext {
  const context = systemContexts.get(extraCaFile) ?? makeContext({ ca: readSystemCas(process.env, extraCaFile) });
  systemContexts.set(extraCaFile, context);
  return context;
}

/** Makes connections with one set of TLS settings. */
export class Dialer {
  #serverContext: tls.SecureContext | undefined;
  #proxyContext: tls.SecureContext | undefined;

  constructor(private readonly settings: TlsSettings) {}

  /** Where `forwarding` applies, the socket leads to the proxy. A fault of the proxy rejects with a ProxyError. */
  async dial(server: URL, { proxy, lookup, protocols = ["http/1.1"], timeoutMs }: Route): Promise<net.Socket> {
    const first = proxy ?? server;
    const tcp = net.connect({ host: hostOf(first), port: portOf(first), lookup, noDelay: true });
    let socket: net.Socket = tcp.setKeepAlive(true, 60_000).on("error", () => undefined);
    const signal = AbortSignal.timeout(timeoutMs);
    let isAtProxy = proxy !== undefined;
    try {
      await once(tcp, "connect", { signal });
      if (proxy?.protocol === "https:") {
        socket = startTls(socket, hostOf(proxy), { secureContext: this.#forProxy() });
        await once(socket, "secureConnect", { signal });
      }
      if (proxy && !forwarding(server, proxy)) {
        await (isSocks(proxy) ? socksTunnel(socket, proxy, server, timeoutMs) : tunnel(socket, proxy, server, signal));
      }
      isAtProxy = false;
      if (server.protocol !== "https:") return socket;
      const { serverName, insecure } = this.settings;
      const options = { secureContext: this.#forServer(), ALPNProtocols: protocols, rejectUnauthorized: !insecure };
      socket = startTls(socket, serverName || hostOf(server), options);
      await once(socket, "secureConnect", { signal });
      return socket;
    } catch (caught) {
      socket.destroy();
      if (caught instanceof ProxyError || caught instanceof Problem) throw caught;
      const error = signal.aborted ? Object.assign(new Error("timed out"), { code: "ETIMEDOUT" }) : caught;
      if (!proxy || !isAtProxy) throw error;
      const { code = "ECONNRESET" } = error as NodeJS.ErrnoException;
      throw new ProxyError(`${describeProxy(proxy)} gave no connection to ${server.host} (${code})`, code);
    }
  }

  #forServer(): tls.SecureContext {
    const { ca, extraCaFile, cert, key } = this.settings;
    if (!ca?.length && !cert && !key) return systemContext(extraCaFile);
    return (this.#serverContext ??= makeContext({
      ca: ca?.length ? ca : readSystemCas(process.env, extraCaFile),
      cert,
      key,
    }));
  }

  /** Go checks a proxy against the server's CAs, so a bundle that was written for Go may hold the proxy's. */
  #forProxy(): tls.SecureContext {
    const { ca, extraCaFile } = this.settings;
    if (!ca?.length) return systemContext(extraCaFile);
    return (this.#proxyContext ??= makeContext({ ca: [...readSystemCas(process.env, extraCaFile), ca] }));
  }
}

const startTls = (socket: net.Socket, name: string, options: tls.ConnectionOptions): tls.TLSSocket =>
  tls
    .connect({ ...options, socket, host: name, servername: net.isIP(name) ? undefined : name })
    .on("error", () => undefined);

async function tunnel(socket: net.Socket, proxy: URL, server: URL, signal: AbortSignal): Promise<void> {
  const target = `${server.hostname}:${portOf(server)}`;
  const headers = { host: target, connection: "keep-alive", ...proxyHeaders(proxy) };
  const request = http.request({ createConnection: () => socket, method: "CONNECT", path: target, headers });
  request.on("error", () => undefined).end();
  const [{ statusCode = 0 }] = (await once(request, "connect", { signal })) as [http.IncomingMessage];
  if (statusCode !== 200) throw proxyRefusal(proxy, server, statusCode);
}

async function socksTunnel(socket: net.Socket, proxy: URL, server: URL, timeout: number): Promise<void> {
  const { SocksClient } = (await import("socks")).default;
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), ...proxyLogin(proxy) },
    destination: { host: hostOf(server), port: portOf(server) },
    timeout,
  }).catch(() => {
    // The library's error holds the password.
    const cure = "Check its user name and password, and that it can reach that server";
    throw new ProxyError(`${describeProxy(proxy)} gave no connection to ${server.host}. ${cure}`);
  });
}
