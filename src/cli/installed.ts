import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { keyOf } from "../kube/objects.ts";
import { DEPLOYMENTS, NAME_LABEL, podOf, variableOf, type Workload } from "./migration/tools.ts";
import { readOptions, type AllOptions } from "./run.ts";
import { messageOf, warn } from "./terminal.ts";

/** The flags of each operator that has a Deployment in this namespace. One elsewhere could be a tenant's look-alike. */
export async function operatorsIn(client: Client, namespace: string): Promise<AllOptions[]> {
  const deployments = await client
    .list<Workload>(DEPLOYMENTS, { namespace, labelSelector: `${NAME_LABEL}=sealwright` })
    .catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      warn(`you may not list deployments in "${namespace}", so the operator's flags are not known`);
      return [];
    });
  return deployments.flatMap((deployment) =>
    (podOf(deployment).containers ?? []).flatMap((container) => {
      const words = [...(container.command ?? []), ...(container.args ?? [])];
      try {
        return words.includes("run") ? readOptions(words, (name) => variableOf(container, name)) : [];
      } catch (error) {
        warn(`the flags of Deployment ${keyOf(deployment.metadata)} are not understood: ${messageOf(error)}`);
        return [];
      }
    }),
  );
}

export const runs = ({ features }: AllOptions, feature: string): boolean =>
  features.length === 0 || features.includes(feature);
