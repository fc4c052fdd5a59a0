// When an object is due, as a pure function of the object and the time.
import { hash } from "node:crypto";
import { Cron } from "croner";
import { parseDuration } from "../../../formats/duration.ts";
import type { KubeObject } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { forceSyncOf } from "../api/annotations.ts";
import type { ExternalSecretSpec } from "../api/external-secret.ts";
import type { Declared, SyncStatus } from "../api/resources.ts";
import type { Generated } from "../generators/generator.ts";
import { versionOf } from "./upstream.ts";

type Timing = Pick<ExternalSecretSpec, "refreshInterval" | "refreshPolicy" | "syncWindows">;
type Windows = ExternalSecretSpec["syncWindows"];

const MAX_JITTER_MS = 60_000;
/** `refreshTime` has whole seconds. */
const MIN_INTERVAL_MS = 1000;
/** A `refreshTime` further ahead than this came from a wrong clock, and would put refreshes off. */
const CLOCK_SKEW_MS = 60_000;

export interface Schedule {
  policy: "once" | "onChange" | "periodic";
  /** Why a sync is due now. */
  due: "first" | "edit" | "interval" | undefined;
  /** Whether the edit looks like a request to refresh: `force-sync` is set, and the spec is as it was. */
  forced: boolean;
  /** When the interval that began at this time ends, and the windows allow a refresh. */
  nextAfter(time: number): number;
  /** The time itself, unless `syncWindows` forbid a refresh then. In that case, when that may change. */
  allowedFrom(time: number): number;
}

/** Longer by up to a tenth, and the same for one object on every replica and after every restart. */
export function jittered(intervalMs: number, { metadata }: KubeObject, seed = metadata.uid): number {
  const fraction = (parseInt(seed?.slice(0, 8) ?? "", 16) || 0) / 2 ** 32;
  return intervalMs + fraction * Math.min(intervalMs / 10, MAX_JITTER_MS);
}

/** The same for objects that begin with the same read, so that they stay due together and can share it. */
export function jitterSeedOf(
  { metadata }: KubeObject,
  { data = [], dataFrom = [], secretStoreRef }: ExternalSecretSpec,
) {
  const read = data[0]?.remoteRef.key ?? dataFrom.map(({ extract, find }) => extract?.key ?? find).find(Boolean);
  const place = secretStoreRef?.kind === "ClusterSecretStore" ? "" : metadata.namespace;
  return read === undefined ? undefined : hash("sha256", JSON.stringify([place, secretStoreRef?.name, read]));
}

/** The function that gives the first time of a schedule after another time. */
export function cronOf(written: string): (after: number) => number {
  const schedule = written.trim();
  const everyMs = schedule.startsWith("@every ") ? parseDuration(schedule.slice("@every ".length)) : undefined;
  if (everyMs !== undefined) return (after) => after + everyMs;
  try {
    if (/^(@\w+|(\S+\s+){4}\S+)$/.test(schedule)) {
      // `5/15` means from 5 to the field's end, in steps of 15.
      const cron = new Cron(schedule, { utcOffset: 0, sloppyRanges: true });
      return (after) => cron.nextRun(new Date(after))?.getTime() ?? Infinity;
    }
  } catch {
    // Reported below.
  }
  throw new Problem("InvalidSpec", "the schedule must be five cron fields, or such as @daily.");
}

/** The time itself if the windows allow a refresh then. If not, the next time at which that may change. */
export function nextAllowed(windows: Windows, time: number): number {
  if (!windows?.windows.length) return time;
  const spans = windows.windows.map(({ schedule, duration }) => {
    const length = parseDuration(duration) ?? 0;
    const start = cronOf(schedule)(time - length);
    // Counted from any moment, as External Secrets Operator counts it, an `@every` window is open always or never.
    if (schedule.trim().startsWith("@every"))
      return start <= time ? { start, end: Infinity } : { start: Infinity, end: Infinity };
    return { start, end: start + length };
  });
  if (windows.kind === "allow") return Math.max(time, Math.min(...spans.map(({ start }) => start)));
  return Math.max(time, ...spans.filter(({ start }) => start <= time).map(({ end }) => end));
}

export function scheduleOf(object: Declared<SyncStatus>, timing: Timing, now: number, seed?: string): Schedule {
  const interval = parseDuration(timing.refreshInterval) ?? 0;
  const { refreshPolicy = "Periodic", syncWindows } = timing;
  const policy =
    refreshPolicy === "OnChange" ? "onChange" : refreshPolicy === "Periodic" && interval > 0 ? "periodic" : "once";
  const nextAfter = (time: number) => {
    if (policy !== "periodic") return Infinity;
    const end = time > now + CLOCK_SKEW_MS ? now : time + jittered(Math.max(interval, MIN_INTERVAL_MS), object, seed);
    return nextAllowed(syncWindows, Math.max(end, now));
  };
  const allowedFrom = (time: number) => (policy === "periodic" ? nextAllowed(syncWindows, time) : time);

  const { refreshTime, syncedResourceVersion: synced } = object.status ?? {};
  if (!refreshTime || !synced) return { policy, nextAfter, allowedFrom, due: "first", forced: false };
  const edited = policy !== "once" && synced !== versionOf(object.metadata, synced);
  const forced = edited && synced.startsWith(`${object.metadata.generation ?? 0}-`) && forceSyncOf(object) !== "";
  const due = nextAfter(Date.parse(refreshTime)) <= now ? "interval" : edited ? "edit" : undefined;
  return { policy, nextAfter, allowedFrom, due, forced };
}

/** When generated values must be asked for again, whatever the refresh policy says. */
export const renewalOf = ({ expires, changesAt }: Omit<Generated, "values">): number =>
  Math.floor(Math.min(expires ? renewalTime(expires, Date.now()) : Infinity, changesAt ?? Infinity));

/** Credentials are replaced with a third of their life left. An end in the past shows a wrong clock, not a need to spin. */
export const renewalTime = (expires: number, now: number): number =>
  now + (expires < now - CLOCK_SKEW_MS ? 5 * CLOCK_SKEW_MS : Math.max(((expires - now) * 2) / 3, 2000));
