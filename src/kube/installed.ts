import { Cache } from "./cache.ts";
import type { Client } from "./client.ts";
import type { Schema } from "./crd.ts";
import { ApiError } from "./errors.ts";
import type { Log } from "./log.ts";
import { apiVersionOf, CRDS, qualifiedName, type KubeObject, type Resource } from "./objects.ts";

interface Crd extends KubeObject {
  spec?: { versions: { name: string; subresources?: { status?: object }; schema?: { openAPIV3Schema?: Schema } }[] };
  /** What we keep in place of the whole spec. */
  statusSchema?: Schema | undefined;
}

interface OpenApi {
  paths?: Record<string, unknown>;
  components?: { schemas?: Record<string, Schema> };
}

const KEEPS_ALL: Schema = { "x-kubernetes-preserve-unknown-fields": true };
const PUBLISHED_TTL_MS = 5 * 60_000;

const statusOf = (root: Schema | undefined): Schema | undefined =>
  root?.properties?.status ??
  (root?.properties && !root["x-kubernetes-preserve-unknown-fields"] ? undefined : KEEPS_ALL);

/** Follows the CRD that the cluster really has for a resource, which may be ours or the replaced tool's. */
export class InstalledCrd {
  readonly cache: Cache<Crd>;
  #published: { at: number; schema: Promise<Schema | undefined> } | undefined;

  constructor(
    private readonly client: Client,
    readonly resource: Resource,
    log: Log,
  ) {
    const slim = ({ metadata: { name, uid, resourceVersion, generation, deletionTimestamp }, spec }: Crd): Crd => {
      const version = spec?.versions.find((candidate) => candidate.name === resource.version);
      return {
        metadata: { name, uid, resourceVersion, generation, deletionTimestamp },
        statusSchema: version?.subresources?.status && statusOf(version.schema?.openAPIV3Schema),
      };
    };
    const fieldSelector = `metadata.name=${qualifiedName(resource)}`;
    this.cache = new Cache(client, CRDS, log, { fieldSelector, slim, optional: true });
  }

  /** False where CRDs cannot be watched. */
  get isMissing(): boolean {
    return this.cache.stateOf() === "synced" && !this.cache.failing && !this.#crd();
  }

  get beingDeleted(): boolean {
    return this.#crd()?.metadata.deletionTimestamp !== undefined;
  }

  /** What the API server keeps of a status. Resolves with nothing when the CRD has no status subresource. */
  async statusSchema(): Promise<Schema | undefined> {
    const crd = this.#crd();
    if (crd) return crd.statusSchema;
    if (!this.#published || Date.now() - this.#published.at > PUBLISHED_TTL_MS) {
      this.#published = { at: Date.now(), schema: this.#readPublished() };
      this.#published.schema.catch(() => (this.#published = undefined));
    }
    return this.#published.schema;
  }

  #crd(): Crd | undefined {
    return this.cache.get({ name: qualifiedName(this.resource) });
  }

  /** An install with no cluster-wide rights cannot read CRDs, but everyone may read the OpenAPI made from them. */
  async #readPublished(): Promise<Schema | undefined> {
    const { group, version, kind, plural } = this.resource;
    const { status, body } = await this.client.request({
      method: "GET",
      path: `/openapi/v3/apis/${apiVersionOf(this.resource)}`,
    });
    const document = status === 200 ? (JSON.parse(body.toString()) as OpenApi) : {};
    const root = document.components?.schemas?.[[...group.split(".").reverse(), version, kind].join(".")];
    if (!root)
      throw new ApiError(status, "SchemaUnknown", `the API server has not yet published the schema of ${kind}`);
    const hasSubresource = Object.keys(document.paths ?? {}).some((path) => path.endsWith(`/${plural}/{name}/status`));
    return hasSubresource ? statusOf(root) : undefined;
  }
}

/** A value as the API server would store it under this schema: unknown fields and nulls dropped, defaults filled in. */
export function prune(value: unknown, schema: Schema): unknown {
  if (Array.isArray(value)) return value.map((item) => prune(item, schema.items ?? KEEPS_ALL));
  if (typeof value !== "object" || value === null) return value;
  const { properties = {}, additionalProperties } = schema;
  const open = additionalProperties === true || schema["x-kubernetes-preserve-unknown-fields"];
  const other = typeof additionalProperties === "object" ? additionalProperties : open ? KEEPS_ALL : undefined;
  const kept = new Map<string, unknown>();
  for (const name in properties) if (properties[name]?.default !== undefined) kept.set(name, properties[name].default);
  for (const [name, field] of Object.entries(value)) {
    const fieldSchema = Object.hasOwn(properties, name) ? properties[name] : other;
    if (fieldSchema && field !== undefined && field !== null) kept.set(name, prune(field, fieldSchema));
  }
  return Object.fromEntries(kept);
}
