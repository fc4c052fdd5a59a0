// What External Secrets Operator's roles allow. The live roles are read, so it does not matter what installed them.
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { keyOf, type KubeObject } from "../kube/objects.ts";
import { NAME_LABEL, podOf, type Container, type Workload } from "../kube/workloads.ts";
import { flagsOf } from "./tools.ts";

interface Controller {
  workload: Workload;
  container: Container;
}

interface Rule {
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
  verbs: string[];
}

interface Role extends KubeObject {
  rules?: Rule[] | null;
  aggregationRule?: object;
}

interface Binding extends KubeObject {
  roleRef: { kind: string; name: string };
  subjects?: { kind: string; name: string; namespace?: string }[];
}

export interface Rights {
  /** Whether it may ask for the token of any ServiceAccount that it serves. */
  anyToken: boolean;
  /** The bindings that give it only some tokens, or the right to review them, as `Kind namespace/name`. */
  tokenBindings: string[];
  clusterGenerators: boolean;
  /** Which of Kubernetes' `view`, `edit` and `admin` roles get its kinds. */
  aggregatedTo: string[];
}

const GROUP = "external-secrets.io";

const covers = (list: string[] | undefined, name: string) => list?.includes(name) === true || list?.includes("*");
const allows = ({ verbs, apiGroups, resources }: Rule, verb: string, group: string, resource: string) =>
  covers(verbs, verb) && covers(apiGroups, group) && covers(resources, resource);

/** Nothing if the roles may not be read, or if none of them is what lets the controller work. */
export async function readRights(client: Client, controller: Controller): Promise<Rights | undefined> {
  const list = <T extends KubeObject>(kind: string) =>
    client.list<T>({
      group: "rbac.authorization.k8s.io",
      version: "v1",
      kind,
      plural: `${kind.toLowerCase()}s`,
      namespaced: !kind.startsWith("Cluster"),
    });
  const both = async <T extends KubeObject>(kind: string) =>
    (await Promise.all([list<T>(kind), list<T>(`Cluster${kind}`)])).flat();
  try {
    return rightsOf(controller, ...(await Promise.all([both<Role>("Role"), both<Binding>("RoleBinding")])));
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}

function rightsOf(controller: Controller, roles: Role[], bindings: Binding[]): Rights | undefined {
  const byKey = new Map(roles.map((role) => [keyOf(role.metadata), role]));
  const scope = flagsOf(controller.container).get("namespace");
  const grants = bindings
    .filter((binding) => isBoundTo(controller, binding))
    .flatMap(({ metadata, roleRef: { kind, name } }) => {
      const role = byKey.get(keyOf({ namespace: kind === "Role" ? metadata.namespace : undefined, name }));
      return (role?.rules ?? []).map((rule) => ({
        rule,
        binding: `${metadata.namespace ? "" : "Cluster"}RoleBinding ${keyOf(metadata)}`,
        isWhole: !rule.resourceNames?.length && (!metadata.namespace || metadata.namespace === scope),
      }));
    });
  const granting = (verb: string, group: string, resource: string) =>
    grants.filter(({ rule }) => allows(rule, verb, group, resource));
  if (granting("list", GROUP, "externalsecrets").length === 0) return undefined;

  const tokens = granting("create", "", "serviceaccounts/token");
  const anyToken = tokens.some(({ isWhole }) => isWhole);
  // The controller's own role has this right for --metrics-auth, and our chart gives it for the same flag.
  const main = new Set(granting("list", GROUP, "externalsecrets").map(({ binding }) => binding));
  const reviews = granting("create", "authentication.k8s.io", "tokenreviews").filter(
    ({ binding }) => !main.has(binding),
  );
  const isAggregated = (target: string) =>
    roles.some(
      ({ metadata: { labels = {} }, rules, aggregationRule }) =>
        labels[`rbac.authorization.k8s.io/aggregate-to-${target}`] === "true" &&
        labels[NAME_LABEL] !== "sealwright" &&
        !aggregationRule &&
        rules?.some((rule) => allows(rule, target === "view" ? "list" : "create", GROUP, "externalsecrets")),
    );
  return {
    anyToken,
    tokenBindings: [...new Set([...(anyToken ? [] : tokens), ...reviews].map(({ binding }) => binding))],
    clusterGenerators: granting("list", `generators.${GROUP}`, "clustergenerators").length > 0,
    aggregatedTo: ["view", "edit", "admin"].filter(isAggregated),
  };
}

function isBoundTo({ workload }: Controller, { metadata, subjects = [] }: Binding): boolean {
  const [home = "", account = "default"] = [workload.metadata.namespace, podOf(workload).serviceAccountName];
  const names = [`system:serviceaccount:${home}:${account}`, `system:serviceaccounts:${home}`];
  return subjects.some(({ kind, name, namespace = metadata.namespace }) =>
    kind === "ServiceAccount" ? namespace === home && name === account : names.includes(name),
  );
}
