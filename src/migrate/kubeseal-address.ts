// kubeseal's address: the name and namespace of Sealed Secrets' Service, which people's scripts hold.
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { SERVICES, type KubeObject, type ObjectName } from "../kube/objects.ts";
import { NAME_LABEL, type Workload } from "../kube/workloads.ts";

interface Service extends KubeObject {
  spec: { type?: string; selector?: Record<string, string>; ports?: { port: number }[] };
}

export interface KubesealAddress extends ObjectName {
  namespace: string;
  /** Absent when there is none to be seen. The address is then the Deployment's, as in Sealed Secrets' own manifests. */
  service: Service | undefined;
}

export const leadsToUs = ({ spec }: Service) => spec.selector?.[NAME_LABEL] === "sealwright";

export async function findAddress(client: Client, workload: Workload): Promise<KubesealAddress> {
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
