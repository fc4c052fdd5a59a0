// A client whose writes stay in memory. Later reads and watches see them, so controllers behave as they would for real.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Client, type ListOptions, type Page, type WatchEvent, type WriteOptions } from "./client.ts";
import { ApiError } from "./errors.ts";
import {
  keyOf,
  qualifiedName,
  SERVICE_ACCOUNTS,
  timestamp,
  type DataObject,
  type KubeObject,
  type ObjectName,
  type Resource,
} from "./objects.ts";
import { matchesLabels, parseSelector } from "./selector.ts";
import type { Transport } from "./transport.ts";

export interface DryRunOptions {
  /** Changes a custom object as it is listed. */
  amend(object: KubeObject): KubeObject;
  /** Told of each create, update and delete, and not of patches. */
  onWrite(resource: Resource, before: KubeObject | undefined, after: KubeObject | undefined): void;
}

interface Watcher {
  resource: Resource;
  options: ListOptions;
  onEvent(event: WatchEvent<never>): void;
}

const idOf = (resource: Resource, name: ObjectName) => `${qualifiedName(resource)} ${keyOf(name)}`;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function mergePatched(value: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(value) ? value : {}));
  for (const [name, inner] of Object.entries(patch))
    if (inner === null) merged.delete(name);
    else if (inner !== undefined) merged.set(name, mergePatched(merged.get(name), inner));
  return Object.fromEntries(merged);
}

/** The only JSON patch that we send replaces a top-level field. */
const jsonPatched = (object: KubeObject, steps: { op: string; path: string; value: unknown }[]) => ({
  ...object,
  ...Object.fromEntries(steps.filter(({ op }) => op === "add").map(({ path, value }) => [path.slice(1), value])),
});

function isWatchedWith(
  { namespace, labelSelector = "", fieldSelector = "" }: ListOptions,
  object: DataObject,
): boolean {
  const [, field, operator, value] = /^(.+?)(!?=)(.*)$/.exec(fieldSelector) ?? [];
  const actual = field === "type" ? object.type : object.metadata.name;
  return (
    (!namespace || namespace === object.metadata.namespace) &&
    matchesLabels(parseSelector(labelSelector) ?? [], object.metadata.labels) &&
    (!field || (actual === value) === (operator === "="))
  );
}

export class DryRunClient extends Client {
  /** What has been written, and the custom objects as they were listed. A deleted object is undefined. */
  readonly #objects = new Map<string, KubeObject | undefined>();
  readonly #watchers = new Set<Watcher>();
  /** Above every version that a real API server gives. */
  #version = 2n ** 64n;

  constructor(
    transport: Transport,
    private readonly dryRun: DryRunOptions,
  ) {
    // Whatever is not taken care of below is refused before it leaves.
    super(transport, { mayWrite: () => false });
  }

  override async get<T extends KubeObject>(resource: Resource, name: ObjectName): Promise<T | undefined> {
    const id = idOf(resource, name);
    const live = this.#objects.has(id) ? undefined : await super.get<T>(resource, name);
    return this.#objects.has(id) ? (this.#objects.get(id) as T | undefined) : live;
  }

  override async *pages<T extends KubeObject>(resource: Resource, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    for await (const page of super.pages<T>(resource, options)) {
      const isKept = resource.group !== "" && !options.metadataOnly;
      const items = isKept ? page.items.map((object) => this.dryRun.amend(object) as T) : page.items;
      if (isKept) for (const object of items) this.#objects.set(idOf(resource, object.metadata), object);
      yield { ...page, items };
    }
  }

  /** Follows this client's own writes alone, so that the cluster is seen as it was when it was listed. */
  override async watch<T extends KubeObject>(
    resource: Resource,
    options: ListOptions & { signal: AbortSignal },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const watcher = { resource, options, onEvent };
    this.#watchers.add(watcher);
    await once(options.signal, "abort");
    this.#watchers.delete(watcher);
  }

  override async create<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    // The API server stores nothing for a token, and stores cannot be read without one.
    if (resource === SERVICE_ACCOUNTS && options.subresource === "token")
      return new Client(this.transport).create(resource, object, options);
    const { name, generateName = "" } = object.metadata as ObjectName & { generateName?: string };
    const uid = randomUUID();
    const made = {
      name: name || generateName + uid.slice(0, 5),
      uid,
      generation: 1,
      creationTimestamp: timestamp(Date.now()),
    };
    const next = { ...object, metadata: { ...object.metadata, ...made } };
    if (this.#objects.get(idOf(resource, next.metadata)))
      throw new ApiError(409, "AlreadyExists", "the object exists.");
    if (options.dryRun) return next;
    this.dryRun.onWrite(resource, undefined, next);
    return this.#keep(resource, next, "ADDED");
  }

  override replace<T extends KubeObject>(resource: Resource, object: T): Promise<T> {
    const before = this.#objects.get(idOf(resource, object.metadata));
    if (before && before.metadata.resourceVersion !== object.metadata.resourceVersion)
      return Promise.reject(new ApiError(409, "Conflict", "the object has changed."));
    const { generation } = object.metadata;
    const next = { ...object, metadata: { ...object.metadata, generation: generation && generation + 1 } };
    this.dryRun.onWrite(resource, before ?? object, next);
    return Promise.resolve(this.#keep(resource, next, "MODIFIED"));
  }

  override async patch<T extends KubeObject>(resource: Resource, name: ObjectName, patch: object): Promise<T> {
    const object = await this.get<T>(resource, name);
    if (!object) throw new ApiError(404, "NotFound", "the object is gone.");
    const next = Array.isArray(patch) ? jsonPatched(object, patch as never[]) : mergePatched(object, patch);
    return this.#keep(resource, next as T, "MODIFIED");
  }

  override async delete(resource: Resource, { metadata }: KubeObject): Promise<void> {
    const object = await this.get(resource, metadata);
    if (!object) return;
    this.dryRun.onWrite(resource, object, undefined);
    if (!object.metadata.finalizers?.length) return void this.#keep(resource, object, "DELETED");
    const deletionTimestamp = timestamp(Date.now());
    this.#keep(resource, { ...object, metadata: { ...object.metadata, deletionTimestamp } }, "MODIFIED");
  }

  #keep<T extends KubeObject>(resource: Resource, written: T, type: WatchEvent<T>["type"]): T {
    const object = { ...written, metadata: { ...written.metadata, resourceVersion: String(this.#version++) } };
    this.#objects.set(idOf(resource, object.metadata), type === "DELETED" ? undefined : object);
    for (const watcher of this.#watchers)
      if (qualifiedName(watcher.resource) === qualifiedName(resource) && isWatchedWith(watcher.options, object))
        watcher.onEvent({ type, object: object as never });
    return object;
  }
}
