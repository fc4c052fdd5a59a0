import { hash } from "node:crypto";
import { transiently } from "../../budget/current.ts";
import type { Job } from "../../converge/controller.ts";
import { originalOf } from "../../converge/guard.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { resourceOf, type TargetKind, type TargetName } from "../../converge/target.ts";
import { kindTopic, objectTopic } from "../../converge/topics.ts";
import type { Cache } from "../../kube/cache.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { matchesLabels, parseSelector, type Requirement } from "../../kube/selector.ts";
import type { Hashes } from "./baseline.ts";
import type { Options } from "./flags.ts";
import { reloaderHash } from "./reloader-marks.ts";

export interface Contents extends Hashes {
  reloaderHash: string;
  createdAt: number;
}

/** The Secrets and ConfigMaps that workloads follow. Only those are ever read, and only their hashes are kept. */
export class Sources {
  readonly #caches = new Map<TargetKind, Cache>();
  /** The cache has new metadata for each version of a source, so the hashes of an old version are dropped with it. */
  readonly #contents = new WeakMap<ObjectMeta, Contents>();
  readonly #selector: Requirement[];

  constructor(
    private readonly runtime: Runtime,
    options: Options,
  ) {
    this.#selector = parseSelector(options.resourceLabelSelector) ?? [];
    for (const kind of ["Secret", "ConfigMap"] as const)
      if (!options.resourcesToIgnore.includes(resourceOf(kind).plural))
        this.#caches.set(kind, runtime.metadata(resourceOf(kind)));
  }

  /** Why sources of this kind cannot be seen in the namespace, while that is so. */
  failureOf(kind: TargetKind, namespace: string): Error | undefined {
    const cache = this.#caches.get(kind);
    return cache?.stateOf(namespace) === "forbidden" ? cache.failureOf(namespace) : undefined;
  }

  watches(kind: TargetKind): boolean {
    return this.#caches.has(kind);
  }

  metadata(job: Job | undefined, source: TargetName): ObjectMeta | undefined {
    job?.dependsOn(objectTopic(source.kind, source));
    return this.#caches.get(source.kind)?.get(source)?.metadata;
  }

  namesIn(job: Job, kind: TargetKind): string[] {
    job.dependsOn(kindTopic(kind, job.namespace));
    return Array.from(this.#caches.get(kind)?.values(job.namespace) ?? [], ({ metadata }) => metadata.name);
  }

  isSelected(source: ObjectMeta): boolean {
    return matchesLabels(this.#selector, source.labels);
  }

  isKeyMaterial(kind: TargetKind, source: ObjectMeta): boolean {
    return kind === "Secret" && this.runtime.guard.isKeyMaterial(source);
  }

  /** What the source is a mirror of, or else the source itself. */
  original(job: Job | undefined, source: TargetName): TargetName {
    return { ...source, ...originalOf(this.metadata(job, source)) };
  }

  /** The times in an annotation of the source and of its original. */
  timesIn(job: Job, source: TargetName, annotation: string): number[] {
    const texts = [source, this.original(job, source)].map(
      (each) => this.metadata(job, each)?.annotations?.[annotation],
    );
    return texts.map((text) => Date.parse(text ?? "")).filter(Number.isFinite);
  }

  /** Nothing for a source that is absent, or is key material. @param fresh asks the API server even if no change was seen. */
  async contents(job: Job, source: TargetName, fresh = false): Promise<Contents | undefined> {
    const metadata = this.metadata(job, source);
    if (!metadata || this.isKeyMaterial(source.kind, metadata)) return undefined;
    const contents =
      (fresh ? undefined : this.#contents.get(metadata)) ?? (await transiently(() => this.#read(source)));
    if (contents) this.#contents.set(metadata, contents);
    return contents;
  }

  async #read(source: TargetName): Promise<Contents | undefined> {
    const target = await this.runtime.references.read(undefined, source.namespace, source);
    if (!target) return undefined;
    const keys = new Map(Array.from(target.data, ([key, value]) => [key, hash("sha256", value, "base64")]));
    return {
      keys,
      all: hash("sha256", JSON.stringify([...keys].sort(([a], [b]) => (a < b ? -1 : 1))), "base64"),
      reloaderHash: reloaderHash(target),
      createdAt: Date.parse(target.metadata.creationTimestamp ?? ""),
    };
  }
}
