import { Cron } from "croner";
import { parseDuration } from "../../formats/duration.ts";
import { Problem } from "../../problem.ts";

const MOST_WINDOWS = 16;

/** Returns the time itself if a restart may begin then, and otherwise when the next window opens. */
export type Windows = (time: number) => number;

/** Reads windows such as `0 22 * * 1-5 4h Europe/Berlin; 0 0 * * 6 48h`. With none, any time will do. */
export function parseWindows(text: string, subject: string): Windows {
  const written = text.split(";").filter((window) => window.trim());
  const windows = written.slice(0, MOST_WINDOWS).flatMap((window) => parseWindow(window) ?? []);
  if (windows.length < written.length)
    throw new Problem(
      "InvalidAnnotation",
      `${subject} must be up to ${MOST_WINDOWS} windows such as "0 22 * * 1-5 4h Europe/Berlin": five cron fields, a duration and an optional time zone, with ; between windows.`,
    );
  return (time) => (windows.length > 0 ? Math.min(...windows.map((opens) => opens(time))) : time);
}

function parseWindow(text: string): Windows | undefined {
  const words = text.trim().split(/\s+/);
  const [length = "", timezone = "UTC", ...extra] = words.slice(5);
  const lengthMs = parseDuration(length) ?? 0;
  try {
    const cron = new Cron(words.slice(0, 5).join(" "), { timezone, sloppyRanges: true });
    const startAfter = (time: number) => cron.nextRun(new Date(time))?.getTime() ?? Infinity;
    if (lengthMs <= 0 || extra.length > 0 || startAfter(Date.now()) === Infinity) return undefined;
    return (time) => Math.max(time, startAfter(time - lengthMs));
  } catch {
    return undefined;
  }
}
