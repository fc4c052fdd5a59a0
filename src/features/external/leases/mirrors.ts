import { originalOf } from "../../../converge/guard.ts";
import { keyOf, type KubeObject, type ObjectMeta, type ObjectName } from "../../../kube/objects.ts";

const REFLECTION = "reflector.v1.k8s.emberstack.com/reflection-";

/** The objects that say that they mirror the source, or one of its mirrors. Anyone can say so. */
export function claimedMirrorsOf(source: ObjectName, all: Iterable<KubeObject>): ObjectMeta[] {
  const copies = new Map<string, ObjectMeta[]>();
  for (const { metadata } of all) {
    const original = originalOf(metadata);
    if (!original || keyOf(metadata) === keyOf(source)) continue;
    const siblings = copies.get(keyOf(original)) ?? [];
    siblings.push(metadata);
    copies.set(keyOf(original), siblings);
  }
  const found = [...(copies.get(keyOf(source)) ?? [])];
  for (const mirror of found) found.push(...(copies.get(keyOf(mirror)) ?? []));
  return found;
}

/** Whether the source lets a namespace that is not among these have a mirror. A pattern is taken to do so. */
export function mayBeMirroredOutside({ annotations = {} }: ObjectMeta, namespaces: readonly string[]): boolean {
  const valueOf = (name: string) => annotations[REFLECTION + name]?.trim() ?? "";
  if (valueOf("allowed").toLowerCase() !== "true") return false;
  const listed = valueOf("allowed-namespaces").split(",");
  return valueOf("allowed-namespaces-selector") !== "" || listed.some((name) => !namespaces.includes(name.trim()));
}

export const sharesOnlySomeKeys = ({ annotations = {} }: ObjectMeta): boolean =>
  "sealwright.dev/mirror-keys" in annotations;
