// What is kept in memory of each workload. One that asks for no restart costs little more than its name.
import { PAUSED } from "../../converge/desired.ts";
import type { KubeObject, Resource } from "../../kube/objects.ts";
import { reachesContainer, usesOf, type Use } from "../../kube/pod-uses.ts";
import type { LabelSelector } from "../../kube/selector.ts";
import { podOf, templateOf } from "../../kube/workloads.ts";
import { BASELINE, MARK, ROLLOUT_STRATEGY, WINDOW } from "./annotations.ts";
import { readBaseline, type Baseline } from "./baseline.ts";
import type { Options } from "./flags.ts";
import { reloaderMarksOf } from "./reloader-marks.ts";
import { isBroken, rolloutOf, type Rolling, type Rollout } from "./rollout.ts";
import { rulesOf, type Rules } from "./rules.ts";

export interface Details {
  rules: Rules[];
  uses: Use[];
  /** The annotation's text, and what it says if it can be read. */
  recorded: string | undefined;
  baseline: Baseline | undefined;
  /** How it is restarted: through its Pod template, through a Rollout's `restartAt`, or by starting a Job. */
  by: "mark" | "restartAt" | "job";
  mark: string | undefined;
  selector: LabelSelector | undefined;
  rollout: Rollout;
  isBroken: boolean;
  isPaused: boolean;
  window: string | undefined;
  pausePeriod: string | undefined;
  /** When Reloader paused it, if it is still so. */
  pausedByReloader: string | undefined;
  /** Reloader's hashes, which are only of interest at first sight. */
  reloaderMarks: Map<string, string> | undefined;
}

export interface Summary extends KubeObject {
  details?: Details;
}

/** Under `--auto-reload-all`, many workloads have rules and use no source. */
export const followsAny = ({ rules, uses }: Pick<Details, "rules" | "uses">): boolean =>
  rules.some(
    ({ kind, names, patterns }) => names.length + patterns.length > 0 || uses.some((use) => use.kind === kind),
  );

export function summarize({ kind, group }: Resource, workload: Rolling, options: Options): Summary {
  const { name, namespace, uid, resourceVersion, generation, deletionTimestamp, ownerReferences } = workload.metadata;
  const metadata = { name, namespace, uid, resourceVersion, generation };
  const { annotations: own = {} } = workload.metadata;
  const template = templateOf(workload);
  const isJob = group === "batch";
  // The Jobs of a CronJob, and the copies that we start, have their parent's annotations.
  const isChild = kind === "Job" && ownerReferences?.some(({ controller }) => controller);
  const rules = rulesOf(own, template?.metadata?.annotations, options, isJob);
  const recorded = own[BASELINE];
  const uses = rules.length > 0 ? usesOf(podOf(workload)).filter(reachesContainer) : [];
  if (deletionTimestamp || isChild || (!followsAny({ rules, uses }) && recorded === undefined)) return { metadata };

  // A Rollout with a workloadRef has no template of its own to change.
  const byRestartAt = kind === "Rollout" && (own[ROLLOUT_STRATEGY] === "restart" || !template?.spec?.containers);
  const ofDeployment = (key: string) => (kind === "Deployment" ? own[key] : undefined);
  const details: Details = {
    rules,
    uses,
    recorded,
    baseline: readBaseline(recorded),
    by: isJob ? "job" : byRestartAt ? "restartAt" : "mark",
    mark: template?.metadata?.annotations?.[MARK],
    selector: workload.spec.selector,
    rollout: rolloutOf(kind, workload),
    isBroken: isBroken(kind, workload),
    isPaused: own[PAUSED] === "true",
    window: own[WINDOW],
    pausePeriod: ofDeployment(options.pauseDeploymentAnnotation) || undefined,
    pausedByReloader: workload.spec.paused ? ofDeployment(options.pauseDeploymentTimeAnnotation) : undefined,
    reloaderMarks: recorded === undefined ? reloaderMarksOf(template) : undefined,
  };
  return { metadata, details };
}
