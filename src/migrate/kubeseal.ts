// kubeseal's address: the name and namespace of Sealed Secrets' Service, which people's scripts hold.
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { SERVICES, type KubeObject, type ObjectName } from "../kube/objects.ts";
import { NAME_LABEL } from "../kube/workloads.ts";
import type { Controller, Inventory } from "./inventory.ts";
import { code, step, type MigrationStep } from "./step.ts";

interface Service extends KubeObject {
  spec: { type?: string; selector?: Record<string, string>; ports?: { port: number }[] };
}

export interface KubesealAddress extends ObjectName {
  namespace: string;
  /** Absent when there is none to be seen. The address is then the Deployment's, as in Sealed Secrets' own manifests. */
  service: Service | undefined;
}

const leadsToUs = ({ spec }: Service) => spec.selector?.[NAME_LABEL] === "sealwright";

export async function findAddress(client: Client, { workload }: Controller): Promise<KubesealAddress> {
  const { namespace = "", name } = workload.metadata;
  const services = await client.list<Service>(SERVICES, { namespace }).catch((error: unknown) => {
    if (hasStatus(error, 403)) return [];
    throw error;
  });
  const { labels = {} } = (workload.spec.template as Partial<KubeObject> | undefined)?.metadata ?? {};
  const leadsToIt = ({ spec }: Service) =>
    spec.selector && Object.entries(spec.selector).every(([label, value]) => labels[label] === value);
  const candidates = services
    .filter(({ metadata }) => metadata.labels?.[NAME_LABEL] !== "sealwright" && !metadata.name.endsWith("-metrics"))
    .filter((service) => leadsToIt(service) === true || leadsToUs(service));
  const service = candidates.find(({ metadata }) => metadata.name === name) ?? candidates[0];
  return { namespace, name: service?.metadata.name ?? name, service };
}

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
