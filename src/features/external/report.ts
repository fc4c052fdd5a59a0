import type { Job } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/feature.ts";
import { withTimes, type Condition } from "../../converge/status.ts";
import type { Cache } from "../../kube/cache.ts";
import type { Declared } from "./api/resources.ts";

export const condition = (type: string, holds: boolean, reason: string, message: string): Condition => ({
  type,
  status: holds ? "True" : "False",
  reason,
  message,
});

/** Writes these conditions and fields over the object's latest status, and resolves with whether that changed it. */
export function report<T extends Declared>(
  runtime: Runtime,
  cache: Cache<T>,
  object: T,
  conditions: Condition[],
  fields: object = {},
): Promise<boolean> {
  const cached = cache.get(object.metadata);
  const latest = cached && cached.metadata.uid === object.metadata.uid ? cached : object;
  return runtime.status.write(cache, latest, {
    ...latest.status,
    ...fields,
    observedGeneration: object.metadata.generation,
    conditions: withTimes(conditions, latest.status?.conditions),
  });
}

/**
 * Removes our observedGeneration from an object that another controller serves from now on. External Secrets Operator
 * would never update it, and Flux would wait for ever after the next edit.
 */
export async function handOver(runtime: Runtime, cache: Cache<Declared>, job: Job): Promise<void> {
  const object = cache.get(job);
  // With no condition, it is still the CRD's default, which must stay until the other controller has judged the object.
  if (!object?.status?.conditions || object.metadata.deletionTimestamp || !("observedGeneration" in object.status))
    return;
  await runtime.status.write(cache, object, { ...object.status, observedGeneration: undefined });
}
