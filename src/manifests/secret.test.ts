import fc from "fast-check";
import { expect, test } from "vitest";
import { parseManifests } from "./manifest.ts";
import { printDocuments } from "./print.ts";
import { leakedKey, readSecret } from "./secret.ts";
import { Source } from "./source.ts";

const HEAD = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const parse = (content) => parseManifests(new Source("f.yaml", Buffer.from(content)));
const read = (content) => parse(content).map((manifest) => readSecret(manifest));
const valueOf = (yaml) => read(`${HEAD}stringData:\n  k: ${yaml}`)[0].data.get("k").toString();

test.each(["012345", "1.10", "yes", "12e3", "0x1F", "1_000", "2024-01-02", "12:30", "9007199254740993", ".inf"])(
  "unquoted %s keeps its text",
  (text) => expect(valueOf(`${text}\n`)).toBe(text),
);

test("a block has Unix line ends in a CRLF file, and gains none where the file ends without one", () => {
  expect(valueOf("|\r\n    a\r\n    b\r\n")).toBe("a\nb\n");
  expect(valueOf("|\n    a")).toBe("a");
});

test("stringData beats data, aliases and merges resolve, and any legal key is kept", () => {
  const [{ data }] = read(`${HEAD}data: &d\n  a: eA==\nstringData:\n  <<: *d\n  a: &v z\n  __proto__: *v\n  on: w\n`);
  expect([...data].map(([key, value]) => `${key}=${value}`)).toEqual(["a=z", "__proto__=z", "on=w"]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

test.each([
  [`${HEAD}stringData:\n  k: MARKER\n  k: b\n`, /:7: this key is a duplicate of the one on line 6/],
  [`${HEAD}stringData:\n  k: !MARKER\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: *MARKER\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: &MARKER\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: #MARKER\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: @MARKER\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: {MARKER}\n`, /:6: .*quote it/],
  [`${HEAD}stringData:\n  k: "\\qMARKER"\n`, /:6: .*single quotes/],
  [`${HEAD}stringData:\n\tk: MARKER\n`, /:6: .*tab/],
  [`${HEAD}stringData:\n  k=MARKER: x\n`, /:6: a key may hold only/],
  ["```yaml\n" + HEAD + "```\n", /:1: .*code fence/],
  [`// MARKER\n{\n  "kind": "Secret"\n}\n`, /:1: .*comments that start with \//],
  [HEAD.replace(": ", ":\u00a0"), /:1: .*no-break space/],
  [`${HEAD}stringdata:\n  k: MARKER\n`, /:5: .*Did you mean stringData/],
  [`${HEAD}data:\n  k: MARKER!\n`, /:6: data.k is not base64/],
  [`${HEAD}---\n${HEAD}data: [MARKER\n`, /:10: not valid YAML/],
  [`${HEAD}${HEAD}`, /:5: .*Put a line of --- between/],
  ['{"kind": "Secret"}\n{"kind": "Secret",\n"stringData": {"k": "MARKER', /:3: the JSON that starts on line 2 is cut/],
  ['{"kind": "Secret", "data": {"a": "", "a": ""}}', /:1: this key is a duplicate/],
  ["kind: ConfigMap\n", /:1: this is a ConfigMap, not a Secret/],
  ["MARKER\n", /:1: this is not a Kubernetes object/],
  [Buffer.from(`${HEAD}stringData:\n  k: MARKER\xe9\n`, "latin1"), /:6: this line is not UTF-8/],
  [Buffer.from(`\ufeff${HEAD}`, "utf16le").subarray(0, -1), /UTF-16 that is cut short/],
  [`a0: &a0 x\n${bomb}\n`, /aliases expand past the limit/],
  [`a: &a ${"x".repeat(2 ** 20)}\nb: [${Array(20).fill("*a")}]`, /aliases expand past the limit/],
  [`a: ${"[".repeat(300)}${"]".repeat(300)}`, /nested more than 200/],
  [`${HEAD}stringData:\n  k: ${"x".repeat(2 ** 20 + 1)}\n`, /limit of 1 MiB/],
  [
    `${HEAD}  annotations:\n    a: is MARKER-1\nstringData:\n  k: MARKER-1\n`,
    /:6: the annotation a holds the value of k/,
  ],
])("bad input %# is refused with its line and cause, and no value", (content, message) => {
  expect(() => read(content)).toThrow(message);
  expect(() => read(content)).not.toThrow(/MARKER/);
});

test("Lists, typed Lists, JSON one after another and empty documents all give their objects", () => {
  const [a, b] = ["a", "b"].map((name) => ({ apiVersion: "v1", kind: "Secret", metadata: { name } }));
  const json = JSON.stringify;
  for (const text of [
    json(a) + json(b),
    `${json(a, null, "\t")}\r\n\ufeff${json(b)}`,
    `---\n# nothing\n---\n${json(a)}\n---\n---\n${json(b)}\n...\n`,
    json({ kind: "List", items: [a, b] }),
    json({ kind: "SecretList", items: [a, b].map(({ metadata }) => ({ metadata })) }),
  ]) {
    expect(read(text).map(({ name }) => name)).toEqual(["a", "b"]);
  }
});

test("a value is found at any offset inside base64, and inside base64 of its base64", () => {
  const bytes = (minLength) => fc.uint8Array({ minLength, maxLength: 40 }).map((array) => Buffer.from(array));
  fc.assert(
    fc.property(bytes(0), bytes(8), bytes(0), (before, value, after) => {
      for (const inner of [value, Buffer.from(value.toString("base64"))]) {
        expect(leakedKey(Buffer.concat([before, inner, after]).toString("base64"), new Map([["k", value]]))).toBe("k");
      }
    }),
    { seed: 7 },
  );
});

test("whatever is printed is read back unchanged", () => {
  const unit = fc.constantFrom(..."01789_.e+-xoyn:# \t\n\r'\"\\~é\u0085\u2028");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 6 }), fc.constantFrom("yaml", "json"), (text, format) => {
      expect(parse(printDocuments([{ kind: "K", text }], format))[0].value.text).toBe(text);
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test("damaged text is either read or refused with a line, and never crashes the reader", () => {
  const whole = `${HEAD}stringData: &s\n  a: "x"\n  b: |\n    y\ndata: {c: eA==}\n`;
  fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(5), fc.string({ maxLength: 4 }), (at, cut, noise) => {
      try {
        read(whole.slice(0, at) + noise + whole.slice(at + cut));
      } catch (error) {
        expect(error.message).toMatch(/^f\.yaml:\d+: /);
      }
    }),
    { seed: 7, numRuns: 2000 },
  );
});
