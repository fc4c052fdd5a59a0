import { Agent, request } from "undici";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import type { KubeObject } from "../kube/objects.ts";

export interface Credentials {
  server: string;
  /** The PEM that signs the server's certificate. */
  ca: string;
  token: string;
}

export interface Reply {
  status: number;
  /** Parsed when it is JSON, else text. */
  body: unknown;
}

interface Served {
  apiVersion: string;
  name: string;
  kind: string;
  namespaced: boolean;
}

interface Discovery {
  items: {
    metadata: { name?: string };
    versions: {
      version: string;
      resources?: { resource: string; responseKind?: { kind: string }; scope: string }[];
    }[];
  }[];
}

/** A kind such as `Secret`, or with its version, as in `external-secrets.io/v1/ExternalSecret`. */
type Kind = string;

const DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/**
 * The sandbox's administrator: plain calls by kind and name. It shares no code with the operator's client, so a test
 * that looks through it does not inherit that client's faults. Cluster-scoped kinds ignore the namespace.
 */
export class Api {
  readonly #agent: Agent;
  #served: Served[] = [];

  constructor(readonly credentials: Credentials) {
    this.#agent = new Agent({
      connections: 32,
      // A handshake costs more than a request. The API server closes an idle connection after 90 s.
      keepAliveTimeout: 60_000,
      connect: { secureContext: createSecureContext({ ca: credentials.ca }) },
    });
  }

  /** Resolves for every status. */
  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Reply> {
    const { server, token } = this.credentials;
    const payload = body === undefined || typeof body === "string" ? (body ?? "") : JSON.stringify(body);
    const all = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      "user-agent": "sandbox",
      ...headers,
    };
    const reply = await request(server + path, { method, headers: all, body: payload, dispatcher: this.#agent });
    const isJson = reply.headers["content-type"]?.includes("json");
    return { status: reply.statusCode, body: await (isJson ? reply.body.json() : reply.body.text()) };
  }

  /** A forced server-side apply. */
  async apply(object: KubeObject, fieldManager = "sandbox"): Promise<KubeObject> {
    const path = `${await this.#collectionOf(object)}/${object.metadata.name}?force=true&fieldManager=${fieldManager}`;
    return this.#expect("PATCH", path, object, { "content-type": "application/apply-patch+yaml" });
  }

  async create(object: KubeObject): Promise<KubeObject> {
    return this.#expect("POST", await this.#collectionOf(object), object);
  }

  /** Undefined when there is no such object. */
  async get(kind: Kind, namespace: string, name: string): Promise<KubeObject | undefined> {
    return this.#expect<KubeObject>("GET", await this.path(kind, namespace, name)).catch(ignoreNotFound);
  }

  /** Without a namespace, lists all of them. */
  async list(kind: Kind, namespace = "", query: Record<string, string> = {}): Promise<KubeObject[]> {
    const path = `${await this.path(kind, namespace)}?${new URLSearchParams(query).toString()}`;
    return (await this.#expect<{ items: KubeObject[] }>("GET", path)).items;
  }

  /** Resolves as soon as a list with this query would have an item, and after four minutes at the latest. */
  async waitForAny(kind: Kind, query: Record<string, string>): Promise<void> {
    const { server, token } = this.credentials;
    // From version 0, a watch begins with an event for each object that exists.
    const watch = new URLSearchParams({ ...query, watch: "true", resourceVersion: "0", timeoutSeconds: "240" });
    const url = `${server}${await this.path(kind)}?${watch.toString()}`;
    const headers = { authorization: `Bearer ${token}` };
    const { statusCode, body } = await request(url, { headers, dispatcher: this.#agent });
    if (statusCode !== 200) throw new Refusal(statusCode, `GET ${url}: ${statusCode} ${await body.text()}`);
    await body[Symbol.asyncIterator]().next();
    body.destroy();
  }

  /** A JSON patch when given an array, else a merge patch. The name may end in `/status`. */
  async patch(
    kind: Kind,
    namespace: string,
    name: string,
    patch: object,
    fieldManager = "sandbox",
  ): Promise<KubeObject> {
    const type = `application/${Array.isArray(patch) ? "json" : "merge"}-patch+json`;
    const path = `${await this.path(kind, namespace, name)}?fieldManager=${fieldManager}`;
    return this.#expect("PATCH", path, patch, { "content-type": type });
  }

  /** @param options DeleteOptions, such as `{ propagationPolicy: "Orphan" }`. An absent object is no error. */
  async delete(kind: Kind, namespace: string, name: string, options: object = {}): Promise<void> {
    await this.#expect("DELETE", await this.path(kind, namespace, name), options).catch(ignoreNotFound);
  }

  /** Applies CRDs, and waits until their objects can be used. */
  async installCrds(crds: KubeObject[]): Promise<void> {
    await Promise.all(crds.map((crd) => this.apply(crd)));
    await this.waitForCrds(crds);
  }

  async waitForCrds(crds: KubeObject[]): Promise<void> {
    for (const crd of crds) {
      const { kind } = (crd as KubeObject & { spec: { names: Served } }).spec.names;
      // Discovery can name a kind before its path answers.
      for (let attempt = 0; attempt < 200 && !(await this.list(kind).catch(ignoreNotFound)); attempt++)
        await sleep(100);
      await this.list(kind);
    }
  }

  async path(kind: Kind, namespace = "", name = ""): Promise<string> {
    const { apiVersion, name: plural, namespaced } = await this.#find(kind);
    const root = apiVersion.includes("/") ? "/apis" : "/api";
    return [root, apiVersion, namespaced && namespace && `namespaces/${namespace}`, plural, name]
      .filter(Boolean)
      .join("/");
  }

  close(): void {
    void this.#agent.destroy();
  }

  #collectionOf({ apiVersion = "v1", kind = "", metadata }: KubeObject): Promise<string> {
    return this.path(`${apiVersion}/${kind}`, metadata.namespace ?? "default");
  }

  /** A new CRD takes a moment to be served, so an unknown kind is asked for again. */
  async #find(kind: Kind): Promise<Served> {
    const deadline = Date.now() + 20_000;
    for (let attempt = 0; Date.now() < deadline; attempt++) {
      const found = this.#served.find((each) => kind === each.kind || kind === `${each.apiVersion}/${each.kind}`);
      if (found) return found;
      if (attempt > 0) await sleep(100);
      this.#served = [...(await this.#discover("/api")), ...(await this.#discover("/apis"))];
    }
    throw new Error(`the API server does not serve ${kind}`);
  }

  async #discover(root: string): Promise<Served[]> {
    const { items } = await this.#expect<Discovery>("GET", root, undefined, { accept: DISCOVERY });
    return items.flatMap(({ metadata, versions }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map(({ resource, responseKind, scope }) => ({
          apiVersion: metadata.name ? `${metadata.name}/${version}` : version,
          name: resource,
          kind: responseKind?.kind ?? "",
          namespaced: scope === "Namespaced",
        })),
      ),
    );
  }

  async #expect<T>(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<T> {
    const reply = await this.request(method, path, body, headers);
    if (reply.status < 300) return reply.body as T;
    const message = typeof reply.body === "string" ? reply.body : (reply.body as { message: string }).message;
    throw new Refusal(reply.status, `${method} ${path}: ${reply.status} ${message}`);
  }
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}
