import { currentBudget, outsideBudget } from "../../../../budget/current.ts";
import { dig, textOf, type Json } from "../../../../formats/json.ts";
import type { Closable, Connection } from "../../../../remote/connection.ts";
import { encodePath, Server, withRetries, type Reply, type Tls } from "../../../../remote/http.ts";
import { retryPlan, type RetryPlan } from "../../../../remote/retry.ts";
import { clientPair, loginFor, type Login } from "./login.ts";
import { failure, loginFailure, says, succeeded } from "./replies.ts";
import type { VaultConfig } from "./schema.ts";

/** How long a refused login is remembered. Vault locks a user out after a few, so many objects must share each one. */
const REFUSAL_MS = 2000;
/** A token this young is not suspected of being revoked unless Vault says so. */
const TRUSTED_MS = 30_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Token {
  readonly value: string;
  readonly since: number;
  /** The lifetime that it was given at first. */
  readonly lifetimeMs: number;
  readonly renewable: boolean;
  /** Whether Vault revokes it after a number of requests. */
  readonly limited: boolean;
  expires: number;
}

export interface Call {
  /** For metrics. */
  name: string;
  method: "GET" | "POST" | "DELETE";
  path: string;
  query?: URLSearchParams | undefined;
  body?: string | undefined;
  /** A login or a renewal, which a read-only run may make. */
  changesNothing?: true;
}

/** One identity's login to one Vault. Its token is never revoked: that would end the leases of dynamic secrets. */
export class Session implements Closable {
  #token: Promise<Token> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;
  /** Vault's state after our last write. A standby that has not reached it answers 412. */
  #index: string | undefined;

  constructor(
    readonly server: Server,
    readonly config: VaultConfig,
    readonly tls: Tls,
    private login: Login,
    private readonly environment: Connection["environment"],
    private readonly retry: RetryPlan,
  ) {}

  /** Stores with one identity share a session, and the one that made it may be gone. */
  use(login: Login): this {
    this.login = login;
    return this;
  }

