import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import {
  startOperatorProcess,
  type OperatorOptions,
  type OperatorProcess,
} from "../../src/sandbox/operator-process.ts";
import { startSandbox } from "../../src/sandbox/sandbox.ts";
import { readCrds, type Crds } from "./crds.ts";
import { borrowApiServer } from "./lender.ts";
import { FEWER_THREADS, LESS_GO_GC, output, run, SEALWRIGHT, type RunOptions } from "./run.ts";

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/**
 * A real control plane for one test file. `stop()` also ends the operators that were started on it. Its API server
 * may have served an earlier file, and has been emptied. With `fresh` it is a new one, which the file may restart.
 */
export async function startCluster({
  crds = "ours" as Crds,
  features = [],
  vault = false,
  workloads = false,
  fresh = false,
  env = LESS_GO_GC as NodeJS.ProcessEnv,
} = {}) {
  const loan = fresh ? undefined : await borrowApiServer({ crds, features });
  const sandbox = await startSandbox({
    crds: loan ? [] : await readCrds(crds, features),
    running: loan?.access,
    vault,
    workloads,
    env,
  });
  const { controlPlane } = sandbox;
  const { api, kubeconfig, folder } = controlPlane;
  const operators: OperatorProcess[] = [];

  /** What the operator and service accounts asked of the API server, oldest first. */
  async function requests() {
    const lines = (await readFile(controlPlane.access.auditLog, "utf8")).split("\n").slice(0, -1);
    return lines
      .map((line) => JSON.parse(line))
      .filter(({ verb, stage }) => stage === (verb === "watch" ? "ResponseStarted" : "ResponseComplete"))
      .map(({ verb, user, objectRef, requestURI, requestReceivedTimestamp, responseStatus }) => ({
        verb,
        user: user.username,
        resource: objectRef?.resource,
        subresource: objectRef?.subresource,
        namespace: objectRef?.namespace,
        name: objectRef?.name,
        uri: requestURI,
        at: Date.parse(requestReceivedTimestamp),
        code: responseStatus?.code,
      }));
  }

  return {
    /** The administrator's `server`, `ca` (PEM) and `token`. */
    ...api.credentials,
    kubeconfig,
    crds,
    /** For `run` and `sealwright`: `{ env: cluster.env }`. */
    env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, "kubectl-cache") },
    /** Removed by `stop()`; tests may keep files in it. */
    folder,
    controlPlane,
    operators,
    vault: sandbox.vault,
    kubelet: sandbox.kubelet,

    request: api.request.bind(api),
    create: api.create.bind(api),
    apply: api.apply.bind(api),
    get: api.get.bind(api),
    list: api.list.bind(api),
    patch: api.patch.bind(api),
    delete: api.delete.bind(api),
    installCrds: async (which: Crds) => api.installCrds(await readCrds(which)),

    /** Resolves to stdout, and rejects with stderr if kubectl fails. */
    kubectl: (args: string[], options: RunOptions = {}) =>
      output(
        run(
          "kubectl",
          [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, "kubectl-cache")}`, ...args],
          options,
        ),
      ),

    /** Makes a fresh namespace, and resolves to its name. */
    async namespace({
      prefix = "test",
      ...metadata
    }: { prefix?: string; name?: string; labels?: Record<string, string> } = {}) {
      const name = `${prefix}-${randomBytes(4).toString("hex")}`;
      return (await api.create({ apiVersion: "v1", kind: "Namespace", metadata: { name, ...metadata } })).metadata.name;
    },

    /** A namespace's Events, or those about objects of one name. */
    events: (namespace: string, name?: string) =>
      api.list("v1/Event", namespace, name ? { fieldSelector: `involvedObject.name=${name}` } : {}),

    /** The path of a kubeconfig that acts as an existing service account, under RBAC. */
    async kubeconfigFor(namespace: string, serviceAccount: string) {
      const path = await api.path("ServiceAccount", namespace, `${serviceAccount}/token`);
      const { status, body } = await api.request("POST", path, { spec: {} });
      if (status !== 201) throw new Error(`no token for ${namespace}/${serviceAccount}: ${JSON.stringify(body)}`);
      return controlPlane.writeKubeconfig(`${namespace}.${serviceAccount}.kubeconfig`, {
        token: body.status.token,
        namespace,
      });
    },

    requests,
    /** The requests that could change something, failed ones included, in one namespace or in all. */
    writes: async (namespace?: string) =>
      (await requests()).filter(
        (request) =>
          ["create", "update", "patch", "delete", "deletecollection"].includes(request.verb) &&
          (namespace === undefined || request.namespace === namespace),
      ),

    /** The garbage collector, for the whole cluster. Until a `restart`, it may not know of a CRD that came later. */
    collector: {
      restart: () => controlPlane.startControllers(),
      hold: () => controlPlane.signalControllers("SIGSTOP"),
      release: () => controlPlane.signalControllers("SIGCONT"),
    },

    /** Kills the API server, runs `whileDown`, and starts it on the same port. */
    restartApiServer(whileDown?: () => unknown) {
      if (!sandbox.apiServer) throw new Error("to restart its API server, start the cluster with `fresh: true`");
      return sandbox.apiServer.restart(whileDown);
    },

    async stop() {
      await Promise.all(operators.map((operator) => operator.stop("SIGKILL")));
      await sandbox.stop();
      loan?.giveBack();
    },
  };
}

/** Runs the built operator as a process of its own, and waits for `/readyz`. */
export async function startOperator(cluster: Cluster, options?: OperatorOptions) {
  const operator = await startOperatorProcess(SEALWRIGHT, cluster.controlPlane, {
    ...options,
    env: { ...FEWER_THREADS, ...options?.env },
  });
  cluster.operators.push(operator);
  return operator;
}
