import { spawn } from "node:child_process";
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { parseCertificate } from "../../src/cli/sealing/certificate.ts";
import { openValues } from "../../src/cli/sealing/recovery.ts";
import { offlineResealer, resealFile } from "../../src/cli/sealing/resealer.ts";
import { patchFor, SealedFile } from "../../src/cli/sealing/sealed-file.ts";
import { sealValues } from "../../src/cli/sealing/sealer.ts";
import { HINTS, writeHints } from "../../src/features/sealed/hints.ts";
import { PrivateKey } from "../../src/features/sealed/private-key.ts";
import { Source } from "../../src/manifests/source.ts";
import { eventually, output, run, IN_SHELL } from "../support/index.ts";
import { decodeData, openWithKubeseal, SAVED_AS, sealingKey, workspace } from "./workspace.ts";

let old, next, theirs;
beforeAll(async () => {
  [old, next] = await Promise.all([sealingKey(), sealingKey()]);
  const input = "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData: {a: one, b: two}\n";
  theirs = await output(
    run("kubeseal", ["--cert", old.certFile, "--scope", "namespace-wide", "-o", "yaml"], { input }),
  );
});
const folder = (files) => workspace(files, { SEALED_SECRETS_CERT: old.certFile });
const valuesIn = async (sealed, key = old) => decodeData(await openWithKubeseal(sealed, key.keyFile));

/** A text with what an edit may change blanked out: ciphertexts, and the inside of the hints. */
const masked = (text) => text.replace(/AQ[\w+/=]{300,}/g, "…").replace(/\{\\?"v\\?":1,.*?\}\}\}/g, "{…}");

