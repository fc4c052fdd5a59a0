// What all the stores with one service account token share: the SDK's login, its calls and the cached answers.
import { currentBudget, outsideBudget } from "../../../../budget/current.ts";
import { Problem } from "../../../../problem.ts";
import { WriteRefused, type Closable, type Connection } from "../../../../remote/connection.ts";
import type { Reply } from "../../../../remote/http.ts";
import { Service } from "../../../../remote/service.ts";
import { Turns } from "../onepassword/turns.ts";
import { SdkThread, type Login, type Outcome, type Relay } from "./thread.ts";

/** The limits are for an hour and for a day. */
const FIRST_PAUSE_MS = 15 * 60_000;
/** How long a refused login is remembered, so that many objects do not each repeat it. */
const REFUSAL_MS = 30_000;

export type Read = "VaultsList" | "ItemsList" | "ItemsGet" | "FilesRead" | "Resolve" | "EnvironmentsGetVariables";
export type Change = "ItemsCreate" | "ItemsPut" | "ItemsDelete";

/** In place of a result: 1Password has no such thing, or the item has changed since it was read. */
export const [ABSENT, OUTDATED] = [Symbol("absent"), Symbol("outdated")];

export interface CacheLimits {
  ttlMs: number;
  maxSize: number;
}

function meaningOf(name: string, { text, atLogin }: NonNullable<Outcome["failure"]>, last: Reply | undefined) {
  const status = last?.status ?? 0;
  if (status >= 500) return new Problem("Unreachable", `1Password failed at ${name} (${status}).`);
  if (status === 401 || (atLogin && (!last || status >= 400)))
    return new Problem("LoginFailed", "the service account token is malformed, expired or revoked. Issue a new one.");
  if (status === 403 || text.includes("right permissions")) {
    const right = /Create|Put|Delete/.test(name)
      ? "write access to the vault"
      : "read access to the vault or Environment";
    return new Problem("Denied", `1Password denied ${name}. The service account needs ${right}.`);
  }
  // The SDK would take a proxy's 404 page for 1Password's answer.
  if (!atLogin && (status < 400 || last?.body !== undefined)) {
    if (/(item|file) couldn't be found|resource not found|no (item|section) matched|field cannot be found/.test(text))
      return ABSENT;
    if (name === "ItemsPut" && /conflict|item version/i.test(text)) return OUTDATED;
    if (/(vault|environment) couldn't be found/.test(text))
      return new Problem("Denied", "the service account sees no such vault or Environment. Correct the store.");
    if (text.includes("more than one"))
      return new Problem("InvalidValue", "the key matches several fields. Name the section: ITEM/SECTION/FIELD.");
    if (name === "Resolve" && status < 400)
      return new Problem("InvalidSpec", "1Password cannot resolve the key. Write ITEM/[SECTION/]FIELD, or use IDs.");
  }
  return new Problem("InvalidReply", `1Password's SDK failed at ${name}. Check the entry's values, and any proxy.`);
}

export class Account implements Closable {
  /** By title. A vault is looked up once, as long as it keeps answering. */
  readonly vaultIds = new Map<string, string>();
  readonly turns = new Turns();
  readonly #thread: SdkThread;
  /** Reads that have not been sent yet. Their answer is as fresh as any, so others may join them. */
  readonly #queued = new Map<string, Promise<unknown>>();
  /** One for each setting of `cache`. In each, the answer that was used longest ago comes first. */
  readonly #caches = new Map<string, Map<string, { answer: unknown; until: number }>>();
  #refusal: { problem: Problem; until: number } | undefined;

  constructor(private readonly login: Login) {
    this.#thread = new SdkThread(login);
  }

  /** @param check throws for an answer of the wrong shape, which is then not kept. */
  read(connection: Connection, name: Read, args: unknown[], check: (answer: unknown) => unknown, limits?: CacheLimits) {
    const id = JSON.stringify([name, args]);
    const cache = limits && this.#cacheFor(limits);
    const cached = () => {
      const entry = cache?.get(id);
      cache?.delete(id);
      if (!entry || entry.until <= Date.now()) return undefined;
      cache?.set(id, entry);
      return entry;
    };
    const known = cached();
    if (known) return Promise.resolve(known.answer);
    const queueId = JSON.stringify([id, limits]);
    const reading =
      this.#queued.get(queueId) ??
      this.turns.take("call", async () => {
        this.#queued.delete(queueId);
        const meanwhile = cached();
        if (meanwhile) return meanwhile.answer;
        const answer = check(await this.#call(connection, name, args, true));
        if (!cache) return answer;
        cache.set(id, { answer, until: Date.now() + limits.ttlMs });
        for (const oldest of cache.keys()) if (cache.size > limits.maxSize) cache.delete(oldest);
        return answer;
      });
    this.#queued.set(queueId, reading);
    return reading;
  }

  async change(connection: Connection, name: Change, args: unknown[], itemId?: string): Promise<unknown> {
    if (connection.environment.readOnly) throw new WriteRefused(`${name} was not sent, since this run only reads.`);
    currentBudget()?.noteWrite();
    return this.turns.take("call", () => this.#call(connection, name, args, false).finally(() => this.forget(itemId)));
  }

  /** Drops the cached lists of items, and all that is cached of one item. */
  forget(itemId?: string): void {
    for (const cache of this.#caches.values())
      for (const id of cache.keys())
        if (id.startsWith('["ItemsList"') || (itemId && id.includes(itemId))) cache.delete(id);
  }

  #cacheFor({ ttlMs, maxSize }: CacheLimits) {
    const id = `${ttlMs} ${maxSize}`;
    const cache = this.#caches.get(id) ?? new Map<string, { answer: unknown; until: number }>();
    this.#caches.set(id, cache);
    return cache;
  }

  async #call(connection: Connection, name: string, args: unknown[], changesNothing: boolean): Promise<unknown> {
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.problem;
    const seen: { reply?: Reply; error?: unknown } = {};
    const relay: Relay = async ({ url, method, headers, body }) => {
      try {
        const { origin, pathname, search } = new URL(url);
        const identity = this.login.auth;
        const settings = {
          provider: "onepasswordSDK",
          title: "1Password",
          realm: "1Password",
          pauseMs: FIRST_PAUSE_MS,
        };
        // The SDK signs each request for one use, and a repeat would count against the limits.
        const once = { ...connection, retry: { maxRetries: 0 } };
        const service = new Service({ ...settings, url: origin, identity, logIn: "" }, once);
        const call = {
          name,
          method,
          path: pathname + search,
          headers,
          body: body && Buffer.from(body),
          changesNothing,
        };
        const reply = await service.send(call);
        Object.assign(seen, { reply, error: undefined });
        const pairs = Object.entries(reply.headers).map(([key, value]): [string, string] => [key, String(value)]);
        return { status: reply.status, headers: pairs, bytes: new Uint8Array(reply.bytes) };
      } catch (error) {
        seen.error = error;
        return undefined;
      }
    };
    // Not from `access`, which would take the identity for that namespace's own, and share no read.
    const namespace = currentBudget()?.namespace ?? "";
    const { result, failure } = await outsideBudget(() => this.#thread.run(namespace, { name, args }, relay));
    if (!failure) return result;
    if (seen.error instanceof Error) throw seen.error;
    const meaning = meaningOf(name, failure, seen.reply);
    if (!(meaning instanceof Problem)) return meaning;
    if (failure.atLogin && meaning.reason === "LoginFailed")
      this.#refusal = { problem: meaning, until: Date.now() + REFUSAL_MS };
    throw meaning;
  }

  close(): void {
    this.#thread.close();
    this.#caches.clear();
  }
}
