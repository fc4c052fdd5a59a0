import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { originOf } from "../converge/errors.ts";
import type { HttpReply, HttpRequest } from "../converge/runtime.ts";
import { GrowingBuffer } from "../formats/growing-buffer.ts";
import type { Log } from "../kube/log.ts";
import { Problem } from "../problem.ts";
import type { Address, Options } from "./flags.ts";

export type Handler = (request: HttpRequest & { authorization?: string | undefined }) => HttpReply | Promise<HttpReply>;

/** By method and path, such as `GET /healthz`. */
export type Routes = Map<string, Handler>;

/** A certificate and its key, as PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

/** Above the largest object that the API server stores. */
const BODY_LIMIT = 2 * 1024 * 1024;
/** For all requests together, so that many slow callers cannot use up the memory. */
const BUFFER_LIMIT = 16 * BODY_LIMIT;

export async function listen(
  address: Address,
  routes: Routes,
  options: Options,
  log: Log,
  tls?: Certificate,
): Promise<Server> {
  let buffered = 0;

  async function answer(request: IncomingMessage): Promise<HttpReply> {
    const [path = ""] = (request.url ?? "").split("?");
    const handler = routes.get(`${request.method === "HEAD" ? "GET" : (request.method ?? "")} ${path}`);
    if (!handler) {
      const known = [...routes.keys()].some((route) => route.endsWith(` ${path}`));
      return known ? { status: 405, body: "method not allowed\n" } : { status: 404, body: "not found\n" };
    }
    const body = new GrowingBuffer();
    let [size, held] = [0, 0];
    try {
      // What passes a limit is still read and dropped, so that the caller gets the reply and not a reset.
      for await (const chunk of request as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > BODY_LIMIT || buffered > BUFFER_LIMIT) continue;
        body.append(chunk);
        buffered += body.capacity - held;
        held = body.capacity;
      }
      if (size > BODY_LIMIT) return { status: 413, body: "the body is larger than 2 MiB\n" };
      if (body.length < size) return { status: 429, body: "too many requests\n" };
      const { authorization } = request.headers;
      return await handler({ body: body.bytes(), from: request.socket.remoteAddress ?? "", authorization });
    } catch (error) {
      if (request.complete) log.error({ path, origin: originOf(error) }, "internal error");
      return { status: 500, body: "internal error\n" };
    } finally {
      buffered -= held;
    }
  }

  const timeouts = { requestTimeout: options.readTimeout, headersTimeout: Math.min(options.readTimeout, 10_000) };
  const respond: RequestListener = (request, response) => {
    response.setTimeout(options.writeTimeout);
    void answer(request).then(({ status, contentType = "text/plain; charset=utf-8", body }) => {
      response
        .writeHead(status, { "content-type": contentType, ...(status === 429 && { "retry-after": "1" }) })
        .end(body);
    });
  };
  const server = tls ? createTlsServer({ ...timeouts, ...tls }, respond) : createServer(timeouts, respond);
  await once(server.listen(address), "listening").catch((error: unknown) => {
    const { code = "unknown error" } = error as NodeJS.ErrnoException;
    throw new Problem(
      "CannotListen",
      `cannot listen on ${address.host ?? ""}:${address.port} (${code}). Choose another address.`,
    );
  });
  return server;
}
