// Who depends on a store, a config or a source of mirrors.
import { keyOf } from "../kube/objects.ts";
import { inBatches, type ClusterReader } from "./cluster-reader.ts";
import { NOT_FOUND } from "./health.ts";
import type { Flow, Inspector, KindAndName, LineageNode } from "./inspector.ts";

const idOf = (dependency: KindAndName): string => `${dependency.kind} ${keyOf(dependency)}`;

/** Resolves to a function that gives the flows that need a dependency. */
export async function indexDependants(flows: Flow[]): Promise<(dependency: KindAndName) => Flow[]> {
  const index = new Map<string, Set<Flow>>();
  await inBatches(flows, async (flow) => {
    for (const id of ((await flow.needs?.()) ?? []).map(idOf)) index.set(id, (index.get(id) ?? new Set()).add(flow));
  });
  return (dependency) => [...(index.get(idOf(dependency)) ?? [])].sort(byTarget);
}

const byTarget = (a: Flow, b: Flow): number => keyOf(a.target).localeCompare(keyOf(b.target));

/**
 * A tree for each store or config of this name, with the objects that use it. They are in the namespace asked for, are
 * cluster-wide, or are used from that namespace. One that is used and does not exist has a tree too.
 */
export async function traceDependants(
  cluster: ClusterReader,
  inspectors: Inspector[],
  kinds: string[],
  asked: { namespace: string; name: string },
): Promise<LineageNode[]> {
  const trees = inspectors.map(async (inspector) => {
    const { dependencies } = inspector;
    if (!dependencies?.kinds.some((kind) => kinds.includes(kind))) return [];
    const [listed, flows] = await Promise.all([dependencies.list(cluster, asked.namespace), inspector.flows(cluster)]);
    const near = flows.filter(({ target }) => target.namespace === asked.namespace);
    const needed = (await inBatches(near, async (flow) => (await flow.needs?.()) ?? [])).flat();
    const named = [...needed, ...listed.filter(({ namespace = asked.namespace }) => namespace === asked.namespace)]
      .filter(({ kind, name }) => name === asked.name && kinds.includes(kind))
      .map((each) => [idOf(each), each] as const);
    const dependantsOf = await indexDependants(flows);
    return inBatches([...new Map(named)], async ([id, wanted]): Promise<LineageNode> => {
      const found = listed.find((each) => idOf(each) === id);
      const isHidden = !found && !(await cluster.hasListed(wanted.kind, wanted.namespace));
      const children = await inBatches(dependantsOf(wanted), nodeOf);
      const details = [found?.detail, isHidden && "you may not read it", children.length === 0 && "nothing uses it"];
      return {
        kind: wanted.kind,
        name: keyOf(wanted),
        ...(found?.health ?? (isHidden ? undefined : NOT_FOUND)),
        detail: details.filter(Boolean).join("; ") || undefined,
        children,
      };
    });
  });
  return (await Promise.all(trees)).flat();
}

async function nodeOf(flow: Flow): Promise<LineageNode> {
  const { target, origin, declaredAs = origin.kind, declaredBy = origin.name } = flow;
  const verb = origin.relation === "pushed" ? "pushes" : "makes";
  return {
    kind: declaredAs,
    name: keyOf({ namespace: target.namespace, name: declaredBy }),
    ...(await flow.health()),
    detail: target.name ? `${verb} ${target.kind} ${target.name}` : undefined,
    children: [],
  };
}
