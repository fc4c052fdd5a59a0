// What `check` can tell only from several files.
import { relative } from "node:path";
import { expect, test } from "vitest";
import { AGE, encryptText } from "../sops/objects.ts";
import { output, run } from "../support/index.ts";
import { EXTERNAL, findingsIn, SECRET } from "./checking.ts";
import { SAVED_AS, workspace } from "./workspace.ts";

async function found(files) {
  const { cwd } = workspace(files);
  await output(run("git", ["init", "-q"], { cwd }));
  const findings = await findingsIn(cwd);
  expect(JSON.stringify(findings)).not.toContain("MARKER");
  return findings.map(({ file, line, severity, rule }) => `${relative(cwd, file)}:${line} ${severity} ${rule}`);
}

const named = (name, target = "") =>
  EXTERNAL.replace("name: db", `name: ${name}`).replace("  target:\n", `$&${target}`);
const rival = (policy = "Owner") => named("other", `    name: db\n    creationPolicy: ${policy}\n`);
const placed = (text, namespace = "shop") => text.replace("metadata:", `$&\n  namespace: ${namespace}`);
const SEALED = "apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nmetadata:\n  name: db\nspec: {}\n";
const wide = (namespaces) => `apiVersion: external-secrets.io/v1
kind: ClusterExternalSecret
metadata: {name: everywhere}
spec:
  externalSecretName: db
  namespaces: ${namespaces}
  externalSecretSpec: {secretStoreRef: {name: vault}, dataFrom: [extract: {key: db}]}
`;
const BASE = "namespace: default\nresources: [a.yaml]";
const PART =
  "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata:\n  name: db\nspec:\n  refreshInterval: 2h\n";

test.for([
  ["one file", { "a.yaml": `${SEALED}---\n${EXTERNAL}` }, ["a.yaml:10 error conflict"]],
  ["one folder", { "a.yaml": EXTERNAL, "b.yaml": rival() }, ["b.yaml:10 error conflict"]],
  ["an orphaning one", { "a.yaml": EXTERNAL, "b.yaml": rival("Orphan") }, ["b.yaml:10 error conflict"]],
  [
    "one kustomization",
    { "a/a.yaml": SEALED, "b/b.yaml": EXTERNAL, "kustomization.yaml": "resources: [a/a.yaml, b/b.yaml]" },
    ["b/b.yaml:4 error conflict"],
  ],
  ["two folders", { "a/a.yaml": placed(SEALED), "b/b.yaml": placed(EXTERNAL) }, ["b/b.yaml:5 warning conflict"]],
  ["two folders and no namespace", { "a/a.yaml": SEALED, "b/b.yaml": EXTERNAL }, []],
  ["two namespaces", { "a.yaml": placed(SEALED), "b.yaml": placed(EXTERNAL, "other") }, []],
  [
    "two namespaces that a kustomization replaces",
    { "a.yaml": placed(SEALED), "b.yaml": EXTERNAL, "kustomization.yaml": "namespace: c\nresources: [a.yaml, b.yaml]" },
    ["b.yaml:4 warning conflict"],
  ],
  ["a cluster-wide one", { "a.yaml": placed(SEALED), "b.yaml": wide("[other, shop]") }, ["b.yaml:5 warning conflict"]],
  [
    "two cluster-wide ones",
    { "a.yaml": wide("[a, b]").replace("everywhere", "too"), "b.yaml": wide("[a, b]") },
    ["b.yaml:5 warning conflict"],
  ],
  [
    "a parent and its child",
    { "a.yaml": placed(EXTERNAL, "shop\n  ownerReferences: [kind: ClusterExternalSecret]"), "b.yaml": wide("[shop]") },
    [],
  ],
  [
    "a namespace of null",
    {
      "a.yaml": placed(SEALED),
      "b.yaml": EXTERNAL,
      "kustomization.yaml": "namespace: null\nresources: [a.yaml, b.yaml]",
    },
    [],
  ],
  [
    "two bases that name one namespace",
    { "a/a.yaml": SEALED, "b/a.yaml": EXTERNAL, "a/kustomization.yaml": BASE, "b/kustomization.yaml": BASE },
    [],
  ],
  ["a cluster-wide one for other namespaces", { "a.yaml": placed(SEALED), "b.yaml": wide("[other]") }, []],
  ["one object for two clusters", { "a.yaml": EXTERNAL, "b.yaml": EXTERNAL }, []],
  ["a merge", { "a.yaml": EXTERNAL, "b.yaml": rival("Merge") }, []],
  ["one that is not listed", { "a.yaml": SEALED, "b.yaml": EXTERNAL, "kustomization.yaml": "resources: [a.yaml]" }, []],
])("two owners of a Secret: %s", async ([, files, expected]) => expect(await found(files)).toEqual(expected));

