// Seeded properties, both ways with the real sops and age.
import { randomBytes } from "node:crypto";
import { armor } from "age-encryption";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import { editValues } from "../../src/features/sops/files/edit.ts";
import { SopsFile } from "../../src/features/sops/files/sops-file.ts";
import { openDataKey } from "../../src/features/sops/keys/data-key.ts";
import { loadIdentities } from "../../src/features/sops/keys/identities.ts";
import { ownKeys } from "../../src/features/sops/keys/own-keys.ts";
import { childOf } from "../../src/features/sops/templates.ts";
import { Source } from "../../src/manifests/source.ts";
import { workspace } from "../cli/workspace.ts";
import { output, run } from "../support/index.ts";
import { AGE, ageKey, sops } from "./objects.ts";

const settings = (numRuns) => ({
  seed: Number(process.env.FUZZ_SEED ?? 21),
  numRuns: Number(process.env.FUZZ_RUNS ?? numRuns),
  endOnFailure: true,
});
afterEach(() => vi.unstubAllEnvs());

/** As they are typed in YAML. */
const ODD = [
  ..."0 -7 +7 010 08 0x1F 0o17 0b11 1_000 9007199254740993 9223372036854775807 -9223372036854775808".split(" "),
  ..."1.0 1.50 -.5 1e3 1e21 1.5e-7 123456789.125 99999999999999999999 .inf -.inf .nan".split(" "),
  ..."true False yes no on y null ~ 1:20 1.2.3 0x 1e _1 2024-13-45 2024-02-30 2024-01-02T03:04:05".split(" "),
  ...["2024-01-02", "2024-1-2 3:4:5", "2024-01-02T03:04:05.120+02:00", "2024-01-02t03:04:05Z"],
  ...['""', '"5432"', "'true'", '"2024-01-02"', "!!str 12", "!!binary /wD+", "{}", "[]", "[1, a, {b: 2.0}]", "a#b"],
];
const KEYS = [
  "a",
  "b",
  "data",
  "metadata",
  "10",
  "2",
  "__proto__",
  "x_unencrypted",
  "é ü",
  "a:b",
  "sops_",
  "myTemplates",
];
const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 8 }),
  fc.constantFrom("a\nb\n", "a\n\n", " a ", "a: #b", "\t"),
);
const comment = fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.constantFrom(" note", "é: x", " secret"));

const { mapping } = fc.letrec((tie) => ({
  scalar: fc.oneof(
    fc.constantFrom(...ODD),
    text.map((each) => JSON.stringify(each)),
  ),
  value: fc.oneof({ maxDepth: 3 }, tie("scalar"), tie("scalar"), tie("mapping"), tie("list")),
  entry: fc.record({ key: fc.constantFrom(...KEYS), value: tie("value"), above: comment, beside: comment }),
  list: fc.array(tie("entry"), { minLength: 1, maxLength: 3 }).map((items) => ({ items })),
  mapping: fc
    .uniqueArray(tie("entry"), { minLength: 1, maxLength: 5, selector: ({ key }) => key })
    .map((entries) => ({ entries })),
}));

function toYaml({ entries, items }, indent = "") {
  const lines = (entries ?? items).map(({ key, value, above, beside }) => {
    const head = `${above ? `${indent}#${above}\n` : ""}${indent}${entries ? `${JSON.stringify(key)}:` : "-"}`;
    return typeof value === "string"
      ? `${head} ${value}${beside ? ` #${beside}` : ""}\n`
      : `${head}\n${toYaml(value, `${indent}  `)}`;
  });
  return lines.join("");
}

const MERGE = '"base": &base {p: 1, q: x}\n"merged":\n  <<: *base\n  r: *base\n';
const yamlFile = fc
  .tuple(fc.array(mapping, { minLength: 1, maxLength: 3 }), fc.boolean())
  .map(([documents, merges]) => ({
    name: "f.yaml",
    plain: documents.map((each) => toYaml(each)).join("---\n") + (merges ? MERGE : ""),
  }));
const jsonFile = fc
  .dictionary(fc.constantFrom(...KEYS), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 })
  .map((value) => ({ name: "f.json", plain: JSON.stringify(value) }));
