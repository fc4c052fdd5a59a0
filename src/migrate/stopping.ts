import { followsGit } from "./installers.ts";
import type { Controller, Presence } from "./inventory.ts";
import { code, nameOf, takesValues, valuesInGit } from "./step.ts";

/** How a person stops one of a tool's controllers. */
export function stopping({ tool }: Presence, { workload, installer }: Controller): string[] {
  const { namespace = "", name } = workload.metadata;
  const scheduled = workload.kind === "CronJob";
  if (scheduled ? workload.spec.suspend : workload.spec.replicas === 0)
    return [`Wait for the Pods of ${nameOf(workload)} to end.`];
  if (followsGit(installer)) {
    return tool.stopped && takesValues(installer, workload)
      ? valuesInGit(installer, tool.stopped)
      : [
          `In Git, for ${installer.id}: set ${scheduled ? "spec.suspend: true" : "spec.replicas: 0"} on ${nameOf(workload)}.`,
        ];
  }
  return code(
    scheduled
      ? `kubectl patch -n ${namespace} cronjob/${name} -p '{"spec":{"suspend":true}}'`
      : `kubectl scale -n ${namespace} deployment/${name} --replicas=0`,
  );
}
