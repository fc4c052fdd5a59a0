// Which stores and generators an object uses, for the CLI.
import type { KubeObject, ObjectName, Resource } from "../../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../../kube/selector.ts";
import { externalSecretSpec } from "../api/external-secret.ts";
import { pushSecretSpec } from "../api/push-secret.ts";
import { peek } from "../api/read.ts";
import { CLUSTER_SECRET_STORES, PUSH_SECRETS, SECRET_STORES, type Declared } from "../api/resources.ts";
import { isStore, sourcesOf, type Named } from "../support.ts";

export const STORES = [SECRET_STORES, CLUSTER_SECRET_STORES];

/**
 * The stores that an ExternalSecret reads, or that a PushSecret writes.
 * @param list gives the stores of a kind that the object's namespace sees. It is called only for a selector of labels.
 */
export async function storesUsedBy(
  resource: Resource,
  object: Declared,
  list: (stores: Resource) => Promise<KubeObject[]>,
): Promise<(Named & ObjectName)[]> {
  const selectors = resource === PUSH_SECRETS ? (peek(pushSecretSpec, object)?.secretStoreRefs ?? []) : [];
  const selected = selectors.map(async ({ kind, name = "", labelSelector }) => {
    if (!labelSelector) return [{ kind, name }];
    return (await list(kind === SECRET_STORES.kind ? SECRET_STORES : CLUSTER_SECRET_STORES))
      .filter(({ metadata }) => matchesLabels(requirementsOf(labelSelector), metadata.labels))
      .map(({ metadata }) => ({ kind, name: metadata.name }));
  });
  return [...readBy(resource, object), ...(await Promise.all(selected)).flat()]
    .filter(({ kind }) => isStore(kind))
    .map((store) => ({
      ...store,
      namespace: store.kind === SECRET_STORES.kind ? object.metadata.namespace : undefined,
    }));
}

export const usesGenerator = (resource: Resource, object: Declared): boolean =>
  readBy(resource, object).some(({ kind }) => !isStore(kind));

function readBy(resource: Resource, object: Declared): Named[] {
  if (resource === PUSH_SECRETS) return [peek(pushSecretSpec, object)?.selector.generatorRef ?? []].flat();
  const spec = peek(externalSecretSpec, object);
  return spec ? sourcesOf(spec) : [];
}
