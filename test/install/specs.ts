// Specs for the admission policies, each with what its refusal says. `undefined` is for one that must be accepted.
const object = (kind, spec) => ({
  apiVersion: `external-secrets.io/${kind.endsWith("PushSecret") ? "v1alpha1" : "v1"}`,
  kind,
  metadata: { namespace: kind.startsWith("Cluster") ? undefined : "default", name: "judged" },
  spec,
});

const entry = (secretKey, more?) => ({ secretKey, remoteRef: { key: "k" }, ...more });
const reading = { secretStoreRef: { name: "s" }, data: [entry("a")] };
const from = (...dataFrom) => ({ data: undefined, dataFrom });
const extract = { key: "k" };
const generated = { sourceRef: { generatorRef: { kind: "UUID", name: "id" } } };
const templateFrom = (target) => ({ templateFrom: [{ literal: "a: b", target }] });
const windows = (duration) => ({ syncWindows: { kind: "deny", windows: [{ schedule: "0 0 * * *", duration }] } });
const manyEntries = (length) => Array.from({ length }, (_, index) => entry(`${"long-".repeat(20)}${index}`));

const externalSecrets = [
  [{}],
  [{ refreshInterval: "0" }],
  [{ refreshInterval: "1.5h30m", ...windows("90m") }],
  [{ data: manyEntries(200) }],
  [{ data: manyEntries(2000) }],
  [{ data: [entry("a"), entry("a")], target: { deletionPolicy: "Delete" } }],
  [{ secretStoreRef: undefined, data: [entry(".a", { sourceRef: { storeRef: { name: "s" } } })] }],
  [{ secretStoreRef: undefined, ...from(generated) }],
  [from({ extract }, { find: { name: { regexp: "^(?P<a>db)-\\d+" } } }, { find: { tags: { a: "b" } } })],
  [{ target: { template: templateFrom("labels") } }],
  [{ data: undefined }, /Set data or dataFrom/],
  [{ data: [] }, /Set data or dataFrom/],
  ...["Merge", "None", "CreateOrMerge"].map((creationPolicy) => [
    { target: { creationPolicy, deletionPolicy: "Delete" } },
    /deletionPolicy Delete needs/,
  ]),
  [{ target: { creationPolicy: "None", deletionPolicy: "Merge" } }, /other than None/],
  [{ refreshInterval: "1d" }, /refreshInterval must be a duration/],
  [windows("10"), /window's duration/],
  [{ target: { template: templateFrom("metadata.ownerReferences") } }, /templateFrom target/],
  [{ data: [entry("a/b")] }, /secretKey may hold/],
  [{ data: [entry("..a")] }, /secretKey may hold/],
  [{ data: [entry("a"), entry("b"), entry("a")] }, /repeats a secretKey/],
  [{ data: [entry("a", generated)] }, /works only in dataFrom/],
  [{ secretStoreRef: undefined }, /of data names no store/],
  [{ secretStoreRef: undefined, ...from({ extract }) }, /of dataFrom names no store/],
  [from({}), /exactly one of extract/],
  [from({ extract, ...generated }), /exactly one of extract/],
  [from({ extract, find: { path: "a" } }), /exactly one of extract/],
  [from({ find: {} }), /find needs/],
  [from({ extract, rewrite: [{ merge: { strategy: "JSON" } }] }), /JSON merge needs/],
  [from({ find: { name: { regexp: "(" } } }), /error parsing regexp/],
  [from({ extract, rewrite: [{ regexp: { source: "(?!a)", target: "" } }] }), /error parsing regexp/],
];

const pushing = { secretStoreRefs: [{ name: "s" }], selector: { secret: { name: "db" } } };
const storeRef = { name: "s" };
const pushSecrets = [
  [{}],
  [{ dataTo: [{ storeRef, match: { regexp: "^a" }, remoteKey: "k" }] }],
  [{ selector: generated.sourceRef, secretStoreRefs: [{ labelSelector: {} }] }],
  [{ selector: {} }, /selector needs exactly one/],
  [{ selector: { ...pushing.selector, ...generated.sourceRef } }, /selector needs exactly one/],
  [{ secretStoreRefs: [] }, /secretStoreRefs needs/],
  [{ secretStoreRefs: [{ kind: "SecretStore" }] }, /secretStoreRefs needs/],
  [{ refreshInterval: "soon" }, /refreshInterval must be/],
  [{ template: templateFrom("type") }, /templateFrom target/],
  [{ dataTo: [{ storeRef, remoteKey: "k", rewrite: [{ regexp: { source: "a", target: "b" } }] }] }, /not both/],
  [{ dataTo: [{ storeRef: { name: "other" } }] }, /must be one of secretStoreRefs/],
  [{ dataTo: [{ storeRef, match: { regexp: "[" } }] }, /error parsing regexp/],
];

const provider = { fake: { data: [] } };
const stores = [
  [{ provider, conditions: [{ namespaceRegexes: ["^team-"] }, { namespaces: ["a"] }] }],
  [{ provider: { ibm: { serviceUrl: "one that only External Secrets Operator serves" } } }],
  [{ provider: {} }, /exactly one provider/],
  [{ provider: { ...provider, ibm: {} } }, /exactly one provider/],
  [{ provider, conditions: [{ namespaceRegexes: ["*"] }] }, /error parsing regexp/],
];

export const judged = [
  ...externalSecrets.flatMap(([changes, refusal]) => [
    [object("ExternalSecret", { ...reading, ...changes }), refusal],
    [object("ClusterExternalSecret", { externalSecretSpec: { ...reading, ...changes } }), refusal],
  ]),
  ...pushSecrets.flatMap(([changes, refusal]) => [
    [object("PushSecret", { ...pushing, ...changes }), refusal],
    [object("ClusterPushSecret", { pushSecretSpec: { ...pushing, ...changes } }), refusal],
  ]),
  ...stores.flatMap(([spec, refusal]) =>
    ["SecretStore", "ClusterSecretStore"].map((kind) => [object(kind, spec), refusal]),
  ),
];

export const faulty = object("ExternalSecret", { ...reading, refreshInterval: "1d" });
