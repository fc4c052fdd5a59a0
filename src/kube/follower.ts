import { backoff, pause } from "./backoff.ts";
import type { Client, ListOptions, WatchEvent } from "./client.ts";
import { ApiError, CredentialsError, hasStatus } from "./errors.ts";
import type { Log } from "./log.ts";
import { keyOf, parseKey, qualifiedName, type KubeObject, type Resource } from "./objects.ts";

/** `absent` means that the API server does not serve the resource: its CRD is not installed. */
export type FollowerState = "starting" | "synced" | "absent" | "forbidden";

export interface Change<T> {
  key: string;
  /** Absent when the object is gone. */
  next: T | undefined;
  previous: T | undefined;
  /** The object was found by the first list, and did not change while we watched. */
  initial: boolean;
}

const RETRY_CAP_MS = 10_000;
/** Whoever watches the CRD calls `retryNow` when it arrives, so this is only in case that watch breaks. */
const NO_CRD_RETRY_MS = 60_000;
/** Longer than any watch, list or pause can last. Failed attempts count as progress: an outage is not a stall. */
const STALL_MS = 15 * 60_000;

const versionOf = (object: KubeObject | undefined): bigint => BigInt(object?.metadata.resourceVersion ?? 0);

/** Lists and then watches one resource in one namespace, or in all, for as long as it runs. */
export class Follower<T extends KubeObject> {
  readonly objects = new Map<string, T>();
  /** The same objects, by namespace and key. */
  readonly byNamespace = new Map<string, Map<string, T>>();
  state: FollowerState = "starting";
  failure: Error | undefined;
  /** Where the watch resumes. Absent when a new list is needed. */
  #version: string | undefined;
  #writtenWhileListing: Set<string> | undefined;
  #lastProgress = Date.now();
  #failures = 0;
  #pausing = new AbortController();
  readonly #running = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly resource: Resource,
    private readonly log: Log,
    private readonly options: ListOptions & { slim: (object: T) => T; optional?: boolean; lacksCrd?: () => boolean },
    private readonly notify: (change: Change<T>) => void,
  ) {}

  start(): Promise<void> {
    return new Promise((settled) => void this.#run(settled));
  }

  stop(): void {
    this.#running.abort();
    this.#pausing.abort();
  }

  retryNow(): void {
    this.#failures = 0;
    this.#pausing.abort();
  }

  /** Whether it is out of step for a reason that someone should mend. */
  get failing(): boolean {
    return !!this.failure && this.state !== "absent" && !(this.options.optional && this.state === "forbidden");
  }

  get stalled(): boolean {
    return !this.#stopped() && Date.now() - this.#lastProgress > STALL_MS;
  }

  observe(object: T): void {
    const key = keyOf(object.metadata);
    // Once the watch has passed this version, the object may since have been deleted.
    if (versionOf(object) <= BigInt(this.#version ?? 0) || versionOf(object) <= versionOf(this.objects.get(key)))
      return;
    this.#writtenWhileListing?.add(key);
    this.#set(key, this.options.slim(object), false);
  }

  #stopped(): boolean {
    return this.#running.signal.aborted;
  }

  async #run(settled: () => void): Promise<void> {
    while (!this.#stopped()) {
      const began = (this.#lastProgress = Date.now());
      try {
        const resourceVersion = (this.#version ??= await this.#list());
        settled();
        if (this.#stopped()) break;
        const options = { ...this.options, resourceVersion, signal: this.#running.signal };
        await this.client.watch<T>(this.resource, options, (event) => this.#apply(event));
      } catch (error) {
        if (this.#stopped()) break;
        this.#fail(error);
        if (this.state !== "starting") settled();
      }
      if (Date.now() - began > RETRY_CAP_MS) this.#failures = 0;
      this.#pausing = new AbortController();
      const isAwaited = this.state === "absent" && this.options.lacksCrd?.();
      const ms = isAwaited ? NO_CRD_RETRY_MS : backoff(++this.#failures, RETRY_CAP_MS);
      if (!this.#stopped()) await pause(ms, this.#pausing.signal);
    }
    settled();
  }

  #fail(error: unknown): void {
    const resource = qualifiedName(this.resource);
    const known = error instanceof ApiError || error instanceof CredentialsError;
    const failure = known ? error : new Error(`internal error (${(error as Error).name})`);
    const repeated = failure.message === this.failure?.message;
    // After anything but a lost connection or throttling, events may have been missed.
    if (!hasStatus(error, 0, 429)) this.#version = undefined;
    if (hasStatus(error, 410)) return;
    this.failure = failure;
    if (hasStatus(error, 404)) {
      if (!repeated) this.log.debug({ resource }, "waiting for the CRD to be installed");
      this.state = "absent";
      for (const key of [...this.objects.keys()]) this.#set(key, undefined, false);
      return;
    }
    if (hasStatus(error, 403)) this.state = "forbidden";
    const quiet = repeated || (this.options.optional && this.state === "forbidden");
    this.log[quiet ? "debug" : "warn"]({ resource }, failure.message);
  }

  /** Nothing changes until the whole list has arrived: half a list would look like deletions. */
  async #list(): Promise<string> {
    const listed = new Map<string, T>();
    const written = (this.#writtenWhileListing = new Set());
    let version = "";
    try {
      for await (const page of this.client.pages<T>(this.resource, this.options)) {
        for (const object of page.items) listed.set(keyOf(object.metadata), this.options.slim(object));
        version = page.resourceVersion;
        this.#lastProgress = Date.now();
      }
    } finally {
      this.#writtenWhileListing = undefined;
    }
    const initial = this.state === "starting";
    const changes: Change<T>[] = [];
    for (const key of new Set([...listed.keys(), ...this.objects.keys()])) {
      const [next, previous] = [listed.get(key), this.objects.get(key)];
      if (versionOf(next) === versionOf(previous) || (written.has(key) && versionOf(previous) > BigInt(version)))
        continue;
      this.#store(key, next);
      changes.push({ key, next, previous, initial });
    }
    this.state = "synced";
    this.failure = undefined;
    changes.forEach(this.notify);
    return version;
  }

  #apply({ type, object }: WatchEvent<T>): void {
    this.#version = object.metadata.resourceVersion;
    this.#lastProgress = Date.now();
    this.failure = undefined;
    if (type === "BOOKMARK") return;
    const key = keyOf(object.metadata);
    const held = versionOf(this.objects.get(key));
    if (type === "DELETED" ? versionOf(object) < held : versionOf(object) <= held) return;
    this.#set(key, type === "DELETED" ? undefined : this.options.slim(object), false);
  }

  #set(key: string, next: T | undefined, initial: boolean): void {
    const previous = this.objects.get(key);
    this.#store(key, next);
    if (next ?? previous) this.notify({ key, next, previous, initial });
  }

  #store(key: string, next: T | undefined): void {
    const { namespace } = parseKey(key);
    const neighbours = this.byNamespace.get(namespace) ?? new Map<string, T>();
    for (const objects of [this.objects, neighbours]) {
      if (next) objects.set(key, next);
      else objects.delete(key);
    }
    if (neighbours.size > 0) this.byNamespace.set(namespace, neighbours);
    else this.byNamespace.delete(namespace);
  }
}
