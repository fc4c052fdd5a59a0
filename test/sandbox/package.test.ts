import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { output, ROOT, run } from "../support/index.ts";

// Packing builds, so it is done in a copy: other tests are running dist/.
const root = mkdtempSync(join(tmpdir(), "package-"));
const checkout = join(root, "checkout");

// A shell outside `npm test` has none of these. All that an install needs is in npm's cache since `npm ci`.
const outsideNpm = Object.fromEntries(
  Object.keys(process.env).flatMap((name) =>
    /^npm_(package|lifecycle|config_(local_)?prefix)/.test(name) ? [[name, undefined]] : [],
  ),
);
const npm = (cwd, ...args) => output(run("npm", [...args, "--offline"], { cwd, env: outsideNpm }));
const git = (...args) =>
  output(run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: checkout }));

beforeAll(async () => {
  cpSync(ROOT, checkout, {
    recursive: true,
    filter: (path) => ![".git", "node_modules", "dist", "build"].includes(basename(path)),
  });
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "--no-verify", "-m", "Copy");
});
afterAll(() => rmSync(root, { recursive: true }));

async function expectWorkingInstall(prefix) {
  const program = join(prefix, "bin/sealwright");
  expect(await output(run(program, ["--version"], { cwd: root }))).toBe(`${manifest.version}\n`);
  expect(await output(run(program, ["--help"], { cwd: root }))).toContain("sandbox");
  const installed = join(prefix, "lib/node_modules/sealwright");
  expect(readFileSync(join(installed, "LICENSE"), "utf8")).toContain("Apache License");
  expect(readFileSync(join(installed, "dist/THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(/^commander /m);
  expect(existsSync(join(installed, "examples/1-sealed/run.sh"))).toBe(true);
  expect(existsSync(join(installed, "node_modules/commander"))).toBe(false);
}

test("the tarball of npm pack installs and runs outside the checkout", async () => {
  symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  await npm(checkout, "pack", "--pack-destination", root);
  const prefix = join(root, "from-tarball");
  await npm(root, "install", "--global", "--prefix", prefix, join(root, `sealwright-${manifest.version}.tgz`));
  await expectWorkingInstall(prefix);
});

test("a git URL builds itself, installs and runs", { timeout: 300_000 }, async () => {
  const prefix = join(root, "from-git");
  mkdirSync(prefix);
  await npm(root, "install", "--global", "--prefix", prefix, `git+file://${checkout}`);
  await expectWorkingInstall(prefix);
});
