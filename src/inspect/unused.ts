import type { TargetName } from "../converge/target.ts";
import { keyOf, SECRETS, SERVICE_ACCOUNTS, type KubeObject, type Resource } from "../kube/objects.ts";
import { templateOf } from "../kube/workloads.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import { Consumers } from "./consumers.ts";
import type { Flow } from "./inspector.ts";

const INGRESSES: Resource = {
  group: "networking.k8s.io",
  version: "v1",
  kind: "Ingress",
  plural: "ingresses",
  namespaced: true,
};

const MIRRORS_ALLOWED = "reflector.v1.k8s.emberstack.com/reflection-allowed";

interface Naming extends KubeObject {
  secrets?: { name?: string }[];
  imagePullSecrets?: { name?: string }[];
  spec?: { tls?: { secretName?: string }[] };
}

/** Annotations such as nginx's `auth-secret` and Reloader's lists hold `name` or `namespace/name`. */
const inAnnotations = (annotations: Record<string, string> = {}): string[] =>
  Object.entries(annotations).flatMap(([key, value]) =>
    /secret/i.test(key) ? value.split(",").map((name) => name.trim()) : [],
  );

const namesIn = (object: Naming): (string | undefined)[] => [
  ...[...(object.secrets ?? []), ...(object.imagePullSecrets ?? [])].map(({ name }) => name),
  ...(object.spec?.tls ?? []).map(({ secretName }) => secretName),
];

/**
 * Those of the shown flows whose Secret no workload, Pod, ServiceAccount or Ingress names. One that is pushed, or has a
 * mirror in use, is in use. Half a view would call a Secret unused that is not, so a forbidden list is an error.
 * @param all also has the flows of other namespaces and features.
 */
export async function unusedAmong(cluster: ClusterReader, shown: Flow[], all: Flow[]): Promise<Flow[]> {
  const candidates = shown.filter(({ target }) => target.kind === "Secret" && target.name);
  const keys = new Set(candidates.map(({ target }) => keyOf(target)));
  const copies = all.filter(({ copyOf }) => copyOf?.original.kind === "Secret" && keys.has(keyOf(copyOf.original)));
  const consumers = await Consumers.in(
    cluster,
    [...candidates, ...copies].map(({ target }) => target.namespace),
  );
  const others = [
    ...(await consumers.list<Naming>(SERVICE_ACCOUNTS)),
    // An Ingress can name a Secret of another namespace.
    ...((await cluster.tryList<Naming>(INGRESSES, {})) ?? (await consumers.list<Naming>(INGRESSES))),
  ];
  if (consumers.unseen.length > 0)
    throw new Error(`you may not list all ${consumers.unseen.join(", ")}, so it is not known which Secrets are unused`);

  const named = new Set<string>();
  const note = ({ metadata: { namespace } }: KubeObject, names: (string | undefined)[]) => {
    for (const name of names) if (name) named.add(name.includes("/") ? name : keyOf({ namespace, name }));
  };
  for (const object of others) note(object, namesIn(object));
  for (const object of [...others, ...consumers.workloads.values()])
    note(object, inAnnotations(object.metadata.annotations));
  for (const workload of consumers.workloads.values())
    note(workload, inAnnotations(templateOf(workload)?.metadata?.annotations));
  const isNamed = (secret: TargetName) => named.has(keyOf(secret)) || consumers.of(secret).length > 0;
  const passedOn = new Set([
    ...copies.flatMap(({ target, copyOf }) => (copyOf && isNamed(target) ? keyOf(copyOf.original) : [])),
    ...all.flatMap(({ target, origin }) => (origin.relation === "pushed" ? keyOf(target) : [])),
  ]);
  const secrets = await cluster.list(SECRETS);
  const mayHaveUnseenMirror = (secret: TargetName) =>
    !secrets.covers("") && MIRRORS_ALLOWED in (secrets.get(secret)?.metadata.annotations ?? {});
  return candidates.filter(
    ({ target }) => !isNamed(target) && !passedOn.has(keyOf(target)) && !mayHaveUnseenMirror(target),
  );
}
