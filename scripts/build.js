// Bundles the program into dist/. Each dynamic import becomes a chunk, so a command loads only what it uses.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

await rm(new URL("../dist", import.meta.url), { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { sealwright: "src/cli/main.ts", "template-worker": "src/template/template-worker.js" },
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

// The bundle holds other people's code, whose licences ask to travel with it.
const bundled = Object.keys(metafile.inputs).map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const notices = await Promise.all([...new Set(bundled.filter(Boolean))].sort().map(noticeOf));
await writeFile(join(root, "dist/THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n`));

async function noticeOf(folder) {
  const read = (file) => readFile(join(root, folder, file), "utf8");
  const { name, version, license } = JSON.parse(await read("package.json"));
  const files = (await readdir(join(root, folder))).filter((file) => /^(licen[cs]e|notice)([.-]|$)/i.test(file));
  return [`${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join("\n\n");
}
