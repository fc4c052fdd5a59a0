// Bundles the program into dist/. Each dynamic import becomes a chunk, so a command loads only what it uses.
import { existsSync, readFileSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import createLoader from "./loader.cjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const onePassword = "src/features/external/providers/onepassword-sdk";
const entryPoints = {
  main: "src/cli/main.ts",
  "template-worker": "src/template/template-worker.js",
  "onepassword-worker": `${onePassword}/onepassword-worker.js`,
};

await rm(dist, { recursive: true, force: true });
await mkdir(dist);
const { metafile, outputFiles } = await build({
  absWorkingDir: root,
  entryPoints,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  write: false,
  metafile: true,
  logLevel: "warning",
});

// esbuild splits only ES modules. Node takes about as long to load those as the operator needs for the rest of its
// start, and an import of node:http also loads fetch. So each chunk is turned into CommonJS.
await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const ownUrl = 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;';
    const { code } = await transform(text, {
      format: "cjs",
      target: "node20.19",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "importMetaUrl" },
      banner: `"use strict";${text.includes("import.meta.url") ? ownUrl : ""}`,
      // esbuild's exports are getters, two deep, which slow every call from one chunk to another.
      footer: hasLiveExport(text) ? "" : "module.exports = { __esModule: true, ...module.exports };",
      // Names stay, for the stack in the log of an internal error.
      minifyWhitespace: true,
      sourcefile: basename(path),
    });
    await writeFile(path, code);
  }),
);
await writeFile(join(dist, "package.json"), '{ "type": "commonjs" }\n');

const start = `#!/usr/bin/env node
const { existsSync, readFileSync } = require("node:fs");
const read = (name) => (existsSync(__dirname + "/" + name) ? readFileSync(__dirname + "/" + name) : undefined);
(${createLoader})({ folder: __dirname, read, external: require }).load("./main.js");
`;
await writeFile(join(dist, "sealwright.js"), start, { mode: 0o755 });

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
await copyFile(join(root, "node_modules/@1password/sdk-core/nodejs/core_bg.wasm"), join(dist, "core_bg.wasm"));

// A chunk is run before its cache is taken, so that the cache also holds what runs when it loads.
const loader = createLoader({
  folder: dist,
  read: (name) => (existsSync(join(dist, name)) ? readFileSync(join(dist, name)) : undefined),
  external: createRequire(import.meta.url),
});
const scripts = outputFiles.map(({ path }) => basename(path));
for (const name of scripts) if (!(basename(name, ".js") in entryPoints)) loader.load(`./${name}`);
const caches = [...scripts, "onepassword-sdk.cjs"].map((name) => [name, loader.cacheOf(name)]);
await mkdir(join(dist, loader.cacheFolder), { recursive: true });
for (const [name, cache] of caches) await writeFile(join(dist, loader.cacheFolder, name), cache);

// The bundle holds other people's code, whose licences ask to travel with it.
const inputs = Object.keys({ ...metafile.inputs, ...sdk.metafile.inputs });
const bundled = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const notices = await Promise.all([...new Set(bundled.filter(Boolean))].sort().map(noticeOf));
await writeFile(join(dist, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n`));

/** Whether a chunk may assign to a name that it exports, apart from declaring it. Its importers must then see that. */
function hasLiveExport(text) {
  const names = /^export \{([^}]*)\};\n/m.exec(text)?.[1].match(/(?<=^ {2})[\w$]+/gm) ?? [];
  const assignments = text.matchAll(
    /(?<![\w$.]|\b(?:var|let|const) )([\w$]+)(?: [-+*/%^|&?]*= |\+\+|--)|(?:\+\+|--)([\w$]+)/g,
  );
  const assigned = new Set(Array.from(assignments, ([, name, prefixed]) => name ?? prefixed));
  const hasNoValue = (name) => text.includes(`\nvar ${name};`);
  return names.some((name) => assigned.has(name) || hasNoValue(name));
}

async function noticeOf(folder) {
  const read = (file) => readFile(join(root, folder, file), "utf8");
  const { name, version, license } = JSON.parse(await read("package.json"));
  const files = (await readdir(join(root, folder))).filter((file) => /^(licen[cs]e|notice)([.-]|$)/i.test(file));
  return [`${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join("\n\n");
}
