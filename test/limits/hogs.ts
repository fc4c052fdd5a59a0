// What one careless or hostile namespace can ask for. The tests, the random run and the benchmark all use these.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import forge from "node-forge";
import { REFLECTOR } from "../../src/features/mirror/annotations.ts";
import { selfSigned } from "../external/certificates.ts";

const API = "external-secrets.io/v1";
const range = (count) => Array.from({ length: count }, (_, index) => index);
const entries = (count, text) => Object.fromEntries(range(count).map((index) => [`k${index}`, text]));

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** Stands in for a Vault that holds too much, answers slowly or never answers, by the first part of the path. */
function faultyVault() {
  const large = JSON.stringify({ data: { data: { value: "x".repeat(900_000) }, metadata: {} } });
  const small = JSON.stringify({ data: { data: { value: "x" }, metadata: {} } });
  return createServer(({ url }, response) => {
    const [, kind, folder] = /^\/v1\/secret\/(data|metadata)\/(\w+)/.exec(url) ?? [];
    const keys = range(folder === "large" ? 1200 : 600).map(String);
    if (kind === "metadata") response.end(JSON.stringify({ data: { keys } }));
    else if (folder === "slow") setTimeout(() => response.end(small), 14_000).unref();
    else if (folder !== "hanging") response.end(folder === "large" ? large : small);
  });
}

/** An archive whose integrity check takes 600,000 rounds. */
function slowArchive() {
  const { asn1, pkcs12, pki } = forge;
  const archive = pkcs12.toPkcs12Asn1(pki.rsa.generateKeyPair(512).privateKey, null, "", { algorithm: "3des" });
  archive.value[2].value[2].value = asn1.integerToDer(600_000).getBytes();
  return forge.util.encode64(asn1.toDer(archive).getBytes());
}

export const HOGS = "output yaml large rewrite patterns password loops webhook hanging archives keys slow".split(" ");

