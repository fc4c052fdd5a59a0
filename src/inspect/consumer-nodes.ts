// The end of the tree that `explain` draws: each workload that uses a Secret, and whether it has the present value.
import { resourceOf, type TargetName } from "../converge/target.ts";
import { count } from "../formats/text.ts";
import { keyOf, type DataObject, type ObjectMeta } from "../kube/objects.ts";
import { reachesContainer, type Use } from "../kube/pod-uses.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import type { Consumer, Consumers, RunningPod } from "./consumers.ts";
import { failed, type Health } from "./health.ts";
import type { Inspector, LineageNode } from "./inspector.ts";

const WAYS: Record<Use["how"], string> = {
  env: "env",
  envFrom: "envFrom",
  volume: "volume",
  imagePullSecrets: "imagePullSecrets",
  driver: "a volume's driver",
  unmounted: "a volume that nothing mounts",
};

export async function consumerNodes(
  cluster: ClusterReader,
  inspectors: Inspector[],
  consumers: Consumers,
  name: TargetName,
): Promise<LineageNode[]> {
  const found = consumers.of(name);
  if (found.length === 0) return [];
  const sources = await cluster.list(resourceOf(name.kind));
  const source = await cluster.peek<DataObject>(resourceOf(name.kind), name);
  const isAbsent = sources.covers(name.namespace) && !sources.get(name);
  const changedAt = lastChangeOf((source ?? sources.get(name))?.metadata);

  return found.map((consumer) => {
    const { kind, metadata, pods } = consumer;
    const uses = consumer.uses.length > 0 ? consumer.uses : pods.flatMap((each) => each.uses);
    const old = pods
      .filter((each) => each.uses.some(reachesContainer) && (startOf(each.pod) ?? changedAt) < changedAt)
      .map(({ pod }) => pod.metadata.name);
    const health =
      lackOf(cluster, name, uses, source, isAbsent) ??
      inspectors.map((inspector) => inspector.healthOfWorkload?.(metadata)).find(Boolean) ??
      (old.length > 0 ? oldPods(consumer, cluster.listed(old), changedAt) : undefined);
    const age = old.length > 0 ? `${old.length} of ${count(pods.length, "Pod")} started before the last change` : "";
    const detail = [...waysOf(cluster, uses, missingKeys(uses, source)), age].filter(Boolean).join("; ");
    return { kind, name: keyOf(metadata), ...health, detail, children: [] };
  });
}

/** Such as `env: password, user`. */
function waysOf(cluster: ClusterReader, uses: Use[], missing: string[]): string[] {
  return [...new Set(uses.map(({ how }) => how))].map((how) => {
    const these = uses.filter((use) => use.how === how);
    const keys = [...new Set(these.flatMap((use) => use.keys ?? []))].sort();
    const which = these.every((use) => use.keys)
      ? cluster.listed(keys.map((key) => (missing.includes(key) ? `${key} (missing)` : key)))
      : "all keys";
    return these.some(reachesContainer) ? `${WAYS[how]}: ${which}` : WAYS[how];
  });
}

function lackOf(
  cluster: ClusterReader,
  { kind }: TargetName,
  uses: Use[],
  source: DataObject | undefined,
  isAbsent: boolean,
): Health | undefined {
  const required = uses.filter((use) => reachesContainer(use) && !use.optional);
  if (isAbsent && required.length > 0)
    return failed({ reason: "SourceMissing", message: `the ${kind} does not exist, so new Pods cannot start.` });
  const missing = missingKeys(required, source).map((key) => `"${key}"`);
  const message = `the ${kind} lacks ${cluster.listed(missing)}, so new Pods cannot start. Add that, or correct the workload.`;
  return missing.length > 0 ? failed({ reason: "KeyMissing", message }) : undefined;
}

/** None if the source could not be read. */
function missingKeys(uses: Use[], source: DataObject | undefined): string[] {
  const present = new Set(Object.keys({ ...source?.data, ...source?.binaryData }));
  return [...new Set(uses.flatMap(({ keys = [] }) => keys))].filter((key) => source && !present.has(key));
}

function oldPods({ kind, metadata: { namespace = "", name, uid } }: Consumer, pods: string, changedAt: string): Health {
  // Only a workload that was listed has a uid, and a name that is safe in a shell.
  const cure =
    uid && /^(Deployment|StatefulSet|DaemonSet)$/.test(kind)
      ? ` To restart them: kubectl rollout restart -n ${namespace} ${kind.toLowerCase()}/${name}`
      : "";
  const message = `${pods} started before the change at ${changedAt}, and may still have the old value.${cure}`;
  return { state: "Pending", reason: "OldPods", message };
}

/** Kubernetes keeps no such time. The nearest is the last write by a field manager that holds some of the data. */
function lastChangeOf(metadata: ObjectMeta | undefined): string {
  const writes = (metadata?.managedFields ?? []).filter(({ fieldsV1 }) =>
    ["f:data", "f:binaryData", "f:stringData"].some((field) => fieldsV1?.[field]),
  );
  return [metadata?.creationTimestamp ?? "", ...writes.map(({ time = "" }) => time)].sort().at(-1) ?? "";
}

/** A container gets its variables anew whenever it starts. */
function startOf({ status }: RunningPod): string | undefined {
  const starts = (status?.containerStatuses ?? []).flatMap(({ state }) => state?.running?.startedAt ?? []);
  return starts.sort()[0] ?? status?.startTime;
}
