// Node 20 cannot run TypeScript, so the benchmark is bundled first.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Two folders deep, as test/support is, which finds dist/ from its own place.
const outdir = new URL("../node_modules/.cache/", import.meta.url);

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: { "sealwright-bench": "bench/main.ts", "sealwright-floor": "bench/floor.ts" },
  outdir: fileURLToPath(outdir),
  outExtension: { ".js": ".mjs" },
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  logLevel: "warning",
});
await import(new URL("sealwright-bench.mjs", outdir).href);
