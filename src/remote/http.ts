import { setTimeout as sleep } from "node:timers/promises";
import { Pool, type Dispatcher } from "undici";
import { currentBudget, pace } from "../budget/current.ts";
import { parseJson, type Json } from "../formats/json.ts";
import { describeProxy, forwarding } from "../kube/proxy.ts";
import { Problem } from "../problem.ts";
import { checkTenantServer, parseServer } from "./address.ts";
import { WriteRefused, type Access, type Closable, type Environment } from "./connection.ts";
import { Exchange, type OnChunk, type WholeReply } from "./exchange.ts";
import { forwardingFault, MAX_REPLY_MIB, networkProblem, ProxyProblem } from "./network.ts";
import type { RetryPlan } from "./retry.ts";
import { routeTo, type RouteSettings, type StoreRoute } from "./route.ts";

const MAX_REDIRECTS = 3;

export interface Tls {
  ca?: Buffer | undefined;
  cert?: Buffer | undefined;
  key?: Buffer | undefined;
  /** The name that the server's certificate must have, if not the URL's. */
  serverName?: string | undefined;
  insecure?: boolean | undefined;
}

export interface Request {
  method: string;
  /** Encoded already, with its query. */
  path: string;
  headers: Record<string, string>;
  body?: string | Buffer | undefined;
  /** Whether a read-only run may send it, as it may a login or an access review. By default, only a GET is sent. */
  changesNothing?: boolean | undefined;
}

export interface Reply extends WholeReply {
  /** For decisions only: a server's words never reach a message. */
  body: Json | undefined;
}

/** A server has not finished its reply in time. */
class Silence extends Error {}

export const onlyReads = ({ method, changesNothing }: Request): boolean => changesNothing ?? method === "GET";

interface ServerLimits {
  access: Pick<Access, "trusted">;
  environment: Pick<Environment, "timeoutMs" | "allowedServers" | "readOnly">;
}

/** Connections to one server, with limits on where they go and what they bring back. */
export class Server implements Closable {
  readonly url: URL;
  readonly #pool: Pool;
  readonly #timeoutMs: number;
  readonly #readOnly: boolean;
  readonly #makeRoute: () => StoreRoute;
  #madeRoute: StoreRoute | undefined;

