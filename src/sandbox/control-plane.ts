import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { KubeObject } from "../kube/objects.ts";
import type { ApiServerAccess } from "./api-server.ts";
import { Api, type Credentials } from "./api.ts";
import { cleanEnvironment, Daemon } from "./daemon.ts";
import { findProgram } from "./programs.ts";

const CONTROLLERS = ["garbage-collector", "namespace"];
const WORKLOAD_CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset", "job"];

/** The kubeconfigs for an API server, and some of Kubernetes' controllers. There are no nodes, so no Pod runs. */
export class ControlPlane {
  /** The administrator's client. */
  readonly api: Api;
  /** Processes that use the API server. `stop` ends those that still run, also in the middle of their start. */
  readonly clients: Daemon[] = [];
  #controllers: Daemon | undefined;

  /**
   * @param folder where the kubeconfigs go.
   * @param workloads whether Deployments and their like get Pods.
   * @param env more variables for the controllers.
   */
  constructor(
    readonly folder: string,
    readonly access: ApiServerAccess,
    private readonly workloads = false,
    private readonly env: NodeJS.ProcessEnv = {},
  ) {
    this.api = new Api(access.admin);
  }

  /** The administrator's kubeconfig. */
  get kubeconfig(): string {
    return join(this.folder, "kubeconfig");
  }

  get operatorKubeconfig(): string {
    return join(this.folder, "operator.kubeconfig");
  }

  async start(crds: KubeObject[]): Promise<void> {
    await this.writeKubeconfig("kubeconfig", {});
    await this.writeKubeconfig("operator.kubeconfig", { token: this.access.operatorToken });
    await this.api.installCrds(crds);
    await this.startControllers();
  }

  /** Starts them anew if they run. Otherwise the garbage collector takes up to 30 s to learn of a new CRD. */
  async startControllers(): Promise<void> {
    await this.#controllers?.stop("SIGKILL");
    const controllers = [...CONTROLLERS, ...(this.workloads ? WORKLOAD_CONTROLLERS : [])];
    const program = "kube-controller-manager";
    const args = [
      `--kubeconfig=${this.kubeconfig}`,
      `--controllers=${controllers.map((name) => `${name}-controller`).join()}`,
      "--leader-elect=false",
      "--secure-port=0",
      "--kube-api-qps=200",
      "--kube-api-burst=400",
    ];
    const daemon = new Daemon(program, await findProgram(program), args, {
      ...cleanEnvironment(this.folder),
      ...this.env,
    });
    this.#controllers = daemon;
    await daemon.ready(() => daemon.output.includes("Starting controller"));
  }

  /** Writes a kubeconfig for this cluster into its folder, and resolves to the path. */
  async writeKubeconfig(file: string, changes: Partial<Credentials> & { namespace?: string }): Promise<string> {
    const { server, ca, token, namespace = "default" } = { ...this.api.credentials, ...changes };
    const name = "sealwright-sandbox";
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") } }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      "current-context": name,
    };
    const path = join(this.folder, file);
    await writeFile(path, JSON.stringify(config, null, 2), { mode: 0o600 });
    return path;
  }

  signalControllers(signal: NodeJS.Signals): void {
    this.#controllers?.signal(signal);
  }

  async stop(): Promise<void> {
    this.api.close();
    await Promise.all([this.#controllers, ...this.clients].map(async (daemon) => daemon?.stop("SIGKILL")));
  }
}
