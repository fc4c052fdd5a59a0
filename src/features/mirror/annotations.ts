import { originalOf } from "../../converge/guard.ts";
import { keyOf, type ObjectMeta } from "../../kube/objects.ts";

export const REFLECTOR = "reflector.v1.k8s.emberstack.com/";
export const REFLECTS = `${REFLECTOR}reflects`;
export const AUTO_REFLECTS = `${REFLECTOR}auto-reflects`;
export const REFLECTED_VERSION = `${REFLECTOR}reflected-version`;
export const REFLECTED_AT = `${REFLECTOR}reflected-at`;
export const ALLOWED = `${REFLECTOR}reflection-allowed`;
export const AUTO_ENABLED = `${REFLECTOR}reflection-auto-enabled`;

export const MIRROR_KEYS = "sealwright.dev/mirror-keys";
export const MIRROR_LABELS = "sealwright.dev/mirror-labels";
export const MIRROR_ANNOTATIONS = "sealwright.dev/mirror-annotations";
export const ACCEPT_MIRRORS = "sealwright.dev/accept-mirrors";

/** Those that list namespaces by name or pattern. */
export const NAMESPACE_LISTS = [`${ALLOWED}-namespaces`, `${REFLECTOR}reflection-auto-namespaces`];

export const ANNOTATIONS = [
  ...[REFLECTS, AUTO_REFLECTS, REFLECTED_VERSION, REFLECTED_AT, ALLOWED, AUTO_ENABLED],
  ...NAMESPACE_LISTS.flatMap((name) => [name, `${name}-selector`]),
  ...[MIRROR_KEYS, MIRROR_LABELS, MIRROR_ANNOTATIONS, ACCEPT_MIRRORS],
];

/** Values are trimmed, so blank equals absent. */
export const valueOf = (metadata: ObjectMeta | undefined, annotation: string): string =>
  metadata?.annotations?.[annotation]?.trim() ?? "";

export const isTrue = (metadata: ObjectMeta | undefined, annotation: string): boolean =>
  valueOf(metadata, annotation).toLowerCase() === "true";

export const listOf = (text: string): string[] =>
  text
    .split(",")
    .map((entry) => entry.trim())
    .filter(Boolean);

/** What a mirror says of itself. */
export interface Link {
  source: { namespace: string; name: string };
  /** Made for the source's auto list. No other mirror is ever deleted. */
  automatic: boolean;
}

/** Returns nothing for an object that is not a mirror, which includes one whose `reflects` is malformed. */
export function linkOf(metadata: ObjectMeta | undefined): Link | undefined {
  const source = originalOf(metadata);
  if (!metadata || !source) return undefined;
  const { namespace, name } = source;
  // An automatic mirror has its source's name. Any other that says so is a hand-made copy of one.
  const automatic = isTrue(metadata, AUTO_REFLECTS) && name === metadata.name && namespace !== metadata.namespace;
  return { source, automatic };
}

export const sameLink = (a: Link | undefined, b: Link): boolean =>
  a?.automatic === b.automatic && keyOf(a.source) === keyOf(b.source);
