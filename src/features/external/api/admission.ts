// The rules of rules.ts that CEL can state, as admission policies that refuse a faulty spec at `kubectl apply`.
import type { Resource } from "../../../kube/objects.ts";
import * as resources from "./resources.ts";

/** A message, and the CEL that must hold. `SPEC` stands for the spec, in which any field may be absent. */
type Rule = [message: string, expression: string];

/** The search for a repeated key is quadratic, and a policy that runs over the API server's cost limit refuses. */
const MOST_KEYS_COMPARED = 200;

const text = (path: string, fallback = "") => `${path}.orValue('${fallback}')`;
const each = (list: string, name: string, test: string) => `${list}.orValue([]).all(${name}, ${test})`;
const exactlyOne = (...tests: string[]) => `[${tests.join(", ")}].exists_one(chosen, chosen)`;
const isDuration = (value: string) =>
  `${value}.matches(r'^[+-]?(0|((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$')`;
/** A bad pattern is an error in CEL, and the API server refuses the object with the text of that error. */
const compiles = (pattern: string) => `''.matches(${pattern}) in [true, false]`;
const rewritesCompile = each("entry.?rewrite", "step", compiles(text("step.?regexp.?source")));

const BAD_PATTERN = "a regular expression is not valid.";
const DURATION = "must be a duration such as 90s, 15m or 24h. There is no unit for days.";
const TEMPLATE_TARGET = "each templateFrom target must be Data, Labels or Annotations.";

const refreshInterval: Rule = [`refreshInterval ${DURATION}`, isDuration(text("SPEC.?refreshInterval", "0"))];
const targetsKnown = (template: string) =>
  each(`${template}.?templateFrom`, "from", `${text("from.?target")}.matches('^(?i)(|data|labels|annotations)$')`);

const creationPolicy = text("SPEC.?target.?creationPolicy", "Owner");
const deletionPolicy = text("SPEC.?target.?deletionPolicy", "Retain");
const generates = "entry.?sourceRef.?generatorRef.hasValue()";
const namesStore = `${text("entry.?sourceRef.?storeRef.or(SPEC.?secretStoreRef).?name")} != ''`;
const NO_STORE = "names no store. Set secretStoreRef or its sourceRef.storeRef.";

const externalSecret: Rule[] = [
  ["Set data or dataFrom.", "size(SPEC.?data.orValue([])) + size(SPEC.?dataFrom.orValue([])) > 0"],
  [
    "deletionPolicy Delete needs a Secret of its own, which only creationPolicy Owner or Orphan gives. Use Merge.",
    `${deletionPolicy} != 'Delete' || ${creationPolicy} in ['Owner', 'Orphan']`,
  ],
  [
    "deletionPolicy Merge needs a creationPolicy other than None.",
    `${deletionPolicy} != 'Merge' || ${creationPolicy} != 'None'`,
  ],
  refreshInterval,
  // In another kind of object, which External Secrets Operator may be serving, the target is a path.
  [
    TEMPLATE_TARGET,
    `${text("SPEC.?target.?manifest.?kind", "Secret")} != 'Secret' || ${targetsKnown("SPEC.?target.?template")}`,
  ],
  [`each sync window's duration ${DURATION}`, each("SPEC.?syncWindows.?windows", "span", isDuration("span.duration"))],
  [
    "a secretKey may hold only letters, digits and -._",
    each(
      "SPEC.?data",
      "entry",
      "entry.secretKey.matches(r'^[-.\\w]{1,253}$') && !entry.secretKey.matches(r'^\\.(\\.|$)')",
    ),
  ],
  [
    "data repeats a secretKey. Remove one of the two.",
    `${deletionPolicy} != 'Retain' || size(SPEC.?data.orValue([])) > ${MOST_KEYS_COMPARED} || ` +
      each("SPEC.?data", "entry", "SPEC.data.exists_one(other, other.secretKey == entry.secretKey)"),
  ],
  ["an entry of data has a generatorRef, which works only in dataFrom.", each("SPEC.?data", "entry", `!${generates}`)],
  [`an entry of data ${NO_STORE}`, each("SPEC.?data", "entry", namesStore)],
  [
    "each entry of dataFrom needs exactly one of extract, find and sourceRef.generatorRef.",
    each("SPEC.?dataFrom", "entry", exactlyOne("has(entry.extract)", "has(entry.find)", generates)),
  ],
  [`an entry of dataFrom ${NO_STORE}`, each("SPEC.?dataFrom", "entry", `${generates} || ${namesStore}`)],
  [
    "each find needs a name, tags or a path.",
    each(
      "SPEC.?dataFrom",
      "entry",
      `!has(entry.find) || has(entry.find.name) || has(entry.find.tags) || ${text("entry.find.?path")} != ''`,
    ),
  ],
  [
    'a JSON merge needs "into".',
    each(
      "SPEC.?dataFrom",
      "entry",
      each(
        "entry.?rewrite",
        "step",
        `${text("step.?merge.?strategy")} != 'JSON' || ${text("step.?merge.?into")} != ''`,
      ),
    ),
  ],
  [
    BAD_PATTERN,
    each("SPEC.?dataFrom", "entry", `${compiles(text("entry.?find.?name.?regexp"))} && ${rewritesCompile}`),
  ],
];

