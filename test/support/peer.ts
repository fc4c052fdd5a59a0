// Runs the behaviour tests against the tool that Sealwright replaces. scripts/test-peer.js sets the two variables.
import { answers, cleanEnvironment, Daemon } from "../../src/sandbox/daemon.ts";
import { freePort, LOOPBACK } from "../../src/sandbox/ports.ts";

/** The feature whose replaced tool is under test: "sealed", "external", "sops" or "restart". Absent while Sealwright is. */
export const peerFeature = process.env.PEER_FEATURE;
export const onPeer = peerFeature !== undefined;

/**
 * Options for a test of a deliberate difference, which the peer must fail. docs/migrating.md lists each name.
 * @param release for what only an older release does. It must then be named in PEER_VERSION.
 */
export const differs = (_name: string, release?: string) => ({
  fails: onPeer && (release === undefined || release === process.env.PEER_VERSION),
});

/** Options for a test of what only Sealwright has, such as its annotations, commands and metrics. */
export const extension = { skip: onPeer };

/** What External Secrets Operator needs to run on the CRDs that the tests have. */
export const EXTERNAL_PEER_ARGS = [
  "--concurrent=8",
  "--client-qps=1000",
  "--client-burst=1000",
  "--enable-cluster-push-secret-reconciler=false",
  "--unsafe-allow-generic-targets",
];

/** The peer's own notes, which Sealwright does not use. It fails every dataFrom without this CRD. */
const GENERATOR_STATES = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "generatorstates.generators.external-secrets.io" },
  spec: {
    group: "generators.external-secrets.io",
    names: { kind: "GeneratorState", plural: "generatorstates" },
    scope: "Namespaced",
    versions: [
      {
        ...{ name: "v1alpha1", served: true, storage: true, subresources: { status: {} } },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

/** Starts the peer's command with its listeners on loopback. The result has the shape of `startOperator`'s. */
export async function startPeer(cluster, options: { args?: string[]; env?: object } = {}) {
  const [address, metricsAddress] = [`${LOOPBACK}:${await freePort()}`, `${LOOPBACK}:${await freePort()}`];
  const listeners = {
    sealed: [`--listen-addr=${address}`, `--listen-metrics-addr=${metricsAddress}`],
    external: [`--live-addr=${address}`, `--metrics-addr=${metricsAddress}`],
    sops: [`--health-probe-bind-address=${address}`, `--metrics-bind-address=${metricsAddress}`],
    restart: [],
  }[peerFeature];
  // Reloader has one port, and no flag for it.
  const isReloader = peerFeature === "restart";
  const reloaderEnv = isReloader && { LISTEN_ADDR: metricsAddress, METRICS_COUNT_BY_NAMESPACE: "enabled" };
  if (peerFeature === "external") await cluster.controlPlane.api.installCrds([GENERATOR_STATES]);
  const runs = [];
  const launch = async ({ args = [], env }) => {
    const daemon = new Daemon(
      "the peer",
      "/bin/sh",
      ["-c", `exec ${process.env.PEER} "$@"`, "peer", ...listeners, ...args],
      {
        ...cleanEnvironment(cluster.folder),
        KUBECONFIG: cluster.controlPlane.operatorKubeconfig,
        POD_NAMESPACE: "kube-system",
        AWS_EC2_METADATA_DISABLED: "true",
        ...reloaderEnv,
        ...env,
      },
    );
    runs.push(daemon);
    await daemon.ready(() => answers(isReloader ? `http://${metricsAddress}/metrics` : `http://${address}/healthz`));
  };
  await launch(options);
  const peer = {
    url: `http://${address}`,
    metricsUrl: `http://${metricsAddress}/metrics`,
    get pid() {
      return runs.at(-1).pid;
    },
    logs: () => runs.map((run) => run.output).join(""),
    stop: (signal?) => runs.at(-1).stop(signal),
    async restart(changes?) {
      await peer.stop();
      await launch({ ...options, ...changes });
    },
  };
  cluster.operators.push(peer);
  return peer;
}
