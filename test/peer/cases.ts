// Seeded ExternalSecrets and PushSecrets, each with the events that then happen to it.
import fc from "fast-check";

const pick = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary, oneIn = 3) =>
  fc.nat(oneIn - 1).chain((draw) => (draw === 0 ? arbitrary : fc.constant(undefined)));
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const list = (arbitrary, minLength, maxLength) => fc.array(arbitrary, { minLength, maxLength });

const TEXTS = [
  "plain",
  "",
  "a<b&c",
  "é😀",
  " spaced ",
  "line\nbreak\n",
  "aGk=",
  "aGk",
  "_-8=",
  "007",
  "null",
  '{"k": "v", "n": 1.50, "o": {"z": 1, "a": [2]}}',
];
const OTHERS = [1, 1.5, 1e21, 1e-7, true, null, [1, "x"], { k: "v", n: 2 }];
const FIELDS = ["user", "pass", "a.b", "Key-1"];
const PROPERTIES = [...FIELDS, ...FIELDS, ...FIELDS, "doc", "doc.k", "doc.o", "doc.o.a.0", "list.#", "absent", "a\\.b"];
const NAMES = ["one", "two"];

/** What a store holds under one name. A Kubernetes Secret has only text. */
function document(store) {
  const value = store === "kubernetes" ? pick(...TEXTS) : fc.oneof(pick(...TEXTS), pick(...OTHERS));
  const doc = store === "kubernetes" ? pick(TEXTS.at(-1)) : pick(TEXTS.at(-1), JSON.parse(TEXTS.at(-1)));
  const odd =
    store === "kubernetes" ? {} : { list: pick([1, 2]), "odd key/é": sometimes(value, 6), "odd key": sometimes(value) };
  return record({ ...Object.fromEntries(FIELDS.map((field) => [field, value])), doc, ...odd });
}

const treatment = {
  decodingStrategy: sometimes(pick("Auto", "Auto", "Auto", "Base64", "None"), 5),
  conversionStrategy: sometimes(pick("Default", "Unicode")),
};
const rewrite = sometimes(
  list(
    pick(
      { regexp: { source: "(.*)", target: "x-$1" } },
      { regexp: { source: "[^a-zA-Z0-9]", target: "_" } },
      { regexp: { source: "^(?P<first>.)", target: "${first}${first}" } },
      { regexp: { source: ".*[-/]", target: "" } },
      { transform: { template: "{{ .value | upper }}" } },
      { merge: { conflictPolicy: "Ignore" } },
      { merge: { conflictPolicy: "Ignore", strategy: "JSON", into: "all" } },
    ),
    1,
    2,
  ),
);
const template = sometimes(
  record({
    mergePolicy: sometimes(pick("Merge")),
    metadata: sometimes(pick({ labels: { team: "shop" } }, { annotations: { keys: "{{ len . }}" } })),
    data: sometimes(
      pick(
        { all: "{{ toJson . }}" },
        { d0: '{{ index . "d0" | b64enc }}', fixed: "text" },
        { joined: "{{ range $k, $v := . }}{{ $k }}={{ $v | quote }};{{ end }}" },
        { yaml: "{{ toYaml . }}" },
      ),
      2,
    ),
    templateFrom: sometimes(
      pick(
        [{ literal: "{{ range $k, $v := . }}k-{{ $k }}: {{ $v | toJson }}\n{{ end }}" }],
        [{ literal: "l: text\ne: null" }],
      ),
    ),
  }),
);

function pull(store) {
  const key = sometimes(pick("absent"), 15).chain((absent) => pick(...(absent ? [absent] : NAMES)));
  const data = list(record({ key, property: sometimes(pick(...PROPERTIES), 1), ...treatment }), 0, 2);
  const whole = sometimes(record({ key }), 4);
  const extract = record({
    extract: record({ key, property: sometimes(pick("doc", "doc.o"), 4), ...treatment }),
    rewrite,
  });
  const find = record({
    find: record({ name: pick("", "one$", "none$"), path: sometimes(pick("", "/")), ...treatment }),
    rewrite,
  });
  return record({
    kind: fc.constant("ExternalSecret"),
    data: fc.tuple(data, whole).map(([entries, more]) => [...entries, ...(more ? [more] : [])]),
    dataFrom: list(fc.oneof(extract, find), 0, 2),
    refreshPolicy: sometimes(pick("OnChange", "CreatedOnce"), 4),
    policies: pick(
      ...["Owner", "Orphan", "Merge", "CreateOrMerge", "None"].map((creationPolicy) => ({ creationPolicy })),
      { deletionPolicy: "Delete" },
      { deletionPolicy: "Merge" },
      { creationPolicy: "Merge", deletionPolicy: "Merge" },
      { immutable: true },
      {},
    ),
    template,
    existing: fc.boolean(),
    documents: list(document(store), 3, 3),
    events: list(
      pick(
        "change",
        "change",
        "remove one",
        "remove all",
        "edit the Secret",
        "delete the Secret",
        "drop an entry",
        "drop the template",
      ),
      3,
      3,
    ),
  }).filter(({ data, dataFrom }) => data.length + dataFrom.length > 0);
}

function push() {
  const match = record({
    secretKey: sometimes(pick(...FIELDS, "doc"), 1),
    name: pick(...NAMES),
    property: pick("p", "q", "x.y", "p", "q", "x.y", undefined),
  });
  const all = record({ name: pick(...NAMES), property: sometimes(pick("p")) });
  return record({
    kind: fc.constant("PushSecret"),
    data: fc.uniqueArray(fc.oneof(match, match, all), {
      minLength: 1,
      maxLength: 3,
      selector: ({ name, property }) => `${name} ${property}`,
    }),
    dataTo: sometimes(
      pick({ match: { regexp: "^(user|pass)$" }, remoteKey: "bundle" }, { match: { regexp: "^doc$" } }),
      4,
    ),
    updatePolicy: pick("Replace", "Replace", "IfNotExists"),
    deletionPolicy: pick("None", "Delete"),
    template: sometimes(pick({ data: { user: "{{ .user | upper }}" } }, { metadata: { labels: { team: "shop" } } })),
    documents: list(document("kubernetes"), 3, 3),
    events: list(pick("change", "change", "drop an entry", "delete the source", "delete the PushSecret"), 3, 3),
  });
}

export const casesFor = (seed, count) =>
  fc
    .sample(
      pick("vault", "kubernetes", "fake").chain((store) =>
        fc.oneof(pull(store), pull(store), push()).map((one) => ({ store, ...one })),
      ),
      { seed, numRuns: count, unbiased: true },
    )
    .map((one, index) => ({ id: `c${index}x`, ...one }));
