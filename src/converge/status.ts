import { isDeepStrictEqual } from "node:util";
import type { Cache } from "../kube/cache.ts";
import type { Client } from "../kube/client.ts";
import type { Schema } from "../kube/crd.ts";
import { hasStatus } from "../kube/errors.ts";
import { prune, type InstalledCrd } from "../kube/installed.ts";
import { timestamp, type KubeObject, type Resource } from "../kube/objects.ts";

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason?: string | undefined;
  message?: string | undefined;
  lastTransitionTime?: string | undefined;
  /** Kept only by a CRD that has it. */
  lastUpdateTime?: string | undefined;
}

export interface Status {
  observedGeneration?: number | undefined;
  conditions?: Condition[] | undefined;
  [field: string]: unknown;
}

export interface WithStatus extends KubeObject {
  status?: Pick<Status, "observedGeneration" | "conditions">;
}

export const condition = (type: string, holds: boolean, reason?: string, message?: string): Condition => ({
  type,
  status: holds ? "True" : "False",
  reason,
  message,
});

export const conditionOf = (object: WithStatus, type = "Ready"): Condition | undefined =>
  object.status?.conditions?.find((each) => each.type === type);

/** The cache's version of an object, unless the object has been replaced by another of the same name. */
export function latestOf<T extends KubeObject>(cache: Cache<T>, seen: T): T {
  const latest = cache.get(seen.metadata);
  return latest && latest.metadata.uid === seen.metadata.uid ? latest : seen;
}

/** The wanted conditions, in their order, with times that move only when they or the generation have changed. */
function withTimes(
  wanted: readonly Condition[],
  generation: number | undefined,
  status: WithStatus["status"],
): Condition[] {
  const { conditions: current = [], observedGeneration = generation } = status ?? {};
  const time = timestamp(Date.now());
  return wanted.map((next) => {
    const old = current.find(({ type, status }) => type === next.type && status === next.status);
    const same = old && (old.reason ?? "") === (next.reason ?? "") && (old.message ?? "") === (next.message ?? "");
    return {
      ...next,
      lastTransitionTime: next.lastTransitionTime ?? old?.lastTransitionTime ?? time,
      lastUpdateTime: (same && observedGeneration === generation ? old.lastUpdateTime : undefined) ?? time,
    };
  });
}

const conditionTypes = (status: Schema | undefined): unknown[] | undefined =>
  status?.properties?.conditions?.items?.properties?.type?.enum;

/** Writes status as the installed CRD will keep it, and only when that differs from what is there. */
export class StatusWriter {
  constructor(
    private readonly client: Client,
    private readonly installed: (resource: Resource) => InstalledCrd,
  ) {}

  /** Whether the installed CRD keeps a condition of this type. If not, `write` leaves it out: say it in an Event. */
  async keepsCondition(resource: Resource, type: string): Promise<boolean> {
    const schema = await this.installed(resource).statusSchema();
    return (
      schema !== undefined &&
      "conditions" in (prune({ conditions: [] }, schema) as object) &&
      (conditionTypes(schema)?.includes(type) ?? true)
    );
  }

  /** Lays these fields over the latest status. One that is undefined is removed. */
  async write<T extends WithStatus>(cache: Cache<T>, seen: T, fields: Status): Promise<void> {
    const schema = await this.installed(cache.resource).statusSchema();
    if (!schema) return;
    // A change of status during a reconcile queues no other, so the comparison is with the latest.
    const object = latestOf(cache, seen);
    const accepted = conditionTypes(schema);
    const wanted = fields.conditions?.filter(({ type }) => accepted?.includes(type) ?? true);
    const generation = fields.observedGeneration ?? object.status?.observedGeneration;
    const conditions = wanted ? withTimes(wanted, generation, object.status) : object.status?.conditions;
    const value = prune({ ...object.status, ...fields, conditions }, schema);
    if (isDeepStrictEqual(value, prune(object.status ?? {}, schema))) return;

    // The UID is tested, not the resourceVersion: what was learnt stays true of this object even if it was just edited.
    const patch = [
      { op: "test", path: "/metadata/uid", value: object.metadata.uid },
      { op: "add", path: "/status", value },
    ];
    try {
      cache.observe(await this.client.patch<T>(cache.resource, object.metadata, patch, { subresource: "status" }));
    } catch (error) {
      if (!hasStatus(error, 404) && cache.get(object.metadata)?.metadata.uid === object.metadata.uid) throw error;
    }
  }
}
