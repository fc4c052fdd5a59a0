// Go's date layouts, in which "Mon Jan 2 15:04:05 MST 2006" stands for the fields.
import { Fault } from "../error.ts";
import { clockOf, momentOf, months, utc, weekdays, type Clock, type Moment, type Zone } from "./calendar.ts";

const placeholder =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|1|2006|2|_2(?!006)|__2|[345]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

const padded = (n: number, width: number, fill = "0") => (n < 0 ? "-" : "") + String(Math.abs(n)).padStart(width, fill);

function formatOffset(offset: number, form: string): string {
  if (offset === 0 && form.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const parts = [size / 3600, (size / 60) % 60, size % 60].map((n) => padded(Math.floor(n), 2));
  return (offset < 0 ? "-" : "+") + form.slice(1).replace(/\d\d/g, () => parts.shift() ?? "");
}

export function formatTime(moment: Moment, layout: string): string {
  const { year, month, day, hour, minute, second, nanosecond, weekday, yearDay } = clockOf(moment);
  const { name, offset } = moment.zone;
  const fields = new Map(
    Object.entries({
      January: months[month - 1],
      Jan: months[month - 1]?.slice(0, 3),
      Monday: weekdays[weekday],
      Mon: weekdays[weekday]?.slice(0, 3),
      MST: name || formatOffset(offset, "-0700"),
      PM: hour < 12 ? "AM" : "PM",
      pm: hour < 12 ? "am" : "pm",
      "2006": padded(year, 4),
      "06": padded(Math.max(year, 0) % 100, 2),
      "15": padded(hour, 2),
      _2: padded(day, 2, " "),
      __2: padded(yearDay, 3, " "),
      "002": padded(yearDay, 3),
    }),
  );
  [month, day, hour % 12 || 12, minute, second].forEach((n, index) => {
    fields.set(`${index + 1}`, String(n)).set(`0${index + 1}`, padded(n, 2));
  });
  const fraction = (form: string) => {
    const digits = padded(nanosecond, 9).slice(0, form.length - 1);
    const kept = form.endsWith("9") ? digits.replace(/0+$/, "") : digits;
    return kept && form.charAt(0) + kept;
  };
  const field = (form: string) =>
    fields.get(form) ?? (/^[.,]/.test(form) ? fraction(form) : formatOffset(offset, form));
  return layout
    .split(placeholder)
    .map((part, index) => (index % 2 ? field(part) : part))
    .join("");
}

const mismatch = () => new Fault("the text does not fit the layout");

type Field = keyof Clock | "yearDay";

/** The field, its digits, and its greatest value. */
const numericForms = new Map<string, [Field, RegExp, number]>([
  ["2006", ["year", /^\d{4}/, 9999]],
  ["06", ["year", /^\d\d/, 99]],
  ["1", ["month", /^\d\d?/, 12]],
  ["01", ["month", /^\d\d/, 12]],
  ["2", ["day", /^\d\d?/, 31]],
  ["_2", ["day", /^ ?\d\d?/, 31]],
  ["02", ["day", /^\d\d/, 31]],
  ["__2", ["yearDay", /^ {0,2}\d{1,3}/, 366]],
  ["002", ["yearDay", /^\d{3}/, 366]],
  ["15", ["hour", /^\d\d?/, 23]],
  ["3", ["hour", /^\d\d?/, 12]],
  ["03", ["hour", /^\d\d/, 12]],
  ["4", ["minute", /^\d\d?/, 59]],
  ["04", ["minute", /^\d\d/, 59]],
  ["5", ["second", /^\d\d?/, 59]],
  ["05", ["second", /^\d\d/, 59]],
]);

export function parseTime(layout: string, text: string): Moment {
  const reader = new TimeReader(text);
  const parts = layout.split(placeholder);
  parts.forEach((part, index) => (index % 2 ? reader.field(part, parts[index + 2]) : reader.literal(part)));
  return reader.finish();
}

class TimeReader {
  readonly #fields: Partial<Record<Field, number>> = {};
  #zone: Partial<Zone> = {};
  #half: string | undefined;

  constructor(private rest: string) {}

  #take(pattern: RegExp): string {
    const [text] = pattern.exec(this.rest) ?? [];
    if (text === undefined) throw mismatch();
    this.rest = this.rest.slice(text.length);
    return text;
  }

  literal(text: string): void {
    for (const part of text.match(/ +|[^ ]+/g) ?? []) {
      if (part.startsWith(" ")) this.#take(/^( +|$)/);
      else if (this.rest.startsWith(part)) this.rest = this.rest.slice(part.length);
      else throw mismatch();
    }
  }

  field(form: string, nextForm = ""): void {
    const numeric = numericForms.get(form);
    if (numeric) {
      const [field, digits, greatest] = numeric;
      const number = Number(this.#take(digits));
      if (number > greatest) throw mismatch();
      this.#fields[field] = form === "06" ? number + (number < 69 ? 2000 : 1900) : number;
      // Seconds may have a fraction that the layout does not mention.
      if (field === "second" && !/^[.,]/.test(nextForm)) this.#fraction(/^([.,]\d+)?/);
    } else if (form.startsWith("Jan")) this.#fields.month = this.#name(months, form) + 1;
    else if (form.startsWith("Mon")) this.#name(weekdays, form);
    else if (form === "PM" || form === "pm") this.#half = this.#take(form === "PM" ? /^[AP]M/ : /^[ap]m/).toLowerCase();
    else if (form === "MST") {
      this.#zone.name = this.#take(/^(UTC|GMT([+-]\d\d?)?|ChST|MeST|[+-]\d+|(WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))/);
    } else if (/^[.,]9/.test(form)) this.#fraction(/^([.,]\d+)?/);
    else if (/^[.,]0/.test(form)) this.#fraction(new RegExp(`^[.,]\\d{${form.length - 1}}`));
    else this.#offset(form);
  }

  #name(names: string[], form: string): number {
    const spellings = names.map((name) => (form.length === 3 ? name.slice(0, 3) : name).toLowerCase());
    return spellings.indexOf(this.#take(new RegExp(`^(${spellings.join("|")})`, "i")).toLowerCase());
  }

  #fraction(pattern: RegExp): void {
    this.#fields.nanosecond = Number(this.#take(pattern).slice(1, 10).padEnd(9, "0"));
  }

  #offset(form: string): void {
    const text = this.#take(
      new RegExp(`^(${form.startsWith("Z") ? "Z|" : ""}[+-]${form.slice(1).replace(/\d/g, "\\d")})`),
    );
    const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d\d/g)?.map(Number) ?? [];
    if (hours > 24 || minutes > 60 || seconds > 60) throw mismatch();
    this.#zone.offset = (hours * 3600 + minutes * 60 + seconds) * (text.startsWith("-") ? -1 : 1) || 0;
  }

  finish(): Moment {
    const { yearDay, ...given } = this.#fields;
    const clock = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0, nanosecond: 0, ...given };
    if (this.#half) clock.hour = this.#half === "pm" ? (clock.hour % 12) + 12 : clock.hour === 12 ? 0 : clock.hour;
    const { name, offset } = this.#zone;
    const zone = name === "UTC" ? utc : { name: name ?? (offset ? "" : "UTC"), offset: offset ?? 0 };
    const moment = momentOf(yearDay === undefined ? clock : { ...clock, month: 1, day: yearDay }, zone);
    const { year, month, day } = clockOf(moment);
    const overflowed = year !== clock.year || month !== (given.month ?? month) || day !== (given.day ?? day);
    if (this.rest || overflowed) throw mismatch();
    return moment;
  }
}
