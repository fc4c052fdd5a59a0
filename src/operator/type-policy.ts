// Admission policies that refuse a change of a Secret's type at `kubectl apply`, for objects that forbid recreation.
import { RECREATE } from "../converge/desired.ts";
import type { Definition } from "../kube/crd.ts";

/** CEL for whether a field is there. Some of the fields on the way may be null. */
function present(path: string): string {
  const steps = path.split(".");
  const prefixes = steps.slice(1).map((_, index) => steps.slice(0, index + 2).join("."));
  return prefixes.map((prefix) => `has(${prefix}) && ${prefix} != null`).join(" && ");
}

const typeAt = (path: string, fallback: string) => `${present(path)} && ${path} != '' ? ${path} : ${fallback}`;

function saysNever(metadata: string): string {
  const annotations = `object.${metadata}.annotations`;
  return `(${present(annotations)} && '${RECREATE}' in ${annotations} && ${annotations}['${RECREATE}'] == 'never')`;
}

/** The ValidatingAdmissionPolicy and its binding; nothing for a kind that gives no type. */
export function typePolicyOf({ resource: { group, plural }, secretType: typed }: Definition): object[] {
  if (!typed) return [];
  const apiVersion = "admissionregistration.k8s.io/v1";
  const name = `sealwright-fixed-type-${plural}`;
  const rule = { apiGroups: [group], apiVersions: ["*"], operations: ["UPDATE"], resources: [plural] };
  const spec = {
    failurePolicy: "Fail",
    matchConstraints: { resourceRules: [rule] },
    matchConditions: [
      { name: "never-recreated", expression: ["metadata", ...(typed.metadata ?? [])].map(saysNever).join(" || ") },
    ],
    variables: [
      { name: "before", expression: typeAt(`oldObject.${typed.field}`, "'Opaque'") },
      {
        name: "after",
        expression: typeAt(`object.${typed.field}`, typed.unsetKeeps ? "variables.before" : "'Opaque'"),
      },
    ],
    validations: [
      {
        expression: "variables.before == variables.after",
        messageExpression: `'the type cannot change from ' + string(variables.before) + ' to ' + string(variables.after) + ': that needs the Secret to be recreated, and ${RECREATE} is "never". Remove that annotation, or use a new name.'`,
      },
    ],
  };
  return [
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata: { name }, spec },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata: { name },
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  ];
}