/** Each hog applies its objects to `namespace`, under names that begin with its own. */
export async function startHogs(cluster, namespace) {
  const { cert, key } = await selfSigned("webhook");
  const [vault, webhook] = [faultyVault(), createTlsServer({ cert, key }, () => undefined)];
  const [server, webhookAddress] = [`http://${await listen(vault)}`, await listen(webhook)];

  const requests = [];
  vault.on("request", ({ url }) => requests.push(url));

  const apply = (apiVersion, kind, name, rest, annotations?) =>
    cluster.apply({ apiVersion, kind, metadata: { namespace, name, annotations }, ...rest });
  const sealed = (name, data) =>
    apply("bitnami.com/v1alpha1", "SealedSecret", name, { spec: { encryptedData: {}, template: { data } } });
  const external = (name, spec) =>
    apply(API, "ExternalSecret", name, { spec: { secretStoreRef: { name: "fake" }, ...spec } });
  const templated = (name, template) =>
    external(name, { data: [{ secretKey: "k0", remoteRef: { key: "k0" } }], target: { template } });
  const generated = async (name, kind, spec) => {
    await apply("generators.external-secrets.io/v1alpha1", kind, name, { spec });
    await external(name, { dataFrom: [{ sourceRef: { generatorRef: { kind, name } } }] });
  };
  const find = (name, path) =>
    external(name, { secretStoreRef: { name: "faulty" }, dataFrom: [{ find: { path, name: { regexp: ".*" } } }] });
  const several = (count, make) => Promise.all(range(count).map(make));
  const fake = { fake: { data: range(10).map((index) => ({ key: `k${index}`, value: "v" })) } };
  await apply(API, "SecretStore", "fake", { spec: { provider: fake } });
  await apply(API, "SecretStore", "faulty", { spec: { provider: { vault: { server, path: "secret" } } } });
  /** Stores that other namespaces use too. */
  const sharedStores = range(15).map((index) => ({ kind: "ClusterSecretStore", name: `${namespace}-${index}` }));
  for (const { kind, name } of sharedStores)
    await cluster.apply({ apiVersion: API, kind, metadata: { name }, spec: { provider: fake } });

  const hogs = {
    async output() {
      const data = entries(300, '{{ repeat 4000000 "x" }}');
      await sealed("output", data);
      await templated("output-external", { data });
    },
    yaml: () => templated("yaml", { templateFrom: [{ literal: 'a: [{{ repeat 1300000 "[]," }}]' }] }),
    large: () => find("large", "large"),
    rewrite() {
      const slow = { regexp: { source: "(?:a?){1000}(?:a?){1000}[XY]", target: "" } };
      const rewrite = [{ regexp: { source: "^", target: "a".repeat(4000) } }, slow, slow];
      return external("rewrite", { dataFrom: [{ find: { name: { regexp: ".*" } }, rewrite }] });
    },
    patterns() {
      const patterns = range(40).map((index) => `${index}${".{1000}".repeat(90)}`);
      const annotations = {
        [`${REFLECTOR}reflection-allowed`]: "true",
        [`${REFLECTOR}reflection-auto-enabled`]: "true",
        [`${REFLECTOR}reflection-allowed-namespaces`]: patterns.join(),
      };
      return apply("v1", "ConfigMap", "patterns", {}, annotations);
    },
    password() {
      const symbolCharacters = String.fromCodePoint(...range(50_000).map((index) => 0x10000 + index));
      const secretKeys = Object.keys(entries(100, ""));
      return generated("password", "Password", {
        length: 4096,
        symbols: 4096,
        digits: 0,
        symbolCharacters,
        secretKeys,
      });
    },
    loops: () => several(16, (index) => sealed(`loops-${index}`, entries(200, "{{ range 200000 }}{{ end }}x"))),
    async webhook() {
      await cluster.apply({
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: "ValidatingWebhookConfiguration",
        metadata: { name: namespace },
        webhooks: [
          {
            name: "hangs.example.com",
            clientConfig: { url: `https://${webhookAddress}`, caBundle: btoa(cert) },
            rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"] }],
            namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
            matchConditions: [{ name: "ours", expression: 'object.metadata.name.startsWith("webhook-")' }],
            timeoutSeconds: 30,
            sideEffects: "None",
            admissionReviewVersions: ["v1"],
          },
        ],
      });
      // The API server takes a moment to load a webhook.
      const metadata = { namespace, generateName: "webhook-probe-" };
      let isLoaded = false;
      const asked = once(webhook, "request").then(([, response]) => ((isLoaded = true), response.destroy()));
      while (!isLoaded)
        await Promise.race([
          asked,
          cluster.create({ apiVersion: "v1", kind: "Secret", metadata }).catch(() => undefined),
        ]);
      await several(48, (index) => sealed(`webhook-${index}`, { key: "ordinary" }));
    },
    hanging: () =>
      several(300, (index) =>
        external(`hanging-${index}`, {
          data: [
            { secretKey: "a", remoteRef: { key: "hanging/a" }, sourceRef: { storeRef: { name: "faulty" } } },
            { secretKey: "b", remoteRef: { key: "k0" }, sourceRef: { storeRef: sharedStores[index % 15] } },
          ],
        }),
      ),
    archives() {
      const data = { key: `{{ "${slowArchive()}" | b64dec | pkcs12key }}` };
      return several(4, (index) => templated(`archives-${index}`, { data }));
    },
    keys: () => several(4, (index) => generated(`keys-${index}`, "SSHKey", { keySize: 8192 })),
    slow: () => find("slow", "slow"),
  };

  return {
    apply: (name) => hogs[name](),
    /** Deletes the objects of every hog. */
    async remove() {
      for (const kind of ["sealedsecrets", "externalsecrets"]) {
        const api = kind === "sealedsecrets" ? "bitnami.com/v1alpha1" : API;
        await cluster.request("DELETE", `/apis/${api}/namespaces/${namespace}/${kind}`);
      }
      await cluster.delete("ConfigMap", namespace, "patterns");
    },
    /** How many requests the faulty Vault has had for this path. */
    requestsFor: (path) => requests.filter((url) => url.includes(`/${path}/`)).length,
    sharedStores,
    stop() {
      for (const each of [vault, webhook]) each.close().closeAllConnections();
    },
  };
}

/** What a neighbour asks for: objects that need a worker, an RSA decryption, a shared store and the template thread. */
export const neighbours = (sealedSecret, store) => [
  sealedSecret,
  {
    apiVersion: API,
    kind: "ExternalSecret",
    metadata: { namespace: sealedSecret.metadata.namespace, name: `${sealedSecret.metadata.name}-external` },
    spec: {
      secretStoreRef: store,
      data: [{ secretKey: "password", remoteRef: { key: "k0" } }],
      target: { template: { data: { auth: '{{ htpasswd "user" .password }}' } } },
    },
  },
];
