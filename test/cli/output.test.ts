// No command may exit 0 after losing data.
import { lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { ROOT, run, IN_SHELL } from "../support/index.ts";
import { decodeData, openWithKubeseal, sealingKey, workspace } from "./workspace.ts";

const vector = (name) => readFileSync(`${ROOT}test/encrypted/vectors/${name}.yaml`, "utf8");
const PLAIN = `apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData: {a: ${"x".repeat(3000)}}\n`;

let key, files;
beforeAll(async () => {
  key = await sealingKey();
  const sealed = await workspace().ok(`seal --cert ${key.certFile} -o yaml`, { input: PLAIN });
  files = {
    "key.pem": key.key,
    "cert.pem": key.certificate,
    "db.yaml": sealed,
    "shop/db.yaml": PLAIN,
    "config.yaml": vector("config"),
    "encrypted.yaml": vector("01-simple"),
    value: "v".repeat(3000),
    ".env": "A=1\n",
  };
});

function folder() {
  const env = { SEALED_SECRETS_CERT: "cert.pem" };
  const work = workspace(files, env);
  const define = `sealwright() { ${IN_SHELL} "$@"; }`;
  const shell = (script) => run("bash", ["-o", "pipefail", "-c", `${define}; ${script}`], { cwd: work.cwd, env });
  return { ...work, shell };
}

const PRODUCERS = [
  "seal -f shop/db.yaml",
  "unseal db.yaml --backup key.pem",
  "encrypt -c config.yaml -f shop/db.yaml",
  "update -c config.yaml -f encrypted.yaml --from-file value",
];

// A limit on a file's size cuts a write short in the same way as a disk that fills up.
test.each([...PRODUCERS, "crds --features sealed", "seal --help"])(
  "%s fails if its output is cut short",
  async (line) => {
    const { code, stderr } = await folder().shell(`ulimit -f 1; sealwright ${line} > out`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*standard output/)]);
  },
);

test.each(PRODUCERS)("%s fails if nothing reads its output", async (line) => {
  const { code, stderr } = await folder().shell(`exec > >(:); wait $!; sealwright ${line}`);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: [^\n]*standard output[^\n]*\n$/)]);
});

test("edits of one file that run at once all take effect, also through a link", async () => {
  const { ok, read, path, cwd } = folder();
  symlinkSync("db.yaml", path("link.yaml"));
  // reseal needs a value to work on, even if unset runs first.
  await ok("set db.yaml kept", { input: "1" });
  await Promise.all([
    ...[1, 2, 3].map((n) => ok(`set db.yaml set${n}`, { input: "1" })),
    ...[4, 5].map((n) => ok(`set link.yaml set${n}`, { input: "1" })),
    ...[1, 2].map((n) => ok(`seal --merge-into db.yaml --from-literal merged${n}=1`)),
    ok("unset db.yaml a"),
    ok("reseal db.yaml --all --backup key.pem"),
  ]);
  const keys = Object.keys(decodeData(await openWithKubeseal(read("db.yaml"), key.keyFile)));
  expect(keys.sort().join(" ")).toBe("kept merged1 merged2 set1 set2 set3 set4 set5");
  expect(readdirSync(cwd).filter((name) => name.startsWith(".db"))).toEqual([]);
});

test.each([
  ["key.pem", "unseal db.yaml --backup key.pem -w key.pem"],
  ["key.pem", "unseal db.yaml --backup - -w link < key.pem"],
  ["db.yaml", "unseal db.yaml --backup key.pem --key a -w ./db.yaml"],
  ["key.pem", "seal --recovery-unseal --recovery-private-key key.pem -f db.yaml -w link"],
  ["cert.pem", "seal -f shop/db.yaml -w cert.pem"],
  ["value", "seal --name db -n shop --from-file value -w value"],
  ["value", "seal --raw --name db -n shop -f value -w value"],
  [".env", "seal --name db -n shop --from-env-file .env -w .env"],
  ["shop/db.yaml", "encrypt -c config.yaml -f shop/db.yaml --output-dir ."],
])("%s is not overwritten by %s", async (name, line) => {
  const { shell, read, path } = folder();
  symlinkSync("key.pem", path("link"));
  const { code, stderr } = await shell(`sealwright ${line}`);
  expect([code, stderr, read(name)]).toEqual([1, expect.stringContaining("is also an input"), files[name]]);
});

test("a Secret's manifest can still be sealed in place, as with kubeseal", async () => {
  const { ok, read } = folder();
  await ok("seal -f shop/db.yaml -w shop/db.yaml");
  expect(read("shop/db.yaml")).toContain("kind: SealedSecret");
});

test("a link to a file that is yet to be made is followed, and a loop of links is refused", async () => {
  const { ok, cli, read, path } = folder();
  symlinkSync("../made.yaml", path("shop/new.yaml"));
  symlinkSync("loop", path("loop"));
  await ok("seal -f shop/db.yaml -w shop/new.yaml");
  expect((await cli("seal -f shop/db.yaml -w loop")).code).toBe(1);
  expect(["shop/new.yaml", "loop"].map((name) => lstatSync(path(name)).isSymbolicLink())).toEqual([true, true]);
  expect(read("made.yaml")).toContain("kind: SealedSecret");
});

test("-w /dev/stdout keeps what the file behind it holds", async () => {
  const { shell, read } = folder();
  await shell("sealwright seal -f shop/db.yaml -w /dev/stdout >> .env");
  expect(read(".env")).toMatch(/^A=1\n.*SealedSecret/s);
});
