import type { ControlPlane } from "./control-plane.ts";
import { answers, cleanEnvironment, Daemon, type Exit } from "./daemon.ts";
import { commandFor } from "./own-program.ts";
import { freePort, LOOPBACK } from "./ports.ts";

export interface OperatorOptions {
  /** They follow the sandbox's own flags, and the last of a flag wins. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** In place of the kubeconfig of the operator's own user. */
  kubeconfig?: string;
  /** A file to which its output is appended as well. */
  log?: string;
  /** False returns without waiting for `/readyz`. */
  wait?: boolean;
}

export interface OperatorProcess {
  url: string;
  /** The full address, ending in `/metrics`. */
  metricsUrl: string;
  readonly pid: number | undefined;
  readonly exited: Promise<Exit>;
  /** All that it wrote to stdout and stderr, earlier runs included. */
  logs(): string;
  stop(signal?: NodeJS.Signals): Promise<Exit>;
  /** Stops it if it runs, and starts it on the same ports. The options given replace the first ones. */
  restart(options?: OperatorOptions): Promise<void>;
}

/** Runs `sealwright run` against a sandbox. @param program the path of the built program. */
export async function startOperatorProcess(
  program: string,
  controlPlane: ControlPlane,
  options: OperatorOptions = {},
): Promise<OperatorProcess> {
  const [address, metricsAddress] = [`${LOOPBACK}:${await freePort()}`, `${LOOPBACK}:${await freePort()}`];
  const url = `http://${address}`;
  const runs: Daemon[] = [];

  const launch = async ({ args = [], env, kubeconfig, log, wait = true }: OperatorOptions): Promise<Daemon> => {
    const flags = [
      `--listen-addr=${address}`,
      `--listen-metrics-addr=${metricsAddress}`,
      "--leader-elect=false",
      "--key-size=2048",
      "--log-format=json",
    ];
    const daemon = new Daemon("the operator", ...commandFor(program, "run", ...flags, ...args), {
      ...cleanEnvironment(controlPlane.folder),
      KUBECONFIG: kubeconfig ?? controlPlane.operatorKubeconfig,
      POD_NAMESPACE: "kube-system",
      AWS_EC2_METADATA_DISABLED: "true",
      ...env,
    });
    if (log) daemon.copyOutputTo(log);
    runs.push(daemon);
    controlPlane.clients.push(daemon);
    if (wait) await daemon.ready(() => answers(`${url}/readyz`));
    return daemon;
  };

  let current = await launch(options);
  return {
    url,
    metricsUrl: `http://${metricsAddress}/metrics`,
    get pid() {
      return current.pid;
    },
    get exited() {
      return current.exited;
    },
    logs: () => runs.map((run) => run.output).join(""),
    stop: (signal) => current.stop(signal),
    async restart(changes) {
      await current.stop();
      current = await launch({ ...options, ...changes });
    },
  };
}