const rule = fc.record({
  rule: fc.constantFrom(
    {},
    { encrypted_suffix: "Templates" },
    { unencrypted_suffix: "a" },
    { encrypted_regex: "data|^[ab]$" },
    { unencrypted_regex: "(?i)^(A|\\d+)$" },
    { encrypted_comment_regex: " secret" },
    { unencrypted_comment_regex: " secret" },
  ),
  macOnly: fc.boolean(),
});

async function open(name, bytes, identity = AGE.identity) {
  vi.stubEnv("SOPS_AGE_KEY", identity);
  const file = SopsFile.from(new Source(name, Buffer.from(bytes)));
  const { key } = await openDataKey(file.metadata, await ownKeys({ onlyListed: true }));
  return { file, key, trees: [...file.open(key).values()] };
}

async function encrypted(name, plain, creationRule) {
  const { cwd } = workspace({ [name]: plain, ".sops.yaml": JSON.stringify({ creation_rules: [creationRule] }) });
  return output(sops(["encrypt", name], { cwd }));
}

const decrypted = (name, input) => sops(["decrypt", "--filename-override", name], { input });
const read = (text) =>
  parseAllDocuments(text.replaceAll("!!merge <<", "'<<'").replace(/\{\n( +#.*\n)+\}/g, "{}"), {
    intAsBigInt: true,
  }).map((each) => each.toJS({ mapAsMap: true }));
const at = (root, path) => path.reduce((node, step) => (node instanceof Map ? node.get(step) : node?.[step]), root);

/** A comment in a list is an item of the encrypted file, and none of the decrypted one. */
const plainPath = (tree, path) =>
  path.map((step, depth) =>
    typeof step === "number"
      ? childOf(tree, path.slice(0, depth))
          .slice(0, step)
          .filter((item) => item?.type !== "comment").length
      : step,
  );

test("we open what sops makes, and sops opens what we edit", { timeout: 600_000 }, async () => {
  const edit = fc.record({ pick: fc.nat(), action: fc.constantFrom("change", "add", "remove"), value: text });
  const seen = { opened: 0, change: 0, add: 0, remove: 0 };
  const property = fc.asyncProperty(
    fc.oneof(yamlFile, yamlFile, yamlFile, jsonFile),
    rule,
    edit,
    async ({ name, plain }, { rule, macOnly }, { pick, action, value }) => {
      const before = await encrypted(name, plain, { age: AGE.recipient, mac_only_encrypted: macOnly, ...rule });
      const theirs = await decrypted(name, before);
      // sops cannot open some of its own files, such as one whose comments it has moved under a comment rule.
      fc.pre(theirs.code === 0);
      // This verifies sops' MAC, which covers the bytes of every value.
      const { file, key, trees } = await open(name, before);
      const expected = read(theirs.stdout);
      const placeOf = ({ document, path }) => [
        file.documents.indexOf(document),
        ...plainPath(trees[file.documents.indexOf(document)], path),
      ];
      for (const [leaf, { type, bytes }] of file.decryptLeaves(key))
        if (type === "str" && typeof at(expected, placeOf(leaf)) === "string")
          expect(bytes.toString()).toBe(at(expected, placeOf(leaf)));
      seen.opened++;

      const editable = file.leaves.filter(({ encrypted, path }) => encrypted && typeof path.at(-1) === "string");
      const leaf = editable[pick % editable.length];
      if (!leaf) return;
      const path = action === "add" ? [...leaf.path.slice(0, -1), `new ${leaf.path.at(-1)}`] : leaf.path;
      let after;
      try {
        after = editValues(file, key, leaf.document, [
          { path, value: action === "remove" ? null : Buffer.from(value) },
        ]);
      } catch (error) {
        const isAlone = leaf.document.keys(path.slice(0, -1)).length === 1 && typeof path.at(-2) === "number";
        const mayRefuse =
          action === "add"
            ? /leaves .* unencrypted/
            : action === "remove" && (isAlone || file.metadata.rule.readsComments) && /Use sops/;
        if (mayRefuse && mayRefuse.test(error.message)) return;
        throw error;
      }
      const place = placeOf({ document: leaf.document, path });
      const parent = at(expected, place.slice(0, -1));
      if (action === "remove") parent.delete(place.at(-1));
      else parent.set(place.at(-1), value);
      expect(read(await output(decrypted(name, after)))).toEqual(expected);
      if (action === "change") {
        const lines = before.split("\n");
        const changed = after
          .toString()
          .split("\n")
          .filter((line, index) => line !== lines[index]);
        expect(changed.filter((line) => !/^\s+"?(mac|lastmodified)"?: /.test(line)).length).toBeLessThanOrEqual(1);
      }
      seen[action]++;
    },
  );
  await fc.assert(property, settings(80));
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(5);
});

test("every odd value has the MAC that sops gives it, whether it is encrypted or not, and however it is typed", async () => {
  const lines = ODD.map((value) => `  - ${value}\n`).join("");
  const before = await encrypted("f.yaml", `a:\n${lines}b_unencrypted:\n${lines}`, { age: AGE.recipient });
  await open("f.yaml", before);
  // sops wrote the plain values in its own way. With the original spelling back, both must still accept the MAC.
  const retyped = before.replace(/^b_unencrypted:\n[^]*?(?=^sops:)/m, () => `b_unencrypted:\n${lines}`);
  expect(retyped).not.toBe(before);
  await output(decrypted("f.yaml", retyped));
  await open("f.yaml", retyped);
  await expect(open("f.yaml", retyped.replace("- 010\n", "- 10\n"))).rejects.toThrow(/MAC does not match/);
});

test("an empty mapping with a comment, which sops writes as invalid YAML, is read and edited", async () => {
  const before = await encrypted("f.yaml", "a:\n  b: {} # note\nc: {} # note\n", { age: AGE.recipient });
  expect(before).toMatch(/^\}$/m);
  const { file, key } = await open("f.yaml", before);
  for (const [path, expected] of [
    [["a", "b", "x"], "a: {b: {x: v}}\nc: {}"],
    [["a", "x"], "a: {b: {}, x: v}\nc: {}"],
  ]) {
    const after = editValues(file, key, file.first, [{ path, value: Buffer.from("v") }]);
    expect(read(await output(decrypted("f.yaml", after)))).toEqual(read(expected));
  }
});

test("enough key groups open a file, in any combination, and too few say so", async () => {
  const keys = await Promise.all([ageKey(), ageKey("-pq"), ageKey(), ageKey()]);
  const key_groups = keys.map(({ recipient }) => ({ age: [recipient] }));
  const property = fc.asyncProperty(
    fc.integer({ min: 2, max: 4 }),
    fc.subarray(keys, { minLength: 1 }),
    async (shamir_threshold, held) => {
      const opening = open(
        "f.yaml",
        await encrypted("f.yaml", "a: b\n", { key_groups, shamir_threshold }),
        held.map(({ identity }) => identity).join(""),
      );
      if (held.length >= shamir_threshold) expect(childOf((await opening).trees[0], ["a"]).bytes.toString()).toBe("b");
      else await expect(opening).rejects.toThrow(`${held.length} of the ${shamir_threshold} key groups needed opened`);
    },
  );
  await fc.assert(property, settings(12));
});

test.for([["X25519"], ["post-quantum", "-pq"]])(
  "age-keygen's %s key has the same recipient here, and opens only what age encrypted for it",
  async ([, ...args]) => {
    const [key, other] = await Promise.all([ageKey(...args), ageKey(...args)]);
    vi.stubEnv("SOPS_AGE_KEY", key.identity);
    const [identity] = (await loadIdentities()).identities;
    expect(identity.recipient).toBe(key.recipient);
    const input = randomBytes(32);
    const wrapped = ({ recipient }) => output(run("age", ["-a", "-r", recipient], { input }));
    expect(await identity.open(await wrapped(key))).toEqual(input);
    expect(await identity.open(await wrapped(other))).toBeUndefined();
    const bytes = armor.decode(await wrapped(key));
    const damaged = fc.asyncProperty(fc.nat(bytes.length - 1), async (index) => {
      expect(await identity.open(armor.encode(bytes.with(index, bytes[index] ^ 1)))).toBeUndefined();
    });
    await fc.assert(damaged, settings(25));
  },
);
