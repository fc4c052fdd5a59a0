// The tools that Sealwright replaces, and how each is recognised in a cluster.
export interface Tool {
  /** For the metric. */
  name: string;
  title: string;
  /** The feature that takes its place. */
  feature: string;
  /** The last part of its image's name, whichever registry it was copied to. */
  images: string[];
  /** Its chart's `app.kubernetes.io/name`. */
  chart?: string;
  crds?: RegExp;
  /** The kind that owns its Secrets, and its field manager on them, which for a Go program is its file name. */
  writes?: { owner: string; manager: RegExp };
  /** The values with which its chart runs no controller. */
  stopped?: object;
}

export const TOOLS: Tool[] = [
  {
    name: "sealed-secrets",
    title: "Sealed Secrets",
    feature: "sealed",
    images: ["sealed-secrets-controller", "sealed-secrets"],
    chart: "sealed-secrets",
    crds: /^sealedsecrets\.bitnami\.com$/,
    writes: { owner: "SealedSecret", manager: /^(controller|sealed-secrets.*)$/ },
    stopped: { createController: false },
  },
  {
    name: "secreter",
    title: "secreter",
    feature: "encrypted",
    images: ["secreter"],
    crds: /\.k8s\.amaiz\.com$/,
    writes: { owner: "EncryptedSecret", manager: /^secreter/ },
  },
  {
    name: "reflector",
    title: "Reflector",
    feature: "mirror",
    images: ["kubernetes-reflector"],
    chart: "reflector",
    stopped: { replicaCount: 0, autoscaling: { enabled: false }, cron: { enabled: false } },
  },
  {
    name: "external-secrets",
    title: "External Secrets Operator",
    feature: "external",
    images: ["external-secrets"],
    chart: "external-secrets",
    crds: /^\w+\.(generators\.)?external-secrets\.io$/,
    stopped: { replicaCount: 0 },
  },
  {
    name: "reloader",
    title: "Reloader",
    feature: "restart",
    images: ["reloader"],
    chart: "reloader",
    stopped: { reloader: { deployment: { replicas: 0 } } },
  },
];
