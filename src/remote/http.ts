import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { currentBudget, pace } from "../budget/current.ts";
import { parseJson, type Json } from "../formats/json.ts";
import { Problem } from "../problem.ts";
import { checkTenantServer, guardedLookup, parseServer } from "./address.ts";
import { WriteRefused, type Access, type Closable, type Environment } from "./connection.ts";
import { MAX_REPLY_MIB, networkProblem } from "./network.ts";
import type { RetryPlan } from "./retry.ts";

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
  /** Lets a request other than a GET, such as a login or an access review, be sent in a read-only environment. */
  changesNothing?: boolean | undefined;
}

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** For decisions only: a server's words never reach a message. */
  body: Json | undefined;
}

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

  constructor(server: string, tls: Tls, { access, environment }: ServerLimits) {
    this.url = parseServer(server);
    if (!access.trusted) checkTenantServer(this.url, environment.allowedServers);
    this.#timeoutMs = environment.timeoutMs;
    this.#readOnly = environment.readOnly ?? false;
    // As in Go, a bundle may list an intermediate CA without its root.
    const connect = {
      ...tls,
      allowPartialTrustChain: true,
      timeout: this.#timeoutMs,
      ...(!access.trusted && { lookup: guardedLookup() }),
    };
    this.#pool = new Pool(this.url.origin, { connect, maxResponseSize: MAX_REPLY_MIB << 20 });
  }

  async send(request: Request): Promise<Reply> {
    if (this.#readOnly && request.method !== "GET" && !request.changesNothing) {
      throw new WriteRefused(`a ${request.method} was not sent to ${this.url.origin}, since this run only reads.`);
    }
    await pace();
    const budget = currentBudget();
    if (request.method !== "GET") budget?.noteWrite();
    // A write is not abandoned in flight, since its reply says what it did. Nor is any request after one.
    const stoppable = budget?.hasWritten ? undefined : budget;
    const late = new AbortController();
    // The time that we wait for memory is not the server's fault.
    const timer: NodeJS.Timeout = setTimeout(
      () => (stoppable?.needsMemory ? timer.refresh() : late.abort()),
      this.#timeoutMs,
    );
    const onChunk = async (bytes: number) => {
      budget?.count(bytes);
      if (!stoppable?.mustPause) return;
      const { needsMemory } = stoppable;
      await stoppable.pause();
      if (needsMemory) timer.refresh();
    };
    try {
      return await this.#follow(
        request,
        stoppable ? AbortSignal.any([late.signal, stoppable.signal]) : late.signal,
        onChunk,
      );
    } catch (error) {
      stoppable?.check();
      if (error instanceof Problem) throw error;
      if (!late.signal.aborted) throw networkProblem(this.url.origin, error);
      throw new Problem("Unreachable", `${this.url.origin} did not answer within ${this.#timeoutMs / 1000} s.`);
    } finally {
      clearTimeout(timer);
    }
  }

  async #follow(request: Request, signal: AbortSignal, onChunk: (bytes: number) => Promise<void>): Promise<Reply> {
    const { method, headers, body, path: first } = request;
    let path = this.url.pathname.replace(/\/$/, "") + first;
    for (let hop = 0; ; hop++) {
      const reply = await this.#pool.request({ method, path, headers, body, signal });
      const chunks: Buffer[] = [];
      for await (const chunk of reply.body as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        await onChunk(chunk.length);
      }
      const { location } = reply.headers;
      if (![301, 302, 307, 308].includes(reply.statusCode) || typeof location !== "string") {
        return { status: reply.statusCode, headers: reply.headers, body: parseJson(Buffer.concat(chunks)) };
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
