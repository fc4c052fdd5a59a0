// What the replaced tools put into a cluster. No Pod runs here, so their controllers are Deployments and no more.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { output, readCrds, run, sealwright } from "../support/index.ts";

export const CRD = "CustomResourceDefinition";
export const MIRROR = "reflector.v1.k8s.emberstack.com/";

/** The tools' own CRDs. Without UPSTREAM_CRDS, ours stand in, with the description and the versions of theirs. */
export async function oldCrds() {
  if (process.env.UPSTREAM_CRDS) return readCrds("upstream");
  return (await readCrds("ours")).map(({ metadata, spec, ...crd }) => {
    const [version] = spec.versions;
    delete version.schema.openAPIV3Schema.description;
    return { ...crd, metadata: { name: metadata.name }, spec: { ...spec, versions: [version] } };
  });
}

export const inGroup = (crds, group) => crds.filter(({ spec }) => spec.group.endsWith(group));

export const object = (apiVersion, kind, key, fields = {}, metadata = {}) => {
  const [name, namespace] = key.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...fields };
};

export const external = (kind, key, spec, metadata?) =>
  object(`external-secrets.io/${kind.endsWith("PushSecret") ? "v1alpha1" : "v1"}`, kind, key, { spec }, metadata);

export const reading = (name, kind = "SecretStore") => ({
  secretStoreRef: { kind, name },
  data: [{ secretKey: "password", remoteRef: { key: "db" } }],
});

export function deployment(key, image, container = {}, metadata = {}) {
  const app = key.split("/")[1];
  const pod = { serviceAccountName: app, containers: [{ name: "main", image, ...container }] };
  const spec = { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec: pod } };
  return object("apps/v1", "Deployment", key, { spec }, metadata);
}

/** A role with what `migrate` looks for in External Secrets Operator's default ones, for an account and namespace of this name. */
export function rolesOf(name) {
  const [group, to] = ["rbac.authorization.k8s.io", "rbac.authorization.k8s.io/aggregate-to-"];
  const rules = [
    { apiGroups: ["external-secrets.io", "generators.external-secrets.io"], resources: ["*"], verbs: ["*"] },
    { apiGroups: [""], resources: ["serviceaccounts/token"], verbs: ["create"] },
  ];
  return [
    object(`${group}/v1`, "ClusterRole", name, { rules }, { labels: { [`${to}view`]: "true", [`${to}edit`]: "true" } }),
    object(`${group}/v1`, "ClusterRoleBinding", name, {
      roleRef: { apiGroup: group, kind: "ClusterRole", name },
      subjects: [{ kind: "ServiceAccount", namespace: name, name }],
    }),
  ];
}

/** They refuse every change, as the real ones do once their server is gone. */
export const webhooks = (port, metadata?) =>
  ["externalsecret", "secretstore"].map((kind) => {
    const operations = ["CREATE", "UPDATE", "DELETE"];
    const webhook = {
      name: `validate.${kind}.external-secrets.io`,
      rules: [{ apiGroups: ["external-secrets.io"], apiVersions: ["v1"], operations, resources: [`${kind}s`] }],
      clientConfig: { url: `https://127.0.0.1:${port}/` },
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
    };
    const fields = { webhooks: [webhook] };
    return object(
      "admissionregistration.k8s.io/v1",
      "ValidatingWebhookConfiguration",
      `${kind}-validate`,
      fields,
      metadata,
    );
  });

export const helm = (cluster, ...args) =>
  output(
    run("helm", args, { env: { ...cluster.env, XDG_CACHE_HOME: cluster.folder, XDG_CONFIG_HOME: cluster.folder } }),
  );

/** Installs or upgrades a chart of these objects with the real Helm. */
export async function release(cluster, key, objects, { crds = [], args = [] } = {}) {
  const [namespace, name] = key.split("/");
  const chart = mkdtempSync(join(cluster.folder, "chart-"));
  // A spec as JSON is much quicker to write, for the largest CRDs.
  const asYaml = ({ spec, ...head }) => stringify(head) + (spec ? `spec:\n  ${JSON.stringify(spec)}\n` : "");
  const files = [
    ["Chart.yaml", `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`],
    ...objects.map((each, index) => [
      `templates/${index}.yaml`,
      (typeof each === "string" ? each : asYaml(each)).replaceAll("{{", '{{ "{{" }}'),
    ]),
    ...crds.map((each, index) => [`crds/${index}.yaml`, asYaml(each)]),
  ];
  for (const [file, text] of files) {
    mkdirSync(dirname(join(chart, file)), { recursive: true });
    writeFileSync(join(chart, file), text);
  }
  await helm(cluster, "upgrade", "--install", name, chart, "-n", namespace, "--create-namespace", ...args);
}

/** `sealwright migrate`, as JSON, with its steps by their ids. */
export async function migrate(cluster, ...args) {
  const report = JSON.parse(await output(sealwright(["migrate", "-o", "json", ...args], { env: cluster.env })));
  const step = Object.fromEntries(report.steps.map((each) => [each.id, { ...each, text: each.lines.join("\n") }]));
  const states = Object.fromEntries(report.steps.map(({ id, state }) => [id, state]));
  return { ...report, step, states };
}