  async send(call: Call): Promise<Reply> {
    return (await this.#sendWith(call, (shared) => Promise.resolve(shared))).reply;
  }

  /**
   * Sends a request that may make a lease, which ends with its token at `expires`. A token with a limited number of
   * uses is not shared, since other requests would use it up.
   */
  lease(call: Call): Promise<{ reply: Reply; expires: number }> {
    // Vault issues many credentials in answer to a GET.
    currentBudget()?.noteWrite();
    return this.#sendWith(call, async (shared) => (shared.limited ? this.#logInApart() : shared));
  }

  /** A login that nothing else uses. A fixed token is all that there is, so it is shared. */
  async tokenForLease(): Promise<{ token: Token; isFixed: boolean }> {
    currentBudget()?.noteWrite();
    await this.#authenticate();
    // For a fixed token this only looks up its end, which a renewal elsewhere may have moved.
    return { token: await this.#logInApart(), isFixed: "token" in this.login };
  }

  sendAs(token: string, call: Call): Promise<Reply> {
    return this.#send(call, token, this.config.namespace);
  }

  #logInApart(): Promise<Token> {
    return this.#logIn().catch((error: unknown) => {
      // The next attempt then goes through the shared login, which remembers a refusal.
      this.#token = undefined;
      throw error;
    });
  }

  async #sendWith(call: Call, choose: (shared: Token) => Promise<Token>): Promise<{ reply: Reply; expires: number }> {
    const held = this.#authenticate();
    let token = await choose(await held);
    let reply = await this.#send(call, token.value, this.config.namespace);
    if (reply.status === 403 && !("token" in this.login) && (await this.#isRevoked(token, reply))) {
      if (this.#token === held) this.#token = undefined;
      token = await choose(await this.#authenticate());
      reply = await this.#send(call, token.value, this.config.namespace);
    }
    return { reply, expires: token.expires };
  }

  async validate(): Promise<void> {
    const reply = await this.send(LOOKUP);
    // A login has proved the credentials already, and its token need not have the default policy.
    if (!succeeded(reply) && ("token" in this.login || reply.status !== 403)) throw failure(reply, "read", LOOKUP.path);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.server.close();
  }

  #send(
    { name, method, path, query, body, changesNothing }: Call,
    token: string,
    wanted: string | undefined,
  ): Promise<Reply> {
    const namespace = path.startsWith("auth/token/") && path.endsWith("-self") ? this.#authNamespace : wanted;
    const { headers: custom, readYourWrites, forwardInconsistent } = this.config;
    const headers = {
      ...custom,
      "x-vault-request": "true",
      ...(token && { "x-vault-token": token }),
      ...(namespace && { "x-vault-namespace": namespace }),
      // Vault refuses to forward unless it is configured to, so that is asked for only when both are set.
      ...(readYourWrites && forwardInconsistent && { "x-vault-inconsistent": "forward-active-node" }),
    };
    const request = {
      method,
      path: `/v1/${encodePath(path)}${query?.size ? `?${query.toString()}` : ""}`,
      headers,
      body,
      changesNothing,
    };
    const remembersState = readYourWrites === true || forwardInconsistent === true;
    const send = async () => {
      const indexed = { ...request, headers: { ...headers, ...(this.#index && { "x-vault-index": this.#index }) } };
      const reply = await this.environment.measure("vault", name, () => this.server.send(indexed));
      const index = reply.headers["x-vault-index"];
      if (remembersState && typeof index === "string") this.#index = index;
      return reply;
    };
    return withRetries(send, method === "GET", this.retry);
  }

  get #authNamespace(): string | undefined {
    return this.config.auth?.namespace ?? this.config.namespace;
  }

  async #isRevoked(token: Token, denial: Reply): Promise<boolean> {
    if (says(denial, /invalid token/) || Date.now() >= token.expires) return true;
    if (Date.now() - token.since < TRUSTED_MS) return false;
    return (await this.#send(LOOKUP, token.value, undefined)).status === 403;
  }

  #authenticate(): Promise<Token> {
    if (this.#token) return this.#token;
    clearTimeout(this.#timer);
    this.#token = outsideBudget(() => this.#logIn()).then((token) => {
      this.#schedule(token, token.renewable);
      return token;
    });
    this.#token.catch(() => this.#later(REFUSAL_MS, () => (this.#token = undefined)));
    return this.#token;
  }

  async #logIn(): Promise<Token> {
    const { login } = this;
    const since = Date.now();
    const tokenOf = (value: string, seconds: Json | undefined, renewable: Json | undefined, limited = false) => {
      const lifetimeMs = Number(seconds ?? 0) * 1000 || Infinity;
      return { value, since, lifetimeMs, renewable: renewable === "true", limited, expires: since + lifetimeMs };
    };
    if ("token" in login) {
      const reply = await this.#send(LOOKUP, login.token, undefined);
      if (reply.status >= 500) throw failure(reply, "read", LOOKUP.path);
      return tokenOf(login.token, dig(reply.body, "data", "ttl"), dig(reply.body, "data", "renewable"));
    }
    const body = JSON.stringify(await login.body());
    const call: Call = { name: "Login", method: "POST", path: login.path, body, changesNothing: true };
    const reply = await this.#send(call, "", this.#authNamespace);
    const auth = dig(reply.body, "auth");
    const value = textOf(dig(auth, "client_token"));
    if (!succeeded(reply) || !value) throw loginFailure(reply, login.path);
    return tokenOf(value, dig(auth, "lease_duration"), dig(auth, "renewable"), Number(dig(auth, "num_uses")) > 0);
  }

  /** With a third of its time left, a token is renewed, or dropped so that the next request logs in. */
  #schedule(token: Token, renewable: boolean): void {
    if (token.expires === Infinity) return;
    this.#later(Math.max(((token.expires - Date.now()) * 2) / 3, 100), () => {
      if (renewable) void outsideBudget(() => this.#renew(token));
      else this.#token = undefined;
    });
  }

  async #renew(token: Token): Promise<void> {
    const held = this.#token;
    const asked = Date.now();
    const reply = await this.#send(RENEW, token.value, undefined).catch(() => undefined);
    if (this.#token !== held) return;
    const grantedMs = Number(dig(reply?.body, "auth", "lease_duration") ?? 0) * 1000;
    if (grantedMs > 0) token.expires = asked + grantedMs;
    // Much less time than at first means that the token has reached its maximum age.
    this.#schedule(token, grantedMs > token.lifetimeMs / 2);
  }

  #later(delayMs: number, action: () => void): void {
    clearTimeout(this.#timer);
    if (!this.#closed) this.#timer = setTimeout(action, Math.min(delayMs, MAX_TIMER_MS)).unref();
  }
}

const LOOKUP: Call = { name: "LookupSelf", method: "GET", path: "auth/token/lookup-self" };
const RENEW: Call = {
  name: "RenewSelf",
  method: "POST",
  path: "auth/token/renew-self",
  body: "{}",
  changesNothing: true,
};

export async function openSession(config: VaultConfig, connection: Connection): Promise<Session> {
  const { access, environment } = connection;
  const login = await loginFor(config, connection);
  const { certSecretRef, keySecretRef } = config.tls ?? {};
  const pair = "tls" in login ? login.tls : certSecretRef && (await clientPair(access, certSecretRef, keySecretRef));
  const tls = { ca: await access.certificates(config), ...pair };
  const retry = retryPlan(connection.retry, 2);
  const identity = [
    "vault",
    [access.trusted, config.server, config.namespace, config.auth?.namespace, config.headers, retry],
    [config.readYourWrites, config.forwardInconsistent],
    "token" in login ? login.token : [login.path, login.identity],
    ...[tls.ca, tls.cert, tls.key],
  ];
  const make = () => new Session(new Server(config.server, tls, connection), config, tls, login, environment, retry);
  return environment.share(identity, make).use(login);
}
