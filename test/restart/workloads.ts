import { expect } from "vitest";
import { base64Of, eventually, onPeer, startOperator, startPeer } from "../support/index.ts";

export const R = "reloader.stakater.com/";
export const AUTO = { [`${R}auto`]: "true" };
export const BASELINE = "sealwright.dev/baseline";
export const MARK = "sealwright.dev/restart";
export const QUICK = ["--features=restart", "--restart-settle=100ms"];

/** Sealwright with no limit to speak of, or Reloader, with flags that both have. */
export const startRestarter = (cluster, args = []) =>
  onPeer
    ? startPeer(cluster, { args })
    : startOperator(cluster, { args: [...QUICK, "--restart-concurrency=200", ...args] });

export const source = (kind, namespace, name, values, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { namespace, name, ...metadata },
  data: kind === "Secret" ? base64Of(values) : values,
});

export const fromAll = (name = "db") => ({ envFrom: [{ secretRef: { name } }] });
export const fromKey = (key, name = "db", more = {}) => ({
  env: [{ name: "VALUE", valueFrom: { secretKeyRef: { name, key, ...more } } }],
});

/** By default a Deployment of one Pod, which has the Secret "db" in its environment and asks to be restarted. */
export function workload(namespace, name, options = {}) {
  const {
    kind = "Deployment",
    annotations = AUTO,
    podAnnotations,
    container = fromAll(),
    pod,
    spec,
    replicas = 1,
  } = options;
  const isJob = kind.endsWith("Job");
  const template = {
    metadata: { labels: { app: name }, annotations: podAnnotations },
    spec: {
      containers: [{ name: "main", image: "app", ...container }],
      ...(isJob && { restartPolicy: "Never" }),
      ...pod,
    },
  };
  const selector = { matchLabels: { app: name } };
  const usual = {
    CronJob: { schedule: "0 0 1 1 *", jobTemplate: { spec: { template } } },
    Job: { template },
    DaemonSet: { selector, template },
  }[kind] ?? { selector, template, replicas };
  const apiVersion = isJob ? "batch/v1" : kind === "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1";
  return { apiVersion, kind, metadata: { namespace, name, annotations }, spec: { ...usual, ...spec } };
}

export const ROLLOUT_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "rollouts.argoproj.io" },
  spec: {
    group: "argoproj.io",
    names: { kind: "Rollout", plural: "rollouts" },
    scope: "Namespaced",
    versions: [
      {
        ...{ name: "v1alpha1", served: true, storage: true, subresources: { status: {} } },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

/** A fresh namespace with the Secret "db", and what tests do in it. */
export async function scene(cluster, metadata?) {
  const ns = await cluster.namespace(metadata);
  const kinds = new Map();
  const get = (name) => cluster.get(kinds.get(name), ns, name);
  const baseline = async (name) => JSON.parse((await get(name)).metadata.annotations?.[BASELINE] ?? "null");
  const pods = (name) => cluster.list("v1/Pod", ns, { labelSelector: `app=${name}` });
  const events = async (name, reason) =>
    (await cluster.events(ns, name)).filter((event) => event.reason === reason).map(({ message }) => message);
  const it = {
    ns,
    get,
    baseline,
    pods,
    events,
    set: (values, name = "db", more?) => cluster.apply(source("Secret", ns, name, values, more)),
    /** Resolves once it has been seen, and its Pods are ready. */
    async deploy(name, options = {}) {
      const made = await cluster.apply(workload(ns, name, options), options.manager);
      kinds.set(name, `${made.apiVersion}/${made.kind}`);
      await eventually(async () => {
        const { kind, spec, status } = await get(name);
        if (!onPeer && options.isRecorded !== false) expect(await baseline(name)).not.toBeNull();
        if (/^(Deployment|StatefulSet)$/.test(kind)) expect(status.availableReplicas ?? 0).toBe(spec.replicas);
      });
      return made;
    },
    mark: async (name) => (await get(name)).spec.template.metadata.annotations?.[MARK],
    /** How many times a Deployment's template has changed. */
    restarts: async (name) => (await cluster.list("ReplicaSet", ns, { labelSelector: `app=${name}` })).length - 1,
    event: (name, reason, pattern = /./) =>
      eventually(async () => expect((await events(name, reason)).join("\n")).toMatch(pattern)),
    /** Waits until a Deployment has restarted this often, and the last restart is done. */
    restarted: (name, times = 1) =>
      eventually(async () => {
        expect(await it.restarts(name)).toBe(times);
        expect((await baseline(name))?.restart).toBeUndefined();
      }),
  };
  await it.set({ password: "first", user: "app" });
  return it;
}
