// The workloads and Pods that name a Secret or ConfigMap, read with the user's own rights.
import type { TargetName } from "../converge/target.ts";
import { keyOf, qualifiedName, type KubeObject, type ObjectMeta, type Resource } from "../kube/objects.ts";
import { usesOf, type Use } from "../kube/pod-uses.ts";
import {
  CRON_JOBS,
  DAEMON_SETS,
  DEPLOYMENTS,
  JOBS,
  parentOfReplicaSet,
  podOf,
  PODS,
  ROLLOUTS,
  STATEFUL_SETS,
  UNFINISHED_PODS,
  type Pod,
  type Workload,
} from "../kube/workloads.ts";
import { inBatches, type ClusterReader } from "./cluster-reader.ts";

export interface RunningPod extends Pod {
  status?: { startTime?: string; containerStatuses?: { state?: { running?: { startedAt?: string } } }[] };
}

/** A workload, or for a Pod of any other kind of owner that owner, or else the Pod itself. */
export interface Consumer {
  kind: string;
  metadata: ObjectMeta;
  /** What its template says. Empty if only its Pods name the source, as when they are older than the template. */
  uses: Use[];
  pods: { pod: RunningPod; uses: Use[] }[];
}

const WORKLOADS = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, ROLLOUTS, CRON_JOBS, JOBS];
/** Above this many namespaces, one list of the whole cluster is cheaper than one for each. */
const FEW_NAMESPACES = 5;

const sourceKey = (kind: string, namespace: string | undefined, name: string) =>
  `${kind} ${keyOf({ namespace, name })}`;

export class Consumers {
  /** The resources that could not be listed in every namespace. */
  readonly unseen: string[] = [];
  readonly workloads = new Map<string, Workload & { kind: string }>();
  readonly #bySource = new Map<string, Map<string, Consumer>>();

  private constructor(
    private readonly cluster: ClusterReader,
    private readonly namespaces: string[],
  ) {}

  static async in(cluster: ClusterReader, namespaces: string[]): Promise<Consumers> {
    const consumers = new Consumers(cluster, [...new Set(namespaces)]);
    await consumers.#read();
    return consumers;
  }

  of({ kind, namespace, name }: TargetName): Consumer[] {
    const found = [...(this.#bySource.get(sourceKey(kind, namespace, name)) ?? [])];
    return found.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, consumer]) => consumer);
  }

  /** Lists a resource in these namespaces, as far as the user may. */
  async list<T extends KubeObject>(resource: Resource, fieldSelector?: string): Promise<T[]> {
    const within = (namespace?: string) => this.cluster.tryList<T>(resource, { namespace, fieldSelector });
    const whole = this.namespaces.length > FEW_NAMESPACES ? await within() : undefined;
    const lists = whole ? [whole] : await inBatches(this.namespaces, within);
    if (lists.includes(undefined) && (await this.cluster.isServed(resource))) this.unseen.push(qualifiedName(resource));
    return lists.flatMap((items) => items ?? []);
  }

  async #read(): Promise<void> {
    for (const resource of WORKLOADS)
      for (const workload of await this.list<Workload>(resource)) {
        const { namespace, name } = workload.metadata;
        this.workloads.set(sourceKey(resource.kind, namespace, name), { ...workload, kind: resource.kind });
      }
    for (const { kind, ...workload } of this.workloads.values()) {
      // The Jobs of a CronJob are shown as that CronJob.
      if (this.#topOf(kind, workload.metadata).metadata !== workload.metadata) continue;
      for (const use of usesOf(podOf(workload)))
        this.#consumer(use, { kind, metadata: workload.metadata }).uses.push(use);
    }
    for (const pod of await this.list<RunningPod>(PODS, UNFINISHED_PODS))
      for (const use of usesOf(pod.spec)) {
        const { pods } = this.#consumer(use, this.#topOf(PODS.kind, pod.metadata));
        if (pods.at(-1)?.pod !== pod) pods.push({ pod, uses: [] });
        pods.at(-1)?.uses.push(use);
      }
  }

  #consumer(use: Use, { kind, metadata }: Pick<Consumer, "kind" | "metadata">): Consumer {
    const source = sourceKey(use.kind, metadata.namespace, use.name);
    const consumers = this.#bySource.get(source) ?? new Map<string, Consumer>();
    const consumer = consumers.get(`${kind} ${metadata.name}`) ?? { kind, metadata, uses: [], pods: [] };
    this.#bySource.set(source, consumers.set(`${kind} ${metadata.name}`, consumer));
    return consumer;
  }

  #topOf(kind: string, metadata: ObjectMeta): Pick<Consumer, "kind" | "metadata"> {
    const owner = metadata.ownerReferences?.find(({ controller }) => controller);
    const known = (ownerKind: string, name: string) =>
      this.workloads.get(sourceKey(ownerKind, metadata.namespace, name));
    if (kind === JOBS.kind && owner?.kind === CRON_JOBS.kind)
      return known(owner.kind, owner.name) ?? { kind, metadata };
    if (kind !== PODS.kind || !owner) return { kind, metadata };
    const parent = owner.kind === "ReplicaSet" ? parentOfReplicaSet(owner.name) : "";
    const workload = known(owner.kind, owner.name) ?? known(DEPLOYMENTS.kind, parent) ?? known(ROLLOUTS.kind, parent);
    return workload
      ? this.#topOf(workload.kind, workload.metadata)
      : { kind: owner.kind, metadata: { namespace: metadata.namespace, name: owner.name } };
  }
}
