import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { SAVED_AS, workspace } from "../cli/workspace.ts";
import { output, run } from "../support/index.ts";
import { AGE, ageKey, encryptText, plainSopsSecret, sops } from "./objects.ts";

const VALUE = "made-up-value";
const PLAIN = `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  user: shop\n  password: ${VALUE}\n`;
const withRule = (...rule) => ["--age", AGE.recipient, ...rule];
const FLUX = withRule("--encrypted-regex", "^(data|stringData)$");
let good, other;
beforeAll(async () => void ([good, other] = await Promise.all([encryptText(PLAIN, FLUX), ageKey()])));

/** Each finding as `file:line rule: message`. */
async function check(it, env = {}, line = "check . -o json", input = undefined) {
  const { stdout, stderr } = await it.cli(line, { env: { XDG_CONFIG_HOME: it.cwd, ...env }, input });
  expect(stdout + stderr).not.toMatch(/made-up-value|AGE-SECRET-KEY/);
  return JSON.parse(stdout).findings.map(({ file, line, rule, message }) => `${file}:${line} ${rule}: ${message}`);
}
const finds = async (files, patterns, env?) =>
  expect(await check(workspace(files), env)).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));

test("sound files pass, with and without a key, however they were saved", async () => {
  const files = {
    ...Object.fromEntries(Object.values(SAVED_AS).map((save, index) => [`${index}.yaml`, save(good)])),
    "values.yaml": await encryptText(
      "base: &b {n: 1}\nmore:\n  <<: *b\n  raw_unencrypted: !!binary /w==\nlist:\n  # note\n  - a\n",
    ),
    "secret.json": await encryptText(
      '{"kind": "Secret", "apiVersion": "v1", "metadata": {"name": "a"}, "data": {"a": "YQ=="}}',
      FLUX,
      {
        name: "f.json",
      },
    ),
    "braces.yaml": await encryptText(PLAIN.replace("name: db", "name: db\n  labels: {} # none"), FLUX),
    "chart-values.yaml": "sops:\n  enabled: true\n",
    "embedded.yaml": stringify({ kind: "ConfigMap", data: { "values.yaml": good } }),
  };
  await finds(files, []);
  await finds(files, [], AGE.env);
});

test("a plain value is found once, whether the rule wants ciphertext or leaves a Secret's value out", async () => {
  await finds(
    {
      "a.yaml": good.replace(/password: .*/, `password: ${VALUE}`),
      "b.yaml": await encryptText(PLAIN, withRule("--encrypted-regex", "^user$")),
      "c.yaml": `port: 5432\n${await encryptText("a: b\n")}`,
      "d.yaml": stringify(plainSopsSecret({ name: "app" }, [{ name: "db", stringData: { a: VALUE } }])),
    },
    [
      /^a.yaml:7 plaintext-secret: stringData.password is not encrypted/,
      /^b.yaml:7 plaintext-secret: the file's rule leaves stringData.password unencrypted/,
      /^c.yaml:1 plaintext-secret: port is not encrypted/,
      /^d.yaml:6 plaintext-secret: this SopsSecret is not encrypted/,
    ],
    AGE.env,
  );
});

test("a file that is cut off anywhere in a value or in what opens it is found with no key", async () => {
  const cuts = [
    good.indexOf("data:", 80) + 8,
    good.indexOf("sops:"),
    good.indexOf("-----END"),
    good.indexOf("    mac:"),
    good.indexOf("    mac:") + 60,
  ];
  const files = {
    ...Object.fromEntries(cuts.map((at, index) => [`cut${index}.yaml`, good.slice(0, at)])),
    "tag.yaml": good.replace(/(password: .*tag:)..../, "$1"),
    "wrapped.yaml": good.replace(/.{9}\n( +-----END)/, "\n$1"),
    "moved.yaml": good.replace("stringData:", "spec:"),
  };
  const found = await check(workspace(files));
  for (const name of Object.keys(files))
    expect(found).toContainEqual(expect.stringMatching(`^${name}:\\d+ damaged-ciphertext`));
});

test("with a key, an edit by hand is found, and without one it is not", async () => {
  const [user, password] = good.match(/^ +(user|password): .*\n/gm);
  const files = {
    "a.yaml": good.replace("name: db", "name: api"),
    "b.yaml": good.replace(user + password, password + user),
    "c.yaml": good.replace(user, ""),
    "d.yaml": good.replace("user:", "login:"),
  };
  await finds(files, []);
  await finds(files, [], other.env);
  await finds(
    files,
    [
      /^a.yaml:\d+ mac: /,
      /^b.yaml:\d+ mac: /,
      /^c.yaml:\d+ mac: /,
      /^d.yaml:6 damaged-ciphertext: stringData.login does not decrypt/,
    ],
    AGE.env,
  );
});

