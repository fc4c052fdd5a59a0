// Bitwarden stores need bitwarden-sdk-server, which External Secrets Operator's chart installs and would take with it.
import type { Client } from "../kube/client.ts";
import { keyOf, SERVICES, type KubeObject } from "../kube/objects.ts";
import { podOf, type Workload } from "../kube/workloads.ts";

/**
 * Each server's Deployment and Service, and those of `others` that its Pods use.
 * @param others every Secret and ServiceAccount.
 */
export async function sdkServers<T extends KubeObject>(client: Client, deployments: (T & Workload)[], others: T[]) {
  const servers = deployments.filter((deployment) =>
    podOf(deployment).containers?.some(({ image = "" }) => /(^|\/)bitwarden-sdk-server([:@]|$)/.test(image)),
  );
  const parts = servers.map(async (server) => {
    const { serviceAccountName, volumes = [] } = podOf(server);
    const { namespace } = server.metadata;
    const used = [
      `ServiceAccount ${keyOf({ namespace, name: serviceAccountName ?? "" })}`,
      ...volumes.map(({ secret }) => `Secret ${keyOf({ namespace, name: secret?.secretName ?? "" })}`),
    ];
    // Its chart gives the Service the Deployment's name.
    const service = await client.get(SERVICES, server.metadata);
    return [
      server,
      ...(service ? [{ ...service, kind: SERVICES.kind, resource: SERVICES }] : []),
      ...others.filter(({ kind = "", metadata }) => used.includes(`${kind} ${keyOf(metadata)}`)),
    ];
  });
  return (await Promise.all(parts)).flat();
}
