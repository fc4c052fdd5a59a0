// A client for a store's REST API. It logs in, keeps to rate limits, checks the shape of replies and words failures.
import * as z from "zod";
import { transiently } from "../budget/current.ts";
import { Problem } from "../problem.ts";
import { parseServer } from "./address.ts";
import { RequestRefused, type Access, type Connection, type Environment } from "./connection.ts";
import { onlyReads, Server, withRetries, type Reply, type Request, type Tls } from "./http.ts";
import { Identity, type Token } from "./identity.ts";
import { retryPlan } from "./retry.ts";

type Fields = Record<string, string | undefined>;

export interface Call {
  /** For metrics and messages, such as "GetSecret". */
  name: string;
  /** By default POST if there is a body, and else GET. */
  method?: string | undefined;
  /** Encoded already. It follows the path of the service's URL. */
  path?: string;
  query?: Fields;
  headers?: Record<string, string>;
  json?: unknown;
  form?: Fields;
  body?: string | Buffer | undefined;
  /** The right that the identity needs for it, such as "the role roles/secretmanager.viewer". */
  needs?: string;
  /** For a call other than a GET that only reads. It may then be repeated, and sent by a read-only run. */
  changesNothing?: boolean;
}

export interface LoginCall extends Call {
  /** For a metadata server, which gives out the operator's own identity. It is reached with no proxy and no address guard. */
  asOperator?: boolean;
  /** For a server other than the service's own. */
  tls?: Tls;
  /** What to check when the login is refused. */
  cure?: string;
}

/** Sends one request of a login, with no token, and returns its reply's JSON. */
export type Exchange = <Result>(url: string, call: LoginCall, shape: z.ZodType<Result>) => Promise<Result>;

export interface ServiceSettings {
  /** The provider's or generator's name, for metrics. */
  provider: string;
  /** The service's name, for messages. */
  title: string;
  url: string;
  tls?: Tls;
  /** Whatever tells these credentials from others. Stores for which it is equal share one login and one pause. */
  identity: unknown;
  /** Where the identity is known, if that is not `url`. A token is never shared between two realms. */
  realm?: string;
  /** A fixed token, or the way to get one. */
  logIn: string | ((exchange: Exchange) => Promise<Token>);
  /** The headers that prove the identity. By default, the token as a bearer. */
  authorize?: (token: string, request: Request) => Record<string, string>;
  /** For a service that says so in another way than with 429. */
  isThrottled?(reply: Reply): boolean;
  /** The first pause after throttling, if the service names none. */
  pauseMs?: number;
  /** Words a failure that is particular to the service. It may match the reply's text, and must not quote it. */
  explain?(reply: Reply, call: Call): Problem | undefined;
}

/** The part of a store's connection that a Service uses. */
export interface ServiceConnection extends Pick<Connection, "retry"> {
  access: Pick<Access, "trusted"> & { operatorIdentity(): unknown };
  environment: Pick<Environment, "share" | "measure" | "allowedServers" | "timeoutMs" | "readOnly">;
}

export const succeeded = ({ status }: Reply): boolean => status >= 200 && status < 300;

/** A token from OAuth's usual reply. */
export const tokenFor = (value: string, seconds: number | undefined): Token => ({
  value,
  expires: seconds ? Date.now() + seconds * 1000 : undefined,
});

const encoded = (fields: Fields = {}) =>
  Object.entries(fields)
    .flatMap(([name, value]) => (value === undefined ? [] : new URLSearchParams([[name, value]]).toString()))
    .join("&")
    .replaceAll("+", "%20");

function requestOf({ method, path = "", query, headers, json, form, changesNothing, ...call }: Call): Request {
  const body = json === undefined ? (form ? encoded(form) : call.body) : JSON.stringify(json);
  const type = json === undefined ? form && "application/x-www-form-urlencoded" : "application/json";
  return {
    method: method ?? (body === undefined ? "GET" : "POST"),
    path: [path, encoded(query)].join(path.includes("?") ? "&" : "?").replace(/[?&]$/, ""),
    headers: {
      accept: "application/json",
      "user-agent": "sealwright",
      ...(type && { "content-type": type }),
      ...headers,
    },
    body,
    changesNothing,
  };
}

export class Service {
  readonly #identity: Identity;

  constructor(
    private readonly settings: ServiceSettings,
    private readonly connection: ServiceConnection,
  ) {
    const { provider, title, url, realm = url, identity, tls = {} } = settings;
    const { access, environment } = connection;
    // A server that the store may not use is refused at once, even if no request follows.
    this.#server(url, tls, access.trusted);
    const id = ["identity", provider, access.trusted, realm, identity, tls.ca, tls.insecure];
    this.#identity = environment.share(id, () => new Identity(title));
  }

  /** The reply's JSON. Any status but a success is a failure. */
  async ask<Result>(call: Call, shape: z.ZodType<Result>): Promise<Result> {
    const reply = await this.send(call);
    // A proxy's page must not pass for the empty answer to a write.
    const isPage = reply.body === undefined && reply.bytes.length > 0;
    return this.parse(call, reply, isPage ? z.never() : shape);
  }

