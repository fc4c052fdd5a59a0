import { resourceOf, type TargetKind } from "../converge/target.ts";
import { keyOf, type ObjectMeta, type Resource } from "../kube/objects.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import { healthOf, pausedAt, pending, type Health, type Reporting } from "./health.ts";
import type { Flow, LineageNode } from "./inspector.ts";

interface Declaration {
  /** By default, the object's own name. */
  secret?: string;
  /** By default, a Secret. */
  kind?: TargetKind | undefined;
  relation?: "made" | "pushed";
  /** Whether a Ready object implies that the Secret exists. */
  expectsSecret?: boolean;
  /** By default, what the object's status says. */
  reported?: Health;
  /** The object that made this one. */
  parent?: { kind: string; name: string } | undefined;
  needs?: Flow["needs"];
  /** Works out more than the status says, for `explain`. */
  predict?: (health: Health) => Promise<Health>;
  /** The keys or stores that the values come from, each with `node` as its child. */
  sources(node: LineageNode, secret: ObjectMeta | undefined): Promise<LineageNode[]>;
}

/** The flow of an object that has a status. */
export async function flowOf(cluster: ClusterReader, { kind }: Resource, object: Reporting, declared: Declaration) {
  const { namespace = "", name } = object.metadata;
  const { relation = "made", expectsSecret = relation === "made", reported = healthOf(object), parent } = declared;
  const target = { kind: declared.kind ?? "Secret", namespace, name: declared.secret ?? name };
  const secrets = await cluster.list(resourceOf(target.kind));
  const secret = secrets.get(target)?.metadata;
  const isMissing = reported.state === "Ready" && expectsSecret && !secret && secrets.covers(namespace);
  const health =
    pausedAt(object.metadata, relation === "made" ? secret : undefined) ??
    (isMissing ? pending("Missing", `the ${target.kind} does not exist`) : reported);
  return {
    target,
    origin: { kind: parent?.kind ?? kind, name: parent?.name ?? name, relation },
    declaredBy: name,
    declaredAs: kind,
    labels: { ...secret?.labels, ...object.metadata.labels },
    needs: async () => (await declared.needs?.()) ?? [],
    health: () => Promise.resolve(health),
    async explain(children: LineageNode[]) {
      const detail = parent && `made by ${parent.kind} ${parent.name}`;
      const node = {
        kind,
        name: keyOf(object.metadata),
        ...((await declared.predict?.(health)) ?? health),
        detail,
        children,
      };
      const roots = await declared.sources(node, secret);
      return roots.length > 0 ? roots : [node];
    },
  } satisfies Flow;
}

/** Gathers the members of each name, in the order in which the names first appear. */
export function group(pairs: (readonly [name: string, member: string])[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name, member] of pairs) groups.set(name, [...(groups.get(name) ?? []), member]);
  return groups;
}
