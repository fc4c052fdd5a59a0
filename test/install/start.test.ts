// How the bundle starts.
import { copyFileSync, readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { workspace } from "../cli/workspace.ts";
import { ROOT, run, startCluster, startOperator } from "../support/index.ts";

const { path, write } = workspace();
let cluster;
afterAll(() => cluster?.stop());

test("the operator starts from its code cache, and loads under 2 MB of code and no fetch", async () => {
  const spy = write(
    "spy.cjs",
    `const vm = require("node:vm");
    const scripts = [];
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        if (options?.filename) scripts.push({ name: options.filename, size: source.length, rejected: this.cachedDataRejected });
      }
    };
    process.on("exit", () =>
      require("node:fs").writeFileSync(process.env.REPORT, JSON.stringify({ scripts, own: process.moduleLoadList })));`,
  );
  cluster = await startCluster();
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(spy)}`, REPORT: path("report.json") };
  const operator = await startOperator(cluster, { env });
  const report = async () => (await operator.stop(), JSON.parse(readFileSync(env.REPORT, "utf8")));
  const rejected = ({ scripts }) => scripts.filter((script) => script.rejected !== false);
  // The first start also makes a sealing key, with code that is loaded only then.
  const first = await report();
  await operator.restart();
  const { scripts, own } = await report();

  expect(first.scripts.length).toBeGreaterThan(scripts.length);
  expect(rejected(first)).toEqual([]);
  expect(scripts.map(({ name }) => name)).toContain("main.js");
  expect(rejected({ scripts })).toEqual([]);
  expect(scripts.reduce((total, { size }) => total + size, 0)).toBeLessThan(2_000_000);
  expect(own.filter((name) => name.includes("undici"))).toEqual([]);
}, 120_000);

test("a missing file of the bundle is an error that names it", async () => {
  copyFileSync(`${ROOT}dist/sealwright.js`, path("sealwright.cjs"));
  expect(await run(process.execPath, [path("sealwright.cjs"), "check"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("main.js is missing"),
  });
});
