const UNITS = new Map([
  ["ns", 1e-6],
  ["us", 1e-3],
  ["µs", 1e-3],
  ["μs", 1e-3],
  ["ms", 1],
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
]);

/** Milliseconds in a Go duration such as `1h30m`, or nothing when the text is not one. */
export function parseDuration(text: string): number | undefined {
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0;
  const term = /(\d+(?:\.\d*)?|\.\d+)([^\d.]+)/y;
  let total = 0;
  do {
    const match = term.exec(body);
    const unit = UNITS.get(match?.[2] ?? "");
    if (!match || unit === undefined) return undefined;
    total += Number(match[1]) * unit;
  } while (term.lastIndex < body.length);
  return text.startsWith("-") ? -total : total;
}
