// What is particular to a move from Reloader. It stops last, since a change that neither program sees would be lost.
import type { Flag } from "../converge/flags.ts";
import { flags as restartFlags, type Options } from "../features/restart/flags.ts";
import { rulesOf } from "../features/restart/rules.ts";
import { followsAny, summarize } from "../features/restart/summary.ts";
import { messageOf } from "../formats/text.ts";
import { usesOf } from "../kube/pod-uses.ts";
import { podOf, templateOf, variableOf, type Container } from "../kube/workloads.ts";
import { about, type Finding } from "./finding.ts";
import { presenceOf, type Controller, type Inventory } from "./inventory.ts";
import { nameOf, step, type MigrationStep } from "./step.ts";
import { stopping } from "./stopping.ts";
import { dashed, flagsOf } from "./tools.ts";

const LEFT_OUT = new Map([
  ["webhook-url", "With it Reloader restarts nothing, whereas Sealwright will restart workloads."],
  ["enable-csi-integration", "Nothing is restarted for a SecretProviderClass."],
  ["reload-on-delete", "A missing source restarts nothing, since its Pods could not start again."],
]);

const controllerIn = (inventory: Inventory): Controller | undefined => presenceOf(inventory, "restart")?.controllers[0];

/** Given a list of namespaces, Reloader ignores the flags that choose among them. */
export function reloaderNamespaces({ container, workload }: Controller): string[] | undefined {
  const variable = container.env?.find(({ name }) => name === "KUBERNETES_NAMESPACE");
  const single = variable?.valueFrom ? workload.metadata.namespace : variable?.value;
  return listOf(container, "namespaces")?.split(",") ?? (single ? [single] : undefined);
}

/** Reloader's lists may be given in several flags. */
function listOf({ args = [] }: Container, name: string): string | undefined {
  const values = args.flatMap((word, index) => {
    const words = word === `--${name}` && !args[index + 1]?.startsWith("-") ? args.slice(index, index + 2) : [word];
    return flagsOf({ args: words }).get(name) ?? [];
  });
  return values.join().replaceAll('"', "") || undefined;
}

/** Reloader's flags as ours, both as text and parsed. `gaps` says what is left out. */
export function reloaderSettings(inventory: Inventory) {
  const controller = controllerIn(inventory);
  const { container = {} } = controller ?? {};
  const given = flagsOf(container);
  const flags: Record<string, string> = {};
  const gaps: string[] = [];
  const parsed = Object.entries<Flag<unknown>>(restartFlags).map(([key, flag]) => {
    const name = dashed(key);
    const value = listOf(container, flag.alias ?? name);
    const isMoot = controller && reloaderNamespaces(controller) && /^namespace(s-to-ignore|-selector)$/.test(name);
    if (!value || value === flag.shown || value === "false" || isMoot) return [key, flag.fallback];
    try {
      const result = flag.parse(value);
      flags[name] = value;
      return [key, result];
    } catch (error) {
      gaps.push(`Reloader's --${name}=${value} is left out. ${messageOf(error)}`);
      return [key, flag.fallback];
    }
  });
  const options = Object.fromEntries(parsed) as Options;
  for (const [name, why] of LEFT_OUT)
    if ((given.get(name) ?? "false") !== "false") gaps.push(`Reloader's --${name} is left out. ${why}`);
  if (
    container.env?.some(({ name }) => name === "ALERT_ON_RELOAD") &&
    variableOf(container, "ALERT_ON_RELOAD") !== "false"
  )
    gaps.push(
      "Reloader's chat alerts are left out. Alert on reloader_reload_executed_total, or forward the Event Reloaded.",
    );
  return { flags, options, gaps };
}

export function* reloaderFindings(inventory: Inventory): Generator<Finding> {
  const { options } = reloaderSettings(inventory);
  for (const workload of inventory.restartable) {
    const { resource, metadata } = workload;
    const unsupported = (message: string) => about(workload, "Unsupported", message);
    const [own, template] = [metadata.annotations, templateOf(workload)?.metadata?.annotations];
    if (Object.keys({ ...own, ...template }).some((key) => key.startsWith("secretproviderclass.reloader.")))
      yield unsupported("it asks to be restarted for a SecretProviderClass, which Sealwright does not follow.");
    if (resource.group !== "batch" || options.ignoredWorkloadTypes.includes(resource.plural)) continue;
    if (metadata.ownerReferences?.some(({ kind: owner }) => owner === "CronJob")) continue;
    const hasList = rulesOf(own, template, options, true).length > 0;
    if (hasList && inventory.destination.flags.get("restart-jobs") !== "true")
      yield unsupported(
        "it is run when a source in its reload list changes. That needs --restart-jobs, which grants the right to create Jobs.",
      );
    else if (!hasList && followsAny({ rules: rulesOf(own, template, options, false), uses: usesOf(podOf(workload)) }))
      yield unsupported(
        "Reloader runs it whenever a source that it uses changes, and Sealwright does not. Its next run gets the new value. To have it run at once, name the source in a reload list, and set --restart-jobs.",
      );
  }
}

export function stopReloader(inventory: Inventory, waitsFor: string[]): MigrationStep[] {
  const presence = presenceOf(inventory, "restart");
  if (!presence?.found) return [];
  const { options } = reloaderSettings(inventory);
  const unrecorded = inventory.restartable.filter((workload) => {
    const { details } = summarize(workload.resource, workload, options);
    return details && details.by !== "job" && !details.baseline;
  });
  const why = [
    "While both run, one change restarts a workload twice. Neither the switch nor the way back restarts anything.",
    ...(waitsFor.length === 0 && unrecorded.length > 0
      ? [
          `Sealwright has yet to record the sources of ${unrecorded.slice(0, 5).map(nameOf).join(", ")}${unrecorded.length > 5 ? " and others" : ""}. Unless its flags leave those out, wait for that, or see their Events.`,
        ]
      : []),
  ];
  const manual = presence.controllers
    .filter(({ running }) => running)
    .flatMap((controller) => stopping(presence, controller));
  return [step("stop-reloader", "Stop Reloader", { why, manual, waitsFor })];
}
