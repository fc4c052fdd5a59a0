/** On a workload: the digests of its sources as its Pods last got them, and any restart that is under way. */
export const BASELINE = "sealwright.dev/baseline";
/** On a Pod template. Changing it is what restarts the Pods. */
export const MARK = "sealwright.dev/restart";
/** On a workload, in place of `--restart-window`. */
export const WINDOW = "sealwright.dev/restart-window";
/** On a source: a time. A stalled rollout that began by then holds up no other restart. */
export const RELEASE = "sealwright.dev/release-restarts";

export const ROLLOUT_STRATEGY = "reloader.stakater.com/rollout-strategy";
export const EXCLUDE = {
  Secret: "secrets.exclude.reloader.stakater.com/reload",
  ConfigMap: "configmaps.exclude.reloader.stakater.com/reload",
};
