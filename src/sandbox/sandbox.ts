import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { KubeObject } from "../kube/objects.ts";
import { ApiServer, type ApiServerAccess } from "./api-server.ts";
import { ControlPlane } from "./control-plane.ts";
import { onOurDeath } from "./daemon.ts";
import { Kubelet } from "./kubelet.ts";
import { startVault, type Vault } from "./vault.ts";

export interface Sandbox {
  /** Absent if the sandbox was given one that already runs. */
  apiServer: ApiServer | undefined;
  controlPlane: ControlPlane;
  vault: Vault | undefined;
  /** It runs only if workloads were asked for. */
  kubelet: Kubelet;
  /** Ends every server that it started, and removes their folder. */
  stop(): Promise<void>;
}

/** A temporary folder that never outlives this process. */
export async function temporaryFolder(): Promise<{ folder: string; remove: () => Promise<void> }> {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-"));
  const callOff = onOurDeath('sleep 1; rm -rf "$0"', folder);
  return { folder, remove: () => rm(folder, { recursive: true, force: true }).then(callOff) };
}

/** Starts a throwaway cluster, and a Vault if asked. A failure leaves nothing behind. */
export async function startSandbox(options: {
  crds: KubeObject[];
  vault: boolean;
  workloads?: boolean;
  /** An API server to use in place of a new one. */
  running?: ApiServerAccess;
  /** More variables for the servers. */
  env?: NodeJS.ProcessEnv;
}): Promise<Sandbox> {
  const { folder, remove } = await temporaryFolder();
  const apiServer = new ApiServer(folder, options.env);
  const started: { stop(): Promise<unknown> }[] = [apiServer];
  const stop = async (): Promise<void> => {
    await Promise.all(started.map((server) => server.stop()));
    await remove();
  };

  const startKubernetes = async () => {
    if (!options.running) await apiServer.start();
    const controlPlane = new ControlPlane(folder, options.running ?? apiServer.access, options.workloads, options.env);
    started.push(controlPlane);
    await controlPlane.start(options.crds);
    return controlPlane;
  };
  const startStore = async () => {
    const vault = await startVault(folder, options.env);
    started.push({ stop: () => vault.daemon.stop("SIGKILL") });
    return vault;
  };
  const starting = [startKubernetes(), options.vault ? startStore() : Promise.resolve(undefined)] as const;
  // If one fails, the other must have finished starting before it can be stopped.
  await Promise.allSettled(starting);
  const [controlPlane, vault] = await Promise.all(starting).catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  const kubelet = new Kubelet(controlPlane.api);
  if (options.workloads) void kubelet.run();
  return {
    apiServer: options.running ? undefined : apiServer,
    controlPlane,
    vault,
    kubelet,
    stop() {
      kubelet.stop();
      return stop();
    },
  };
}
