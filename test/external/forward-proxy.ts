import dns from "node:dns";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { createServer } from "node:tls";
import { onTestFinished, vi } from "vitest";

export const PASSWORD = "hunter2/@";
const LOGIN = `me:${encodeURIComponent(PASSWORD)}@`;

/** Listens on loopback until the test ends, and resolves to the port. */
export async function listen(server) {
  const sockets = new Set<net.Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return server.address().port;
}

/** Until the test ends, no name resolves in this process, so only a proxy can reach one. */
export function resolveNothing() {
  const { lookup } = dns;
  const spy = vi.spyOn(dns, "lookup").mockImplementation((name, ...rest) => {
    if (net.isIP(name)) return lookup(name, ...rest);
    process.nextTick(rest.at(-1), Object.assign(new Error("unknown"), { code: "ENOTFOUND" }));
  });
  syncBuiltinESMExports();
  onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
}

function splice(near, port, greeting) {
  const far = net.connect(port, "127.0.0.1", () => (near.write(greeting), near.pipe(far).pipe(near)));
  far.on("error", () => near.destroy());
  near.on("close", () => far.destroy());
}

/** A company's proxy, which demands a password. It takes every name for loopback, and keeps the port. */
export async function startForwardProxy(tls?: { cert: string; key: string }) {
  const state = { seen: [], refuseWith: undefined, silent: false };
  const refusal = ({ headers }) =>
    headers["proxy-authorization"] === `Basic ${btoa(`me:${PASSWORD}`)}` ? state.refuseWith : 407;
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on("connect", (request, socket) => {
    state.seen.push(`CONNECT ${request.url}`);
    if (state.silent) return;
    if (refusal(request)) socket.end(`HTTP/1.1 ${refusal(request)} No\r\n\r\n`);
    else splice(socket, Number(request.url.split(":").at(-1)), "HTTP/1.1 200 OK\r\n\r\n");
  });
  server.on("request", (request, response) => {
    const { host, port, pathname, search } = new URL(request.url);
    state.seen.push(`${request.method} ${host}`);
    if (state.silent) return;
    if (refusal(request)) return void response.writeHead(refusal(request), { "content-type": "text/html" }).end("no");
    const { method, headers } = request;
    const outgoing = http.request({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(outgoing.on("error", () => response.destroy()));
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return Object.assign(state, { host, url: `${tls ? "https" : "http"}://${LOGIN}${host}` });
}

/** The same over SOCKS 5, for servers that are given by name. */
export async function startSocksProxy() {
  const seen = [];
  const server = net.createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.of(5, 2));
    const [login] = await once(socket, "data");
    if (!login.toString().endsWith(PASSWORD)) return void socket.end(Buffer.of(1, 1));
    socket.write(Buffer.of(1, 0));
    const [target] = await once(socket, "data");
    const port = target.readUInt16BE(target.length - 2);
    seen.push(`CONNECT ${target.subarray(5, -2)}:${port}`);
    splice(socket, port, Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { seen, host, url: `socks5://${LOGIN}${host}` };
}

/** Puts TLS in front of a plain server on loopback, and resolves to the port. */
export async function secured(url: string, tls: { cert: string; key: string }) {
  return listen(
    createServer(tls, (socket) =>
      splice(
        socket.on("error", () => undefined),
        Number(new URL(url).port),
        "",
      ),
    ),
  );
}