const pushSecret: Rule[] = [
  [
    "selector needs exactly one of secret.name, secret.selector and generatorRef.",
    exactlyOne(
      `${text("SPEC.?selector.?secret.?name")} != ''`,
      "SPEC.?selector.?secret.?selector.hasValue()",
      "SPEC.?selector.?generatorRef.hasValue()",
    ),
  ],
  [
    "secretStoreRefs needs an entry, and each entry a name or a labelSelector.",
    "size(SPEC.?secretStoreRefs.orValue([])) > 0 && " +
      each("SPEC.?secretStoreRefs", "store", `${text("store.?name")} != '' || has(store.labelSelector)`),
  ],
  refreshInterval,
  [TEMPLATE_TARGET, targetsKnown("SPEC.?template")],
  [
    "an entry of dataTo may have remoteKey or rewrite, not both.",
    each("SPEC.?dataTo", "entry", `${text("entry.?remoteKey")} == '' || size(entry.?rewrite.orValue([])) == 0`),
  ],
  [
    "the storeRef of each entry of dataTo must be one of secretStoreRefs.",
    each(
      "SPEC.?dataTo",
      "entry",
      `${text("entry.?storeRef.?name")} == '' || SPEC.secretStoreRefs.exists(store, store.kind == entry.storeRef.kind && ` +
        `(has(store.labelSelector) || ${text("store.?name")} == entry.storeRef.name))`,
    ),
  ],
  [BAD_PATTERN, each("SPEC.?dataTo", "entry", `${compiles(text("entry.?match.?regexp"))} && ${rewritesCompile}`)],
];

const store: Rule[] = [
  ["spec.provider needs exactly one provider.", "size(SPEC.?provider.orValue({})) == 1"],
  [BAD_PATTERN, each("SPEC.?conditions", "entry", each("entry.?namespaceRegexes", "pattern", compiles("pattern")))],
];

function policyOf({ group, plural }: Resource, rules: Rule[], spec = "spec"): object[] {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const name = `sealwright-valid-${plural}`;
  const matched = { apiGroups: [group], apiVersions: ["*"], operations: ["CREATE", "UPDATE"], resources: [plural] };
  const policy = {
    failurePolicy: "Fail",
    matchConstraints: { resourceRules: [matched] },
    matchConditions: [
      { name: "spec-changes", expression: "request.operation == 'CREATE' || object.?spec != oldObject.?spec" },
      // A Go client that removes a finalizer sends the whole object, and respells its durations.
      { name: "not-being-deleted", expression: "!has(object.metadata.deletionTimestamp)" },
    ],
    variables: [{ name: "spec", expression: `dyn(object).?${spec}.orValue({})` }],
    validations: rules.map(([message, test]) => ({
      expression: test.replaceAll("SPEC", "dyn(variables.spec)"),
      message,
    })),
  };
  return [
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata: { name }, spec: policy },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata: { name },
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  ];
}

/** A ValidatingAdmissionPolicy and its binding for each kind that has rules. */
export const specPolicies: object[] = [
  ...policyOf(resources.EXTERNAL_SECRETS, externalSecret),
  ...policyOf(resources.CLUSTER_EXTERNAL_SECRETS, externalSecret, "spec.?externalSecretSpec"),
  ...policyOf(resources.PUSH_SECRETS, pushSecret),
  ...policyOf(resources.CLUSTER_PUSH_SECRETS, pushSecret, "spec.?pushSecretSpec"),
  ...policyOf(resources.SECRET_STORES, store),
  ...policyOf(resources.CLUSTER_SECRET_STORES, store),
];
