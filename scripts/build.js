// Bundles the program into dist/. Each dynamic import becomes a chunk, so a command loads only what it uses.
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const onePassword = "src/features/external/providers/onepassword-sdk";

await rm(new URL("../dist", import.meta.url), { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    sealwright: "src/cli/main.ts",
    "template-worker": "src/template/template-worker.js",
    "onepassword-worker": `${onePassword}/onepassword-worker.js`,
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});

// 1Password's SDK finds its WebAssembly through __dirname, so it stays CommonJS. Only its worker loads it.
const sdk = await build({
  absWorkingDir: root,
  entryPoints: [`${onePassword}/onepassword-sdk.cjs`],
  outfile: "dist/onepassword-sdk.cjs",
  bundle: true,
  platform: "node",
  target: "node20.19",
  metafile: true,
  logLevel: "warning",
});
await copyFile(join(root, "node_modules/@1password/sdk-core/nodejs/core_bg.wasm"), join(root, "dist/core_bg.wasm"));

// The bundle holds other people's code, whose licences ask to travel with it.
const inputs = Object.keys({ ...metafile.inputs, ...sdk.metafile.inputs });
const bundled = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const notices = await Promise.all([...new Set(bundled.filter(Boolean))].sort().map(noticeOf));
await writeFile(join(root, "dist/THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n`));

async function noticeOf(folder) {
  const read = (file) => readFile(join(root, folder, file), "utf8");
  const { name, version, license } = JSON.parse(await read("package.json"));
  const files = (await readdir(join(root, folder))).filter((file) => /^(licen[cs]e|notice)([.-]|$)/i.test(file));
  return [`${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join("\n\n");
}
