import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { createSecureContext } from "node:tls";

export interface Passing {
  method: string;
  url: string;
  accept: string | undefined;
  body: Buffer;
  isWrite: boolean;
  isWatch: boolean;
}

/** What to do with a request. Nothing lets it through. */
export interface Interference {
  /** Answers with this status, and does not pass the request on. */
  status?: number;
  headers?: Record<string, string>;
  /** Sends it to this URL, not to the server behind the proxy. */
  divert?: string;
  /** Runs when the server has answered, before the caller hears of it. */
  after?: (status: number) => unknown;
  /** The request takes effect, and the caller gets a broken stream. */
  loseReply?: boolean;
}

const REASONS = { 403: "Forbidden", 409: "Conflict", 410: "Expired", 429: "TooManyRequests", 500: "InternalError" };

/** A server's refusal quotes what it was sent, as admission webhooks do. */
const refusal = (code, body = "") => ({
  kind: "Status",
  status: "Failure",
  code,
  reason: REASONS[code],
  message: `injected: ${body}`,
});

/** A loopback proxy that can be told to misbehave. With a TLS key it speaks HTTP/2 as well, else plain HTTP/1.1. */
export async function startProxy(upstream: string, tls?: { cert: string; key?: string }) {
  const agents = {
    "https:": new https.Agent({ keepAlive: true, secureContext: createSecureContext({ ca: tls?.cert }) }),
    "http:": new http.Agent({ keepAlive: true }),
  };
  const watches = new Set<{ response; held: string[] | undefined }>();
  const links = new Set<net.Socket[]>();
  let holding = false;
  let frozen = false;

  async function relay(request, response) {
    const { method, url } = request;
    const body = await buffer(request);
    const isWatch = /[?&]watch=/.test(url);
    const fault: Interference =
      (await proxy.interfere?.({
        method,
        url,
        accept: request.headers.accept,
        body,
        isWatch,
        isWrite: !["GET", "LIST"].includes(method),
      })) ?? {};
    if (fault.status) {
      response.writeHead(fault.status, { "content-type": "application/json", ...fault.headers });
      return response.end(JSON.stringify(refusal(fault.status, body.toString())));
    }
    const target = new URL(fault.divert ?? upstream + url);
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => !/^(:|host$|transfer-encoding$)/.test(name)),
    );
    const outgoing = (target.protocol === "https:" ? https : http).request(target, {
      method,
      headers: { ...headers, "content-length": body.length },
      agent: agents[target.protocol],
    });
    outgoing.on("error", () => response.destroy(new Error("upstream lost"))).end(body);
    const [reply] = await once(outgoing, "response");
    const { connection, "keep-alive": keepAlive, "transfer-encoding": encoding, ...replyHeaders } = reply.headers;
    if (!isWatch || reply.statusCode !== 200) {
      const content = await buffer(reply);
      await fault.after?.(reply.statusCode);
      return fault.loseReply
        ? response.destroy(new Error("reply lost"))
        : response.writeHead(reply.statusCode, replyHeaders).end(content);
    }
    const watch = { response, held: holding ? [] : undefined };
    watches.add(watch);
    response.writeHead(200, replyHeaders).flushHeaders?.();
    response.on("close", () => (watches.delete(watch), outgoing.destroy()));
    for await (const line of createInterface({ input: reply })) {
      if (watch.held) watch.held.push(`${line}\n`);
      else if (watches.has(watch)) response.write(`${line}\n`);
    }
    response.end();
  }

  const handle = (request, response) => {
    response.on("error", () => undefined);
    relay(request, response).catch(() => response.destroy(new Error("relay failed")));
  };
  const inner = tls?.key ? http2.createSecureServer({ ...tls, allowHTTP1: true }, handle) : http.createServer(handle);
  await once(inner.listen(0, "127.0.0.1"), "listening");
  // A plain TCP hop in front, so that a connection can go silent without being closed.
  const outer = net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ port: inner.address().port, host: "127.0.0.1", noDelay: true });
    const link = [near, far];
    links.add(link);
    for (const socket of link)
      socket.on("error", () => undefined).on("close", () => (links.delete(link), near.destroy(), far.destroy()));
    if (!frozen) near.pipe(far).pipe(near);
  });
  await once(outer.listen(0, "127.0.0.1"), "listening");

  const proxy = {
    url: `${tls?.key ? "https" : "http"}://127.0.0.1:${outer.address().port}`,
    interfere: undefined as
      ((request: Passing) => Interference | undefined | Promise<Interference | undefined>) | undefined,
    openWatches: () => watches.size,
    /** Keeps watch events back, while requests go through. */
    holdEvents() {
      holding = true;
      for (const watch of watches) watch.held ??= [];
    },
    releaseEvents() {
      holding = false;
      for (const watch of watches) {
        for (const line of watch.held ?? []) watch.response.write(line);
        watch.held = undefined;
      }
    },
    /** Ends every watch, and loses the events that were held back. `expired` says that it cannot be resumed. */
    endWatches({ expired = false } = {}) {
      holding = false;
      for (const { response } of watches)
        response.end(expired ? `${JSON.stringify({ type: "ERROR", object: refusal(410) })}\n` : "");
      watches.clear();
    },
    /** Open connections carry nothing more, for good. With `newOnesToo`, so do those made before `thaw`. */
    freeze({ newOnesToo = false } = {}) {
      frozen = newOnesToo;
      for (const link of links) for (const socket of link) socket.unpipe().pause();
    },
    /** Drops every connection, and lets new ones through. */
    thaw() {
      frozen = false;
      for (const [near] of links) near.destroy();
    },
    stop() {
      proxy.thaw();
      for (const closable of [inner, outer]) closable.close();
      for (const agent of Object.values(agents)) agent.destroy();
    },
  };
  return proxy;
}

/** A proxy in front of a cluster's API server, with a kubeconfig that goes through it as the operator's user. */
export async function startApiProxy(cluster) {
  const key = await readFile(cluster.controlPlane.access.keyFile, "utf8");
  const proxy = await startProxy(cluster.server, { cert: cluster.ca, key });
  const settings = { server: proxy.url, token: cluster.controlPlane.access.operatorToken };
  return Object.assign(proxy, {
    kubeconfig: await cluster.controlPlane.writeKubeconfig(`proxy-${new URL(proxy.url).port}.kubeconfig`, settings),
  });
}
