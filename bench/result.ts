import type { Contender } from "./rig.ts";

export interface Settings {
  /** Scales a number of objects, for a quick trial. */
  sized(count: number): number;
  runs: number;
  peer(kind: "sealed" | "external" | "restart"): Contender | undefined;
}

/** One line of the table. */
export interface Result {
  work: string;
  unit: string;
  ours: number;
  /** What `ours` is compared with, if the target is a ratio. */
  floor?: number;
  peer?: number;
  /** The most that `ours / floor`, or else `ours`, may be. */
  limit?: number;
  /** How many times faster than the peer we must be. */
  lead?: number;
  /** The label of its bar, if it is in the chart. */
  bar?: string;
}

export type Row = (settings: Settings) => Promise<Result[]>;

const figure = (value: number) =>
  Number.isInteger(value) || value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(3);

export const ratio = (value: number) => `${value.toFixed(value < 10 ? 2 : 1)}×`;

export function holds({ ours, floor, peer, limit = Infinity, lead }: Result): boolean {
  return ours / (floor ?? 1) <= limit && (peer === undefined || lead === undefined || peer / ours >= lead);
}

export function table(results: Result[]): string {
  const lines = results.map((result) => {
    const { work, unit, ours, floor, peer, limit, lead } = result;
    const amount = (value) => (value === undefined ? "" : `${figure(value)} ${unit}`.trim());
    const ownLimit = limit === 0 ? "none" : limit && `≤ ${floor ? `${limit}×` : amount(limit)}`;
    const againstPeer = lead && (lead === 1 ? "ahead of the peer" : `${lead}× faster than the peer`);
    const target = [ownLimit, againstPeer].filter(Boolean).join(", ");
    const isJudged = limit !== undefined || (lead !== undefined && peer !== undefined);
    const verdict = [target, !isJudged ? "" : holds(result) ? "yes" : "**no**"];
    return [work, amount(ours), amount(floor), floor ? ratio(ours / floor) : "", amount(peer), ...verdict];
  });
  const header = ["Work", "Sealwright", "Floor", "Ratio", "Peer", "Target", "Met"];
  return [header, header.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
