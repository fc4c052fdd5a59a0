import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// These play the same events on Sealwright and on a peer, so they need one.
const comparisons = process.env.PEER_FEATURE ? ["test/peer/*.peer.ts"] : [];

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
    // Tests spend much of their time waiting on servers, so two files share even a small machine.
    maxWorkers: Math.min(Math.max(availableParallelism() - 1, 2), 6),
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
