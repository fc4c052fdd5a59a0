// `check` beside the API server and the operator, which it stands in for.
import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { knowledgeOfFeatures } from "../../src/cli/check.ts";
import { eventually, ROOT, startCluster, startOperator } from "../support/index.ts";
import { EXTERNAL, findingsIn } from "./checking.ts";
import { workspace } from "./workspace.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "ours", vault: false });
});
afterAll(() => cluster?.stop());

const object = (apiVersion, kind, rest) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: db\n${rest}\n`;
const sealed = (rest) => object("bitnami.com/v1alpha1", "SealedSecret", `spec: {encryptedData: {}}\n${rest}`);
const store = (fields) =>
  object(
    "external-secrets.io/v1",
    "SecretStore",
    `spec:\n  provider:\n    vault: {server: https://v, auth: {tokenSecretRef: {name: a, key: b}}, ${fields}}`,
  );

test.concurrent.for([
  ["an ExternalSecret", EXTERNAL],
  ["its older version", EXTERNAL.replace("/v1", "/v1beta1")],
  ["empty fields", `${EXTERNAL}  dataFrom:\n  refreshPolicy:\n`],
  ["a store", store("path: a")],
  ["an unquoted !=", `${object("v1", "ConfigMap", "data:\n  matchType: !=")}---\n${EXTERNAL}`],
  [
    "a misspelt field",
    `${EXTERNAL}        propery: a\n`,
    /spec.data\[0\].remoteRef.propery is unknown.*Did you mean property/,
  ],
  ["a template beside the target", `${EXTERNAL}  template: {type: Opaque}\n`, /Move it to spec.target.template/],
  ["a type beside the spec", sealed("type: Opaque"), /Move it to spec.template.type/],
  ["a store's field", store("caBundel: a"), /caBundle/],
  ["a generator's field", object("generators.external-secrets.io/v1alpha1", "Password", "spec: {lenght: 9}"), /length/],
  ["a field of the metadata", sealed("").replace("metadata:", "$&\n  annotation: {a: b}"), /annotations/],
  ["a label that is a number", sealed("").replace("metadata:", "$&\n  labels: {a: 1}"), /quote it/],
  ["a name", sealed("").replace("db", "my_db"), /lower-case/],
  ["no name", EXTERNAL.replace("name: db", "labels: {a: b}"), /has no metadata.name/],
  ["a Secret with no name", "apiVersion: v1\nkind: Secret\n", /has no metadata.name/],
  ["an empty name", EXTERNAL.replace("name: db", 'name: ""'), /has no metadata.name/],
  ["no version", EXTERNAL.replace(/.*\n/, ""), /has no apiVersion. Use external-secrets.io\/v1$/],
  ["a Secret's field", object("v1", "Secret", "stringdata: {}"), /stringData/],
  ["a version", EXTERNAL.replace("/v1", "/v1alpha1"), /Use external-secrets.io\/v1$/],
  ["a SealedSecret's version", sealed("").replace("v1alpha1", "v1"), /bitnami.com\/v1alpha1/],
  ["a misspelt kind", EXTERNAL.replace("ExternalSecret", "ExternalSecrets"), /Did you mean ExternalSecret\?/],
  ["a SealedSecret's kind", sealed("").replace("SealedSecret", "Sealedsecret"), /Did you mean SealedSecret\?/],
  ["a value that is not base64", object("v1", "Secret", "data: {url: 'https://example.com'}"), /not base64/],
  ["a misspelt group", EXTERNAL.replace("secrets.io", "secret.io"), /not served/],
])("check and the API server agree on %s", async ([, text, message]) => {
  const file = workspace({ "kustomization.yaml": "resources: [f.yaml]" }).write("f.yaml", text);
  const applied = cluster.kubectl(["apply", "--dry-run=server", "-f", file]).then(
    () => true,
    () => false,
  );
  expect(await applied).toBe(!message);
  expect(await findingsIn(file)).toMatchObject(
    message ? [{ severity: "error", message: expect.stringMatching(message) }] : [],
  );
});

test("the operator warns of an unknown annotation, whether it came before the start or after", async () => {
  const namespace = await cluster.namespace();
  const annotate = (kind, name) =>
    cluster.create({
      apiVersion: "v1",
      kind,
      metadata: { namespace, name: "a", annotations: { [name]: "true", "sealwright.dev/paused": "false" } },
    });
  await annotate("Secret", "sealwright.dev/pasued");
  await startOperator(cluster);
  await annotate("ConfigMap", "sealwright.dev/nonsense");
  await cluster.kubectl(["apply", "-n", namespace, "-f", "-"], {
    input: EXTERNAL.replace("metadata:", "$&\n  annotations: {sealwright.dev/on-los: report}"),
  });
  await eventually(async () => {
    const events = (await cluster.list("v1/Event", namespace)).filter(({ reason }) => reason === "UnknownAnnotation");
    expect(
      events.map(({ type, involvedObject, message }) => `${type} ${involvedObject.kind} ${message}`).sort(),
    ).toEqual([
      expect.stringMatching(/^Warning ConfigMap .*nonsense.*spelling/),
      expect.stringMatching(/^Warning ExternalSecret .*mean sealwright.dev\/on-loss/),
      expect.stringMatching(/^Warning Secret .*mean sealwright.dev\/paused/),
    ]);
  });
});

test("each annotation in the source is listed as known", async () => {
  const { annotations } = await knowledgeOfFeatures();
  const names = readdirSync(`${ROOT}src`, { recursive: true })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .flatMap((file) => readFileSync(`${ROOT}src/${file}`, "utf8").match(/(?<=")sealwright\.dev\/[\w-]*\w(?=")/g) ?? []);
  const labels = ["sealwright.dev/journal", "sealwright.dev/key-material"];
  expect([...new Set(names)].filter((name) => !annotations.has(name)).sort()).toEqual(labels);
});
