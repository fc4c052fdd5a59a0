// When a restart that is due may begin.
import { RESTART_BY } from "../../converge/desired.ts";
import { parseDuration } from "../../formats/duration.ts";
import { Problem } from "../../problem.ts";
import { WINDOW } from "./annotations.ts";
import { sourceIn, type Change } from "./baseline.ts";
import type { Context } from "./context.ts";
import { parseWindows } from "./windows.ts";

/** When this process first saw that a workload's sources differ from its baseline, and when they last changed. */
export interface Sighting {
  sources: string;
  first: number;
  last: number;
}

/** A source that never stops changing delays a restart by this many times `--restart-settle`. */
const MOST_SETTLES = 10;

export const settledAt = ({ options: { restartSettle } }: Context, { first, last }: Sighting): number =>
  Math.min(last + restartSettle, first + restartSettle * MOST_SETTLES);

export function pausePeriodMs({ details: { pausePeriod = "0s" }, options }: Context): number {
  const ms = parseDuration(pausePeriod) ?? -1;
  if (ms >= 0) return ms;
  throw new Problem("InvalidAnnotation", `${options.pauseDeploymentAnnotation} must be a duration such as 5m.`);
}

/** After the pause period and within a window, unless the old value stops working before that. */
export function allowedAt(context: Context, changes: readonly Change[], since: number): number {
  const { job, sources, details, options, now } = context;
  const deadlines = changes.flatMap(({ source }) => sources.timesIn(job, sourceIn(job.namespace, source), RESTART_BY));
  const deadline = Math.min(...deadlines);
  if (deadline <= now) return now;
  const windows = parseWindows(details.window ?? options.restartWindow, WINDOW);
  return Math.min(deadline, windows(Math.max(now, since + pausePeriodMs(context))));
}
