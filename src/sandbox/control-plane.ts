import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { KubeObject } from "../kube/objects.ts";
import { Api, type Credentials } from "./api.ts";
import { cleanEnvironment, Daemon } from "./daemon.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import { findProgram } from "./programs.ts";

/** The operator has a user of its own, so that the audit log tells its requests from everyone else's. */
export const OPERATOR_USER = "sealwright";

const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [
    { level: "Metadata", users: [OPERATOR_USER] },
    { level: "Metadata", userGroups: ["system:serviceaccounts"] },
    { level: "None" },
  ],
};

const CONTROLLERS = ["garbage-collector", "namespace"];
const WORKLOAD_CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset", "job"];

/** etcd, kube-apiserver and some of Kubernetes' controllers, on loopback. There are no nodes, so no Pod runs. */
export class ControlPlane {
  readonly #tokens = { admin: randomBytes(16).toString("hex"), operator: randomBytes(16).toString("hex") };
  readonly #daemons = new Map<string, Daemon>();
  #port = 0;
  #etcd = "";
  #api: Api | undefined;

  /** @param folder an empty folder for its data and credentials. */
  constructor(readonly folder: string) {}

  /** The administrator's client. */
  get api(): Api {
    if (!this.#api) throw new Error("the control plane has not started");
    return this.#api;
  }

  /** The administrator's kubeconfig. */
  get kubeconfig(): string {
    return join(this.folder, "kubeconfig");
  }

  get operatorKubeconfig(): string {
    return join(this.folder, "operator.kubeconfig");
  }

  get operatorToken(): string {
    return this.#tokens.operator;
  }

  /** One JSON line for each request by the operator or by a service account. */
  get auditLog(): string {
    return join(this.folder, "audit.log");
  }

  /** @param workloads whether Deployments and their like get Pods. */
  async start(crds: KubeObject[], workloads = false): Promise<void> {
    const controllers = [...CONTROLLERS, ...(workloads ? WORKLOAD_CONTROLLERS : [])];
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const { admin, operator } = this.#tokens;
    await this.#write("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }).toString());
    await this.#write("tokens.csv", `${admin},admin,1,system:masters\n${operator},${OPERATOR_USER},2,system:masters\n`);
    await this.#write("audit-policy.json", JSON.stringify(AUDIT_POLICY));
    this.#port = await freePort();
    await this.#startEtcd();
    await this.startApiServer();
    await this.writeKubeconfig("kubeconfig", {});
    await this.writeKubeconfig("operator.kubeconfig", { token: operator });
    // The garbage collector looks for new kinds only every 30 s, so it starts once the CRDs are served.
    await this.api.installCrds(crds);
    await this.#launch("kube-controller-manager", [
      `--kubeconfig=${this.kubeconfig}`,
      `--controllers=${controllers.map((name) => `${name}-controller`).join()}`,
      "--leader-elect=false",
      "--secure-port=0",
      "--kube-api-qps=200",
      "--kube-api-burst=400",
    ]).then((daemon) => daemon.ready(() => daemon.output.includes("Starting controller")));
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
    return this.#write(file, JSON.stringify(config, null, 2));
  }

  async startApiServer(): Promise<void> {
    const file = (name: string): string => join(this.folder, name);
    const daemon = await this.#launch("kube-apiserver", [
      `--etcd-servers=${this.#etcd}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${this.#port}`,
      `--cert-dir=${this.folder}`,
      `--token-auth-file=${file("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
      `--service-account-key-file=${file("service-accounts.key")}`,
      `--service-account-signing-key-file=${file("service-accounts.key")}`,
      "--service-cluster-ip-range=10.0.0.0/16",
      "--endpoint-reconciler-type=none",
      // Nothing here makes a namespace's default service account, which this plugin would demand of every Pod.
      "--disable-admission-plugins=ServiceAccount",
      `--audit-policy-file=${file("audit-policy.json")}`,
      `--audit-log-path=${this.auditLog}`,
      "--audit-log-maxsize=0",
    ]);
    await daemon.ready(async () => {
      const ca = await readFile(file("apiserver.crt"), "utf8");
      if (this.#api?.credentials.ca !== ca) {
        this.#api = new Api({ server: `https://${LOOPBACK}:${this.#port}`, ca, token: this.#tokens.admin });
      }
      const paths = ["/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"];
      for (const path of paths) if ((await this.api.request("GET", path)).status !== 200) return false;
      return true;
    });
  }

  /** Ends it as a crash would. Its address, certificate and data stay for `startApiServer`. */
  async stopApiServer(): Promise<void> {
    await this.#daemons.get("kube-apiserver")?.stop("SIGKILL");
  }

  signal(program: "etcd" | "kube-apiserver" | "kube-controller-manager", signal: NodeJS.Signals): void {
    this.#daemons.get(program)?.signal(signal);
  }

  /** The data is thrown away, so there is nothing for a graceful shutdown to save. */
  async stop(): Promise<void> {
    this.#api?.close();
    await Promise.all([...this.#daemons.values()].map((daemon) => daemon.stop("SIGKILL")));
  }

  async #startEtcd(): Promise<void> {
    this.#etcd = `http://${LOOPBACK}:${await freePort()}`;
    const peer = `http://${LOOPBACK}:${await freePort()}`;
    await this.#launch("etcd", [
      `--data-dir=${join(this.folder, "etcd")}`,
      `--listen-client-urls=${this.#etcd}`,
      `--advertise-client-urls=${this.#etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      "--unsafe-no-fsync",
    ]).then((daemon) => daemon.ready(() => daemon.output.includes("ready to serve client requests")));
  }

  async #launch(program: "etcd" | "kube-apiserver" | "kube-controller-manager", args: string[]): Promise<Daemon> {
    const daemon = new Daemon(program, await findProgram(program), args, cleanEnvironment(this.folder));
    this.#daemons.set(program, daemon);
    return daemon;
  }

  async #write(file: string, content: string): Promise<string> {
    const path = join(this.folder, file);
    await writeFile(path, content, { mode: 0o600 });
    return path;
  }
}
