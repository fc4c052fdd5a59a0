// Makes one executable of a finished build: a copy of the Node that runs this, with dist/ and the examples inside it.
// Usage: node scripts/build-binary.js [FOLDER]
import { execFileSync } from "node:child_process";
import { chmod, copyFile, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "postject";
import start from "./binary-loader.cjs";
import createLoader from "./loader.cjs";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = resolve(process.argv[2] ?? join(root, "build"));
const name = process.platform === "win32" ? "sealwright.exe" : "sealwright";

if (!(await readFile(process.execPath)).includes(FUSE)) {
  console.error(`${process.execPath} cannot hold a program. Use a build from nodejs.org, which is one file.`);
  process.exit(1);
}

await mkdir(folder, { recursive: true });
const work = await mkdtemp(join(folder, ".work-"));
try {
  await assemble(await makeBlob());
  await rename(join(work, name), join(folder, name));
} finally {
  await rm(work, { recursive: true });
}
console.log(join(folder, name));

async function readExamples() {
  const examples = join(root, "examples");
  const files = [];
  for (const path of await readdir(examples, { recursive: true }))
    if ((await stat(join(examples, path))).isFile()) files.push([path, await readFile(join(examples, path), "utf8")]);
  return files;
}

async function makeBlob() {
  const assets = { "examples.json": join(work, "examples.json") };
  await writeFile(assets["examples.json"], JSON.stringify(await readExamples()));
  for (const path of await readdir(join(root, "dist"), { recursive: true }))
    if (/\.(c?js|wasm)$/.test(path)) assets[path.replaceAll(sep, "/")] = join(root, "dist", path);

  await writeFile(join(work, "loader.cjs"), `(${start})(${createLoader}, "main.js");`);
  const config = { main: "loader.cjs", output: "blob", disableExperimentalSEAWarning: true, assets };
  await writeFile(join(work, "config.json"), JSON.stringify(config));
  execFileSync(process.execPath, ["--experimental-sea-config", "config.json"], { cwd: work, stdio: "pipe" });
  return readFile(join(work, "blob"));
}

async function assemble(blob) {
  const binary = join(work, name);
  await copyFile(process.execPath, binary);
  await chmod(binary, 0o755);
  // macOS runs no file whose signature is broken, and accepts one that names no signer.
  if (process.platform === "darwin") execFileSync("codesign", ["--remove-signature", binary]);
  await inject(binary, "NODE_SEA_BLOB", blob, { sentinelFuse: FUSE, machoSegmentName: "NODE_SEA" });
  if (process.platform === "darwin") execFileSync("codesign", ["--sign", "-", binary]);
}
