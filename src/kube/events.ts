import { hash } from "node:crypto";
import { pause } from "./backoff.ts";
import type { Client } from "./client.ts";
import { ApiError, hasStatus } from "./errors.ts";
import type { Log } from "./log.ts";
import { apiVersionOf, EVENTS, timestamp, type KubeObject, type Resource } from "./objects.ts";

interface Event extends KubeObject {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
  involvedObject: {
    apiVersion: string;
    kind: string;
    name: string;
    namespace?: string | undefined;
    uid?: string | undefined;
  };
  count?: number;
  lastTimestamp?: string;
}

interface Series {
  event: Event;
  count: number;
  /** When it was last written, if we know. */
  sentAt?: number;
  attempts: number;
}

/** Events expire after an hour, so a Warning that still holds is renewed well before that. */
const WARNING_REPEAT_MS = 10 * 60_000;
const BACKLOG = 5000;
const REMEMBERED = 4096;
const ATTEMPTS = 4;
const SLOW_MS = 1000;
const MESSAGE_LIMIT = 1024;

/**
 * Records Events in the background. Repeats of one Event raise its count. Normal Events wait while `busy` holds, so
 * that they do not slow the Secrets that they are about. A failure is logged, and never reaches the caller.
 */
export class Events {
  readonly #series = new Map<string, Series>();
  readonly #backlog = { Warning: new Set<Series>(), Normal: new Set<Series>() };
  readonly #sendingTo = new Set<string | undefined>();
  #draining: Promise<void> | undefined;
  #lastFailure = "";

  constructor(
    private readonly client: Client,
    private readonly log: Log,
    private readonly busy: () => boolean = () => false,
  ) {}

  normal(resource: Resource, object: KubeObject, reason: string, message: string): void {
    this.#record("Normal", resource, object, reason, message);
  }

  /** Safe to call on every attempt, and after a restart: the same Warning is written once in ten minutes. */
  warning(resource: Resource, object: KubeObject, reason: string, message: string): void {
    this.#record("Warning", resource, object, reason, message);
  }

  /** A Warning, except that a pause is deliberate and so is Normal. Both are written once in ten minutes. */
  problem(resource: Resource, object: KubeObject, { reason, message }: { reason: string; message: string }): void {
    this.#record(reason === "Paused" ? "Normal" : "Warning", resource, object, reason, message);
  }

  /** Resolves when the backlog is empty. */
  async flush(): Promise<void> {
    await this.#draining;
  }

  #record(type: Event["type"], resource: Resource, { metadata }: KubeObject, reason: string, text: string): void {
    const { name, namespace, uid } = metadata;
    const message = text.slice(0, MESSAGE_LIMIT);
    const identity = [resource.kind, namespace, name, uid, type, reason, message].join("\n");
    const id = hash("sha256", identity).slice(0, 16);
    const series = this.#series.get(id) ?? {
      count: 0,
      attempts: 0,
      event: {
        metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, "")}.${id}`, namespace: namespace ?? "default" },
        involvedObject: { apiVersion: apiVersionOf(resource), kind: resource.kind, name, namespace, uid },
        type,
        reason,
        message,
      },
    };
    series.count++;
    this.#series.delete(id);
    this.#series.set(id, series);
    const [oldest = ""] = this.#series.size > REMEMBERED ? this.#series.keys() : [];
    this.#series.delete(oldest);
    if (wasSentRecently(series) || this.#backlog[type].size >= BACKLOG) return;
    this.#backlog[type].add(series);
    this.#draining ??= this.#drain();
  }

  async #drain(): Promise<void> {
    const { Warning: warnings, Normal: normals } = this.#backlog;
    do {
      const series = this.#firstOf(warnings) ?? (this.busy() ? undefined : this.#firstOf(normals));
      if (series) this.#backlog[series.event.type].delete(series);
      await (series ? this.#sendOrMoveOn(series) : pause(100));
    } while (warnings.size + normals.size + this.#sendingTo.size > 0);
    this.#draining = undefined;
  }

  #firstOf(backlog: Set<Series>): Series | undefined {
    for (const series of backlog) if (!this.#sendingTo.has(series.event.metadata.namespace)) return series;
    return undefined;
  }

  /** An admission webhook may hang for one namespace, and the Events of the others should not wait for that. */
  #sendOrMoveOn(series: Series): Promise<void> {
    const { namespace } = series.event.metadata;
    this.#sendingTo.add(namespace);
    return new Promise((moveOn) => {
      const timer = setTimeout(moveOn, SLOW_MS);
      void this.#send(series)
        .catch((error: unknown) => this.#failed(series, error))
        .finally(() => {
          clearTimeout(timer);
          this.#sendingTo.delete(namespace);
          moveOn();
        });
    });
  }

  async #send(series: Series): Promise<void> {
    const { event } = series;
    if (isLasting(event) && series.sentAt === undefined) await this.#recall(series);
    if (wasSentRecently(series)) return;
    const now = timestamp(Date.now());
    const repeat = () => this.client.patch(EVENTS, event.metadata, { count: series.count, lastTimestamp: now });
    const first = { count: series.count, firstTimestamp: now, lastTimestamp: now };
    const source = { source: { component: "sealwright" }, reportingComponent: "sealwright" };
    const create = () => this.client.create(EVENTS, { ...event, ...first, ...source });
    const [expected, otherwise] = series.sentAt === undefined ? [create, repeat] : [repeat, create];
    await expected().catch((error: unknown) =>
      hasStatus(error, 404, 409) ? otherwise() : Promise.reject(error as Error),
    );
    series.sentAt = Date.now();
    series.attempts = 0;
  }

  /** An Event's name follows from its content, so one from before a restart can be found again. */
  async #recall(series: Series): Promise<void> {
    const earlier = await this.client.get<Event>(EVENTS, series.event.metadata).catch(() => undefined);
    if (!earlier?.lastTimestamp) return;
    series.sentAt = Date.parse(earlier.lastTimestamp);
    series.count += earlier.count ?? 0;
  }

  async #failed(series: Series, error: unknown): Promise<void> {
    if (!(error instanceof ApiError) || ["NamespaceTerminating", "NotFound", "NotLeader"].includes(error.reason))
      return;
    if ((error.status === 0 || error.status === 429 || error.status >= 500) && ++series.attempts < ATTEMPTS) {
      this.#backlog[series.event.type].add(series);
      await pause(500);
    } else if (error.reason !== this.#lastFailure) {
      this.#lastFailure = error.reason;
      this.log.warn({}, `Events are being dropped: ${error.message}`);
    }
  }
}

const isLasting = ({ type, reason }: Event): boolean => type === "Warning" || reason === "Paused";

const wasSentRecently = ({ event, sentAt }: Series): boolean =>
  isLasting(event) && sentAt !== undefined && Date.now() - sentAt < WARNING_REPEAT_MS;
