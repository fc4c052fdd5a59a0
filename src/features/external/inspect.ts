import { resourceOf } from "../../converge/target.ts";
import { inBatches, type ClusterReader } from "../../inspect/cluster-reader.ts";
import { flowOf, group } from "../../inspect/flow.ts";
import { failed, healthOf, NOT_FOUND, type Reporting } from "../../inspect/health.ts";
import type { Flow, Inspector, LineageNode } from "../../inspect/inspector.ts";
import { keyOf, SECRETS, type ObjectMeta, type Resource } from "../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../kube/selector.ts";
import { definitions } from "./api/definitions.ts";
import { externalSecretSpec } from "./api/external-secret.ts";
import { pushSecretSpec } from "./api/push-secret.ts";
import { peek } from "./api/read.ts";
import {
  CLUSTER_EXTERNAL_SECRETS,
  CLUSTER_PUSH_SECRETS,
  EXTERNAL_SECRETS,
  parentOf,
  PUSH_SECRETS,
} from "./api/resources.ts";
import { checkManifest, claimsOf } from "./check-manifest.ts";
import { STORES, storesUsedBy } from "./stores/usage.ts";
import { isStore, storeNamed, targetKindOf, type Named } from "./support.ts";

const FAN_OUTS = [
  { resource: CLUSTER_EXTERNAL_SECRETS, child: EXTERNAL_SECRETS, relation: "made" },
  { resource: CLUSTER_PUSH_SECRETS, child: PUSH_SECRETS, relation: "pushed" },
] as const;

export const inspector: Inspector = {
  mentions: /external-secrets\.io\//,
  check: checkManifest,
  claims: claimsOf,
  async flows(cluster, namespace, kind) {
    const declared = [EXTERNAL_SECRETS, PUSH_SECRETS].map(async (resource) =>
      inBatches((await cluster.list<Reporting>(resource, namespace)).items, (object) =>
        flowFor(cluster, resource, object),
      ),
    );
    return (await Promise.all([...declared, kind ? [] : fanOutFailures(cluster)])).flat();
  },
  originKinds: FAN_OUTS.flatMap(({ resource, child }) => [child.kind, resource.kind]),
  dependencies: {
    kinds: STORES.map(({ kind }) => kind),
    async list(cluster, namespace) {
      const listed = STORES.map(async (resource) =>
        (await cluster.list<Reporting>(resource, namespace)).items.map((store) => {
          const { namespace, name, labels } = store.metadata;
          return { kind: resource.kind, namespace, name, labels, health: healthOf(store), detail: providerOf(store) };
        }),
      );
      return (await Promise.all(listed)).flat();
    },
  },
  async uses(cluster, target) {
    const secret = (await cluster.list(resourceOf(target.kind))).get(target)?.metadata;
    const all = target.kind === "Secret" ? (await cluster.list<Reporting>(PUSH_SECRETS, target.namespace)).items : [];
    const pushes = all.filter((push) => picks(push, secret ?? target, secret !== undefined));
    return { nodes: (await inBatches(pushes, (push) => pushNodes(cluster, push))).flat() };
  },
  async trace(cluster, { kind, namespace, name }) {
    const push = kind === "Secret" && (await cluster.list<Reporting>(PUSH_SECRETS, namespace)).get({ namespace, name });
    if (!push) return fanOutNodes(cluster, name);
    const nodes = await pushNodes(cluster, push);
    const picked = (await cluster.list(SECRETS)).items.filter(
      ({ metadata }) => metadata.namespace === namespace && picks(push, metadata, true),
    );
    return picked.length > 0 ? picked.map(({ metadata }) => ({ kind, name: keyOf(metadata), children: nodes })) : nodes;
  },
};

function flowFor(cluster: ClusterReader, resource: Resource, object: Reporting) {
  const { metadata } = object;
  const parent = parentOf(metadata);
  const needs = () =>
    storesUsedBy(resource, object, async (stores) => (await cluster.list(stores, metadata.namespace)).items);
  if (resource === PUSH_SECRETS) {
    const { secret, generatorRef } = peek(pushSecretSpec, object)?.selector ?? {};
    const sources = async (node: LineageNode) =>
      generatorRef ? [{ ...(await storeNode(cluster, generatorRef, metadata.namespace, [])), children: [node] }] : [];
    return flowOf(cluster, resource, object, {
      parent,
      needs,
      secret: secret?.name ?? "",
      relation: "pushed",
      sources,
    });
  }
  const spec = peek(externalSecretSpec, object);
  const { name, creationPolicy } = spec?.target ?? {};
  return flowOf(cluster, resource, object, {
    parent,
    needs,
    kind: spec && targetKindOf(spec),
    secret: name || metadata.name,
    expectsSecret: creationPolicy !== "None" && !/^(Secret|Resource)(Deleted|Missing)$/.test(healthOf(object).reason),
    sources: (node) => storesOf(cluster, object, node),
  });
}

function picks(push: Reporting, { name, labels }: ObjectMeta, exists: boolean): boolean {
  const { name: named, selector } = peek(pushSecretSpec, push)?.selector.secret ?? {};
  return named ? named === name : exists && selector !== undefined && matchesLabels(requirementsOf(selector), labels);
}

