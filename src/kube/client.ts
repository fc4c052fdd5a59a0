import { StringDecoder } from "node:string_decoder";
import { pause } from "./backoff.ts";
import { loadCredentials } from "./credentials.ts";
import { ApiError, describeAttempt, hasStatus, refusal, type Attempt } from "./errors.ts";
import type { ConnectionOptions } from "./identity.ts";
import type { KubeObject, ObjectName, Resource } from "./objects.ts";
import { Transport, type Reply, type Request } from "./transport.ts";

export interface ListOptions {
  /** Absent for all namespaces. */
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  /** Objects come with their metadata and nothing else. */
  metadataOnly?: boolean | undefined;
}

export interface WriteOptions {
  subresource?: string;
  dryRun?: boolean;
  fieldManager?: string | undefined;
  /** The reply holds the metadata and nothing else. */
  metadataOnly?: boolean;
}

export interface Page<T> {
  items: T[];
  resourceVersion: string;
}

export interface WatchEvent<T> {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: T;
}

export interface ClientOptions {
  timeoutMs?: number;
  /** Asked just before each write leaves. A replica that is not the leader answers false. */
  mayWrite?: () => boolean;
}

type Query = Record<string, string | number | undefined>;
type Call = Partial<Request> & { method: string; query?: Query };

export const FIELD_MANAGER = "sealwright";
export const METADATA_MANAGER = "sealwright-metadata";

const TIMEOUT_MS = 30_000;
const THROTTLED_ATTEMPTS = 5;
/**
 * Pages are sized by bytes, so that a list of large objects takes no more memory than one of small objects. They grow
 * with a long list, because for each page the API server counts all the objects that are left.
 */
const PAGE = { first: 20, least: 5, most: 4000, bytes: 512 * 1024, bytesPerListed: 200, mostBytes: 16 * 1024 * 1024 };
const partial = (kind: string) => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

/** Connects as kubectl would. */
export async function connect(options: ConnectionOptions & ClientOptions = {}, env = process.env): Promise<Client> {
  return new Client(new Transport(await loadCredentials(options, env)), options);
}

/** The verbs of the Kubernetes API. Every failure is an ApiError or a CredentialsError. */
export class Client {
  constructor(
    readonly transport: Transport,
    private readonly options: ClientOptions = {},
  ) {}

