import http from "node:http";
import http2 from "node:http2";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { CredentialsError, unreachable } from "./errors.ts";
import type { Credentials, Identity } from "./identity.ts";
import { forwarding } from "./proxy.ts";
import { openSocket } from "./socket.ts";

export interface Request {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array | undefined;
  /** For the whole exchange. */
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Called at the last moment before the request leaves. It throws to hold the request back. */
  beforeSending?: (() => void) | undefined;
  /** Takes the body of a 200 reply piece by piece, in place of `Reply.body`. */
  onData?: (chunk: Buffer) => void;
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

interface Connection {
  session: http2.ClientHttp2Session;
  cert: string | undefined;
  streams: number;
  /** It has refused a stream, so it gets no more and is closed after its last. */
  retired?: boolean;
  goaway?: { code: number; lastStreamId: number };
}

/** A request that the server certainly did not process. It is safe to send again, whatever its method. */
class NotTaken extends Error {
  readonly code = "REFUSED_STREAM";
}

/** The two guarantees of RFC 9113, section 8.7. A stream without an id never left. */
function wasNotTaken({ id, rstCode }: http2.ClientHttp2Stream, { goaway }: Connection): boolean {
  if (id === undefined || (goaway && id > goaway.lastStreamId)) return true;
  // Node gives a GOAWAY's own code to every open stream, those that were taken included.
  const { NGHTTP2_REFUSED_STREAM: refused } = http2.constants;
  return rstCode === refused && goaway?.code !== refused;
}

/** The API server allows 100 streams on a connection. */
const STREAMS_PER_CONNECTION = 90;
/** A connection is dropped when a PING is still unanswered as the next falls due. */
const PING_MS = 10_000;
const WINDOW_BYTES = 1 << 20;
/** The pause before each repeat of a request that was not taken. */
const REPEAT_PAUSES_MS = [0, 0, 0, 10, 25, 50, 100, 250, 500, 1000];

/** Carries requests to one API server: over a few shared HTTP/2 connections, or HTTP/1.1 where it offers no more. */
export class Transport {
  readonly #connections = new Set<Connection>();
  #connecting: Promise<void> | undefined;
  #http1: http.Agent | undefined;
  #identity: Identity | undefined;
  #identifying: Promise<Identity> | undefined;

  constructor(
    readonly credentials: Credentials,
    private readonly pingMs = PING_MS,
  ) {}

  /** Whether a dead connection is noticed by PING. Without that, a watch has to be short. */
  get pings(): boolean {
    return this.#http1 === undefined;
  }

