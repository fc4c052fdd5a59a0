import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";

// External Secrets Operator's names, so that either controller can release what the other added.
export const EXTERNAL_SECRET_FINALIZER = "externalsecrets.external-secrets.io/externalsecret-cleanup";
export const FAN_OUT_FINALIZER = "externalsecrets.external-secrets.io/clusterexternalsecret-cleanup";
export const NAMESPACE_FINALIZER_PREFIX = "externalsecrets.external-secrets.io/ces-";
export const PUSH_FINALIZER = "pushsecret.externalsecrets.io/finalizer";
export const STORE_FINALIZER = "secretstore.externalsecrets.io/finalizer";

export const hasFinalizer = ({ metadata }: KubeObject, name: string): boolean =>
  metadata.finalizers?.includes(name) ?? false;

/** While a CRD is being deleted, only finalizers keep its objects, and so their Secrets, from being deleted too. */
export function refuseWhileCrdIsDeleted(runtime: Runtime): void {
  const crd = runtime.writer.crdBeingDeleted();
  if (crd)
    throw new Problem("CrdBeingDeleted", `nothing is deleted or released while the CRD ${crd} is being deleted.`);
}

/** Adds or removes one finalizer, and leaves the others as they are. */
export async function setFinalizer<T extends KubeObject>(
  runtime: Runtime,
  cache: Cache<T>,
  object: T,
  name: string,
  wanted: boolean,
): Promise<void> {
  const { finalizers = [], resourceVersion, deletionTimestamp } = object.metadata;
  if (finalizers.includes(name) === wanted || (wanted && deletionTimestamp)) return;
  if (deletionTimestamp) refuseWhileCrdIsDeleted(runtime);
  const metadata = {
    resourceVersion,
    finalizers: wanted ? [...finalizers, name] : finalizers.filter((other) => other !== name),
  };
  try {
    const patched = await runtime.client.patch<T>(cache.resource, object.metadata, { metadata });
    // The reply to the last release shows an object that no longer exists.
    if (!deletionTimestamp) cache.observe(patched);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}
