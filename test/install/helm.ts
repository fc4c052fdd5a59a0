import { chosenFeatures, features } from "../../src/operator/features.ts";
import { AGE } from "../sops/objects.ts";
import { output, parseYaml, ROOT, run, startOperator } from "../support/index.ts";

export const CHART = `${ROOT}deploy/chart`;
/** Those that run by default. */
export const FEATURES = chosenFeatures([]).map(({ name }) => name);
export const ALL_FEATURES = features.map(({ name }) => name);

/** The values that switch off every other feature. */
export const only = (...wanted) =>
  Object.fromEntries(ALL_FEATURES.map((feature) => [feature, { enabled: wanted.includes(feature) }]));

/** To render, parse or install the CRDs takes most of Helm's time. These values are for tests of something else. */
export const NO_CRDS = { crds: { install: false } };

export const template = (values = {}) =>
  run("helm", ["template", "sealwright", CHART, "-n", "kube-system", "-f", "-"], { input: JSON.stringify(values) });

export const rendered = async (values?) => parseYaml(await output(template(values)));

export const helm = (cluster, args, input?) => output(run("helm", args, { env: cluster.env, input }));

/** Installs or upgrades a release, and resolves to its notes. Given no values, Helm would keep the earlier ones. */
export const install = (cluster, values = {}, { name = "sealwright", namespace = "kube-system", chart = CHART } = {}) =>
  helm(
    cluster,
    ["upgrade", "--install", name, chart, "-n", namespace, "--reset-values", "-f", "-"],
    JSON.stringify(values),
  );

/** Runs a Deployment's container as a process, on its account's token and its arguments. It listens on loopback. */
export async function runDeployment(cluster, namespace = "kube-system", name = "sealwright") {
  const { serviceAccountName, containers } = (await cluster.get("Deployment", namespace, name)).spec.template.spec;
  const [{ args, env }] = containers;
  if (args[0] !== "run") throw new Error("the container does not run the operator");
  const valueOf = ({ value, valueFrom }) =>
    valueFrom?.fieldRef?.fieldPath === "metadata.namespace" ? namespace : value;
  return startOperator(cluster, {
    args: args.slice(1).filter((arg) => !arg.startsWith("--listen-")),
    env: {
      POD_NAMESPACE: "",
      ...AGE.env,
      ...Object.fromEntries(env.map((variable) => [variable.name, valueOf(variable)])),
    },
    kubeconfig: await cluster.kubeconfigFor(namespace, serviceAccountName),
  });
}

/** Asks the API server whether a user has a right, given as in "list secrets" or "create serviceaccounts/token". */
export async function may(cluster, user, right, namespace?) {
  const [, verb, resource, group, subresource] = /^(\w+) (\w+)(?:\.([^/]+))?(?:\/(\w+))?$/.exec(right);
  const { body } = await cluster.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {
    spec: { user, resourceAttributes: { verb, resource, group, subresource, namespace } },
  });
  return body.status.allowed;
}
