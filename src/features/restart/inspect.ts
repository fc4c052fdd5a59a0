import { parseDuration } from "../../formats/duration.ts";
import { error, warning, type Remark } from "../../inspect/finding.ts";
import { failed, type Health } from "../../inspect/health.ts";
import type { Inspector } from "../../inspect/inspector.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { Problem } from "../../problem.ts";
import { checkPattern } from "../../template/pattern.ts";
import { BASELINE, WINDOW } from "./annotations.ts";
import { readBaseline } from "./baseline.ts";
import { flags } from "./flags.ts";
import { anchored, entriesOf } from "./rules.ts";
import { parseWindows } from "./windows.ts";

const ANNOTATIONS = ["metadata", "annotations"];

function checkList(list: string): void {
  for (const entry of entriesOf(list)) {
    checkPattern(anchored(entry));
    if (/^[a-z0-9-]+(\*[a-z0-9-]*)+$/.test(entry))
      throw new Problem("InvalidPattern", `"${entry}" is not read as a glob. Write "${entry.replaceAll("*", ".*")}".`);
  }
}

/** Each throws a Problem for a value that the operator would not follow. */
const CHECKS = new Map<string, (value: string) => unknown>([
  [WINDOW, (value) => parseWindows(value, WINDOW)],
  [flags.secretAnnotation.fallback, checkList],
  [flags.configmapAnnotation.fallback, checkList],
  [
    flags.pauseDeploymentAnnotation.fallback,
    (value) => {
      if ((parseDuration(value) ?? -1) < 0) throw new Problem("InvalidAnnotation", "it must be a duration such as 5m.");
    },
  ],
]);

function* check(manifest: Manifest): Generator<Remark> {
  for (const [name, judge] of CHECKS) {
    const path = [...ANNOTATIONS, name];
    const node = manifest.node(path);
    // A template is filled in later.
    if (node?.kind !== "scalar" || !node.text || node.text.includes("{{")) continue;
    try {
      judge(node.text);
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      // Reloader's own annotations are only warned of, since a file that has passed `check` must go on passing.
      yield (name === WINDOW ? error : warning)("invalid", path, thrown.message);
    }
  }
}

function restartOf({ annotations }: ObjectMeta): Health | undefined {
  const restart = readBaseline(annotations?.[BASELINE])?.restart;
  if (!restart) return undefined;
  const what = `the restart that began at ${restart.at}`;
  if (!restart.stopped) return { state: "Pending", reason: "Restarting", message: `${what} is under way.` };
  if (restart.stopped === "waiting")
    return { state: "Pending", reason: "RestartWaiting", message: `${what} cannot finish. Its Events say why.` };
  const message = `${what} has stalled${restart.holds ? ", and holds other restarts for the same change" : ""}. See why its new Pods are not ready.`;
  return failed({ reason: "RestartStalled", message });
}

export const inspector: Inspector = {
  mentions: /\.stakater\.com\//,
  check,
  flows: () => Promise.resolve([]),
  healthOfWorkload: restartOf,
};
