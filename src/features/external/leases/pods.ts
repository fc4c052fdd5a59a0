// Which Pods may still have a value that a Secret no longer holds. The operator and `sealwright rotate` share it.
import type { TargetKind } from "../../../converge/target.ts";
import type { Client } from "../../../kube/client.ts";
import type { ObjectMeta } from "../../../kube/objects.ts";
import { reachesContainer, usesOf } from "../../../kube/pod-uses.ts";
import { PODS, UNFINISHED_PODS, type Pod } from "../../../kube/workloads.ts";

/** What is kept of a Pod. */
export interface Consumer {
  metadata: Pick<ObjectMeta, "name" | "namespace" | "labels" | "ownerReferences">;
  createdAt: number;
  uses: { kind: TargetKind; name: string; keys?: string[] | undefined }[];
}

/** Terminating Pods, Jobs' Pods and bare Pods are among them. */
export async function consumersIn(client: Client, namespace: string): Promise<Consumer[]> {
  const consumers: Consumer[] = [];
  for await (const { items } of client.pages<Pod>(PODS, { namespace, fieldSelector: UNFINISHED_PODS }))
    for (const { metadata, spec } of items) {
      // A volume's driver keeps the credential that it mounted with. The kubelet reads a pull Secret at each pull.
      const uses = usesOf(spec).filter((use) => reachesContainer(use) || use.how === "driver");
      const { name, labels, ownerReferences, creationTimestamp = "" } = metadata;
      const createdAt = Date.parse(creationTimestamp);
      if (uses.length > 0) consumers.push({ metadata: { name, namespace, labels, ownerReferences }, createdAt, uses });
    }
  return consumers;
}

/** @param changed the keys that matter. Absent for all. */
export const reads = ({ uses }: Consumer, kind: TargetKind, name: string, changed?: ReadonlySet<string>): boolean =>
  uses.some(
    (use) =>
      use.kind === kind && use.name === name && (!changed || (use.keys?.some((key) => changed.has(key)) ?? true)),
  );

/** Both times are in whole seconds, so a Pod of the same second counts as older. */
export const isOlderThan = ({ createdAt }: Consumer, time: number): boolean => !(createdAt > time);

/** No earlier than the last change of the data, by the clock that also dates Pods. */
export function changeTimeOf({ managedFields = [] }: ObjectMeta): number {
  const times = managedFields.flatMap(({ fieldsV1, time }) => (fieldsV1?.["f:data"] && time ? Date.parse(time) : []));
  return times.length > 0 ? Math.max(...times) : Date.now();
}
