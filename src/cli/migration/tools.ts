// The four tools that Sealwright replaces, and how each is recognised in a cluster.
import type { KubeObject, Resource } from "../../kube/objects.ts";
import type { LabelSelector } from "../../kube/selector.ts";

export interface Tool {
  title: string;
  /** The feature that takes its place. */
  feature: "sealed" | "encrypted" | "mirror" | "external";
  /** The last part of its image's name, whichever registry it was copied to. */
  images: string[];
  /** Its chart's `app.kubernetes.io/name`. */
  chart?: string;
  crds?: RegExp;
  /** The values with which its chart runs no controller. */
  stopped?: object;
}

export const TOOLS: Tool[] = [
  {
    title: "Sealed Secrets",
    feature: "sealed",
    images: ["sealed-secrets-controller", "sealed-secrets"],
    chart: "sealed-secrets",
    crds: /^sealedsecrets\.bitnami\.com$/,
    stopped: { createController: false },
  },
  { title: "secreter", feature: "encrypted", images: ["secreter"], crds: /\.k8s\.amaiz\.com$/ },
  {
    title: "Reflector",
    feature: "mirror",
    images: ["kubernetes-reflector"],
    chart: "reflector",
    stopped: { replicaCount: 0, autoscaling: { enabled: false }, cron: { enabled: false } },
  },
  {
    title: "External Secrets Operator",
    feature: "external",
    images: ["external-secrets"],
    chart: "external-secrets",
    crds: /^\w+\.(generators\.)?external-secrets\.io$/,
    stopped: { replicaCount: 0 },
  },
];

export const DEPLOYMENTS: Resource = {
  group: "apps",
  version: "v1",
  kind: "Deployment",
  plural: "deployments",
  namespaced: true,
};

export interface Container {
  image?: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string; valueFrom?: { secretKeyRef?: object } }[];
}

interface PodTemplate {
  spec?: { serviceAccountName?: string; containers?: Container[] };
}

/** A Deployment, or the CronJob that Reflector can run as. */
export interface Workload extends KubeObject {
  spec: {
    replicas?: number;
    suspend?: boolean;
    selector?: LabelSelector;
    template?: PodTemplate;
    jobTemplate?: { spec?: { template?: PodTemplate } };
  };
  status?: { active?: unknown[] };
}

export const NAME_LABEL = "app.kubernetes.io/name";

export const podOf = ({ spec }: Workload) => (spec.template ?? spec.jobTemplate?.spec?.template)?.spec ?? {};

/**
 * The container in which the workload runs the tool, if it does. The chart's label finds an image that was renamed, but
 * backup jobs and dashboards carry it too.
 * @param all every workload of the cluster.
 */
export function containerOf(tool: Tool, workload: Workload, all: Workload[]): Container | undefined {
  const canRunIt = ({ spec }: Workload) => !spec.jobTemplate || tool.feature === "mirror";
  if (!canRunIt(workload)) return undefined;
  const byImage = (each: Workload) =>
    podOf(each).containers?.find(({ image = "" }) => tool.images.includes(image.replace(/^.*\/|[:@].*$/g, "")));
  const { namespace, labels } = workload.metadata;
  const isLabelled = tool.chart !== undefined && labels?.[NAME_LABEL] === tool.chart;
  if (!isLabelled || byImage(workload)) return byImage(workload);
  if (all.some((other) => other.metadata.namespace === namespace && canRunIt(other) && byImage(other)))
    return undefined;
  const [first] = podOf(workload).containers ?? [];
  // The charts give no command, or Sealed Secrets' "controller".
  return /^$|controller$/.test(first?.command?.[0] ?? "") ? first : undefined;
}

/** External Secrets Operator's webhook and its certificates run from the controller's image, and write no target. */
export const isController = ({ command = [], args = [] }: Container): boolean =>
  ![...command, ...args].some((word) => word === "webhook" || word === "certcontroller");

/** A Go program's flags, in the forms `--a=b`, `--a b` and `--a`. */
export function flagsOf({ command = [], args = [] }: Container): Map<string, string> {
  const words = [...command, ...args];
  return new Map(
    words.flatMap((word, index) => {
      const [, name, value] = /^--?([a-z][\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
      const next = words[index + 1];
      return name ? [[name, value ?? (next === undefined || next.startsWith("-") ? "true" : next)] as const] : [];
    }),
  );
}

export const variableOf = ({ env = [] }: Container, name: string): string | undefined =>
  env.find((entry) => entry.name === name)?.value;

/** Sealed Secrets reads each flag from a variable too. */
export const sealedSetting = ({ container }: { container: Container }, name: string): string | undefined =>
  flagsOf(container).get(name) ?? variableOf(container, `SEALED_SECRETS_${name.toUpperCase().replaceAll("-", "_")}`);
