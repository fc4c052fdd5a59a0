import { readFile } from "node:fs/promises";
import { compareSync } from "bcryptjs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dialects } from "./functions/dialects.ts";
import { checkTemplate, keysRead, render, TemplateError } from "./render.ts";

const SECRET = "hunter2-do-not-tell";
const data = new Map(
  Object.entries({ password: SECRET, "db-pass": "a", "tls.crt": "b" }).map(([k, v]) => [k, Buffer.from(v)]),
);
const run = (source, options = {}) => render(source, data, { name: "entry", dialect: "external", ...options });
const text = async (source, options?) => (await run(source, options)).output.toString();
const failure = (source, options?) =>
  run(source, options).then(
    () => "",
    (error) => error.message,
  );

describe("an absent key", () => {
  test("prints <no value> for a SealedSecret, and is reported", async () => {
    const { output, missingKeys } = await run('{{ .a }}{{ $.b }}{{ index . "c" }}{{ (dict).d }}', {
      dialect: "sealed",
    });
    expect([output.toString(), missingKeys]).toEqual(["<no value>".repeat(3), ["a", "b"]]);
  });

  test("fails an ExternalSecret, even before default", async () => {
    expect(await failure('x\né {{ .a | default "d" }}')).toBe(
      'template entry, line 2, column 6: map has no entry for key "a"; if it is optional, write (index . "a")',
    );
    expect(await text('{{ index . "a" | default "d" }}')).toBe("d");
  });

  test.for(["{{ .db-pass }}", "{{ .tls.crt }}", "{{ .1st }}"])("%s suggests index", async (source) => {
    expect(await failure(source)).toContain("write (index . ");
  });
});

describe("errors", () => {
  test("name the entry, line, column and function", async () => {
    expect(await failure("\n  {{ upper .password | repeat -1 }}")).toBe(
      "template entry, line 2, column 24: repeat: the count is negative",
    );
  });

  test("never hold a value, whichever function gets it", async () => {
    const stand = {
      int: "1",
      uint32: "1",
      float64: "1.5",
      bool: "true",
      "time.Time": "now",
      dict: "(dict .password .password)",
    };
    for (const [name, { parameters, rest }] of dialects.external) {
      const args = [...parameters, ...(rest ? [rest] : [])].map(
        ({ name: type }) => stand[type] ?? '(print "(%" .password)',
      );
      for (const call of [args.join(" "), args.map(() => ".password").join(" ")]) {
        expect(await failure(`{{ ${name} ${call} }}`)).not.toContain("hunter2");
      }
    }
    expect(await failure("{{ fail .password }}")).toContain("fail: the template stopped here on purpose");
    expect(await failure(`{{ "${SECRET}" "${SECRET}\\q" }}`)).toMatch(/column 26: malformed escape[^-]*$/);
  });

  test.for([
    ["env", "may not read the operator's environment"],
    ["getHostByName", "may not read the operator's environment"],
    ["genSignedCertWithKey", "not made in templates"],
    ["toYaml", "only External Secrets' templates have it"],
  ])("%s is refused by name", ([name, why]) => {
    expect(() => checkTemplate(`{{ ${name} }}`, { name: "e", dialect: "sealed" })).toThrow(
      new RegExp(`"${name}".*${why}`),
    );
  });
});

test.for(
  [
    ["{{ range 1000000000 }}{{ end }}", "steps|running time"],
    ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "nesting"],
    [
      '{{ define "a" }}{{ if . }}{{ template "a" sub . 1 }}{{ template "a" sub . 1 }}{{ end }}{{ end }}{{ template "a" 99 }}',
      "steps|running time",
    ],
    ['{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', "text|steps"],
    ["{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}", "steps"],
    ['{{ $d := dict }}{{ set $d "self" $d }}', "nesting"],
    ['{{ range 9999 }}{{ repeat 9999 "a" }}{{ end }}', "text"],
    ['{{ repeat 9999999999 "a" }}', "text"],
    ['{{ repeat 99999 "a" | replace "a" (repeat 99999 "b") }}', "text"],
    ['{{ printf "%999999d" (until 9999) }}', "text"],
    ["{{ until 9999999999 }}", "items"],
    ["{{ until 99999 | uniq }}", "steps"],
    ['{{ regexFindAll "a*b|a" (repeat 90000 "a") -1 }}', "running time"],
    ['{{ regexMatch "(a{1,900}){1}b" (repeat 999999 "a") }}', "pattern"],
    [
      `{{ fromYaml "a0: &a0 [x]${Array.from({ length: 30 }, (_, i) => `\\na${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join("")}" }}`,
      "items",
    ],
    ['{{ range 99 }}{{ htpasswd ":" "" }}{{ end }}', "slow functions"],
    [`{{ ${"(".repeat(9999)} }}`, "nesting"],
    ["{{ if 1 }}".repeat(9999), "nesting"],
    ["x".repeat(2 << 20), "source"],
  ].map(([source, limit]) => ({ source, limit, start: source.slice(0, 50) })),
)("a runaway ends at its limit: $start", async ({ source, limit }) => {
  expect(await failure(source)).toMatch(new RegExp(`went over the limit.*(${limit})`));
});

