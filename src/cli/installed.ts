import { messageOf } from "../formats/text.ts";
import { ClusterReader } from "../inspect/cluster-reader.ts";
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { keyOf } from "../kube/objects.ts";
import { DEPLOYMENTS, NAME_LABEL, podOf, variableOf, type Workload } from "../kube/workloads.ts";
import { chosenFeatures } from "../operator/features.ts";
import { servedNamespaces, type Options } from "../operator/flags.ts";
import { readOptions } from "./run.ts";
import type { OperatorFlags } from "./sealing/flags.ts";
import { warn } from "./terminal.ts";

/** The flags of each operator that has a Deployment in this namespace. One elsewhere could be a tenant's look-alike. */
export async function operatorsIn(client: Client, namespace: string): Promise<Options[]> {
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

export const runs = ({ features }: Options, feature: string): boolean =>
  chosenFeatures(features).some(({ name }) => name === feature);

/** A reader that judges by the flags of the operator that runs each feature. Where none or several do, by the defaults. */
export async function openReader(client: Client, flags: OperatorFlags & { output: string }, home: string) {
  const operatorNamespace = flags.controllerNamespace;
  const [operators, defaults] = [await operatorsIn(client, operatorNamespace), readOptions([])];
  const settingsOf = (feature: string) => {
    const [only, other] = operators.filter((operator) => runs(operator, feature));
    const options = only && !other ? only : defaults;
    return { ...options, served: servedNamespaces(options, operatorNamespace) };
  };
  return new ClusterReader(client, { home, operatorNamespace, settingsOf, wholeLists: flags.output === "json", warn });
}
