import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { KubeObject } from "../kube/objects.ts";
import { ControlPlane } from "./control-plane.ts";
import { onOurDeath } from "./daemon.ts";
import { Kubelet } from "./kubelet.ts";
import { startVault, type Vault } from "./vault.ts";

export interface Sandbox {
  controlPlane: ControlPlane;
  vault: Vault | undefined;
  /** It runs only if workloads were asked for. */
  kubelet: Kubelet;
  /** Ends every server and removes their folder. */
  stop(): Promise<void>;
}

/** Starts a throwaway cluster, and a Vault if asked. A failure leaves nothing behind. */
export async function startSandbox(options: {
  crds: KubeObject[];
  vault: boolean;
  workloads?: boolean;
}): Promise<Sandbox> {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-"));
  const keepFolder = onOurDeath('sleep 1; rm -rf "$0"', folder);
  const controlPlane = new ControlPlane(folder);
  const starting = [
    controlPlane.start(options.crds, options.workloads),
    options.vault ? startVault(folder) : Promise.resolve(undefined),
  ] as const;
  const [cluster, vaultResult] = await Promise.allSettled(starting);
  const vault = vaultResult.status === "fulfilled" ? vaultResult.value : undefined;

  const stop = async (): Promise<void> => {
    await Promise.all([controlPlane.stop(), vault?.daemon.stop("SIGKILL")]);
    await rm(folder, { recursive: true, force: true });
    keepFolder();
  };

  for (const result of [cluster, vaultResult]) {
    if (result.status === "fulfilled") continue;
    await stop();
    throw result.reason;
  }
  const kubelet = new Kubelet(controlPlane.api);
  if (options.workloads) void kubelet.run();
  return {
    controlPlane,
    vault,
    kubelet,
    stop() {
      kubelet.stop();
      return stop();
    },
  };
}
