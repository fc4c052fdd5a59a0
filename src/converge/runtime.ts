import type { Registry } from "prom-client";
import type { Cache, CacheOptions } from "../kube/cache.ts";
import type { Client } from "../kube/client.ts";
import type { Events } from "../kube/events.ts";
import type { Log } from "../kube/log.ts";
import type { KubeObject, Resource } from "../kube/objects.ts";
import type { Controller, ControllerOptions, QueueingOptions } from "./controller.ts";
import type { Guard } from "./guard.ts";
import type { InstallKey } from "./install-key.ts";
import type { KeyBackup } from "./key-backup.ts";
import type { Preview } from "./preview.ts";
import type { References } from "./references.ts";
import type { Reconciler } from "./serve.ts";
import type { StatusWriter, WithStatus } from "./status.ts";
import type { Topics } from "./topics.ts";
import type { Writer } from "./writer.ts";

export interface HttpRequest {
  body: Buffer;
  /** The caller's address. */
  from: string;
}

export interface HttpReply {
  status: number;
  contentType?: string;
  body?: string;
}

export interface WatchOptions<T> extends CacheOptions<T> {
  /** Applies `--label-selector`, by which several installs split these objects between them. */
  sharded?: boolean;
}

/** What the operator gives to a feature. */
export interface Runtime {
  /** Its writes fail unless this replica is the leader. Read users' Secrets through `references`, and write through `writer`. */
  readonly client: Client;
  readonly log: Log;
  /** The operator's own namespace. */
  readonly namespace: string;
  /** The namespaces that are served. Absent for all. */
  readonly namespaces: readonly string[] | undefined;
  /** The value of `--label-selector`. */
  readonly labelSelector: string;
  readonly writer: Writer;
  readonly status: StatusWriter;
  readonly events: Events;
  readonly references: References;
  readonly guard: Guard;
  readonly installKey: InstallKey;
  /** Set under `--key-backup-recipient`, before any feature is set up. */
  keyBackup?: KeyBackup;
  /** Every watched object's `objectTopic` and `kindTopic` are published for you. */
  readonly topics: Topics;
  readonly metrics: Registry;
  /** Set under `sealwright diff`. The clients then write nothing, and a feature reports here what it would do outside the cluster. */
  readonly preview?: Preview | undefined;

  /** Whether this replica is the one that writes. */
  leading(): boolean;
  /** A new cache, by default of the served namespaces. If the resource's CRD is absent it waits for it. */
  watch<T extends KubeObject>(resource: Resource, options?: WatchOptions<T>): Cache<T>;
  /** The shared cache of Secrets, ConfigMaps or Namespaces: metadata only, without bulky annotations. */
  metadata(resource: Resource): Cache;
  /** The shared cache of Secrets, which from now on keeps their references to a controller of this kind. */
  secretsWithOwners(owner: Resource): Cache;
  /** Reconciles the objects of a kind that has a status, while this replica leads. */
  serve<T extends WithStatus, Progress>(reconciler: Reconciler<T, Progress>, options?: QueueingOptions): void;
  /** The controller under `serve`, for work that has no object with a status. */
  control<T extends KubeObject>(options: ControllerOptions<T>): Controller;
  /** Served by every replica. */
  route(method: "GET" | "POST", path: string, handler: (request: HttpRequest) => HttpReply | Promise<HttpReply>): void;
  /** `/readyz` fails while the check returns a reason. */
  requireForReadiness(check: () => string | undefined): void;
  /** Called at shutdown, after the work in flight has ended. */
  onStop(cleanUp: () => void | Promise<void>): void;
}
