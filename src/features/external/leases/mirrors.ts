import { originalOf } from "../../../converge/guard.ts";
import { keyOf, type KubeObject, type ObjectMeta, type ObjectName } from "../../../kube/objects.ts";

const REFLECTION = "reflector.v1.k8s.emberstack.com/reflection-";

/** The key of the source that an object says that it mirrors. */
export function claimedSourceOf({ metadata }: KubeObject): string | undefined {
  const original = originalOf(metadata);
  return original && keyOf(original);
}

/** Looks objects up by `claimedSourceOf`, for a caller that has a list and no cache. */
export function byClaimedSource(all: Iterable<KubeObject>): (key: string) => KubeObject[] {
  const groups = new Map<string | undefined, KubeObject[]>();
  for (const object of all) {
    const source = claimedSourceOf(object);
    const group = groups.get(source) ?? [];
    groups.set(source, group);
    group.push(object);
  }
  return (key) => groups.get(key) ?? [];
}

/**
 * The objects that say that they mirror the source, or one of its mirrors. Anyone can say so.
 * @param claiming the objects whose `claimedSourceOf` is this key.
 */
export function claimedMirrorsOf(source: ObjectName, claiming: (key: string) => KubeObject[]): ObjectMeta[] {
  const copiesOf = (original: ObjectName) =>
    claiming(keyOf(original))
      .map(({ metadata }) => metadata)
      .filter((copy) => keyOf(copy) !== keyOf(source));
  const found = copiesOf(source);
  for (const mirror of found) found.push(...copiesOf(mirror));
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