  constructor(
    server: string,
    settings: Tls & Pick<RouteSettings, "proxy">,
    { access: { trusted }, environment }: ServerLimits,
  ) {
    const { allowedServers, timeoutMs, readOnly = false } = environment;
    this.url = parseServer(server);
    if (!trusted) checkTenantServer(this.url, allowedServers);
    if (!trusted && settings.proxy) checkTenantServer(settings.proxy, allowedServers);
    this.#timeoutMs = timeoutMs;
    this.#readOnly = readOnly;
    this.#makeRoute = () => routeTo(this.url, settings, { trusted, allowedServers, timeoutMs });
    this.#pool = new Pool(this.url.origin, {
      maxResponseSize: MAX_REPLY_MIB << 20,
      connect: (_options, done) => {
        this.#route.connect().then(
          (socket) => done(null, socket),
          (error: unknown) => done(error as Error, null),
        );
      },
    });
  }

  /** Made at the first request, so that a faulty proxy variable is reported as that request's failure. */
  get #route(): StoreRoute {
    return (this.#madeRoute ??= this.#makeRoute());
  }

  async send(request: Request): Promise<Reply> {
    if (this.#readOnly && !onlyReads(request)) {
      throw new WriteRefused(`a ${request.method} was not sent to ${this.url.origin}, since this run only reads.`);
    }
    // undici would give up the connection as a tunnel, which nothing would close.
    if (request.method === "CONNECT") throw new Problem("InvalidSpec", "the method CONNECT cannot be used.");
    await pace();
    const budget = currentBudget();
    if (request.method !== "GET" || !onlyReads(request)) budget?.noteWrite();
    // A write is not abandoned in flight, since its reply says what it did. Nor is any request after one.
    const stoppable = budget?.hasWritten ? undefined : budget;
    let exchange: Exchange | undefined;
    // The time that we wait for memory is not the server's fault.
    const timer: NodeJS.Timeout = setTimeout(() => {
      if (stoppable?.needsMemory) timer.refresh();
      else exchange?.abort(new Silence());
    }, this.#timeoutMs);
    const onChunk: OnChunk = (bytes) => {
      budget?.count(bytes);
      return stoppable?.needsMemory ? stoppable.pause().then(() => void timer.refresh()) : undefined;
    };
    const stopListening = stoppable?.onStop((failure) => exchange?.abort(failure));
    try {
      const { status, headers, bytes } = await this.#follow(request, (options) => {
        stoppable?.check();
        this.#pool.dispatch(options, (exchange = new Exchange(onChunk)));
        return exchange.reply;
      });
      // Parsing counts as the reconcile's CPU time.
      if (stoppable?.mustPause) await stoppable.pause();
      return { status, headers, body: parseJson(bytes), bytes };
    } catch (error) {
      stoppable?.check();
      if (error instanceof Problem) throw error;
      if (!(error instanceof Silence)) throw networkProblem(this.url.origin, error);
      const silence = `${this.url.origin} did not answer within ${this.#timeoutMs / 1000} s`;
      const { proxy } = this.#route;
      throw proxy
        ? new ProxyProblem(`${silence}, through ${describeProxy(proxy)}`)
        : new Problem("Unreachable", `${silence}.`);
    } finally {
      clearTimeout(timer);
      stopListening?.();
    }
  }

  async #follow(
    request: Request,
    exchange: (options: Dispatcher.DispatchOptions) => Promise<WholeReply>,
  ): Promise<WholeReply> {
    const { method, body, path: first } = request;
    const forward = forwarding(this.url, this.#route.proxy);
    const headers = { ...request.headers, ...forward?.headers };
    // A proxy takes its destination from the path, which the guard has judged. Some would prefer a store's own Host header.
    if (forward)
      for (const name of Object.keys(headers)) if (/^host$/i.test(name)) Reflect.deleteProperty(headers, name);
    let path = this.url.pathname.replace(/\/$/, "") + first;
    for (let hop = 0; ; hop++) {
      // The slash keeps a path from becoming part of the host.
      const target = forward ? `${forward.pathPrefix}/${path.replace(/^\//, "")}` : path;
      const reply = await exchange({ method, path: target, headers, body });
      const fault = forward && forwardingFault(forward.proxy, this.url, reply.status, reply.headers["content-type"]);
      if (fault) throw fault;
      const { location } = reply.headers;
      if (![301, 302, 307, 308].includes(reply.status) || typeof location !== "string") return reply;
      const next = new URL(location, this.url.origin + path);
      if (next.origin !== this.url.origin || hop === MAX_REDIRECTS) {
        const cause = "redirects to another server, or without end, and credentials are not sent on";
        throw new Problem("Redirected", `${this.url.origin} ${cause}. Name the active server in the store.`);
      }
      path = next.pathname + next.search;
    }
  }

  close(): void {
    this.#pool.close().catch(() => undefined);
  }
}

/** Repeats a request that failed for a passing cause. A write may have happened, so it is repeated only after a 412. */
export async function withRetries(send: () => Promise<Reply>, isRead: boolean, plan: RetryPlan): Promise<Reply> {
  const { retries, pauseMs, isStated } = plan;
  for (let left = retries; left > 0; left--) {
    try {
      const reply = await send();
      if (reply.status !== 412 && !(isRead && (reply.status >= 500 || reply.status === 429))) return reply;
    } catch (error) {
      // Waiting for a silent server three times over is left to those who ask for it.
      if (!(isRead && isStated && error instanceof Problem && error.reason === "Unreachable")) throw error;
    }
    await sleep(pauseMs, undefined, { signal: currentBudget()?.signal });
  }
  return send();
}

/** Encodes a path so that no server, proxy or URL parser can take it for another. */
export function encodePath(path: string): string {
  const segments = path.split("/");
  if (segments.some((segment) => /^\.{0,2}$|[\p{Cc}\p{Cs}]/u.test(segment))) {
    throw new Problem("InvalidSpec", `the path has an empty, "." or ".." part, or a control character.`);
  }
  return segments.map(encodeURIComponent).join("/");
}
