import { clockOf, floorDivide, momentOf, months, utc, weekdays, zoneAt, type Moment } from "../go/calendar.ts";
import { durationValue, formatDuration, hour, minute, parseDuration, second } from "../go/duration.ts";
import { formatTime, parseTime } from "../go/layout.ts";
import { clampInt64, parseDecimal } from "../go/numbers.ts";
import { orElse } from "../limits.ts";
import { int64, Sized, Struct, type Func, type Value } from "../values.ts";
import { fn, int, sized, string, struct, value, type Functions } from "./signature.ts";

const zeroTime: Moment = { nanos: -62_135_596_800n * second, zone: utc };

class Time extends Struct {
  readonly type = "time.Time";

  constructor(readonly moment: Moment) {
    super();
  }

  add(nanos: bigint): Time {
    return new Time({ ...this.moment, nanos: this.moment.nanos + nanos });
  }

  text(): string {
    return formatTime(this.moment, "2006-01-02 15:04:05.999999999 -0700 MST");
  }

  plain(): string {
    return formatTime(this.moment, "2006-01-02T15:04:05.999999999Z07:00");
  }

  members(): ReadonlyMap<string, Func> {
    const { nanos, zone } = this.moment;
    const clock = clockOf(this.moment);
    const field = (number: number) => fn([], () => BigInt(number));
    const unix = (unit: bigint) => fn([], () => int64(floorDivide(nanos, unit)));
    const inUtc = fn([], () => new Time({ nanos, zone: utc }));
    const duration = sized("time.Duration");
    return new Map(
      Object.entries({
        Year: field(clock.year),
        Month: fn([], () => new Sized("time.Month", BigInt(clock.month), months[clock.month - 1])),
        Day: field(clock.day),
        YearDay: field(clock.yearDay),
        Weekday: fn([], () => new Sized("time.Weekday", BigInt(clock.weekday), weekdays[clock.weekday])),
        Hour: field(clock.hour),
        Minute: field(clock.minute),
        Second: field(clock.second),
        Nanosecond: field(clock.nanosecond),
        Unix: unix(second),
        UnixMilli: unix(1_000_000n),
        UnixMicro: unix(1000n),
        UnixNano: unix(1n),
        UTC: inUtc,
        Local: inUtc,
        Format: fn([string], (layout) => formatTime(this.moment, layout)),
        String: fn([], () => this.text()),
        IsZero: fn([], () => nanos === zeroTime.nanos),
        Before: fn([time], (other) => nanos < other.moment.nanos),
        After: fn([time], (other) => nanos > other.moment.nanos),
        Equal: fn([time], (other) => nanos === other.moment.nanos),
        Sub: fn([time], (other) => durationValue(clampInt64(nanos - other.moment.nanos))),
        Add: fn([duration], (amount) => this.add(amount)),
        Truncate: fn([duration], (unit) => this.add(unit > 0n ? -((nanos - zeroTime.nanos) % unit) : 0n)),
        AddDate: fn([int, int, int], (years, monthCount, days) => {
          const date = { year: clock.year + years, month: clock.month + monthCount, day: clock.day + days };
          return new Time(momentOf({ ...clock, ...date }, zone));
        }),
      }),
    );
  }
}

const time = struct("time.Time", Time);
const now = () => BigInt(Date.now()) * 1_000_000n;
const asInt64 = (given: Value) => (given instanceof Sized && given.type === "int64" ? given.value : undefined);

/** A time or a count of seconds. Sprig takes anything else for now. */
function instant(given: Value): bigint {
  if (given instanceof Time) return given.moment.nanos;
  const seconds = typeof given === "bigint" ? given : asInt64(given);
  return seconds === undefined ? now() : seconds * second;
}

function formatIn(layout: string, given: Value, location: string): string {
  const nanos = instant(given);
  return formatTime({ nanos, zone: zoneAt(location, nanos) }, layout);
}

const day = 24n * hour;
const roundUnits = Object.entries({ y: 365n * day, mo: 30n * day, d: day, h: hour, m: minute, s: second });

function durationRound(given: Value): string {
  let nanos = given instanceof Time ? clampInt64(now() - instant(given)) : (asInt64(given) ?? 0n);
  if (typeof given === "string") nanos = orElse(() => parseDuration(given), 0n);
  const size = nanos < 0n ? -nanos : nanos;
  const [name, unit] = roundUnits.find(([, length]) => size > length) ?? [];
  return unit ? `${size / unit}${name ?? ""}` : "0s";
}

const dateInZone = fn([string, value, string], formatIn);
const dateModify = fn([string, time], (amount, date) => date.add(orElse(() => parseDuration(amount), 0n)));
const mustDateModify = fn([string, time], (amount, date) => date.add(parseDuration(amount)));

export const dateFunctions: Functions = {
  now: fn([], () => new Time({ nanos: now(), zone: utc })),
  date: fn([string, value], (layout, given) => formatIn(layout, given, "UTC")),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: fn([value], (given) => formatIn("2006-01-02", given, "UTC")),
  htmlDateInZone: fn([value, string], (given, location) => formatIn("2006-01-02", given, location)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: fn([string, string], (layout, text) => new Time(orElse(() => parseTime(layout, text), zeroTime))),
  mustToDate: fn([string, string], (layout, text) => new Time(parseTime(layout, text))),
  unixEpoch: fn([time], ({ moment }) => String(floorDivide(moment.nanos, second))),
  ago: fn([value], (given) =>
    formatDuration(clampInt64(floorDivide(now() - instant(given) + second / 2n, second) * second)),
  ),
  duration: fn([value], (given) => {
    const seconds = typeof given === "string" ? parseDecimal(given) : (asInt64(given) ?? 0n);
    return formatDuration(BigInt.asIntN(64, seconds * second));
  }),
  durationRound: fn([value], durationRound),
};