test("the limits leave room for a full Secret and a long loop", async () => {
  const big = new Map([["file", Buffer.alloc(1 << 20, "line\n")]]);
  const { output } = await render("{{ .file | b64enc | b64dec | indent 0 }}", big, { name: "e", dialect: "sealed" });
  expect(output.equals(big.get("file"))).toBe(true);
  expect(await text("{{ $d := dict }}{{ range 5000 }}{{ $_ := set $d (print .) . }}{{ end }}{{ len $d }}")).toBe(
    "5000",
  );
});

test("a slow or runaway template lets a later one finish first", async () => {
  const order = [];
  const slow = ["{{ bcrypt .password }}", "{{ range 1000000000 }}{{ end }}"].map((s) =>
    failure(s).then(() => order.push("slow")),
  );
  await new Promise(setImmediate);
  await text("{{ .password }}").then(() => order.push("quick"));
  await Promise.all(slow);
  expect(order).toEqual(["quick", "slow", "slow"]);
});

test("JavaScript's prototypes are out of reach", async () => {
  for (const source of [
    "constructor",
    "toLocaleString",
    "__proto__",
    ".password.length",
    "(list).items",
    "now.moment",
    "now.constructor",
    ".__proto__",
  ]) {
    expect(await failure(`{{ ${source} }}`), source).toMatch(/not defined|cannot read|no entry/);
  }
  expect(
    await text('{{ merge (dict) (fromJson `{"__proto__":{"polluted":1}}`) (fromYaml "constructor: 1") | toJson }}'),
  ).toBe('{"__proto__":{"polluted":1},"constructor":1}');
  expect({}).not.toHaveProperty("polluted");
});

test("random text is rendered or refused, and never crashes the parser", async () => {
  const pieces = `{{ }} {{- -}} /* */ ( ) | , := = $ $a . .a 1 - 0x e i " \` ' \\ if else end range with define block template break nil len é`;
  const soup = fc
    .array(fc.constantFrom(...pieces.split(" "), " ", " ", "\n"), { maxLength: 14 })
    .map((parts) => `{{${parts.join("")}}}`);
  const bytes = fc.uint8Array().map((noise) => Buffer.concat([Buffer.from("{{"), noise]));
  await fc.assert(
    fc.asyncProperty(fc.oneof(soup, soup, bytes), (source) =>
      run(source).then(
        () => true,
        (error) => error instanceof TemplateError && / line \d+, column \d+: /.test(error.message),
      ),
    ),
    { seed: 4, numRuns: 10_000 },
  );
});

test("define works before or after its use, and once for a name", async () => {
  expect(await text('{{ template "a" 1 }}{{ define "a" }} {{ end }}{{ define "a" }}<{{ . }}>{{ end }}')).toBe("<1>");
  expect(await failure('{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}')).toContain("already defined");
});

test.for([
  ["[[", "]]"],
  ["«", "»"],
])("delimiters can be %s and %s", async ([left, right]) => {
  expect(await text(`{{ a }} ${left}- .password${right}`, { delimiters: { left, right } })).toBe(`{{ a }}${SECRET}`);
});

test("hexdec decodes, or gives Go's complaint", async () => {
  expect(await text('{{ hexdec "6869" }}|{{ hexdec "6" }}|{{ hexdec "6z" }}')).toBe(
    "hi|encoding/hex: odd length hex string|encoding/hex: invalid byte: U+007A 'z'",
  );
});

test("htpasswd gives a hash that verifies", async () => {
  const [user, hash] = (await text('{{ htpasswd "me" "pässword" }}')).split(":");
  expect([user, hash.slice(0, 7), compareSync("pässword", hash)]).toEqual(["me", "$2a$10$", true]);
});

test("random functions draw from their whole alphabet and no other", async () => {
  const alphabet = async (name) => [...new Set(await text(`{{ ${name} 9000 }}`))].sort().join("");
  expect(await alphabet("randNumeric")).toBe("0123456789");
  expect(await alphabet("randAlpha")).toMatch(/^[A-Z]{26}[a-z]{26}$/);
  expect(await alphabet("randAlphaNum")).toMatch(/^\d{10}[A-Za-z]{52}$/);
  expect(await alphabet("randAscii")).toMatch(/^[ -~]{95}$/);
});

test("the manual lists every function", async () => {
  const manual = await readFile(new URL("../../docs/templates.md", import.meta.url), "utf8");
  expect([...dialects.external.keys()].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ['{{ .a }}{{ if .b }}{{ $.c | upper }}{{ else }}{{ (index . "d-é") }}{{ end }}', ["a", "b", "c", "d-é"]],
  ["text {{ now }}", []],
  ["{{ range . }}x{{ end }}", "all"],
  ["{{ index . .name }}", "all"],
  ['{{ define "u" }}{{ .a }}{{ end }}{{ template "u" $ }}', "all"],
])("%s may read %j", (source, keys) => expect(keysRead(source, { name: "t", dialect: "external" })).toEqual(keys));

test("htpasswd takes an algorithm, as External Secrets Operator's does", async () => {
  expect(await text('{{ htpasswd "u" "pässword" "sha" }}')).toBe("u:{SHA}I7dElEdfX4dJgLdnbVEeI9iG2mQ=");
  for (const rest of ["", '"bcrypt"', '"other"'])
    expect(await text(`{{ htpasswd "u" "p" ${rest} }}`)).toMatch(/^u:\$2a\$10\$/);
  expect(await failure('{{ htpasswd "u" "p" "sha" "more" }}')).toMatch(/takes 2 or 3 arguments/);
});
