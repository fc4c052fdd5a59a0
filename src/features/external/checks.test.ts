import { expect, test } from "vitest";
import { faultsIn, needsOperatorIdentity, whyCannotCreate, whyUnsupported } from "./checks.ts";

const object = (kind, spec, annotations?) => ({
  apiVersion: "external-secrets.io/v1",
  kind,
  metadata: { name: "app", annotations },
  spec,
});
const data = [{ secretKey: "a", remoteRef: { key: "app", property: "a" } }];
const externalSecret = (spec, annotations?) =>
  object("ExternalSecret", { secretStoreRef: { name: "store" }, data, ...spec }, annotations);
const pushSecret = (spec) =>
  object("PushSecret", { secretStoreRefs: [{ name: "store" }], selector: { secret: { name: "a" } }, ...spec });
const store = (provider, kind = "SecretStore") => object(kind, { provider });
const vault = (more = {}) => ({ vault: { server: "https://vault", ...more } });

test.for([
  [externalSecret({ data: [] }), /Set data or dataFrom/],
  [externalSecret({ data: [...data, ...data] }), /repeats the secretKey "a"/],
  [externalSecret({ secretStoreRef: undefined }), /names no store/],
  [externalSecret({ data: [{ secretKey: "a" }] }), /^spec\.data\.0\.remoteRef: /],
  [externalSecret({ dataFrom: [{ extract: { key: "a" }, find: { path: "a" } }] }), /exactly one of/],
  [externalSecret({ dataFrom: [{ find: { name: { regexp: "(" } } }] }), /RE2/],
  [externalSecret({ target: { deletionPolicy: "Merge", creationPolicy: "None" } }), /other than None/],
  [externalSecret({ target: { template: { data: { url: "{{ nope }}" } } } }), /nope/],
  [
    externalSecret({ target: { template: { templateFrom: [{ literal: "", target: "spec" }] } } }),
    /Data, Labels or Annotations/,
  ],
  [
    externalSecret({ syncWindows: { kind: "allow", windows: [{ schedule: "often", duration: "1h" }] } }),
    /five cron fields/,
  ],
  [externalSecret({}, { create: "true", "sealwright.dev/create-length": "2" }), /create-length/],
  [object("ClusterExternalSecret", { externalSecretSpec: { data } }), /names no store/],
  [pushSecret({ selector: {} }), /selector needs exactly one/],
  [pushSecret({ dataTo: [{ storeRef: { name: "other" } }] }), /one of secretStoreRefs/],
  [store({ ...vault(), fake: { data: [] } }), /exactly one provider/],
])("fault %# is found", ([faulty, message]) =>
  expect(faultsIn(faulty).map((fault) => fault.message)).toEqual([expect.stringMatching(message)]),
);

test("sound objects have no fault and are supported", () => {
  for (const sound of [externalSecret({}), pushSecret({}), store(vault())])
    expect([faultsIn(sound), whyUnsupported(sound)]).toEqual([[], undefined]);
});

test("what we lack is named, also through a reference", () => {
  expect(whyUnsupported(externalSecret({}), () => store({ ibm: {} }))).toMatch(/^SecretStore "store": .*"ibm"/);
  expect(whyUnsupported(store(vault({ auth: { okta: {} } })))).toMatch(/auth method "okta"/);
  expect(whyUnsupported(store({ aws: { service: "CertificateManager", region: "x" } }))).toMatch(/CertificateManager/);
  expect(whyUnsupported(pushSecret({ selector: { generatorRef: { kind: "Grafana", name: "a" } } }))).toMatch(
    /"Grafana"/,
  );
});

test("only a namespaced store without credentials needs the operator's identity allowed", () => {
  const own = vault({ auth: { kubernetes: { role: "app" } } });
  const stores = [
    store(own),
    store({ aws: { service: "ParameterStore", region: "x" } }),
    store(own, "ClusterSecretStore"),
    store(vault()),
  ];
  expect(stores.map(needsOperatorIdentity)).toEqual([true, true, false, false]);
});

test("a store that cannot create is named", () => {
  const asking = (kind) => externalSecret({ secretStoreRef: { name: "store", kind } }, { create: "true" });
  expect(whyCannotCreate(asking(), () => store(vault()))).toBeUndefined();
  expect(whyCannotCreate(asking(), () => store(vault({ version: "v1" })))).toMatch(/no check-and-set/);
  expect(whyCannotCreate(asking("ClusterSecretStore"), () => store(vault(), "ClusterSecretStore"))).toMatch(
    /create-paths/,
  );
});
