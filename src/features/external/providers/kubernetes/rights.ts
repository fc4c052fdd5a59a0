import * as z from "zod";
import { dig } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Remote } from "./remote.ts";

const names = z.array(z.string()).default(["*"]);
const rules = z.array(z.object({ verbs: names, apiGroups: names, resources: names }));

/** Throws if the identity may get no Secret in the namespace. False when the server does not say. */
export async function mayGetSecrets(remote: Remote, namespace: string): Promise<boolean> {
  const review = async (plural: string, spec: object) =>
    dig((await remote.send("Review", "POST", `apis/authorization.k8s.io/v1/${plural}`, {}, { spec })).body, "status");
  // Only the list of rules shows a right to some Secrets by name.
  const listed = dig(await review("selfsubjectrulesreviews", { namespace }), "resourceRules");
  const covers = (list: string[], name: string) => list.includes(name) || list.includes("*");
  const grants = rules
    .safeParse(JSON.parse(listed ?? "[]"))
    .data?.some((rule) => covers(rule.verbs, "get") && covers(rule.apiGroups, "") && covers(rule.resources, "secrets"));
  if (grants) return true;
  // An authorizer other than RBAC may list no rules.
  const resourceAttributes = { namespace, verb: "get", resource: "secrets" };
  const allowed = dig(await review("selfsubjectaccessreviews", { resourceAttributes }), "allowed");
  if (allowed !== "false") return allowed === "true";
  throw new Problem("Denied", `the identity may not "get" secrets in namespace ${namespace}. Grant that in a Role.`);
}