  /** The same, but nothing if `isAbsent` knows the reply for the service's own answer that there is no such thing. */
  async lookUp<Result>(call: Call, shape: z.ZodType<Result>, isAbsent: (reply: Reply) => boolean) {
    const reply = await this.send(call);
    return isAbsent(reply) ? undefined : this.parse(call, reply, shape);
  }

  /** @param next the fields of the call that change for the next page, or nothing after the last. */
  async *pages<Page>(
    call: Call,
    shape: z.ZodType<Page>,
    next: (page: Page, reply: Reply) => Partial<Call> | undefined,
  ): AsyncGenerator<Page> {
    for (let change: Partial<Call> | undefined = {}; change;) {
      const current: Call = { ...call, ...change };
      const reply = await transiently(() => this.send(current));
      const page = this.parse(current, reply, shape);
      change = next(page, reply);
      yield page;
    }
  }

  /** The reply, whatever its status, unless the service is throttling. */
  async send(call: Call): Promise<Reply> {
    const { url, tls = {}, logIn, authorize = bearer } = this.settings;
    const server = this.#server(url, tls, this.connection.access.trusted);
    const sendWith = async (token: Promise<Token>) => {
      const request = requestOf(call);
      Object.assign(request.headers, authorize((await token).value, request));
      return this.#send(server, call.name, request);
    };
    const token = this.token();
    const reply = await sendWith(token);
    if (reply.status !== 401 || typeof logIn === "string") return reply;
    this.#identity.forget(token);
    return sendWith(this.token());
  }

  /** The identity's shared token. */
  token(): Promise<Token> {
    return this.#identity.token(() => this.newToken());
  }

  /** A token that nobody else holds, with its whole life ahead, for a generator. */
  newToken(): Promise<Token> {
    const { logIn } = this.settings;
    return typeof logIn === "string" ? Promise.resolve({ value: logIn }) : logIn(this.#exchange);
  }

  /** Throws unless the reply is a success of this shape. A reply with no JSON is given to `shape` as undefined. */
  parse<Result>(call: Call, reply: Reply, shape: z.ZodType<Result>): Result {
    if (!succeeded(reply)) throw this.failure(call, reply);
    const parsed = shape.safeParse(reply.body && JSON.parse(reply.body));
    if (parsed.success) return parsed.data;
    const cause = `the answer to ${call.name} is not one that ${this.settings.title} gives`;
    throw new Problem("InvalidReply", `${cause}. Check the URL, and any proxy.`);
  }

  failure(call: Call, reply: Reply): Problem {
    const { title } = this.settings;
    const { status } = reply;
    const known = this.settings.explain?.(reply, call);
    if (known) return known;
    if (status === 401)
      return new Problem("LoginFailed", `${title} refused the credentials (401). They are wrong, expired or revoked.`);
    if (status === 403) {
      const cure = call.needs ? `The identity needs ${call.needs}` : "Check the identity's rights";
      return new Problem("Denied", `${title} denied ${call.name} (403). ${cure}.`);
    }
    if (status >= 500) return new Problem("Unreachable", `${title} failed at ${call.name} (${status}).`);
    const Failure = status >= 400 ? RequestRefused : Problem;
    return new Failure("InvalidReply", `${title} answered ${call.name} with ${status}. Check the store and the key.`);
  }

  readonly #exchange: Exchange = async (url, call, shape) => {
    const { access } = this.connection;
    if (call.asOperator) access.operatorIdentity();
    const { origin, pathname, search } = parseServer(url);
    const isOwn = origin === new URL(this.settings.url).origin;
    const tls = call.asOperator ? { proxy: null } : (call.tls ?? (isOwn ? this.settings.tls : undefined) ?? {});
    const path = call.path ? pathname.replace(/\/$/, "") + call.path : pathname + search;
    const server = this.#server(origin, tls, call.asOperator ?? access.trusted);
    const reply = await this.#send(server, call.name, requestOf({ ...call, path, changesNothing: true }));
    if (reply.status < 400 || reply.status >= 500) return this.parse(call, reply, shape);
    const cure = call.cure ?? "Check the credentials";
    throw (
      this.settings.explain?.(reply, call) ??
      new Problem("LoginFailed", `${origin} refused the login at ${call.name} (${reply.status}). ${cure}.`)
    );
  };

  #server(url: string, tls: Tls & { proxy?: null }, trusted: boolean): Server {
    const { environment } = this.connection;
    const id = ["server", url, trusted, tls.ca, tls.cert, tls.key, tls.insecure, tls.proxy === null];
    return environment.share(id, () => new Server(url, tls, { access: { trusted }, environment }));
  }

  #send(server: Server, name: string, request: Request): Promise<Reply> {
    const { environment, retry } = this.connection;
    const { provider, pauseMs } = this.settings;
    const once = async () => {
      this.#identity.checkPause();
      const reply = await environment.measure(provider, name, () => server.send(request));
      if (reply.status === 429 || this.settings.isThrottled?.(reply))
        throw this.#identity.pause(String(reply.headers["retry-after"] ?? ""), pauseMs);
      this.#identity.resume();
      return reply;
    };
    return onlyReads(request) ? withRetries(once, true, retryPlan(retry, 2)) : once();
  }
}

const bearer = (token: string): Record<string, string> => (token ? { authorization: `Bearer ${token}` } : {});