const pushNodes = async (cluster: ClusterReader, push: Reporting) =>
  (await flowFor(cluster, PUSH_SECRETS, push)).explain(await destinationsOf(cluster, push));

const failuresOf = ({ status }: Reporting) =>
  status?.failedNamespaces?.map(({ namespace, reason = "" }) => ({
    namespace,
    health: failed({ reason: "Errored", message: reason }),
  }));

/** Where a cluster-wide object could not make its child. The children that it did make have flows of their own. */
async function fanOutFailures(cluster: ClusterReader): Promise<Flow[]> {
  const flows: Flow[] = [];
  for (const { resource, relation } of FAN_OUTS)
    for (const parent of (await cluster.list<Reporting>(resource)).items) {
      const origin = { kind: resource.kind, name: parent.metadata.name, relation };
      for (const { namespace, health } of failuresOf(parent) ?? [{ namespace: "", health: healthOf(parent) }])
        if (health.state !== "Ready")
          flows.push({
            target: { kind: "Secret", namespace, name: "" },
            origin,
            labels: parent.metadata.labels,
            health: () => Promise.resolve(health),
          });
    }
  return flows;
}

/** The cluster-wide objects of this name, with what became of them in each namespace. */
async function fanOutNodes(cluster: ClusterReader, name: string): Promise<LineageNode[]> {
  const roots: LineageNode[] = [];
  for (const { resource, child } of FAN_OUTS) {
    const parent = (await cluster.list<Reporting>(resource)).get({ name });
    if (!parent) continue;
    const made = (await cluster.list<Reporting>(child)).items.filter(
      ({ metadata }) => parentOf(metadata)?.uid === parent.metadata.uid,
    );
    const children: LineageNode[] = await inBatches(made, async (object) => {
      const health = await (await flowFor(cluster, child, object)).health();
      return { kind: child.kind, name: keyOf(object.metadata), ...health, children: [] };
    });
    for (const { namespace, health } of failuresOf(parent) ?? [])
      children.push({ kind: "Namespace", name: namespace, ...health, children: [] });
    roots.push({
      kind: resource.kind,
      name,
      ...healthOf(parent),
      detail: "other namespaces are not selected",
      children,
    });
  }
  return roots;
}

async function storesOf(
  cluster: ClusterReader,
  { metadata, spec }: Reporting,
  next: LineageNode,
): Promise<LineageNode[]> {
  const { data = [], dataFrom = [], secretStoreRef } = externalSecretSpec.safeParse(spec).data ?? {};
  const reads = [
    ...dataFrom.map(({ extract, find, sourceRef }) => ({
      sourceRef,
      what: extract?.key ?? (find && `a search of ${find.path ?? "all paths"}`),
    })),
    ...data.map(({ remoteRef: { key, property }, sourceRef }) => ({
      sourceRef,
      what: property ? `${key}#${property}` : key,
    })),
  ];
  const bySource = group(
    reads.map(({ sourceRef, what = "" }) => {
      const { kind, name } = sourceRef?.generatorRef ?? storeNamed(sourceRef?.storeRef ?? secretStoreRef);
      return [`${kind}/${name}`, what];
    }),
  );
  return Promise.all(
    [...bySource].map(async ([source, paths]) => {
      const [kind = "", name = ""] = source.split("/");
      return {
        ...(await storeNode(cluster, { kind, name }, metadata.namespace, paths.filter(Boolean))),
        children: [next],
      };
    }),
  );
}

/** The stores that a PushSecret writes to. */
async function destinationsOf(cluster: ClusterReader, { metadata, spec }: Reporting): Promise<LineageNode[]> {
  const { secretStoreRefs = [], data = [], dataTo = [] } = pushSecretSpec.safeParse(spec).data ?? {};
  const paths = [
    ...new Set([
      ...data.map(({ match }) => match.remoteRef.remoteKey),
      ...dataTo.flatMap(({ remoteKey }) => remoteKey ?? []),
    ]),
  ];
  return Promise.all(
    secretStoreRefs.map(async ({ kind, name }) =>
      name
        ? storeNode(cluster, { kind, name }, metadata.namespace, paths)
        : { kind, name: "(by label)", detail: cluster.listed(paths), children: [] },
    ),
  );
}

const providerOf = (store: Reporting | undefined): string | undefined =>
  Object.keys((store?.spec as { provider?: object } | undefined)?.provider ?? {})[0];

async function storeNode(
  cluster: ClusterReader,
  { kind, name }: Named,
  home: string | undefined,
  paths: string[],
): Promise<LineageNode> {
  const resource = definitions.find((each) => each.resource.kind === kind)?.resource;
  const place = { namespace: kind.startsWith("Cluster") ? undefined : home, name };
  const step = { kind, name: keyOf(place), children: [] };
  if (!resource) return { ...step, detail: "generator" };
  const stores = await cluster.list<Reporting>(resource, home);
  const store = stores.get(place);
  const absent = !store && stores.covers(home ?? "") && NOT_FOUND;
  if (!isStore(kind)) return { ...step, ...absent, detail: "generator" };
  return {
    ...step,
    ...(store ? healthOf(store) : absent),
    detail: [providerOf(store), cluster.listed(paths)].filter(Boolean).join(": "),
  };
}
