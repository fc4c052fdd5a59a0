import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openerFor, unpack } from "../../src/features/encrypted/cipher.ts";
import { readKeyStore } from "../../src/features/encrypted/key-store.ts";
import { output, parseYaml, sealwright } from "../support/index.ts";
import { VECTORS } from "./objects.ts";

const CONFIG = join(VECTORS, "config.yaml");
const [pair] = readKeyStore(parseYaml(await readFile(join(VECTORS, "keystore.yaml"), "utf8"))[0]);
const opened = ({ data }) =>
  Object.fromEntries(
    Object.entries(data).map(([key, text]) => [key, openerFor(pair)(unpack(Buffer.from(text, "base64"))).toString()]),
  );
const secret = (name, more = "stringData: { password: hunter2 }") =>
  `apiVersion: v1\nkind: Secret\nmetadata: { name: ${name} }\n${more}\n`;
const encrypt = (input, ...args) => sealwright(["encrypt", "-c", CONFIG, "-f", "-", ...args], { input });
const update = (file, ...args) => sealwright(["update", "-c", CONFIG, "-f", join(VECTORS, file), ...args]);

const scratch = await mkdtemp(join(tmpdir(), "sealwright-encrypt-"));
afterAll(() => rm(scratch, { recursive: true }));
async function folderOf(files: Record<string, string | Buffer>) {
  const folder = await mkdtemp(join(scratch, "files-"));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return folder;
}

test.concurrent("encrypt keeps name, labels and type, and says what it drops", async () => {
  const metadata = "db, namespace: shop, labels: { app: x }, annotations: { note: n, sealwright.dev/recreate: never }";
  const { stdout, stderr } = await encrypt(
    secret(metadata, "type: a/b\ndata: { a: MQ==, b: Mg== }\nstringData: { b: 012, __proto__: p }"),
  );
  const [object] = parseYaml(stdout);
  expect({ ...object, data: Object.entries(opened(object)) }).toEqual({
    apiVersion: "k8s.amaiz.com/v1alpha1",
    kind: "EncryptedSecret",
    metadata: {
      name: "db",
      namespace: "shop",
      labels: { app: "x" },
      annotations: { "sealwright.dev/recreate": "never" },
    },
    type: "a/b",
    encryptionConfigRef: { name: "vectors" },
    data: [
      ["__proto__", "p"],
      ["a", "1"],
      ["b", "012"],
    ],
  });
  expect(stderr).toContain("no place for the annotation note");
});

test.concurrent("several Secrets give a list, and other kinds are named as skipped", async () => {
  const { stdout, stderr } = await encrypt(`${secret("a")}---\nkind: ConfigMap\n---\n${secret("b")}`, "-o", "json");
  expect(JSON.parse(stdout)).toMatchObject({
    kind: "EncryptedSecretList",
    items: [{ metadata: { name: "a" } }, { metadata: { name: "b" } }],
  });
  expect(stderr).toContain("skipped the ConfigMap");
});

test.concurrent("-R reads files of any name and encoding, and --output-dir sorts them by namespace", async () => {
  const windows = Buffer.from(`\ufeff${secret("b, namespace: shop").replaceAll("\n", "\r\n")}`, "utf16le");
  const folder = await folderOf({
    "in/a.yaml": secret("a"),
    "in/deep/b.secret": windows,
    "in/README.md": "# Notes: [",
  });
  await output(
    sealwright(["encrypt", "-c", "-", "-R", "-f", "in", "--output-dir", "out"], {
      cwd: folder,
      input: await readFile(CONFIG),
    }),
  );
  expect((await readdir(join(folder, "out"), { recursive: true })).sort()).toEqual(["a.yaml", "shop", "shop/b.yaml"]);
  expect(opened(parseYaml(await readFile(join(folder, "out/shop/b.yaml"), "utf8"))[0])).toEqual({
    password: "hunter2",
  });
});

test.concurrent.for([
  [`${secret("a")}---\n${secret("b", "stringData: { password: [hunter2 }")}`, /<stdin>:\d+: /],
  [secret("a", "data: { password: hunter2 }"), /not base64/],
  [secret("../a"), /metadata.name needs/],
  [`${secret("a")}---\n${secret("a")}`, /second Secret named a/],
  ["kind: ConfigMap\n", /no Secret/],
])("bad input is an error, and nothing is printed: %#", async ([input, message]) => {
  const { code, stdout, stderr } = await encrypt(input);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  expect(stderr).not.toContain("hunter2");
});

test.concurrent("a config without its status says how to fetch it", async () => {
  const input = (await readFile(CONFIG, "utf8")).split("status:")[0];
  const { stderr } = await sealwright(["encrypt", "-c", "-", "-f", "unread.yaml"], { input });
  expect(stderr).toMatch(/no usable status.publicKey.*kubectl get/);
});

test.concurrent("update adds and replaces values, and keeps the rest of the file", async () => {
  const original = `# reviewed\n${await readFile(join(VECTORS, "01-simple.yaml"), "utf8")}`;
  const cwd = await folderOf({ "db.yaml": original, "ca.crt": "pem", x: "loses" });
  const flags = ["--from-file", "ca.crt,x=x", "--from-literal", "x=a=b", "--from-literal", '"y=1,""2"""'];
  const text = await output(sealwright(["update", "-c", CONFIG, "-f", "db.yaml", ...flags], { cwd }));
  expect(opened(parseYaml(text)[0])).toEqual({ password: "made-up-password", "ca.crt": "pem", x: "a=b", y: '1,"2"' });
  expect(text.split("\n")).toEqual(expect.arrayContaining(original.split("\n")));
});

test.concurrent("update fills an object with no data, in the other format", async () => {
  const text = await output(update("14-no-data.yaml", "-o", "json", "--from-literal", "a=1,b=2"));
  expect(opened(JSON.parse(text))).toEqual({ a: "1", b: "2" });
});

test.concurrent.for(["a=hunter2,more", 'a=hunter2"', "hunter2", "bad key=hunter2"])(
  "update refuses %s without quoting it",
  async (literal) => {
    const { code, stdout, stderr } = await update("01-simple.yaml", "--from-literal", literal);
    expect([code, stdout, stderr.includes("hunter2")]).toEqual([2, "", false]);
  },
);

test.concurrent("update refuses another config's object", async () => {
  const input = "kind: EncryptedSecret\nencryptionConfigRef: { name: other }\n";
  const { stderr } = await sealwright(["update", "-c", CONFIG, "-f", "-", "--from-literal", "a=1"], { input });
  expect(stderr).toContain('for the config "other", and -c gives "vectors"');
});

test.concurrent.each(["KeyStoreMissing", "KeyStoreDamaged"])("a config that reports %s is refused", async (reason) => {
  const [config] = parseYaml(await readFile(CONFIG, "utf8"));
  config.status.conditions = [{ type: "Ready", status: "False", reason, message: "Restore it from a backup." }];
  const folder = await folderOf({ "config.json": JSON.stringify(config), "secret.yaml": secret("a") });
  for (const args of [
    ["encrypt", "-f", "secret.yaml"],
    ["update", "-f", join(VECTORS, "01-simple.yaml"), "--from-literal", "a=1"],
  ]) {
    expect(await sealwright([...args, "-c", "config.json"], { cwd: folder })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("Restore it from a backup."),
    });
  }
});
