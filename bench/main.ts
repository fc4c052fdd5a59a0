import { readFile, writeFile } from "node:fs/promises";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { format } from "prettier";
import { output, ROOT, run } from "../test/support/run.ts";
import { chart } from "./chart.ts";
import { holds, table, type Settings } from "./result.ts";
import { distant, external, hints, noHints, oneKey } from "./rows/cold-start.ts";
import { diff } from "./rows/diff.ts";
import { fanOut } from "./rows/fan-out.ts";
import { hogs } from "./rows/hogs.ts";
import { idle } from "./rows/idle.ts";
import { large } from "./rows/large.ts";
import { mixed } from "./rows/mixed.ts";
import { restart } from "./rows/restart.ts";
import { seal } from "./rows/seal.ts";
import { sharedReads } from "./rows/shared-reads.ts";
import { sops } from "./rows/sops.ts";
import { workloads } from "./rows/workloads.ts";

const ROWS = {
  "no-hints": noHints,
  hints,
  "one-key": oneKey,
  external,
  distant,
  "shared-reads": sharedReads,
  restart,
  sops,
  diff,
  "fan-out": fanOut,
  large,
  mixed,
  idle,
  seal,
  hogs,
  workloads,
};

const USAGE = `Usage: npm run bench -- [options]
  --rows LIST     some of ${Object.keys(ROWS).join(", ")}
  --runs N        the median of N runs of each race against the floor (default: 1)
  --scale X       multiplies every number of objects, for a quick trial (default: 1)
  --peer COMMAND  another controller for the same SealedSecrets, or with "external=" or "restart=" before it, for
                  the ExternalSecrets or the workloads. It gets KUBECONFIG and POD_NAMESPACE. The flag may be repeated.
  --write         puts the table and the chart into docs/`;

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string", default: Object.keys(ROWS).join() },
    runs: { type: "string", default: "1" },
    scale: { type: "string", default: "1" },
    peer: { type: "string", multiple: true, default: [] },
    write: { type: "boolean" },
    help: { type: "boolean" },
  },
});
const names = flags.rows.split(",");
if (
  flags.help ||
  !names.every((name) => Object.hasOwn(ROWS, name)) ||
  !(Number(flags.runs) >= 1 && Number(flags.scale) > 0)
) {
  console.error(USAGE);
  process.exit(flags.help ? 0 : 2);
}

const peers = new Map(
  flags.peer
    .map((text) => /^(?:(sealed|external|restart)=)?(.*)$/s.exec(text))
    .map(([, kind = "sealed", command]) => [kind, { command }]),
);
const settings: Settings = {
  runs: Number(flags.runs),
  sized: (count) => Math.ceil(count * Number(flags.scale)),
  peer: (kind) => peers.get(kind),
};

const results = [];
for (const name of names) {
  console.error(`${name}…`);
  const lines = await ROWS[name](settings);
  console.error(table(lines).split("\n").slice(2).join("\n"));
  results.push(...lines);
}

const machine = `${cpus().length} cores (${cpus()[0].model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
const setting = `Measured with \`--runs ${flags.runs}\` on ${machine}, with Node ${process.versions.node} and Kubernetes ${(await output(run("kube-apiserver", ["--version"]))).trim().replace(/^\D*/, "")}.`;
const report = await format(`${table(results)}\n\n${setting}\n`, { parser: "markdown" });
console.log(report);
if (flags.write) {
  const page = `${ROOT}docs/performance.md`;
  await writeFile(
    page,
    (await readFile(page, "utf8")).replace(/(?<=<!-- bench -->\n\n)[^]*(?=\n<!-- \/bench -->)/, () => report),
  );
  await writeFile(`${ROOT}docs/performance.svg`, chart(results));
}
process.exit(results.every(holds) ? 0 : 1);
