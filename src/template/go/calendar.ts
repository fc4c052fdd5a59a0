// Instants, zones and the fields of a clock. "Local" is UTC, as in the containers of the replaced tools.
import { Fault } from "../error.ts";
import { second } from "./duration.ts";

export interface Zone {
  name: string;
  /** Seconds east of UTC. */
  offset: number;
}

export interface Moment {
  /** Nanoseconds since 1970. */
  nanos: bigint;
  zone: Zone;
}

export interface Clock {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export const utc: Zone = { name: "UTC", offset: 0 };
export const months = "January February March April May June July August September October November December".split(
  " ",
);
export const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export const floorDivide = (a: bigint, b: bigint) => a / b - (a % b < 0n ? 1n : 0n);

function checked(date: Date): Date {
  if (Number.isNaN(date.getTime())) throw new Fault("the date is out of range");
  return date;
}

/** Fields out of range carry over, so 32 January is 1 February. */
export function momentOf(clock: Clock, zone: Zone): Moment {
  const date = new Date(0);
  date.setUTCFullYear(clock.year, clock.month - 1, clock.day);
  date.setUTCHours(clock.hour, clock.minute, clock.second - zone.offset);
  return { nanos: BigInt(checked(date).getTime()) * 1_000_000n + BigInt(clock.nanosecond), zone };
}

export function clockOf({ nanos, zone }: Moment): Clock & { weekday: number; yearDay: number } {
  const seconds = floorDivide(nanos, second);
  const date = checked(new Date((Number(seconds) + zone.offset) * 1000));
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond: Number(nanos - seconds * second),
    weekday: date.getUTCDay(),
    yearDay: (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000 + 1,
  };
}

// Each locale knows the abbreviations of its own part of the world.
const locales = ["en-US", "en-GB", "en-AU", "en-IN", "en-ZA", "en-CA", "en-HK", "ja-JP"];

/** An unknown zone is UTC, as in Sprig. */
export function zoneAt(location: string, nanos: bigint): Zone {
  if (["", "UTC", "Local"].includes(location) || !/^[A-Z]/.test(location)) return utc;
  const date = checked(new Date(Number(nanos / 1_000_000n)));
  const label = (locale: string, timeZoneName: "short" | "longOffset") =>
    new Intl.DateTimeFormat(locale, { timeZone: location, timeZoneName })
      .formatToParts(date)
      .find((part) => part.type === "timeZoneName")?.value ?? "";
  let digits: string;
  try {
    digits = label("en-US", "longOffset").slice(3) || "+00:00";
  } catch {
    return utc;
  }
  const [hours = 0, minutes = 0, seconds = 0] = digits.slice(1).split(":").map(Number);
  const offset = (hours * 3600 + minutes * 60 + seconds) * (digits.startsWith("+") ? 1 : -1);
  // Before standard time, a place kept its local mean time.
  if (seconds !== 0 && nanos < 0n) return { name: "LMT", offset };
  const locale = locales.find((candidate) => /^[A-Z]+$/.test(label(candidate, "short")));
  return { name: locale ? label(locale, "short") : digits.replace(/:00$/, "").replaceAll(":", ""), offset };
}
