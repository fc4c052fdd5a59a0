import type { Content } from "../../converge/desired.ts";
import { withoutTrackingMarks } from "../../converge/metadata.ts";
import { missingKeys, type Target } from "../../converge/target.ts";
import { matchesPrefix } from "../../formats/glob.ts";
import { listOf, MIRROR_ANNOTATIONS, MIRROR_KEYS, MIRROR_LABELS, REFLECTOR, valueOf } from "./annotations.ts";

/** With one of these, another tool would take the mirror for its own, or a value would travel outside the data. */
const NEVER_COPIED = [
  REFLECTOR,
  "sealwright.dev/",
  "sealedsecrets.bitnami.com/",
  "reconcile.external-secrets.io/",
  "argocd.argoproj.io/",
  "kustomize.toolkit.fluxcd.io/",
  "helm.toolkit.fluxcd.io/",
  "fluxcd.io/",
  "helm.sh/",
  "meta.helm.sh/",
  "kapp.k14s.io/",
  "kubernetes.io/service-account.",
];

/** It tracks nothing: it is how Argo CD finds repository and cluster credentials. */
const ARGO_SECRET_TYPE = "argocd.argoproj.io/secret-type";

const mayBeCopied = (name: string): boolean =>
  name === ARGO_SECRET_TYPE || !NEVER_COPIED.some((prefix) => name.startsWith(prefix));

function listed(text: string): (name: string) => boolean {
  const entries = listOf(text);
  return (name) => entries.some((entry) => matchesPrefix(entry, name));
}

/** What a source shares with its mirrors. */
export function copyOf({ metadata, data: all, binaryKeys, type }: Target, allowLabels: boolean): Content {
  const pick = (from: Record<string, string> = {}, annotation: string) => {
    const isListed = listed(valueOf(metadata, annotation));
    return Object.fromEntries(Object.entries(from).filter(([name]) => isListed(name) && mayBeCopied(name)));
  };
  const isShared =
    metadata.annotations?.[MIRROR_KEYS] === undefined ? () => true : listed(valueOf(metadata, MIRROR_KEYS));
  const data = new Map([...all].filter(([key]) => isShared(key)));
  return withoutTrackingMarks({
    data,
    binaryKeys,
    type: missingKeys(type, data).length > 0 ? "Opaque" : type,
    labels: allowLabels ? pick(metadata.labels, MIRROR_LABELS) : {},
    annotations: pick(metadata.annotations, MIRROR_ANNOTATIONS),
  });
}
