// What `status` shows: the flows and the failing dependencies that pass its filters.
import type { TargetName } from "../converge/target.ts";
import { matchesLabels, type Requirement } from "../kube/selector.ts";
import { inBatches, type ClusterReader } from "./cluster-reader.ts";
import { indexDependants } from "./dependants.ts";
import { expiryTimeOf } from "./expiry.ts";
import type { Health } from "./health.ts";
import type { Flow, Inspector, KindAndName } from "./inspector.ts";
import { unusedAmong } from "./unused.ts";

/** A filter that is absent lets everything pass. */
export interface Query {
  namespace: string | undefined;
  /** Those of the features to show. */
  inspectors: Inspector[];
  states: Health["state"][] | undefined;
  kinds: string[] | undefined;
  labels: Requirement[];
}

export type SecretRow = TargetName & Pick<Flow, "origin"> & Health & { expires?: string | undefined };
export type DependencyRow = KindAndName & Health & { dependants: number };

const passes = <T>(wanted: T[] | undefined, ...values: (T | undefined)[]): boolean =>
  wanted?.some((each) => values.includes(each)) ?? true;

const byPlace = (a: KindAndName, b: KindAndName): number =>
  (a.namespace ?? "").localeCompare(b.namespace ?? "") || a.name.localeCompare(b.name);

export const flowsOf = async (cluster: ClusterReader, { inspectors, namespace }: Query): Promise<Flow[]> =>
  (await Promise.all(inspectors.map((inspector) => inspector.flows(cluster, namespace))))
    .flat()
    .filter(({ target }) => namespace === undefined || target.namespace === namespace);

/** A Secret is also in use through its mirrors and pushes, whichever namespaces and features are shown. */
export async function unusedFlows(cluster: ClusterReader, flows: Flow[], inspectors: Inspector[]): Promise<Flow[]> {
  const all = await Promise.all(inspectors.map((inspector) => inspector.flows(cluster)));
  return unusedAmong(cluster, flows, all.flat());
}

export async function secretRows(
  cluster: ClusterReader,
  flows: Flow[],
  { states, kinds, labels }: Query,
  withExpiry: boolean,
): Promise<SecretRow[]> {
  const chosen = flows.filter(
    (flow) => passes(kinds, flow.origin.kind, flow.declaredAs, flow.target.kind) && matchesLabels(labels, flow.labels),
  );
  const rows = await inBatches(chosen, async (flow): Promise<SecretRow[]> => {
    const { target, origin } = flow;
    const health = await flow.health();
    if (!passes(states, health.state)) return [];
    return [{ ...target, origin, ...health, expires: withExpiry ? await expiryTimeOf(cluster, target) : undefined }];
  });
  const rank = ({ origin }: SecretRow) => Number(origin.relation === "mirrored");
  return rows.flat().sort((a, b) => byPlace(a, b) || rank(a) - rank(b));
}

/** Those that fail, or all of a kind that is asked for. One outside the namespace counts if one of the flows needs it. */
export async function dependencyRows(cluster: ClusterReader, flows: Flow[], query: Query): Promise<DependencyRow[]> {
  const { inspectors, namespace, states, kinds, labels } = query;
  const lists = inspectors.flatMap(({ dependencies }) =>
    dependencies && passes(kinds, ...dependencies.kinds) ? dependencies.list(cluster, namespace) : [],
  );
  const chosen = (await Promise.all(lists))
    .flat()
    .filter(({ kind, health }) => (kinds ? kinds.includes(kind) : health.state === "Failed"))
    .filter((each) => passes(states, each.health.state) && matchesLabels(labels, each.labels));
  const dependantsOf = await indexDependants(chosen.length > 0 ? flows : []);
  return chosen
    .map(({ health, labels, detail, ...name }) => ({ ...name, ...health, dependants: dependantsOf(name).length }))
    .filter((row) => namespace === undefined || row.namespace === namespace || row.dependants > 0)
    .sort(byPlace);
}
