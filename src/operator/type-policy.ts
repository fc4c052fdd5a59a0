// Admission policies that refuse a change of a Secret's type at `kubectl apply`, for objects that forbid recreation.
import { RECREATE } from "../converge/desired.ts";
import type { Resource } from "../kube/objects.ts";

interface Typed {
  /** Where the object gives its Secret's type. */
  type: string;
  /** Where it may carry the annotation, besides its own metadata. */
  metadata?: string[];
  /** Leaving the type out keeps the live one, and so is never a change. */
  unsetKeeps?: boolean;
}

const template = "spec.externalSecretSpec.target.template";
const KINDS = new Map<string, Typed>([
  ["SealedSecret", { type: "spec.template.type", metadata: ["spec.template.metadata"] }],
  ["EncryptedSecret", { type: "type" }],
  [
    "ExternalSecret",
    { type: "spec.target.template.type", metadata: ["spec.target.template.metadata"], unsetKeeps: true },
  ],
  [
    "ClusterExternalSecret",
    { type: `${template}.type`, metadata: ["spec.externalSecretMetadata", `${template}.metadata`], unsetKeeps: true },
  ],
]);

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
export function typePolicyOf({ group, kind, plural }: Resource): object[] {
  const typed = KINDS.get(kind);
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
      { name: "before", expression: typeAt(`oldObject.${typed.type}`, "'Opaque'") },
      { name: "after", expression: typeAt(`object.${typed.type}`, typed.unsetKeeps ? "variables.before" : "'Opaque'") },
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
