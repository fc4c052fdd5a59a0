// Which Secrets and ConfigMaps a Pod names, and how.
import type { Container, PodSpec, Volume } from "./workloads.ts";

export interface Use {
  kind: "Secret" | "ConfigMap";
  name: string;
  /** Containers see a source through the first three. The kubelet or a volume's driver reads the next two. */
  how: "env" | "envFrom" | "volume" | "imagePullSecrets" | "driver" | "unmounted";
  /** Absent for all of its keys. */
  keys?: string[] | undefined;
  /** The Pod starts even if the source or the key is missing. */
  optional: boolean;
}

type Reference = { name?: string | undefined; optional?: boolean; key?: string; items?: { key: string }[] } | undefined;

/** Argo's CRD checks nothing in a Rollout's volumes, and one that is malformed must not stop the work on all others. */
const listOf = <T>(list: T[] | undefined): T[] => (Array.isArray(list) ? list.filter(Boolean) : []);

function use(kind: Use["kind"], how: Use["how"], reference: Reference): Use[] {
  const { name, optional = false, key, items } = reference ?? {};
  const keys = key ? [key] : listOf(items).map((item) => item.key);
  return name && typeof name === "string"
    ? [{ kind, name, how, keys: keys.length > 0 ? keys : undefined, optional }]
    : [];
}

const inContainer = ({ env = [], envFrom = [] }: Container): Use[] => [
  ...env.flatMap(({ valueFrom }) => [
    ...use("Secret", "env", valueFrom?.secretKeyRef),
    ...use("ConfigMap", "env", valueFrom?.configMapKeyRef),
  ]),
  ...envFrom.flatMap((from) => [
    ...use("Secret", "envFrom", from.secretRef),
    ...use("ConfigMap", "envFrom", from.configMapRef),
  ]),
];

/** The fields in which the kinds of volume, such as `csi` and `azureFile`, name their driver's credentials. */
interface Driver {
  secretRef?: Reference;
  nodePublishSecretRef?: Reference;
  secretName?: string;
}

function inVolume({ name: _name, secret, configMap, projected, ...drivers }: Volume, how: Use["how"]): Use[] {
  const sources = [
    { secret: secret && { ...secret, name: secret.secretName }, configMap },
    ...listOf(projected?.sources),
  ];
  return [
    ...sources.flatMap((source) => [...use("Secret", how, source.secret), ...use("ConfigMap", how, source.configMap)]),
    ...Object.values<Driver | null>(drivers).flatMap((driver) =>
      use("Secret", "driver", driver?.secretRef ?? driver?.nodePublishSecretRef ?? { name: driver?.secretName }),
    ),
  ];
}

export function usesOf(pod: PodSpec): Use[] {
  const containers = [pod.initContainers, pod.containers, pod.ephemeralContainers].flatMap((list) => list ?? []);
  const mounted = new Set(containers.flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name)));
  return [
    ...containers.flatMap(inContainer),
    ...listOf(pod.volumes).flatMap((volume) => inVolume(volume, mounted.has(volume.name) ? "volume" : "unmounted")),
    ...(pod.imagePullSecrets ?? []).flatMap(({ name }) => use("Secret", "imagePullSecrets", { name, optional: true })),
  ];
}

/** Whether a container gets the values, and so may go on with old ones. */
export const reachesContainer = ({ how }: Use): boolean => how === "env" || how === "envFrom" || how === "volume";
