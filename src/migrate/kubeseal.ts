// Keeps kubeseal's address working through the move, or says why it will not.
import { NAME_LABEL } from "../kube/workloads.ts";
import type { Inventory } from "./inventory.ts";
import { leadsToUs } from "./kubeseal-address.ts";
import { code, step, type MigrationStep } from "./step.ts";

/** The chart's `sealed.service` that keeps the address. A Service reaches only the Pods of its own namespace. */
export function serviceValues({ kubeseal, destination }: Inventory): { name: string; port?: number } | undefined {
  if (kubeseal?.namespace !== destination.namespace) return undefined;
  const port = kubeseal.service?.spec.ports?.[0]?.port ?? 8080;
  return { name: kubeseal.name, ...(port !== 8080 && { port }) };
}

/** What will not work at the old address, if anything. */
export function whyAddressChanges({ kubeseal, destination }: Inventory): string | undefined {
  if (kubeseal && kubeseal.namespace !== destination.namespace)
    return `kubeseal's address moves to the namespace ${destination.namespace}, so scripts that name this Service must change. To keep it, install with --controller-namespace ${kubeseal.namespace}.`;
  const { type = "ClusterIP" } = kubeseal?.service?.spec ?? {};
  return type === "ClusterIP"
    ? undefined
    : `it is of type ${type}, and the chart's is a ClusterIP. To keep its outside address, declare it yourself and set sealed.service.create: false.`;
}

/** The chart cannot make its Service while the old one has the name, and the old one leads to no Pod. */
export function redirect({ kubeseal, destination }: Inventory, inGit: boolean, waitsFor: string[]): MigrationStep[] {
  if (!kubeseal?.service || kubeseal.namespace !== destination.namespace) return [];
  const { namespace, name, service } = kubeseal;
  const selector = `${NAME_LABEL}=sealwright,app.kubernetes.io/instance=${destination.name}`;
  const manual = inGit
    ? [`In Git, remove Service ${namespace}/${name}, or give it the selector ${selector}.`]
    : code(`kubectl set selector -n ${namespace} service/${name} ${selector}`);
  const why = ["kubeseal then works at its old address, before the old tool is removed too."];
  return [
    step("redirect", "Point kubeseal's Service at Sealwright", leadsToUs(service) ? {} : { why, manual, waitsFor }),
  ];
}