  /** Resolves with nothing when there is no such object. */
  async get<T extends KubeObject>(resource: Resource, { namespace, name }: ObjectName): Promise<T | undefined> {
    if (!isPathSegment(name)) return undefined;
    try {
      return await this.#json<T>({ verb: "get", resource, namespace, name }, { method: "GET" });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(resource: Resource, options: ListOptions = {}): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(resource, options)) items.push(...page.items);
    return items;
  }

  async *pages<T extends KubeObject>(resource: Resource, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    const { namespace, labelSelector, fieldSelector, metadataOnly } = options;
    const attempt = { verb: "list", resource, namespace };
    const headers = metadataOnly ? { accept: partial("PartialObjectMetadataList") } : undefined;
    let [limit, listed] = [PAGE.first, 0];
    let next: string | undefined;
    for (;;) {
      const query = { labelSelector, fieldSelector, limit, continue: next };
      const body = await this.#readUpTo(limit > PAGE.least ? PAGE.mostBytes : Infinity, attempt, {
        method: "GET",
        headers,
        query,
      });
      // Large objects have followed small ones.
      if (!body) {
        limit = PAGE.least;
        continue;
      }
      const list = decode(attempt, body) as {
        items: T[] | null;
        metadata: { resourceVersion: string; continue?: string };
      };
      const items = list.items ?? [];
      listed += items.length;
      const bytes = Math.max(PAGE.bytes, listed * PAGE.bytesPerListed);
      const fitting = Math.floor((bytes * items.length) / body.length);
      limit = Math.max(PAGE.least, Math.min(PAGE.most, limit * 4, fitting));
      next = list.metadata.continue;
      yield { items, resourceVersion: list.metadata.resourceVersion };
      if (!next) return;
    }
  }

  /** Follows changes after a resourceVersion until the server ends the watch. Rejects with 410 if that is too old. */
  async watch<T extends KubeObject>(
    resource: Resource,
    options: ListOptions & { resourceVersion: string; signal: AbortSignal },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, resourceVersion, signal } = options;
    const attempt = { verb: "watch", resource, namespace };
    const timeoutSeconds = this.transport.pings ? 300 + Math.floor(Math.random() * 120) : 20;
    const decoder = new StringDecoder();
    const broken = new AbortController();
    const abort = () => broken.abort();
    let unfinished = "";
    let failure: Error | undefined;
    const onData = (chunk: Buffer) => {
      const lines = decoder.write(chunk).split("\n");
      lines[0] = unfinished + (lines[0] ?? "");
      unfinished = lines.pop() ?? "";
      try {
        for (const line of failure ? [] : lines.filter(Boolean)) {
          const event = decode(attempt, line) as WatchEvent<T> | { type: "ERROR"; object: { code: number } };
          if (event.type === "ERROR")
            throw refusal(attempt, event.object.code, Buffer.from(JSON.stringify(event.object)));
          onEvent(event);
        }
      } catch (error) {
        failure = error as Error;
        abort();
      }
    };
    signal.addEventListener("abort", abort);
    try {
      await this.#send(attempt, {
        method: "GET",
        headers: metadataOnly ? { accept: partial("PartialObjectMetadata") } : undefined,
        query: { watch: 1, allowWatchBookmarks: "true", resourceVersion, timeoutSeconds, labelSelector, fieldSelector },
        timeoutMs: (timeoutSeconds + 8) * 1000,
        signal: broken.signal,
        onData,
      });
    } catch (error) {
      failure ??= error as Error;
    } finally {
      signal.removeEventListener("abort", abort);
    }
    if (failure) throw failure;
  }

  /** With a subresource, such as a ServiceAccount's `token`, the object's name says whose. */
  create<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    const { namespace, name } = object.metadata;
    const target = options.subresource ? { namespace, name } : { namespace };
    return this.#write({ verb: "create", resource, ...target }, "POST", object, options);
  }

  /** Fails with 409 unless the object's resourceVersion is the current one. */
  replace<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    const { namespace, name } = object.metadata;
    return this.#write({ verb: "update", resource, namespace, name }, "PUT", object, options);
  }

  /** An array is sent as a JSON patch, and anything else as a merge patch. */
  patch<T extends KubeObject>(
    resource: Resource,
    { namespace, name }: ObjectName,
    patch: object,
    options: WriteOptions = {},
  ): Promise<T> {
    const type = Array.isArray(patch) ? "application/json-patch+json" : "application/merge-patch+json";
    return this.#write({ verb: "patch", resource, namespace, name }, "PATCH", patch, options, type);
  }

  /** Deletes exactly this version of this object, and fails with 409 for any other. One that is gone is no error. */
  async delete(resource: Resource, { metadata }: KubeObject): Promise<void> {
    const { namespace, name, uid, resourceVersion } = metadata;
    const body = JSON.stringify({ preconditions: { uid, resourceVersion } });
    const headers = { "content-type": "application/json" };
    try {
      await this.#send({ verb: "delete", resource, namespace, name }, { method: "DELETE", headers, body });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  /** Any other call, such as discovery or a Service's proxy. Resolves with the reply, whatever its status. */
  async request(request: Partial<Request> & { method: string; path: string }): Promise<Reply> {
    const timeoutMs = request.timeoutMs ?? this.options.timeoutMs ?? TIMEOUT_MS;
    const beforeSending = request.method === "GET" ? undefined : this.#checkMayWrite;
    for (let attempt = 1; ; attempt++) {
      const reply = await this.transport.send({ ...request, timeoutMs, beforeSending });
      const retryAfter = Number(reply.headers["retry-after"]);
      // Only 429 promises that nothing was done. A read may also be repeated after a 5xx that asks for it.
      const again = reply.status === 429 || (reply.status >= 500 && request.method === "GET" && retryAfter > 0);
      if (!again || attempt === THROTTLED_ATTEMPTS) return reply;
      await pause(Math.min(retryAfter >= 0 ? retryAfter : 1, 60) * 1000 + Math.random() * 100, request.signal);
    }
  }

  close(): void {
    this.transport.close();
  }

  readonly #checkMayWrite = (): void => {
    if (this.options.mayWrite?.() === false) throw new ApiError(0, "NotLeader", "this replica is not the leader");
  };

  #write<T>(
    attempt: Attempt,
    method: string,
    body: object,
    options: WriteOptions,
    type = "application/json",
  ): Promise<T> {
    const query = { fieldManager: options.fieldManager ?? FIELD_MANAGER, dryRun: options.dryRun ? "All" : undefined };
    const headers = { "content-type": type, ...(options.metadataOnly && { accept: partial("PartialObjectMetadata") }) };
    const call = { method, query, headers, body: JSON.stringify(body) };
    return this.#json({ ...attempt, subresource: options.subresource }, call);
  }

  async #json<T>(attempt: Attempt, call: Call): Promise<T> {
    return decode(attempt, await this.#send(attempt, call)) as T;
  }

  /** Resolves with nothing if the reply is longer. */
  async #readUpTo(bytes: number, attempt: Attempt, call: Call): Promise<Buffer | undefined> {
    const tooLong = new AbortController();
    const chunks: Buffer[] = [];
    let left = bytes;
    const onData = (chunk: Buffer) => {
      left -= chunk.length;
      if (left < 0) tooLong.abort();
      else chunks.push(chunk);
    };
    await this.#send(attempt, { ...call, onData, signal: tooLong.signal }).catch((error: unknown) => {
      if (left >= 0) throw error;
    });
    return left < 0 ? undefined : Buffer.concat(chunks);
  }

  async #send(attempt: Attempt, { query = {}, ...call }: Call): Promise<Buffer> {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      value ? `${name}=${encodeURIComponent(value)}` : [],
    );
    const { status, body } = await this.request({
      ...call,
      path: pathOf(attempt) + (pairs.length ? `?${pairs.join("&")}` : ""),
    });
    if (status < 200 || status > 299) throw refusal(attempt, status, body);
    return body;
  }
}

const isPathSegment = (name: string): boolean => !/^\.{0,2}$|[/%]/.test(name);

function pathOf(attempt: Attempt): string {
  const { resource, namespace, name, subresource } = attempt;
  const scope = resource.namespaced && namespace ? ["namespaces", namespace] : [];
  const segments = [...scope, resource.plural, name, subresource].filter((segment) => segment !== undefined);
  if (!segments.every(isPathSegment))
    throw new ApiError(400, "BadRequest", `could not ${describeAttempt(attempt)}: the name is not valid.`);
  const root = resource.group ? `/apis/${resource.group}` : "/api";
  return `${root}/${resource.version}/${segments.map(encodeURIComponent).join("/")}`;
}

function decode(attempt: Attempt, body: Buffer | string): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new ApiError(
      0,
      "BadReply",
      `could not ${describeAttempt(attempt)}: the reply was not JSON, or was cut short.`,
    );
  }
}
