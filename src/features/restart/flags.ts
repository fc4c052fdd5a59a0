import { duration, integer, list, text, toggle, type Flag, type FlagValues } from "../../converge/flags.ts";
import { parseSelector } from "../../kube/selector.ts";

const renaming = (name: string, what: string) => text(`the annotation that ${what}`, name, "name");

/** Reloader also takes `key:value` for `key=value`, and `key:*` or `key=*` for `key`. */
function selector(help: string): Flag<string> {
  const parse = (value: string, earlier = "") => {
    const spelt = value.replaceAll(":", "=").replace(/=\*(?=,|$)/g, "");
    if (!parseSelector(spelt)) throw new Error("Expected a label selector such as team=a.");
    return [earlier, spelt].filter(Boolean).join();
  };
  return { help, placeholder: "selector", fallback: "", parse };
}

function someOf(help: string, choices: string[]): Flag<readonly string[]> {
  const flag = list(help, choices.join(","));
  const parse = (value: string, earlier?: readonly string[]) => {
    const chosen = flag.parse(value.toLowerCase(), earlier);
    if (chosen.every((name) => choices.includes(name))) return chosen;
    throw new Error(`Expected ${choices.join(" or ")}.`);
  };
  return { ...flag, parse };
}

export const flags = {
  restartConcurrency: integer("how many workloads restart at once; one namespace gets at most half, rounded up", 4, 1),
  restartSettle: duration("how long sources must stay unchanged before a restart", "3s"),
  restartTimeout: duration("how long a rollout may make no progress before it counts as stalled", "10m"),
  restartWindow: text("when restarts may begin, as 'CRON DURATION [ZONE]', with ; between several", "", "windows"),
  restartJobs: toggle("start a Job for a CronJob or Job whose reload list names a changed source"),
  autoReloadAll: toggle("restart every workload for the sources that it uses, unless it says auto: false"),
  reloadOnCreate: toggle("count the creation of a source as a change"),
  isArgoRollouts: { ...toggle("restart Argo Rollouts too"), alias: "is-Argo-Rollouts" },
  resourcesToIgnore: someOf("kinds of source that restart nothing", ["secrets", "configmaps"]),
  ignoredWorkloadTypes: someOf("kinds to leave alone under --restart-jobs", ["jobs", "cronjobs"]),
  namespacesToIgnore: list("namespaces in which nothing is restarted", "namespaces"),
  namespaceSelector: selector("restart only in the namespaces with these labels"),
  resourceLabelSelector: selector("restart only for the sources with these labels"),
  autoAnnotation: renaming("reloader.stakater.com/auto", "asks for a restart for any source in use"),
  secretAutoAnnotation: renaming("secret.reloader.stakater.com/auto", "asks for that for Secrets"),
  configmapAutoAnnotation: renaming("configmap.reloader.stakater.com/auto", "asks for that for ConfigMaps"),
  secretAnnotation: renaming("secret.reloader.stakater.com/reload", "lists Secrets to restart for"),
  configmapAnnotation: renaming("configmap.reloader.stakater.com/reload", "lists ConfigMaps to restart for"),
  autoSearchAnnotation: renaming("reloader.stakater.com/search", "asks for a restart for marked sources"),
  searchMatchAnnotation: renaming("reloader.stakater.com/match", "marks such a source"),
  ignoreAnnotation: renaming("reloader.stakater.com/ignore", "makes a source restart nothing"),
  pauseDeploymentAnnotation: renaming("deployment.reloader.stakater.com/pause-period", "delays a restart"),
  pauseDeploymentTimeAnnotation: renaming("deployment.reloader.stakater.com/paused-at", "shows a pause by Reloader"),
};

export type Options = FlagValues<typeof flags>;
