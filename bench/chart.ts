import { ratio, type Result } from "./result.ts";

const [LEFT, PLOT, BAR] = [250, 440, 16];
const COLOURS = { Sealwright: "#1f6feb", Peer: "#8b949e" };

/** Time as a multiple of the floor, as an SVG. */
export function chart(results: Result[]): string {
  const rows = results.filter(({ bar }) => bar);
  const longest = Math.max(...rows.map(({ ours, peer = 0, floor }) => Math.max(ours, peer) / floor));
  const x = (times) => (LEFT + (times / longest) * PLOT).toFixed(1);
  const parts = [];
  let y = 44;
  for (const { bar, ours, peer, floor } of rows) {
    parts.push(`<text x="${LEFT - 10}" y="${y + 12}" text-anchor="end">${bar}</text>`);
    for (const [who, value] of Object.entries({ Sealwright: ours, Peer: peer }).filter(([, each]) => each)) {
      const end = Number(x(value / floor));
      parts.push(
        `<rect x="${LEFT}" y="${y}" width="${(end - LEFT).toFixed(1)}" height="${BAR}" fill="${COLOURS[who]}"/>`,
      );
      parts.push(`<text x="${end + 6}" y="${y + 12}">${ratio(value / floor)} ${who}</text>`);
      y += BAR + 3;
    }
    y += 12;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="820" height="${y}" font-family="sans-serif" font-size="13">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="10" y="22" font-weight="bold">Time as a multiple of the floor (dashed). Shorter is better.</text>`,
    ...parts,
    `<line x1="${x(1)}" x2="${x(1)}" y1="36" y2="${y - 8}" stroke="#000" stroke-dasharray="3 3"/>`,
    "</svg>\n",
  ].join("\n");
}
