import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Api, type Credentials } from "./api.ts";
import { cleanEnvironment, Daemon } from "./daemon.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import { findProgram } from "./programs.ts";

/** The operator has a user of its own, so that the audit log tells its requests from everyone else's. */
const OPERATOR_USER = "sealwright";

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

/** How to reach a running API server. It is plain data, so another process can use it too. */
export interface ApiServerAccess {
  admin: Credentials;
  operatorToken: string;
  /** The file of the key to its serving certificate. */
  keyFile: string;
  /** One JSON line for each request by the operator or by a service account. */
  auditLog: string;
  etcd: string;
}

/** etcd and kube-apiserver, on loopback. */
export class ApiServer {
  readonly #tokens = { admin: randomBytes(16).toString("hex"), operator: randomBytes(16).toString("hex") };
  readonly #daemons = new Map<string, Daemon>();
  #port = 0;
  #etcd = "";
  #ca = "";

  /**
   * @param folder an empty folder for its data and credentials.
   * @param env more variables for both programs.
   */
  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv = {},
  ) {}

  get access(): ApiServerAccess {
    return {
      admin: { server: `https://${LOOPBACK}:${this.#port}`, ca: this.#ca, token: this.#tokens.admin },
      operatorToken: this.#tokens.operator,
      keyFile: join(this.folder, "apiserver.key"),
      auditLog: join(this.folder, "audit.log"),
      etcd: this.#etcd,
    };
  }

  async start(): Promise<void> {
    const write = (file: string, text: string) => writeFile(join(this.folder, file), text, { mode: 0o600 });
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const { admin, operator } = this.#tokens;
    await write("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }).toString());
    await write("tokens.csv", `${admin},admin,1,system:masters\n${operator},${OPERATOR_USER},2,system:masters\n`);
    await write("audit-policy.json", JSON.stringify(AUDIT_POLICY));
    this.#port = await freePort();
    await this.#startEtcd();
    await this.#startApiServer();
  }

  /** Ends kube-apiserver as a crash would, runs `whileDown`, and starts it with the same address, certificate and data. */
  async restart(whileDown?: () => unknown): Promise<void> {
    await this.#daemons.get("kube-apiserver")?.stop("SIGKILL");
    await whileDown?.();
    await this.#startApiServer();
  }

  /** The data is thrown away, so there is nothing for a graceful shutdown to save. */
  async stop(): Promise<void> {
    await Promise.all([...this.#daemons.values()].map((daemon) => daemon.stop("SIGKILL")));
  }

  async #startApiServer(): Promise<void> {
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
      `--audit-log-path=${this.access.auditLog}`,
      // In megabytes. Before Kubernetes 1.36, 0 does not turn rotation off.
      "--audit-log-maxsize=1000000",
    ]);
    const isReady = async (): Promise<boolean> => {
      this.#ca = await readFile(file("apiserver.crt"), "utf8");
      const api = new Api(this.access.admin);
      try {
        const paths = ["/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"];
        for (const path of paths) if ((await api.request("GET", path)).status !== 200) return false;
        return true;
      } finally {
        api.close();
      }
    };
    // Each probe costs a TLS handshake, and the start takes seconds.
    await daemon.ready(isReady, 250);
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

  async #launch(program: "etcd" | "kube-apiserver", args: string[]): Promise<Daemon> {
    const daemon = new Daemon(program, await findProgram(program), args, {
      ...cleanEnvironment(this.folder),
      ...this.env,
    });
    this.#daemons.set(program, daemon);
    return daemon;
  }
}
