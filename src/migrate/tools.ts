// Finds a replaced tool's container in a workload, and reads its settings.
import { NAME_LABEL, podOf, variableOf, type Container, type Workload } from "../kube/workloads.ts";
import type { Tool } from "../operator/replaced-tools.ts";

/**
 * The container in which the workload runs the tool, if it does. The chart's label finds an image that was renamed, but
 * backup jobs and dashboards carry it too.
 * @param all every workload of the cluster.
 */
export function containerOf(tool: Tool, workload: Workload, all: Workload[]): Container | undefined {
  const canRunIt = ({ spec }: Workload) => !spec.jobTemplate || tool.feature === "mirror";
  if (!canRunIt(workload)) return undefined;
  const byImage = (each: Workload) =>
    podOf(each).containers?.find(({ image = "" }) => tool.images.includes(image.replace(/^.*\/|[:@].*$/g, "")));
  const { namespace, labels } = workload.metadata;
  const isLabelled = tool.chart !== undefined && labels?.[NAME_LABEL] === tool.chart;
  if (!isLabelled || byImage(workload)) return byImage(workload);
  if (all.some((other) => other.metadata.namespace === namespace && canRunIt(other) && byImage(other)))
    return undefined;
  const [first] = podOf(workload).containers ?? [];
  // The charts give no command, Sealed Secrets' "controller", or sops-secrets-operator's "manager".
  return /^$|controller$|\/manager$/.test(first?.command?.[0] ?? "") ? first : undefined;
}

/** External Secrets Operator's webhook and its certificates run from the controller's image, and write no target. */
export const isController = ({ command = [], args = [] }: Container): boolean =>
  ![...command, ...args].some((word) => word === "webhook" || word === "certcontroller");

/** A Go program's flags, in the forms `--a=b`, `--a b` and `--a`. */
export function flagsOf({ command = [], args = [] }: Container): Map<string, string> {
  const words = [...command, ...args];
  return new Map(
    words.flatMap((word, index) => {
      const [, name, value] = /^--?([a-z][\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
      const next = words[index + 1];
      return name ? [[name, value ?? (next === undefined || next.startsWith("-") ? "true" : next)] as const] : [];
    }),
  );
}

/** Sealed Secrets reads each flag from a variable too. */
export const sealedSetting = ({ container }: { container: Container }, name: string): string | undefined =>
  flagsOf(container).get(name) ?? variableOf(container, `SEALED_SECRETS_${name.toUpperCase().replaceAll("-", "_")}`);

/** A flag's name, from its key in a Flags object. */
export const dashed = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** The paths at which volumes are mounted. */
export const mountsOf = ({ volumeMounts = [] }: Container): string[] => volumeMounts.map(({ mountPath }) => mountPath);
