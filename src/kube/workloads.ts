import type { KubeObject, Resource } from "./objects.ts";
import type { LabelSelector } from "./selector.ts";

const namespaced = (group: string, kind: string, version = "v1"): Resource => ({
  group,
  version,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

export const PODS = namespaced("", "Pod");
export const DEPLOYMENTS = namespaced("apps", "Deployment");
export const STATEFUL_SETS = namespaced("apps", "StatefulSet");
export const DAEMON_SETS = namespaced("apps", "DaemonSet");
export const ROLLOUTS = namespaced("argoproj.io", "Rollout", "v1alpha1");
export const CRON_JOBS = namespaced("batch", "CronJob");
export const JOBS = namespaced("batch", "Job");

/** A field selector for the Pods whose containers run, or may yet. Those that are terminating are among them. */
export const UNFINISHED_PODS = "status.phase!=Failed,status.phase!=Succeeded";

interface Named {
  name?: string;
  optional?: boolean;
}

interface Items {
  items?: { key: string }[];
  optional?: boolean;
}

export interface Container {
  name?: string;
  image?: string;
  command?: string[];
  args?: string[];
  env?: {
    name: string;
    value?: string;
    valueFrom?: Partial<Record<"secretKeyRef" | "configMapKeyRef", Named & { key?: string }>>;
  }[];
  envFrom?: { secretRef?: Named; configMapRef?: Named }[];
  volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
}

export interface Volume {
  name: string;
  secret?: { secretName?: string } & Items;
  configMap?: Named & Items;
  projected?: {
    sources?: { secret?: Named & Items; configMap?: Named & Items; serviceAccountToken?: { audience?: string } }[];
  };
}

export interface PodSpec {
  serviceAccountName?: string;
  containers?: Container[];
  initContainers?: Container[];
  ephemeralContainers?: Container[];
  volumes?: Volume[];
  imagePullSecrets?: Named[];
}

export interface Pod extends KubeObject {
  spec: PodSpec;
}

export interface PodTemplate {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec?: PodSpec;
}

/** An object of any kind that has a Pod template. */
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

export const templateOf = ({ spec }: Workload): PodTemplate | undefined =>
  spec.template ?? spec.jobTemplate?.spec?.template;

export const podOf = (workload: Workload): PodSpec => templateOf(workload)?.spec ?? {};

export const variableOf = ({ env = [] }: Container, name: string): string | undefined =>
  env.find((entry) => entry.name === name)?.value;

/** A ReplicaSet has its Deployment's or Rollout's name, and a hash after it. */
export const parentOfReplicaSet = (name: string): string => name.replace(/-[^-]*$/, "");
