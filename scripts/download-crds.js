// Downloads the replaced tools' CRDs at pinned releases into a folder, for UPSTREAM_CRDS.
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { request } from "undici";
import { parse, stringify } from "yaml";

const ESO = "external-secrets/external-secrets/v2.9.0/config/crds/bases";
const kinds = (list) => list.split(" ");
const FILES = [
  "bitnami-labs/sealed-secrets/v0.38.4/helm/sealed-secrets/crds/bitnami.com_sealedsecrets.yaml",
  "isindir/sops-secrets-operator/0.21.1/config/crd/bases/isindir.github.com_sopssecrets.yaml",
  ...kinds("encryptedsecret secretencryptionconfig").map(
    (kind) => `amaizfinance/secreter/v0.0.4/deploy/crds/k8s_v1alpha1_${kind}_crd.yaml`,
  ),
  ...kinds("clusterexternalsecrets clustersecretstores externalsecrets pushsecrets secretstores").map(
    (kind) => `${ESO}/external-secrets.io_${kind}.yaml`,
  ),
  ...[
    ...kinds("clustergenerators passwords sshkeys uuids vaultdynamicsecrets fakes mfas webhooks stssessiontokens"),
    ...kinds("acr cloudsmith gcr github quay").map((issuer) => `${issuer}accesstokens`),
  ].map((kind) => `${ESO}/generators.external-secrets.io_${kind}.yaml`),
];

/** In v1, an object that lists no properties keeps none unless it says so. */
function structural(schema, name) {
  const result = { ...schema };
  if (schema.items) result.items = structural(schema.items);
  if (schema.properties) {
    const properties = Object.entries(schema.properties).map(([name, each]) => [name, structural(each, name)]);
    return { ...result, type: "object", properties: Object.fromEntries(properties) };
  }
  if (name === "metadata") return { type: "object" };
  const isOpen = schema.type === "object" && !schema.additionalProperties;
  return isOpen ? { ...result, "x-kubernetes-preserve-unknown-fields": true } : result;
}

/** secreter's CRDs are v1beta1, which Kubernetes has not served since 1.22. */
function toV1({ kind, metadata, spec }) {
  const { group, names, scope, subresources, validation, additionalPrinterColumns = [] } = spec;
  const versions = spec.versions.map((version) => ({
    ...version,
    subresources,
    schema: { openAPIV3Schema: structural(validation.openAPIV3Schema) },
    additionalPrinterColumns: additionalPrinterColumns.map(({ JSONPath, ...rest }) => ({
      ...rest,
      jsonPath: JSONPath,
    })),
  }));
  return { apiVersion: "apiextensions.k8s.io/v1", kind, metadata, spec: { group, names, scope, versions } };
}

const [folder, server = "https://raw.githubusercontent.com"] = process.argv.slice(2);
if (!folder) throw new Error("usage: node scripts/download-crds.js <folder> [mirror URL]");
mkdirSync(folder, { recursive: true });
for (const file of FILES) {
  const { statusCode, body } = await request(`${server}/${file}`);
  if (statusCode !== 200) throw new Error(`${file}: HTTP ${statusCode}`);
  const crd = parse(await body.text());
  writeFileSync(join(folder, basename(file)), stringify(crd.apiVersion.endsWith("v1beta1") ? toV1(crd) : crd));
}
