import { expiryOf } from "../converge/expiry.ts";
import type { TargetName } from "../converge/target.ts";
import { SECRETS, timestamp } from "../kube/objects.ts";
import type { ClusterReader } from "./cluster-reader.ts";

/** When the first certificate, lease or token in a Secret ends. One who may not read the Secret gets what its annotation says. */
export async function expiryTimeOf(cluster: ClusterReader, name: TargetName): Promise<string | undefined> {
  const listed = name.kind === "Secret" ? (await cluster.list(SECRETS)).get(name) : undefined;
  const expiry = listed && expiryOf((await cluster.readTarget(name)) ?? { ...listed, data: new Map() });
  return expiry && timestamp(expiry.at);
}
