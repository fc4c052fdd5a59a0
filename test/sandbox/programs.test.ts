import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findProgram } from "../../src/sandbox/programs.ts";
import { output, run } from "../support/index.ts";

const PROGRAM = "#!/bin/sh\necho fetched\n";
const root = mkdtempSync(join(tmpdir(), "programs-"));
const files = new Map();
const requests = [];
const server = createServer((request, response) => {
  requests.push(request.url);
  const body = files.get(request.url);
  if (request.url.startsWith("/broken/") && !request.url.endsWith("sums")) {
    response.writeHead(200, { "content-length": 1000 }).write("half", () => response.destroy());
  } else response.writeHead(body ? 200 : 404, { "content-length": Buffer.byteLength(body ?? "") }).end(body);
});
beforeAll(() => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve)));
afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

function script(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

/** A machine with nothing installed, and a release of etcd on the loopback server. */
function machine(name, { file = "etcd", body = PROGRAM, sums = sha256(body), member } = {}) {
  const home = join(root, name);
  const base = `http://127.0.0.1:${server.address().port}/${name}`;
  files.set(`/${name}/${file}`, body).set(`/${name}/sums`, sums);
  const env = { PATH: join(home, "bin"), SEALWRIGHT_CACHE_DIR: join(home, "cache") };
  const source = { conda: ["etcd=3"], release: () => ({ url: `${base}/${file}`, checksums: `${base}/sums`, member }) };
  const shown = [];
  return {
    home,
    shown,
    downloads: () => requests.filter((url) => url === `/${name}/${file}`).length,
    find: (more = {}) =>
      findProgram("etcd", { env: { ...env, ...more }, source, progress: (line) => shown.push(line) }),
  };
}

test("KUBEBUILDER_ASSETS and PATH come first, and nothing is fetched", async () => {
  const { home, find, shown } = machine("installed");
  const [onPath, asset] = ["bin", "assets"].map((folder) => script(join(home, folder, "etcd"), PROGRAM));
  expect(await find()).toBe(onPath);
  expect(await find({ KUBEBUILDER_ASSETS: dirname(asset) })).toBe(asset);
  expect(shown).toEqual([]);
});

test("a release is downloaded once, with progress, however many ask at the same time", async () => {
  const { find, downloads, shown } = machine("plain");
  const [path] = await Promise.all([find(), find(), find()]);
  expect(await output(run(path, []))).toBe("fetched\n");
  expect(await find()).toBe(path);
  expect(downloads()).toBe(1);
  expect(shown).toEqual([expect.stringContaining("Downloading"), "  100% of 1 MiB"]);
});

test("a program is taken out of its archive, whose checksum is one of many", async () => {
  script(join(root, "tree/etcd-v3/etcd"), PROGRAM);
  const { bytes: body } = await run("tar", ["-czf", "-", "-C", join(root, "tree"), "etcd-v3"]);
  const sums = `${sha256("other")}  other.tar.gz\n${sha256(body)}  etcd.tar.gz\n`;
  const { find } = machine("archive", { file: "etcd.tar.gz", body, sums, member: "etcd-v3/etcd" });
  expect(readFileSync(await find(), "utf8")).toBe(PROGRAM);
});

test.each([
  ["tampered", { sums: sha256("something else") }, /has SHA-256 .* It was not installed/],
  ["unlisted", { sums: `${sha256(PROGRAM)}  other\n` }, /has no checksum for etcd/],
  ["missing", { sums: "" }, /answered 404. Put etcd on PATH/],
  ["broken", {}, /broke off/],
])("a %s download leaves nothing in the cache", async (name, release, message) => {
  const { home, find } = machine(name, release);
  await expect(find()).rejects.toThrow(message);
  expect(readdirSync(join(home, "cache/releases/etcd-3"))).toEqual([]);
});

test("when conda fails, its reason is shown and the release is used", async () => {
  const { home, find, shown } = machine("conda");
  script(join(home, "bin/mamba"), '#!/bin/sh\necho "cannot solve $*" >&2\nexit 1\n');
  expect(readFileSync(await find(), "utf8")).toBe(PROGRAM);
  expect(shown[1]).toMatch(/mamba failed: cannot solve create .* --override-channels -c conda-forge etcd=3$/);
});

test("the lock of a process that died does not hold up the next", async () => {
  const { home, find } = machine("locked");
  script(join(home, "cache/lock"), await output(run("sh", ["-c", "echo $$"])));
  expect(readFileSync(await find(), "utf8")).toBe(PROGRAM);
});
