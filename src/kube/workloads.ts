import type { KubeObject, Resource } from "./objects.ts";
import type { LabelSelector } from "./selector.ts";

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
  volumeMounts?: { name: string; mountPath: string }[];
}

export interface Volume {
  name: string;
  secret?: { secretName?: string };
  configMap?: { name?: string };
  projected?: { sources?: { serviceAccountToken?: { audience?: string } }[] };
}

interface PodTemplate {
  metadata?: { labels?: Record<string, string> };
  spec?: { serviceAccountName?: string; containers?: Container[]; volumes?: Volume[] };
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

export const variableOf = ({ env = [] }: Container, name: string): string | undefined =>
  env.find((entry) => entry.name === name)?.value;
