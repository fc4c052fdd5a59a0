import { UNREVOKED } from "../converge/expiry.ts";
import { resourceOf, type TargetKind, type TargetName } from "../converge/target.ts";
import { count } from "../formats/text.ts";
import { keyOf, type DataObject, type ObjectMeta } from "../kube/objects.ts";
import { inBatches, type ClusterReader } from "./cluster-reader.ts";
import { consumerNodes } from "./consumer-nodes.ts";
import { Consumers } from "./consumers.ts";
import { expiryTimeOf } from "./expiry.ts";
import type { Flow, Inspector, LineageNode, Uses } from "./inspector.ts";

export interface Lineage {
  roots: LineageNode[];
  absences: NonNullable<Uses["absences"]>;
  /** No feature makes, mirrors or pushes the Secret, or finds fault with it. */
  isUnmanaged?: boolean;
}

/** Everything that leads to a Secret or ConfigMap, and follows from it. Undefined when nothing has that name. */
export async function traceLineage(
  cluster: ClusterReader,
  inspectors: Inspector[],
  asked: TargetName,
): Promise<Lineage | undefined> {
  const fromAll = async <T>(ask: (inspector: Inspector) => Promise<T[] | T | undefined> | undefined) =>
    (await Promise.all(inspectors.map(async (inspector) => (await ask(inspector)) ?? []))).flat() as T[];
  const flowsNear = async ({ namespace, kind }: TargetName) =>
    (await fromAll((inspector) => inspector.flows(cluster, namespace, kind))).filter(
      ({ target }) => target.kind === kind,
    );
  const objects = await cluster.list(resourceOf(asked.kind));
  const head =
    headOf(asked, await flowsNear(asked), objects.get(asked) !== undefined) ??
    (await fromAll((inspector) => inspector.suggest?.(cluster, asked)))[0] ??
    asked;

  const metadata = objects.get(head)?.metadata;
  const makers = (await flowsNear(head)).filter(
    ({ target, origin }) => target.name === head.name && origin.relation === "made",
  );
  // In reverse order of features, so that a long list of mirrors comes after the pushes.
  const uses = (await fromAll((inspector) => inspector.uses?.(cluster, head))).reverse();
  const children = uses.flatMap(({ nodes }) => nodes);
  if (!metadata && makers.length + children.length === 0) {
    const roots = await fromAll((inspector) => inspector.trace?.(cluster, head));
    return roots.length > 0 ? { roots, absences: [] } : undefined;
  }

  const absences = uses.flatMap((each) => each.absences ?? []);
  for (const { namespaces, reason } of absences)
    children.push({ kind: "No mirror in", name: cluster.listed(namespaces), detail: reason, children: [] });
  const health = uses.find((each) => each.health)?.health;
  const isUnmanaged = makers.length + children.length === 0 && !health;
  const copies = children.flatMap(({ copy }) => copy ?? []);
  const consumers = await Consumers.in(
    cluster,
    [head, ...copies].map(({ namespace }) => namespace),
  );
  if (consumers.unseen.length > 0)
    cluster.options.warn(`you may not list all ${consumers.unseen.join(", ")}, so some workloads may be left out`);
  const workloadsOf = (source: TargetName) => consumerNodes(cluster, inspectors, consumers, source);
  await inBatches(children, async (node) => node.copy && node.children.push(...(await workloadsOf(node.copy))));
  children.unshift(...(await workloadsOf(head)));

  const absent = objects.covers(head.namespace) ? "does not exist" : "you may not read it";
  const middle: LineageNode = {
    kind: head.kind,
    name: keyOf(head),
    ...health,
    detail: metadata ? await contentsOf(cluster, head.kind, metadata) : absent,
    children,
  };
  const roots = (await Promise.all(makers.flatMap((flow) => flow.explain?.([middle]) ?? []))).flat();
  return { roots: roots.length > 0 ? roots : [middle], absences, isUnmanaged };
}

/** The Secret in the middle of the tree: the one asked for, the original of a copy, or what an object of that name makes. */
function headOf(asked: TargetName, flows: Flow[], exists: boolean): TargetName | undefined {
  const here = flows.filter(({ target }) => target.name === asked.name);
  const copy = here.find(({ copyOf }) => copyOf)?.copyOf;
  if (copy && (copy.exists || here.every(({ copyOf }) => copyOf))) return copy.original;
  if (exists || here.length > 0) return asked;
  const declared = flows.find(({ declaredBy }) => declaredBy === asked.name);
  return declared && { ...asked, name: declared.target.name || asked.name };
}

/** Its type, the names of its keys, and when it expires. */
async function contentsOf(cluster: ClusterReader, kind: TargetKind, metadata: ObjectMeta): Promise<string | undefined> {
  const object = await cluster.peek<DataObject>(resourceOf(kind), metadata);
  const keys = Object.keys({ ...object?.data, ...object?.binaryData });
  const contents = object && [object.type, cluster.listed(keys) || "no keys"].filter(Boolean).join(": ");
  const expires = await expiryTimeOf(cluster, { kind, namespace: metadata.namespace ?? "", name: metadata.name });
  const unrevoked = metadata.annotations?.[UNREVOKED];
  const ends = [
    expires && `expires ${expires}`,
    unrevoked && `${count(unrevoked.split(",").length, "old credential")} to revoke`,
  ];
  return [contents, ...ends].filter(Boolean).join("; ") || undefined;
}
