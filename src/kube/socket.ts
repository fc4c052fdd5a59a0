import { TLSSocket } from "node:tls";
import { Dialer } from "./dial.ts";
import { CredentialsError } from "./errors.ts";
import type { Credentials, Identity } from "./identity.ts";
import { ProxyError } from "./proxy.ts";

const CONNECT_MS = 10_000;

/** Opens a connection to the API server, offering these application protocols if it speaks TLS. */
export async function openSocket(credentials: Credentials, { cert, key }: Identity, protocols: string[]) {
  const { server, proxy, ca, insecure, serverName } = credentials;
  try {
    const dialer = new Dialer({ ca, cert, key, insecure, serverName });
    const socket = await dialer.dial(server, { proxy, protocols, timeoutMs: CONNECT_MS });
    return { socket, http2: socket instanceof TLSSocket && socket.alpnProtocol === "h2" };
  } catch (error) {
    throw error instanceof ProxyError && !error.code ? new CredentialsError(error.message) : error;
  }
}
