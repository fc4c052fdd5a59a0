import type { Client, ListOptions } from "./client.ts";
import { Follower, type Change, type FollowerState } from "./follower.ts";
import type { Log } from "./log.ts";
import { keyOf, qualifiedName, type KubeObject, type ObjectName, type Resource } from "./objects.ts";
import { matchesLabels, parseSelector } from "./selector.ts";

export interface CacheOptions<T> extends Omit<ListOptions, "namespace"> {
  /** Absent for all namespaces. */
  namespaces?: readonly string[] | undefined;
  /** What is kept of each object. By default, all but `managedFields`. */
  slim?: (object: T) => T;
  /** Says nothing when the right to watch is missing, because the caller has another way. */
  optional?: boolean;
  /** Whether the resource's CRD is known to be missing. The caller must call `retryNow` when that changes. */
  lacksCrd?: () => boolean;
  /** Sees each object whole, before `slim`. */
  inspect?: (object: T) => void;
}

function withoutManagedFields<T extends KubeObject>(object: T): T {
  const { managedFields, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** A copy in memory of the objects of one resource, kept current by watches. It can be behind the API server. */
export class Cache<T extends KubeObject = KubeObject> {
  readonly #followers = new Map<string, Follower<T>>();
  readonly #listeners: ((change: Change<T>) => void)[] = [];
  readonly #selects: (object: T) => boolean;

  constructor(
    client: Client,
    readonly resource: Resource,
    log: Log,
    options: CacheOptions<T> = {},
  ) {
    const { namespaces, slim: keep = withoutManagedFields, inspect, ...rest } = options;
    const slim = (object: T) => {
      inspect?.(object);
      return keep(object);
    };
    const selector = parseSelector(options.labelSelector ?? "") ?? [];
    const notify = (change: Change<T>) => {
      // A change is announced only once, so one listener's fault must not keep it from the others.
      for (const listener of this.#listeners) {
        try {
          listener(change);
        } catch (error) {
          log.warn(
            { resource: qualifiedName(resource), object: change.key },
            `internal error (${(error as Error).name})`,
          );
        }
      }
    };
    this.#selects = (object) => matchesLabels(selector, object.metadata.labels);
    for (const namespace of (resource.namespaced && namespaces) || [""])
      this.#followers.set(namespace, new Follower(client, resource, log, { ...rest, namespace, slim }, notify));
  }

  /** Resolves once each list has succeeded, or has shown the resource to be absent or forbidden. */
  async start(): Promise<void> {
    await Promise.all([...this.#followers.values()].map((follower) => follower.start()));
  }

  stop(): void {
    for (const follower of this.#followers.values()) follower.stop();
  }

  /** Cuts short the pause before the next attempt, as when a missing CRD has just been installed. */
  retryNow(): void {
    for (const follower of this.#followers.values()) follower.retryNow();
  }

  onChange(listener: (change: Change<T>) => void): void {
    this.#listeners.push(listener);
  }

  get(name: ObjectName): T | undefined {
    return this.#followerOf(name.namespace)?.objects.get(keyOf(name));
  }

  *values(namespace?: string): Generator<T> {
    if (namespace) yield* this.#followerOf(namespace)?.byNamespace.get(namespace)?.values() ?? [];
    else for (const { objects } of this.#followers.values()) yield* objects.values();
  }

  /** Only in state `synced` does an object's absence from the cache say anything. */
  stateOf(namespace?: string): FollowerState | "unwatched" {
    return this.#followerOf(namespace)?.state ?? "unwatched";
  }

  /** Why the namespace cannot be watched, while that is so. */
  failureOf(namespace?: string): Error | undefined {
    return this.#followerOf(namespace)?.failure;
  }

  get failing(): boolean {
    return [...this.#followers.values()].some((follower) => follower.failing);
  }

  get stalled(): boolean {
    return [...this.#followers.values()].some((follower) => follower.stalled);
  }

  /** Takes in the reply to a write of ours, so that the next read sees it even if the watch has yet to. */
  observe(object: T): void {
    if (this.#selects(object)) this.#followerOf(object.metadata.namespace)?.observe(object);
  }

  #followerOf(namespace = ""): Follower<T> | undefined {
    return this.#followers.get("") ?? this.#followers.get(namespace);
  }
}
