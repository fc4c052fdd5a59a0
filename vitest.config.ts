import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// These play the same events on Sealwright and on a peer, so they need one.
const comparisons = process.env.PEER_FEATURE ? ["test/peer/*.peer.ts"] : [];

/** Each takes a minute or more. By its size alone, such a file could come last and run by itself. */
const SLOW =
  /\/test\/(faults\/|rotation\/|kms\/|promises\/|sandbox\/package|install\/rights|\w+\/(limits|budgets|\w+-crds)\.)/;

/** Installing CRDs takes seconds. So the files that want none run in a row, and the API servers change sets less often. */
const wantsNoCrds = (file) => readFileSync(file, "utf8").includes('crds: "none"');

class SlowFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) => (SLOW.test(moduleId) ? 0 : wantsNoCrds(moduleId) ? 1 : 2);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "cluster",
          include: ["test/**/*.test.ts", ...comparisons],
          globalSetup: "test/support/global-setup.ts",
        },
      },
    ],
    // Tests spend much of their time waiting on servers, so four files share even a small machine.
    maxWorkers: Math.min(Math.max(availableParallelism(), 4), 6),
    // A worker serves many files, so that Vitest and the libraries load once. Our own modules are new for each file.
    isolate: false,
    setupFiles: "test/support/fresh-modules.ts",
    execArgv: ["--v8-pool-size=1"],
    sequence: { sequencer: SlowFirst },
    // This only ends a test that hangs. One that computes for 10 s can take 40 while it shares two cores.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
