// set, unset and unseal on SOPS files.
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { decodeData, SAVED_AS, workspace } from "../cli/workspace.ts";
import { output, parseYaml } from "../support/index.ts";
import { AGE, ageKey, encryptText, plainSopsSecret, sops } from "./objects.ts";

const FLUX = ["--age", AGE.recipient, "--encrypted-regex", "^(data|stringData)$"];
const secret = (name, body = "stringData:\n  # the owner\n  user: shop\n  password: old # rotate\n") =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n  namespace: shop\n  labels: {team: a}\n${body}`;

async function withFile(plain, args = FLUX, name = "f.yaml") {
  const it = workspace({ [name]: await encryptText(plain, args, { name }) }, AGE.env);
  return { ...it, opened: async () => parseYaml(await output(sops(["decrypt", name], { cwd: it.cwd }))) };
}

const failure = (message) => ({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
const withoutRenewed = (text) => text.replace(/(password|mac): ENC\[.*?\]|lastmodified: ".*"/g, "$1");

test.for(Object.keys(SAVED_AS))("set changes one value, lastmodified and mac in a file saved as %s", async (form) => {
  const it = await withFile(`${secret("db")}---\n${secret("api")}`);
  const before = it.read("f.yaml");
  it.write("f.yaml", SAVED_AS[form](before));
  expect((await it.cli("set f.yaml password --name api", { input: "new" })).stderr).toBe(
    "Changed password in f.yaml\n",
  );
  const encoding = form.includes("16BE") ? "utf-16be" : form.includes("16") ? "utf-16le" : "utf-8";
  const after = new TextDecoder(encoding).decode(it.bytes("f.yaml")).replaceAll("\r\n", "\n");
  expect(it.bytes("f.yaml")).toEqual(SAVED_AS[form](after));
  expect(withoutRenewed(after)).toBe(withoutRenewed(before));
  expect(after.split("---")[0]).toContain(/password: .*/.exec(before)[0]);
  it.write("f.yaml", after);
  expect((await it.opened()).map(({ stringData }) => stringData.password)).toEqual(["old", "new"]);
});

test("set keeps a value in its field, puts binary data under data, and unset removes it from both", async () => {
  const it = await withFile(
    secret("db", `data:\n  both: ${btoa("d")}\n  coded: ${btoa("c")}\nstringData:\n  both: s\n  raw: r\n`),
  );
  await it.ok("set f.yaml coded", { input: "5432" });
  await it.ok("set f.yaml new", { input: "5432" });
  await it.ok("set f.yaml raw", { input: Buffer.from([255, 0]) });
  await it.ok("set f.yaml empty --allow-empty", { input: "" });
  await it.ok("unset f.yaml both");
  const [{ data, stringData }] = await it.opened();
  expect([data, stringData]).toEqual([
    { coded: btoa("5432"), raw: "/wA=" },
    { new: "5432", empty: "" },
  ]);
  expect((await it.cli("unseal f.yaml --key raw")).bytes).toEqual(Buffer.from([255, 0]));
  expect(await it.cli("unset f.yaml both")).toMatchObject(failure(/has no key both\. It has: coded, raw, new, empty/));
  await it.ok("check f.yaml");
});

test.for(["f.yaml", "f.json"])("a template of a SopsSecret in %s is chosen by its encrypted name", async (name) => {
  const templates = [
    { name: "db", type: "other", labels: { team: "a" }, stringData: { password: "old" } },
    { name: "api", stringData: { token: "t" }, data: { token: btoa("wins") } },
    { name: "bare" },
  ];
  const plain = plainSopsSecret({ name: "app", namespace: "shop" }, templates);
  const it = await withFile(
    name === "f.json" ? JSON.stringify(plain) : stringify(plain),
    ["--age", AGE.recipient, "--encrypted-suffix", "Templates"],
    name,
  );
  expect(await it.cli(`set ${name} password`, { input: "v" })).toMatchObject(
    failure(/holds shop\/db, shop\/api, shop\/bare\. Choose one with --name/),
  );
  await it.ok(`unset ${name} password --name db`);
  await it.ok(`set ${name} first --name bare`, { input: "1" });
  expect((await it.opened())[0].spec.secretTemplates).toEqual([
    { ...templates[0], stringData: {} },
    templates[1],
    { name: "bare", stringData: { first: "1" } },
  ]);
  const secrets = parseYaml(await it.ok(`unseal ${name}`));
  expect(secrets[0]).toEqual({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db", namespace: "shop", labels: { team: "a" } },
    type: "other",
    data: {},
  });
  expect(secrets.map(decodeData)).toEqual([{}, { token: "wins" }, { first: "1" }]);
  expect(await it.ok(`unseal ${name} --name api --key token`)).toBe("wins");
});

test("a Secret whose kind and name are encrypted too opens, from a pipe and with --identity", async () => {
  const key = await ageKey("-pq");
  const input = await encryptText(secret("db", "immutable: true\nstringData: {a: b}\n"), ["--age", key.recipient]);
  const printed = await workspace({ "me.txt": key.identity }).ok("unseal --identity me.txt -o json", { input });
  expect(JSON.parse(printed)).toMatchObject({
    metadata: { name: "db", labels: { team: "a" } },
    immutable: true,
    data: { a: btoa("b") },
  });
});

test("a file with no Secret is edited by path", async () => {
  const it = await withFile("first: 1\ndb:\n  port: 5432\nhosts:\n  # note\n  - token: t\n    name: a\n", [
    "--age",
    AGE.recipient,
  ]);
  await it.ok("set f.yaml /db/auth/pass~1word", { input: "p" });
  await it.ok("set f.yaml top", { input: "t" });
  await it.ok("unset f.yaml first");
  await it.ok("unset f.yaml /hosts/0/token");
  expect(await it.opened()).toEqual([
    { db: { port: 5432, auth: { "pass/word": "p" } }, hosts: [{ name: "a" }], top: "t" },
  ]);
  expect(await it.ok("unseal f.yaml --key /db/port")).toBe("5432");
  expect(await it.cli("unseal f.yaml")).toMatchObject(failure(/no Secret or SopsSecret in it.*sops decrypt/));
});

test("what cannot be set safely is refused, and the file stays as it was", async () => {
  const it = await withFile("db: {port: 1}\nlist: [a]\n", ["--age", AGE.recipient]);
  const before = it.read("f.yaml");
  for (const [key, message] of [
    ["pin_unencrypted", /rule leaves pin_unencrypted unencrypted/],
    ["db", /a mapping or a list/],
    ["/db/port/deeper", /without changing something else/],
    ["/list/0", /not a key of a mapping/],
    ["/list/1", /has no item 1/],
    ["/sops/mac", /holds no values/],
  ])
    expect(await it.cli(`set f.yaml ${key}`, { input: "v" })).toMatchObject(failure(message));
  expect(it.read("f.yaml")).toBe(before);
});

test("a file that was edited by hand is refused until the command in the message has been run", async () => {
  const it = await withFile(secret("db"));
  const edited = it.read("f.yaml").replace("name: db", "name: other");
  it.write("f.yaml", edited);
  for (const line of ["set f.yaml a", "unset f.yaml user", "unseal f.yaml"])
    expect(await it.cli(line, { input: "v" })).toMatchObject(
      failure(/f\.yaml:\d+: the MAC does not match.*sops --ignore-mac --rotate -i FILE/),
    );
  expect(it.read("f.yaml")).toBe(edited);
  await output(sops(["--ignore-mac", "--rotate", "-i", "f.yaml"], { cwd: it.cwd }));
  await it.ok("set f.yaml a", { input: "v" });
});

test("without a key that fits, the recipients are named, and the command that adds one works", async () => {
  const [it, mine] = [await withFile(secret("db")), await ageKey()];
  const unseal = (env) =>
    it.cli("unseal f.yaml --key user", { env: { SOPS_AGE_KEY: "", XDG_CONFIG_HOME: it.cwd, ...env } });
  expect(await unseal(mine.env)).toMatchObject(
    failure(new RegExp(`recipients: ${AGE.recipient}\\. Set SOPS_AGE_KEY_FILE`)),
  );
  expect(await unseal({ SOPS_AGE_KEY_FILE: "nowhere.txt" })).toMatchObject(failure(/nowhere\.txt: no such file/));
  expect((await unseal({ SOPS_AGE_KEY_FILE: mine.identity })).stderr).not.toContain("AGE-SECRET-KEY");
  await output(sops(["rotate", "-i", "--add-age", mine.recipient, "f.yaml"], { cwd: it.cwd }));
  it.write("sops/age/keys.txt", mine.identity);
  expect((await unseal({})).stdout).toBe("shop");
});

test("a file that is cut short, or joined to another, is refused", async () => {
  const it = await withFile(secret("db"));
  const whole = it.read("f.yaml");
  it.write("cut.yaml", whole.slice(0, whole.indexOf("    lastmodified")));
  it.write("joined.yaml", `${whole}---\n${await encryptText(secret("api"), FLUX)}`);
  expect(await it.cli("unseal cut.yaml")).toMatchObject(failure(/sops entry is missing or cut short/));
  expect(await it.cli("unset joined.yaml user --name db")).toMatchObject(failure(/not encrypted together/));
});

test.for([
  ["f.env", "A=b\n"],
  ["f.ini", "[db]\nA = b\n"],
])("%s is refused for its format, and not called damaged", async ([name, plain]) => {
  const it = await withFile(plain, ["--age", AGE.recipient], name);
  for (const line of [`set ${name} A`, `unset ${name} A`, `unseal ${name} --key A`])
    expect(await it.cli(line, { input: "v" })).toMatchObject(failure(/\.env and \.ini formats are not read/));
});

test("commands that set values at the same time all count", async () => {
  const it = await withFile(secret("db", "stringData: {a: b}\n"));
  await Promise.all(["x", "y", "z"].map((key) => it.ok(`set f.yaml ${key}`, { input: key })));
  expect((await it.opened())[0].stringData).toEqual({ a: "b", x: "x", y: "y", z: "z" });
});
