/**
 * The labels and annotations by which a deployer recognises the objects that it applied. It prunes an object that has
 * them and is not in its manifests, unless the object has an owner reference. Other marks under the same prefixes,
 * such as `argocd.argoproj.io/secret-type` or `kustomize.toolkit.fluxcd.io/prune`, are settings and are not listed.
 */
const LABELS = new Set([
  "app.kubernetes.io/instance",
  "app.kubernetes.io/managed-by",
  "argocd.argoproj.io/instance",
  "helm.toolkit.fluxcd.io/name",
  "helm.toolkit.fluxcd.io/namespace",
  "kustomize.toolkit.fluxcd.io/name",
  "kustomize.toolkit.fluxcd.io/namespace",
  "kapp.k14s.io/app",
  "kapp.k14s.io/association",
]);

const ANNOTATIONS = new Set([
  "argocd.argoproj.io/installation-id",
  "argocd.argoproj.io/tracking-id",
  "config.k8s.io/owning-inventory",
  "kapp.k14s.io/identity",
  "kapp.k14s.io/original",
  "kubectl.kubernetes.io/last-applied-configuration",
  "kustomize.toolkit.fluxcd.io/checksum",
  "meta.helm.sh/release-name",
  "meta.helm.sh/release-namespace",
]);

/** kubectl's ApplySets and Rancher's Fleet use their prefixes for tracking alone. */
const PREFIX = /^(applyset\.kubernetes\.io|objectset\.rio\.cattle\.io)\//;

export const isTrackingLabel = (key: string): boolean => LABELS.has(key) || PREFIX.test(key);

export const isTrackingAnnotation = (key: string): boolean => ANNOTATIONS.has(key) || PREFIX.test(key);
