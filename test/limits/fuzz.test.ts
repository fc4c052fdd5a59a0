// Damaged and inflated input for the parsers that we wrote. `npm run soak` runs more of it, under other seeds.
import fc from "fast-check";
import forge from "node-forge";
import { afterAll, expect, test } from "vitest";
import { Budget } from "../../src/budget/budget.ts";
import { pace, withBudget } from "../../src/budget/current.ts";
import { stopwatch } from "../../src/budget/stopwatch.ts";
import { keysAndValues } from "../../src/features/external/values/pairs.ts";
import { selectProperty } from "../../src/features/external/values/property.ts";
import { parseJson } from "../../src/formats/json.ts";
import { InputError } from "../../src/manifests/error.ts";
import { parseDocuments } from "../../src/manifests/parse.ts";
import { Source } from "../../src/manifests/source.ts";
import { Problem } from "../../src/problem.ts";
import { render, TemplateError } from "../../src/template/render.ts";
import { DATA, generate } from "../template/generator.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = Number(process.env.FUZZ_RUNS ?? 150);
const LIMITS = { bytes: 32 << 20, cpuMs: 5000, cryptoMs: 1000, timeoutMs: 3000 };
/** Far above any limit. It catches work that no limit covers, and is not a measure of speed. */
const RUNAWAY_CPU_MS = 15_000;
const options = { timeout: 60_000 + RUNS * 2000 };

/** A sample with parts of it cut, swapped for special text, or repeated up to 100,000 times. */
function damaged(samples, specials, longest = 300_000) {
  const place = fc.nat(10_000);
  const change = fc.record({
    at: place,
    length: fc.nat(12),
    text: fc.option(fc.constantFrom(...specials), { freq: 2 }),
    times: fc.constantFrom(0, 1, 1, 2, 30, 1000, 100_000),
  });
  const apply = (sample, { at, length, text, times }) => {
    const start = at % (sample.length + 1);
    const part = text ?? sample.slice(start, start + length);
    return sample.slice(0, start) + part.repeat(times).slice(0, longest) + sample.slice(start + length);
  };
  const changes = fc.array(change, { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), changes).map(([sample, all]) => all.reduce(apply, sample));
}

/** Each input gives a result or one of the parser's own errors, and takes no more than a reconcile may. */
async function fuzz(inputs, parse, numRuns = RUNS) {
  const outcomes = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    const [budget, cpuMs] = [new Budget("fuzz", LIMITS), stopwatch()];
    try {
      await withBudget(budget, async () => (await pace(), parse(input)));
      outcomes.add("result");
    } catch (error) {
      if (![Problem, TemplateError, InputError].some((kind) => error instanceof kind)) throw error;
      expect(error.message).not.toContain("it could not be rendered");
      outcomes.add("error");
    } finally {
      budget.end();
    }
    expect(cpuMs()).toBeLessThan(RUNAWAY_CPU_MS);
  });
  await fc.assert(property, { seed: SEED, numRuns, endOnFailure: true });
  expect(outcomes).toEqual(new Set(["result", "error"]));
}

const before = process.memoryUsage.rss();
afterAll(() => expect(process.resourceUsage().maxRSS * 1024 - before, "peak memory").toBeLessThan(640 << 20));

const external = { name: "fuzz", dialect: "external" };
const YAML = [
  'apiVersion: v1\nkind: Secret\nmetadata: &m {name: a, labels: {b: "c"}}\ncopy:\n  <<: *m\nlist:\n- [1, 2]\n- |\n  text\n---\na: b\n',
  '{"kind":"List","items":[{"a":[1,2.5e3,null,true],"b":"\\u00e9\\n"},{}]}',
  "user: 'admin'\npassword: \"007\"\n",
];
const YAML_SPECIALS = [
  "[",
  "{",
  "[],",
  "- ",
  "? ",
  "a: ",
  "*m,",
  "&m ",
  '"',
  "\n",
  " ",
  "#",
  "0,",
  '{"a":',
  "---\n",
  "\\",
];