test("set, unset and reseal leave all other bytes alone, however the file is laid out and saved", async () => {
  const [from, to] = [old, next].map(({ certificate }) => parseCertificate("", Buffer.from(certificate), undefined));
  const [oldKeys, nextKeys] = [old, next].map(({ key }) => [PrivateKey.fromPem(key)]);
  const seal = (keys, value) => sealValues(new Map(keys.map((key) => [key, Buffer.from(value)])), "shop/db", from);
  const layouts = fc.record({
    keys: fc.uniqueArray(fc.constantFrom("a", "tls.key", "no", "007", "__proto__"), { minLength: 1 }),
    json: fc.boolean(),
    indent: fc.constantFrom(2, 3, 4),
    quotes: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
    inList: fc.boolean(),
    comments: fc.array(fc.nat(20)),
    finalNewline: fc.boolean(),
    savedAs: fc.constantFrom(...Object.keys(SAVED_AS)),
  });

  const property = fc.asyncProperty(
    layouts,
    async ({ keys, json, indent, quotes, inList, comments, finalNewline, savedAs }) => {
      const { ciphertexts, hints } = seal(keys, "first");
      const metadata = { name: "db", namespace: "shop", annotations: { [HINTS]: writeHints(hints) } };
      const object = { kind: "SealedSecret", metadata, spec: { encryptedData: Object.fromEntries(ciphertexts) } };
      const documents = [{ kind: "ConfigMap", data: { a: "é" } }, inList ? { kind: "List", items: [object] } : object];
      const yaml = (document) =>
        stringify(document, {
          indent,
          lineWidth: 0,
          compat: "yaml-1.1",
          defaultStringType: quotes,
          defaultKeyType: "PLAIN",
        })
          .split("\n")
          .map((line, index) => (comments.includes(index) && line ? `# above\n\n${line}  # beside` : line))
          .join("\n");
      const whole = documents
        .map((document) => (json ? `${JSON.stringify(document, null, indent)}\n` : `---\n${yaml(document)}`))
        .join("");
      const bytes = SAVED_AS[savedAs](finalNewline ? whole : whole.trimEnd());
      const load = (content) => new SealedFile(new Source("f", content));
      const edit = (content, sealed, remove) => {
        const file = load(content);
        return file.edited(
          new Map([[file.objects[0], patchFor(file.objects[0], sealed, { remove, addHints: false })]]),
        );
      };
      const expectOnlyCiphertextChanged = (after) => {
        const [a, b] = [load(bytes).source, load(after).source];
        expect(b.encode(masked(b.text))).toEqual(a.encode(masked(a.text)));
      };

      const changed = edit(bytes, seal([keys[0]], "second"));
      expectOnlyCiphertextChanged(changed);
      for (const key of keys.slice(1)) expect(load(changed).source.text).toContain(ciphertexts.get(key));
      expect((await openValues(load(changed).objects[0], oldKeys)).values.get(keys[0]).toString()).toBe("second");

      expect(edit(edit(bytes, seal(["added"], "x")), seal([], ""), ["added"])).toEqual(bytes);

      const resealed = (await resealFile(load(bytes), offlineResealer(oldKeys, to), false)).bytes;
      expectOnlyCiphertextChanged(resealed);
      expect([...(await openValues(load(resealed).objects[0], nextKeys)).values.values()].map(String)).toEqual(
        keys.map(() => "first"),
      );
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

test.concurrent("in a file from kubeseal, set changes one line and unset removes one, through a link", async () => {
  const { ok, cli, read, path } = folder({ "real.yaml": theirs, value: "three" });
  chmodSync(path("real.yaml"), 0o640);
  symlinkSync("real.yaml", path("db.yaml"));
  await ok("set db.yaml a", { input: "new" });
  expect(
    read("db.yaml")
      .split("\n")
      .filter((line) => !theirs.includes(line)),
  ).toEqual([expect.stringMatching(/^ {4}a: /)]);
  await ok("set db.yaml c --from-file value");
  await ok("unset db.yaml b");
  expect(await valuesIn(read("db.yaml"))).toEqual({ a: "new", c: "three" });
  expect(lstatSync(path("db.yaml")).isSymbolicLink()).toBe(true);
  expect(statSync(path("real.yaml")).mode & 0o777).toBe(0o640);

  const before = read("db.yaml");
  expect((await cli("unset db.yaml b")).stderr).toContain("db has no key b. It has: a, c");
  expect((await cli("set db.yaml a", { input: "" })).stderr).toContain("--allow-empty");
  expect((await cli("set db.yaml a=hunter2")).stderr).not.toContain("hunter2");
  expect(read("db.yaml")).toBe(before);
});

test.concurrent("at a terminal, set asks for the value and does not show it", async () => {
  const { cwd, read } = folder({ "db.yaml": theirs });
  const command = `${IN_SHELL} set db.yaml a --cert '${old.certFile}'`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd });
  const closed = new Promise((resolve) => terminal.on("close", resolve));
  let screen = "";
  terminal.stdout.on("data", (chunk) => (screen += chunk));
  await eventually(() => expect(screen).toContain("Value of a: "));
  terminal.stdin.write("hunter3\u007f2\r");
  expect(await closed).toBe(0);
  expect(screen).not.toContain("hunter");
  expect(await valuesIn(read("db.yaml"))).toEqual({ a: "hunter2", b: "two" });
});

test.concurrent(
  "--merge-into takes the file's own place and scope, and keeps its format, comments and other documents",
  async () => {
    const [above, below] = ["# Ours\nkind: ConfigMap\nmetadata:   {name: x}\n", "---\n# The end\n"];
    const { ok, cli, read } = folder({ "db.yaml": above + theirs + below });
    const input =
      '{"kind": "Secret", "metadata": {"name": "dummy", "labels": {"app": "shop"}}, "stringData": {"b": "new", "c": "3"}}';
    expect(await ok("seal --merge-into db.yaml", { input })).toBe("");
    const merged = read("db.yaml");
    expect(merged.startsWith(above) && merged.endsWith(below)).toBe(true);
    expect(theirs.split("\n").filter((line) => !merged.includes(line))).toEqual([expect.stringMatching(/^ {4}b: /)]);
    const opened = await openWithKubeseal(merged.slice(above.length, -below.length), old.keyFile);
    expect(opened.metadata).toMatchObject({ name: "db", labels: { app: "shop" } });
    expect(decodeData(opened)).toEqual({ a: "one", b: "new", c: "3" });

    expect((await cli("seal --merge-into db.yaml --scope strict", { input })).stderr).toContain(
      "db has scope namespace-wide",
    );
    expect(read("db.yaml")).toBe(merged);
  },
);

test.concurrent(
  "of several SealedSecrets in a file, the name chooses; one with no namespace keeps the one it was sealed for",
  async () => {
    const { ok, cli, read, write } = folder();
    const api = (await ok("seal --name api -n shop --from-literal a=1 -o yaml")).replace(/ +namespace: shop\n/g, "");
    write("both.yaml", theirs + api);
    expect((await cli("set both.yaml b", { input: "2" })).stderr).toContain(
      "it holds shop/db, shop/api. Choose one with --name",
    );
    await ok("seal --merge-into both.yaml --name api --from-literal b=2");
    expect(read("both.yaml").startsWith(theirs)).toBe(true);
    expect(
      await valuesIn(read("both.yaml").slice(theirs.length).replace("  name: api\n", "$&  namespace: shop\n")),
    ).toEqual({ a: "1", b: "2" });
  },
);

test.concurrent(
  "reseal moves a tree to another certificate offline, reports a bad file, and has nothing to do the second time",
  async () => {
    const moved = theirs.replace("namespace: shop", "namespace: prod");
    const { cli, read } = folder({
      "apps/a/db.yaml": theirs,
      "apps/moved.yaml": moved,
      "apps/ci.yml": "x: !reference [a]\n",
    });
    const line = `reseal apps --backup ${old.keyFile} --cert ${next.certFile}`;
    expect((await cli(`${line} --dry-run`)).stderr).toContain("Would reseal 2 values in 1 file");
    expect(read("apps/a/db.yaml")).toBe(theirs);

    const { code, stderr } = await cli(line);
    expect(code).toBe(1);
    expect(stderr).toContain("[1/2] apps/a/db.yaml: 2 values");
    expect(stderr).toMatch(/apps\/moved.yaml:\d+: .*sealed for namespace "shop", not "prod"/);
    expect(read("apps/moved.yaml")).toBe(moved);
    const resealed = read("apps/a/db.yaml");
    expect(await valuesIn(resealed, next)).toEqual({ a: "one", b: "two" });
    expect(masked(resealed).replace(/ +sealwright.dev\/sealed-with.*\n/, "")).toBe(masked(theirs));

    expect((await cli(line)).stderr).toContain("[1/2] apps/a/db.yaml: up to date");
    expect(read("apps/a/db.yaml")).toBe(resealed);
  },
);
