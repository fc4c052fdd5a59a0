import { distance } from "fastest-levenshtein";

/** The known name that `written` is a slip for: at most two letters away, whatever their case. */
export function intendedName(written: string, known: Iterable<string>): string | undefined {
  const most = written.length > 4 ? 2 : 1;
  return [...known]
    .filter((name) => Math.abs(name.length - written.length) <= most)
    .map((name) => ({ name, away: distance(name.toLowerCase(), written.toLowerCase()) }))
    .sort((a, b) => a.away - b.away)
    .find(({ away }) => away <= most)?.name;
}