  async identity(): Promise<Identity> {
    if (this.#identity && Date.now() < this.#identity.expires) return this.#identity;
    this.#identifying ??= this.credentials.identify().finally(() => (this.#identifying = undefined));
    return (this.#identity = await this.#identifying);
  }

  /** Resolves with any reply, whatever its status. A 401 is tried once more if the credentials have since rotated. */
  async send(request: Request): Promise<Reply> {
    const identity = await this.identity();
    const reply = await this.#sendAs(identity, request);
    if (reply.status !== 401) return reply;
    if (this.#identity === identity) this.#identity = undefined;
    const renewed = await this.identity();
    return renewed.token === identity.token && renewed.cert === identity.cert ? reply : this.#sendAs(renewed, request);
  }

  close(): void {
    for (const { session } of this.#connections) session.destroy();
    this.#http1?.destroy();
  }

  async #sendAs(identity: Identity, request: Request): Promise<Reply> {
    const deadline = performance.now() + request.timeoutMs;
    for (let repeats = 0, { timeoutMs } = request; ; repeats++) {
      try {
        return await this.#sendOnce(identity, { ...request, timeoutMs });
      } catch (error) {
        if (!(error instanceof NotTaken)) throw error;
        const pauseMs = REPEAT_PAUSES_MS[repeats] ?? Infinity;
        timeoutMs = deadline - performance.now() - pauseMs;
        if (timeoutMs <= 0 || request.signal?.aborted) throw unreachable(this.credentials.server, error);
        await sleep(pauseMs);
      }
    }
  }

  async #sendOnce(identity: Identity, request: Request): Promise<Reply> {
    const { server, proxy, headers: fixed } = this.credentials;
    const forward = forwarding(server, proxy);
    const failed = (error: unknown) =>
      Promise.reject(
        error instanceof CredentialsError || error instanceof NotTaken ? error : unreachable(server, error),
      );
    const connection = await this.#reserve(identity).catch(failed);
    try {
      request.beforeSending?.();
      const headers = { "user-agent": "sealwright", ...fixed, ...forward?.headers, ...request.headers };
      if (identity.token) Object.assign(headers, { authorization: `Bearer ${identity.token}` });
      const path = (forward?.pathPrefix ?? "") + server.pathname.replace(/\/$/, "") + request.path;
      return await this.#exchange(connection, { ...request, path, headers }).catch(failed);
    } finally {
      // An idle connection must not keep a short command alive.
      if (connection && --connection.streams === 0) {
        connection.session.unref();
        if (connection.retired) connection.session.close();
      }
    }
  }

  #exchange(connection: Connection | undefined, request: Request): Promise<Reply> {
    const { method, path, headers, body, signal, timeoutMs, onData } = request;
    return new Promise((resolve, reject) => {
      if (connection?.session.closed || connection?.session.destroyed) throw new NotTaken();
      const { protocol, hostname, port, host } = this.credentials.server;
      const outgoing = connection
        ? connection.session.request({ ...headers, ":method": method, ":path": path }, { endStream: !body, signal })
        : http.request({
            agent: this.#http1,
            hostname,
            port: port || (protocol === "https:" ? 443 : 80),
            method,
            path,
            headers: { ...headers, host },
            signal,
          });
      const fail = (error: Error) => {
        clearTimeout(deadline);
        outgoing.destroy();
        reject(error);
      };
      const deadline = setTimeout(() => fail(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })), timeoutMs);
      const read = (status: number, replyHeaders: http.IncomingHttpHeaders, incoming: Readable) => {
        const chunks: Buffer[] = [];
        incoming.on("data", onData && status === 200 ? onData : (chunk: Buffer) => chunks.push(chunk));
        incoming.on("end", () => {
          // A stream also ends when its connection is torn down, with the body cut short.
          if (connection?.session.destroyed) {
            fail(new Error("closed"));
            return;
          }
          clearTimeout(deadline);
          resolve({ status, headers: replyHeaders, body: Buffer.concat(chunks) });
        });
      };
      if (outgoing instanceof http.ClientRequest) {
        outgoing.on("error", fail);
        outgoing.on("response", (reply) => read(reply.statusCode ?? 0, reply.headers, reply.on("error", fail)));
      } else {
        let isAnswered = false;
        const broke = (error: Error) => {
          const isRepeatable = connection && !isAnswered && !signal?.aborted && wasNotTaken(outgoing, connection);
          if (isRepeatable) connection.retired = true;
          fail(isRepeatable ? new NotTaken() : error);
        };
        outgoing.on("error", broke);
        outgoing.on("response", (reply) => {
          isAnswered = true;
          read(reply[":status"] ?? 0, reply, outgoing);
        });
        outgoing.on("close", () => {
          if (!isAnswered || !outgoing.readableEnded) broke(new Error("closed"));
        });
      }
      if (body || !connection) outgoing.end(body);
    });
  }

  /** Takes one stream of a connection. Resolves with nothing when the server speaks only HTTP/1.1. */
  async #reserve(identity: Identity): Promise<Connection | undefined> {
    while (!this.#http1) {
      for (const connection of this.#connections) {
        const { session, cert, streams, retired } = connection;
        // A rotated client certificate needs a new handshake.
        if (cert !== identity.cert) session.close();
        if (retired || session.closed || session.destroyed || streams >= STREAMS_PER_CONNECTION) continue;
        if (connection.streams++ === 0) session.ref();
        return connection;
      }
      await (this.#connecting ??= this.#connect(identity).finally(() => (this.#connecting = undefined)));
    }
    return undefined;
  }

  async #connect(identity: Identity): Promise<void> {
    const { socket, http2: multiplexed } = await openSocket(this.credentials, identity, ["h2", "http/1.1"]);
    if (!multiplexed) {
      socket.destroy();
      this.#http1 = this.#http1Agent();
      return;
    }
    const session = http2.connect(this.credentials.server.origin, {
      createConnection: () => socket,
      settings: { initialWindowSize: WINDOW_BYTES },
      maxSessionMemory: 256,
    });
    const connection: Connection = { session, cert: identity.cert, streams: 0 };
    let answered = true;
    const pinger = setInterval(() => {
      if (!answered || session.destroyed) {
        session.destroy(Object.assign(new Error("no answer to PING"), { code: "ETIMEDOUT" }));
        socket.destroy();
        return;
      }
      answered = false;
      session.ping((error) => (answered = !error));
    }, this.pingMs).unref();
    session.on("connect", () => session.setLocalWindowSize(4 * WINDOW_BYTES));
    session.on("goaway", (code: number, lastStreamId: number) => (connection.goaway = { code, lastStreamId }));
    // Each open stream reports the error to its own caller.
    session.on("error", () => undefined);
    session.on("close", () => {
      clearInterval(pinger);
      this.#connections.delete(connection);
    });
    this.#connections.add(connection);
  }

  #http1Agent(): http.Agent {
    const agent = new http.Agent({ keepAlive: true });
    agent.createConnection = (_options, done) => {
      const connected = done as (error: unknown, socket?: unknown) => void;
      this.identity()
        .then((identity) => openSocket(this.credentials, identity, ["http/1.1"]))
        .then(({ socket }) => connected(null, socket), connected);
      return undefined;
    };
    return agent;
  }
}
