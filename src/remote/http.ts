import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { currentBudget, hold, pace } from "../budget/current.ts";
import { parseJson, type Json } from "../formats/json.ts";
import { Problem } from "../problem.ts";
import { checkTenantServer, guardedLookup, parseServer } from "./address.ts";
import type { Access, Closable, Environment } from "./connection.ts";
import { MAX_REPLY_MIB, networkProblem } from "./network.ts";

const MAX_REDIRECTS = 3;

export interface Tls {
  ca?: Buffer | undefined;
  cert?: Buffer | undefined;
  key?: Buffer | undefined;
}

export interface Request {
  method: string;
  /** Encoded already, with its query. */
  path: string;
  headers: Record<string, string>;
  body?: string | undefined;
}

export interface Reply {
  status: number;
  /** For decisions only: a server's words never reach a message. */
  body: Json | undefined;
}

interface ServerLimits {
  access: Pick<Access, "trusted">;
  environment: Pick<Environment, "timeoutMs" | "allowedServers">;
}

/** Connections to one server, with limits on where they go and what they bring back. */
export class Server implements Closable {
  readonly url: URL;
  readonly #pool: Pool;
  readonly #timeoutMs: number;

  constructor(server: string, tls: Tls, { access, environment }: ServerLimits) {
    this.url = parseServer(server);
    if (!access.trusted) checkTenantServer(this.url, environment.allowedServers);
    this.#timeoutMs = environment.timeoutMs;
    const connect = { ...tls, timeout: this.#timeoutMs, ...(!access.trusted && { lookup: guardedLookup() }) };
    this.#pool = new Pool(this.url.origin, { connect, maxResponseSize: MAX_REPLY_MIB << 20 });
  }

  async send(request: Request): Promise<Reply> {
    await pace();
    const budget = currentBudget();
    const deadline = AbortSignal.timeout(this.#timeoutMs);
    // A write is not abandoned in flight, since its reply says what it did.
    if (request.method !== "GET") budget?.noteWrite();
    const signal = budget && request.method === "GET" ? AbortSignal.any([deadline, budget.signal]) : deadline;
    return this.#follow(request, signal).catch((error: unknown) => {
      budget?.check();
      if (error instanceof Problem) throw error;
      if (!deadline.aborted) throw networkProblem(this.url.origin, error);
      throw new Problem("Unreachable", `${this.url.origin} did not answer within ${this.#timeoutMs / 1000} s.`);
    });
  }

  async #follow({ method, headers, body, path: first }: Request, signal: AbortSignal): Promise<Reply> {
    let path = this.url.pathname.replace(/\/$/, "") + first;
    for (let hop = 0; ; hop++) {
      const reply = await this.#pool.request({ method, path, headers, body, signal });
      const chunks: Buffer[] = [];
      for await (const chunk of reply.body as AsyncIterable<Buffer>) {
        hold(chunk.length);
        chunks.push(chunk);
        if (method === "GET") await pace();
      }
      const { location } = reply.headers;
      if (![301, 302, 307, 308].includes(reply.statusCode) || typeof location !== "string") {
        return { status: reply.statusCode, body: parseJson(Buffer.concat(chunks)) };
      }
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

/** Repeats a request that failed for a passing cause. */
export async function withRetries(send: () => Promise<Reply>, retries: number, pauseMs: number): Promise<Reply> {
  for (let left = retries; left > 0; left--) {
    try {
      const reply = await send();
      if (reply.status < 500 && reply.status !== 429 && reply.status !== 412) return reply;
    } catch (error) {
      if (!(error instanceof Problem && error.reason === "Unreachable")) throw error;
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