test("templates", options, () => {
  const specials = [
    "{{",
    "}}",
    "(",
    "|print",
    '"',
    "`",
    "{{if 1}}",
    "{{range 9999}}",
    "{{end}}",
    ".a",
    "9",
    " 1",
    "/*",
    "%",
    "$",
  ];
  return fuzz(damaged(generate(SEED, 100), specials), (source) => render(source, DATA, external));
});

test("a template's output as keys and values", options, () =>
  fuzz(damaged(YAML, YAML_SPECIALS), (text) => keysAndValues(Buffer.from(text))),
);

test("property paths", options, () => {
  const documents = damaged(
    ['{"a":{"b":[{"n":"x","id":1},{"n":"y"}]},"s":"{\\"k\\":1}"}'],
    ["a", '{"n":"x"},', '"a":1,'],
  ).map(
    (text) => parseJson(text) ?? parseJson(`{"a":${"[".repeat(2000)}${"]".repeat(2000)},"s":"${"a".repeat(200_000)}"}`),
  );
  const samples = ['a.b.#(n=="x").id', "a.b.#.n|@tostr", "s.@fromstr.k", "*.b|0|@keys", '@values.#(%"*a*b")#'];
  const paths = damaged(samples, ["#.", "#(", "*.", "*a", "@tostr.", "@values.", "|", "\\", ")", '"'], 900);
  return fuzz(fc.tuple(documents, paths), ([json, path]) => selectProperty(json, path));
});

test("PKCS#12 archives", options, () => {
  const { asn1, pkcs12, pki } = forge;
  const { privateKey: key, publicKey } = pki.rsa.generateKeyPair(512);
  const certificate = Object.assign(pki.createCertificate(), { publicKey });
  certificate.sign(key);
  const options = { algorithm: "3des", count: 1 };
  const samples = [true, false].map((useMac) =>
    asn1.toDer(pkcs12.toPkcs12Asn1(key, certificate, "", { ...options, useMac })).getBytes(),
  );
  const archives = damaged(samples, [
    "\x30\x80",
    "\x24\x80",
    "\x04\x84\x7f\xff\xff\xff",
    "\x02\x04\x7f\xff\xff\xff",
    "\0",
  ]);
  const read = (archive) =>
    render("{{ pkcs12key .archive }}", new Map([["archive", Buffer.from(archive, "latin1")]]), external);
  return fuzz(fc.oneof({ arbitrary: archives, weight: 20 }, fc.constantFrom(...samples)), read);
});

test("manifests", options, () =>
  fuzz(damaged(YAML, YAML_SPECIALS, 100_000), (text) => parseDocuments(new Source("fuzz", Buffer.from(text)))),
);

test("JSON is read just as the YAML parser reads it", () => {
  const read = (text) => parseDocuments(new Source("fuzz", Buffer.from(text)));
  const property = fc.property(
    fc.jsonValue({ stringUnit: "grapheme" }),
    fc.constantFrom(0, 2, "\t"),
    (value, indent) => {
      const json = JSON.stringify({ value }, null, indent);
      // A comment makes it YAML, and moves no offset.
      expect(read(json)).toEqual(read(`${json} # comment`));
    },
  );
  fc.assert(property, { seed: SEED, numRuns: RUNS * 2 });
});

test("a large JSON List is read, and a YAML document too large for the parser is refused", () => {
  const read = (text) => parseDocuments(new Source("large", Buffer.from(text)));
  const item = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", labels: { b: "c" } }, data: { d: "e" } };
  const [list] = read(JSON.stringify({ kind: "List", items: Array(40_000).fill(item) }, null, 2));
  expect(list.entries.get("items").value.items).toHaveLength(40_000);
  expect(() => read(`a: [${"0,".repeat(500_000)}]`)).toThrow(/too large to read. Split it/);
  expect(() => read(`{"a":[${"0,".repeat(2_000_000)}0]}`)).toThrow(/more than a million/);
  expect(read(`---\na: [${"0,".repeat(1000)}]\n`.repeat(210))).toHaveLength(210);
});