test("a key that was given and cannot be read is reported, so that no MAC goes unverified in silence", async () => {
  await finds({ "a.yaml": good }, [/mac: the MAC was not verified: nowhere\.txt: no such file/], {
    SOPS_AGE_KEY_FILE: "nowhere.txt",
  });
  await finds({ "a.yaml": good }, [/mac: .* line 1 of SOPS_AGE_KEY is not an age identity/], {
    SOPS_AGE_KEY: AGE.identity.slice(0, -1),
  });
});

test("recipients are compared with the first rule that matches, and sops updatekeys settles it", async () => {
  const config = `keys: [&me ${AGE.recipient}]
creation_rules:
  - path_regex: ^prod/
    age: >-
      ${other.recipient},
      ${AGE.recipient}
  - path_regex: ^left/
    age: [${other.recipient}]
  - path_regex: ^dev/
    key_groups: [{merge: [{age: [*me]}]}]
`;
  const files = Object.fromEntries(["dev", "left", "none", "prod"].map((folder) => [`repo/${folder}/db.yaml`, good]));
  const it = workspace({ ...files, "repo/.sops.yaml": config });
  expect(await check(it)).toEqual([
    expect.stringMatching(
      `^repo/left/db.yaml:8 recipients: .*repo/.sops.yaml: it lacks ${other.recipient}, and also has ${AGE.recipient}`,
    ),
    expect.stringMatching(`^repo/prod/db.yaml:8 recipients: .*it lacks ${other.recipient}\\. Run: sops updatekeys`),
  ]);
  await output(sops(["updatekeys", "-y", "left/db.yaml", "prod/db.yaml"], { cwd: it.path("repo") }));
  expect(await check(it)).toEqual([]);
  it.write("repo/.sops.yaml", "creation_rules: {age: a}\n");
  expect((await check(it))[0]).toMatch(/cannot be compared: repo\/.sops.yaml: creation_rules is malformed/);
});

test("an age identity is found in a manifest or a key file, unless Git ignores the file", async () => {
  const it = workspace({
    "ci.yaml": `script: !reference [a]\nSOPS_AGE_KEY: ${AGE.identity}\n`,
    "flux/cluster.agekey": (await ageKey("-pq")).identity,
    "keys.txt": other.identity,
    "age.key": other.identity,
    "readme.yaml": "example: AGE-SECRET-KEY-1...\n",
    ".gitignore": "age.key\n",
  });
  await output(run("git", ["init", "-q"], { cwd: it.cwd }));
  const places = (await check(it)).map((finding) => finding.split(": ")[0]);
  expect(places).toEqual(["ci.yaml:2", "flux/cluster.agekey:3", "keys.txt:3"].map((place) => `${place} private-key`));
});

test("what sops encrypts and a cluster would refuse is found", async () => {
  const templates = (text) =>
    `${stringify(plainSopsSecret({ name: "app" }, undefined)).replace("spec: {}", "spec:")}  secretTemplates:\n${text}`;
  const SUFFIX = withRule("--encrypted-suffix", "Templates");
  await finds(
    {
      "a.yaml": await encryptText(PLAIN.replace("shop", "012345"), FLUX),
      "b.yaml": await encryptText(PLAIN),
      "c.yaml": await encryptText(templates("  # note\n  - name: db\n"), SUFFIX),
      "d.yaml": await encryptText(
        templates("  - name: db\n"),
        withRule("--unencrypted-regex", "^(apiVersion|kind|metadata)$"),
      ),
      "e.yaml": await encryptText(templates("  - name: db\n    stringdata: {a: b}\n"), SUFFIX),
    },
    [
      /^a.yaml:6 invalid: stringData.user was written without quotes/,
      /^b.yaml:1 invalid: apiVersion is encrypted/,
      /^c.yaml:7 invalid: sops makes a comment between templates/,
      /^d.yaml:\d+ invalid: a SopsSecret cannot have sops.unencrypted_regex/,
      /^e.yaml:8 invalid: a template has only/,
    ],
  );
});

test("kustomize's output passes, though it joins files and sorts their keys, and a joined file gets a warning", async () => {
  const second = await encryptText(PLAIN.replace("db", "api"), FLUX);
  const it = workspace({
    "a.yaml": good,
    "b.yaml": second,
    "c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}",
    "kustomization.yaml": "resources: [a.yaml, b.yaml, c.yaml]\n",
  });
  const built = await output(run("kustomize", ["build"], { cwd: it.cwd }));
  expect(await check(it, AGE.env, "check - -o json", built)).toEqual([]);
  await finds(
    { "joined.yaml": `${good}---\n${second}` },
    [/invalid: this document was not encrypted together/],
    AGE.env,
  );
});
