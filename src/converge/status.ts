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

/** The wanted conditions, in their order, with times that move only when something has changed. */
export function withTimes(
  wanted: readonly Condition[],
  current: readonly Condition[] = [],
  now = Date.now(),
): Condition[] {
  const time = timestamp(now);
  return wanted.map((condition) => {
    const old = current.find(({ type, status }) => type === condition.type && status === condition.status);
    const same =
      old && (old.reason ?? "") === (condition.reason ?? "") && (old.message ?? "") === (condition.message ?? "");
    return {
      ...condition,
      lastTransitionTime: condition.lastTransitionTime ?? old?.lastTransitionTime ?? time,
      lastUpdateTime: (same ? old.lastUpdateTime : undefined) ?? time,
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

  /** Replaces the whole status, and resolves with whether it had to. If it rejects, let that fail the turn. */
  async write<T extends KubeObject & { status?: unknown }>(cache: Cache<T>, seen: T, status: object): Promise<boolean> {
    const schema = await this.installed(cache.resource).statusSchema();
    if (!schema) return false;
    // A change of status in the middle of a turn brings no further turn, so the comparison is with the latest.
    const latest = cache.get(seen.metadata);
    const object = latest && latest.metadata.uid === seen.metadata.uid ? latest : seen;
    const accepted = conditionTypes(schema);
    const conditions = (status as { conditions?: Condition[] }).conditions?.filter(
      ({ type }) => accepted?.includes(type) ?? true,
    );
    const value = prune({ ...status, conditions }, schema);
    if (isDeepStrictEqual(value, prune(object.status ?? {}, schema))) return false;

    // The UID is tested, not the resourceVersion: what was learnt stays true of this object even if it was just edited.
    const patch = [
      { op: "test", path: "/metadata/uid", value: object.metadata.uid },
      { op: "add", path: "/status", value },
    ];
    try {
      cache.observe(await this.client.patch<T>(cache.resource, object.metadata, patch, { subresource: "status" }));
      return true;
    } catch (error) {
      if (hasStatus(error, 404) || cache.get(object.metadata)?.metadata.uid !== object.metadata.uid) return false;
      throw error;
    }
  }
}
