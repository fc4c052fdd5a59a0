// time.Duration: a count of nanoseconds.
import { Fault } from "../error.ts";
import { Sized } from "../values.ts";
import { fitsInt64 } from "./numbers.ts";

export const second = 1_000_000_000n;
export const minute = 60n * second;
export const hour = 60n * minute;

const micro = "\xc2\xb5s";
const units = new Map(
  Object.entries({
    ns: 1n,
    us: 1000n,
    [micro]: 1000n,
    "\xce\xbcs": 1000n,
    ms: 1_000_000n,
    s: second,
    m: minute,
    h: hour,
  }),
);

export function parseDuration(text: string): bigint {
  const malformed = new Fault('the text is not a duration such as "1h30m"');
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0n;
  const terms = [...body.matchAll(/(?=\.?\d)(\d{0,30})(\.\d*)?([^\d.]+)/gy)];
  if (!body || terms.map(([term]) => term).join("") !== body) throw malformed;
  let total = 0n;
  for (const [, whole = "", fraction = "", name = ""] of terms) {
    const unit = units.get(name);
    if (unit === undefined) throw malformed;
    const digits = fraction.slice(1, 19);
    total += BigInt(whole) * unit + BigInt(Math.trunc(Number(digits) * (Number(unit) / 10 ** digits.length)));
  }
  if (text.startsWith("-")) total = -total;
  if (!fitsInt64(total)) throw malformed;
  return total;
}

function inUnit(amount: bigint, unit: bigint): string {
  const fraction = (unit + (amount % unit)).toString().slice(1).replace(/0+$/, "");
  return `${amount / unit}${fraction && "."}${fraction}`;
}

export function formatDuration(duration: bigint): string {
  if (duration < 0n) return `-${formatDuration(-duration)}`;
  if (duration === 0n) return "0s";
  if (duration < 1000n) return `${duration}ns`;
  if (duration < 1_000_000n) return inUnit(duration, 1000n) + micro;
  if (duration < second) return `${inUnit(duration, 1_000_000n)}ms`;
  const hours = duration >= hour ? `${duration / hour}h` : "";
  const minutes = duration >= minute ? `${(duration % hour) / minute}m` : "";
  return `${hours}${minutes}${inUnit(duration % minute, second)}s`;
}

export const durationValue = (nanos: bigint) => new Sized("time.Duration", nanos, formatDuration(nanos));
