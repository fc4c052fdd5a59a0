// Which Pods may still have a value that a Secret no longer holds. The operator and `sealwright rotate` share the rules.
import type { Client } from "../../../kube/client.ts";
import type { ObjectMeta } from "../../../kube/objects.ts";
import { reachesContainer, usesOf, type Use } from "../../../kube/pod-uses.ts";
import { PODS, UNFINISHED_PODS, type Pod } from "../../../kube/workloads.ts";

/** What is kept of a Pod. */
export interface PodUses extends Pick<ObjectMeta, "name" | "creationTimestamp"> {
  uses: Use[];
}

/** Terminating Pods, Jobs' Pods and bare Pods are among them. */
export async function podsIn(client: Client, namespace: string): Promise<PodUses[]> {
  const pods: PodUses[] = [];
  for await (const { items } of client.pages<Pod>(PODS, { namespace, fieldSelector: UNFINISHED_PODS }))
    for (const { metadata, spec } of items)
      pods.push({ name: metadata.name, creationTimestamp: metadata.creationTimestamp, uses: usesOf(spec) });
  return pods;
}

/**
 * A volume's driver keeps the credential that it mounted with. The kubelet reads a pull Secret at each pull.
 * @param changed the keys that matter. Absent for all.
 */
export const keepsValueOf = (uses: readonly Use[], changed: ReadonlySet<string> | undefined): boolean =>
  uses.some(
    (use) =>
      (reachesContainer(use) || use.how === "driver") && (use.keys?.some((key) => changed?.has(key) ?? true) ?? true),
  );

/** Both times are in whole seconds, so a Pod of the same second counts as older. */
export const isOlderThan = ({ creationTimestamp = "" }: Pick<ObjectMeta, "creationTimestamp">, time: number): boolean =>
  !(Date.parse(creationTimestamp) > time);

/** No earlier than the last change of the data, by the clock that also dates Pods. */
export function changeTimeOf({ managedFields = [] }: ObjectMeta): number {
  const times = managedFields.flatMap(({ fieldsV1, time }) => (fieldsV1?.["f:data"] && time ? Date.parse(time) : []));
  return times.length > 0 ? Math.max(...times) : Date.now();
}