test.for([
  ["a file on its own", { "p.yaml": PART }, ["p.yaml:5 error invalid"]],
  ["a resource", { "p.yaml": PART, "kustomization.yaml": "resources: [p.yaml]" }, ["p.yaml:5 error invalid"]],
  [
    "a base",
    { "base/p.yaml": PART, "base/kustomization.yaml": "resources: [p.yaml]" },
    ["base/p.yaml:5 warning invalid"],
  ],
  ["a test's expectation", { "p.yaml": EXTERNAL.replace("name: db", "labels: {a: b}") }, ["p.yaml:3 warning invalid"]],
  [
    "a patch with no version",
    { "p.yaml": PART.replace(/.*\n/, ""), "kustomization.yaml": "patches: [path: p.yaml]" },
    [],
  ],
  ["a patch", { "in/p.yaml": PART, "kustomization.yaml": "patches: [path: ./in/p.yaml]" }, []],
  ["a patch in another folder", { "in/p.yaml": PART, "prod/kustomization.yaml": "patches: [path: ../in/p.yaml]" }, []],
  [
    "a patch whose name is not used",
    {
      "p.yaml": PART.replace("db", "notUsed"),
      "kustomization.yaml": "patches: [{path: p.yaml, target: {kind: ExternalSecret}}]",
    },
    [],
  ],
  [
    "an older patch",
    { "p.yaml": `${PART}  $patch: replace\n`, "kustomization.yml": "patchesStrategicMerge: [p.yaml]" },
    [],
  ],
  [
    "a field left for an overlay",
    { "p.yaml": EXTERNAL.replace("key: db", "key:"), "kustomization.yaml": "resources: [p.yaml]" },
    [],
  ],
  [
    "a patch's own mistake",
    { "p.yaml": `${PART}  refreshPolcy: OnChange\n`, "kustomization.yaml": "patches: [path: p.yaml]" },
    ["p.yaml:7 error invalid"],
  ],
])("part of an object as %s", async ([, files, expected]) => expect(await found(files)).toEqual(expected));

test("a secretGenerator's files are read, however they were saved", async () => {
  const generator = (field) => ({ "kustomization.yaml": `secretGenerator:\n- name: a\n  ${field}\n` });
  const exposed = ["kustomization.yaml:3 error plaintext-secret"];
  for (const save of Object.values(SAVED_AS)) {
    expect(await found({ ...generator("envs: [.env]"), ".env": save("USER=app\nPASSWORD=MARKER\n") })).toEqual(exposed);
    expect(await found({ ...generator("envs: [.env]"), ".env": save("# a=b\nUSER=app\nTOKEN=${T}\nBARE\n") })).toEqual(
      [],
    );
  }
  expect(await found({ ...generator("files: [password=in/pw.txt]"), "in/pw.txt": "MARKER\n" })).toEqual(exposed);
  expect(
    await found({ ...generator("files: [store.jks]"), "store.jks": Buffer.from([0xfe, 0xed, 0xfe, 0xed, 65]) }),
  ).toEqual(exposed);
  const encrypted = await encryptText("password: MARKER\n", ["--age", AGE.recipient]);
  expect(await found({ ...generator("files: [values.enc, absent, in]"), "values.enc": encrypted, "in/a": "" })).toEqual(
    [],
  );
  expect(await found({ ...generator("envs: [.env]"), ".env": "PASSWORD=MARKER", ".gitignore": ".env" })).toEqual([]);
});

const chart = (files) => ({
  "Chart.yaml": "name: a\n",
  ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`templates/${name}`, text])),
});
const template = (values) =>
  `{{- if .Values.on }}\n{{/* a\ncomment */}}\n${SECRET.replace("db", "{{ .Release.Name }}").replace(/stringData.*/s, () => values)}\n{{- end }}\n`;

test.for([
  ["stringData:\n  user: app\n  password: MARKER", 11],
  [`data:\n  password: ${btoa("MARKER")}`, 10],
  ['data:\n  password: {{ "MARKER" | b64enc | quote }}', 10],
  ['data:\n  password: {{ b64enc "MARKER" }}', 10],
  [
    "stringData:\n{{- if .Values.a }}\n  password: {{ .Values.a }}\n{{- else }}\n\n  password: 'MARKER'\n{{- end }}",
    14,
  ],
  ["stringData:\n  url: postgres://app:MARKER@{{ .Values.host }}", 10],
  ["stringData:\n  app.conf: |\n    host={{ .Values.host }}\n    password=MARKER", 10],
  [
    "stringData:\n  password: {{ .Values.password | quote }} # a comment\n  url: postgres://{{ .Values.u }}:{{ .Values.p }}@db",
  ],
  [
    'data:\n  user: {{ "app" | b64enc }}\n  {{- range $k, $v := .Values.all }}\n  {{ $k }}: {{ $v | b64enc }}\n  {{- end }}',
  ],
  ["stringData:\n  app.conf: |-\n{{ toYaml .Values.conf | indent 4 }}"],
  ["stringData:\n  password: MARKER\n    {{- if .Values.a }}\n  b: {{ .Values.b }}\n    {{- end }}", 10],
  ["stringData:\n  password: {{ if .Values.a }}MARKER{{ end }}", 10],
  ["stringData:\n  app.conf: |\n    host={{ .Values.host }}\n\n    password=MARKER", 10],
  ["stringData:\n  app.conf: |\n    host={{ .Values.host }}\n{{- if .Values.a }}\n    password=MARKER\n{{- end }}", 10],
  ['stringData:\n  password: {{ .Values.db.password | default "MARKER" | quote }}', 10],
  ['data:\n  password: {{ default "MARKER" .Values.adminPassword | b64enc }}', 10],
  ["data:\n  password: {{ `MARKER` | b64enc }}", 10],
  ['stringData:\n  format: {{ .Values.format | default "json" }}\n  password: {{ .Values.password | default "" }}'],
  [
    'data:\n  {{- if not (empty .Values.password) }}\n  password: {{ default "unused" .Values.password | b64enc }}\n  {{- end }}',
  ],
  ["data:\n  password: ~\n  {{- /* not {{ .Values.a }}, and not\n  token: MARKER\n  */}}"],
])("a Helm template with %j", async ([values, line]) => {
  for (const save of [SAVED_AS["UTF-8"], SAVED_AS.CRLF])
    expect(await found(chart({ "a.yaml": save(template(values)) }))).toEqual([
      ...(line ? [`templates/a.yaml:${line} error plaintext-secret`] : []),
      "templates/a.yaml:1 warning unreadable",
    ]);
});

test("a template whose action is never closed is still searched", async () => {
  const text = `${SECRET}  app.js: |\n    a = {{ .Values.a }\n${"    /* a */\n".repeat(60)}`;
  expect(await found(chart({ "a.yaml": text }))).toEqual([
    "templates/a.yaml:7 error plaintext-secret",
    "templates/a.yaml:1 warning unreadable",
  ]);
});

test("all templates together get one warning, and an unquoted action elsewhere is still an error", async () => {
  const text = template("data: {}");
  const jinja = EXTERNAL.replace("key: db", "key: {{ env }}/db");
  expect(await found({ ...chart({ "a.yaml": text, "b.yaml": text }), "z.yaml": jinja })).toEqual([
    "templates/a.yaml:1 warning unreadable",
  ]);
  expect(await found({ "a.yaml": EXTERNAL.replaceAll('"', "") })).toEqual(["a.yaml:12 error unreadable"]);
});
