import fc from "fast-check";
import { expect, test } from "vitest";
import { canonical, fitsFloats, elements, members, parseJson, textOf } from "./json.ts";

const seeded = { seed: 5, numRuns: 300 };
const printed = fc
  .tuple(fc.jsonValue({ stringUnit: "binary" }), fc.constantFrom(0, 2))
  .map(([value, indent]) => JSON.stringify(value, null, indent));

function rebuilt(json) {
  const fields = members(json);
  if (fields) return Object.fromEntries([...fields].map(([name, value]) => [name, rebuilt(value)]));
  return elements(json)?.map(rebuilt) ?? JSON.parse(json);
}

test("any document is taken apart as JSON.parse reads it", () => {
  fc.assert(
    fc.property(printed, (text) => void expect(rebuilt(parseJson(text))).toEqual(JSON.parse(text))),
    seeded,
  );
});

test("the canonical form keeps the meaning, and is its own canonical form", () => {
  const holds = (text) => {
    const once = canonical(parseJson(text), true);
    expect([JSON.parse(once), canonical(once, true)]).toEqual([JSON.parse(text), once]);
  };
  fc.assert(fc.property(printed, holds), seeded);
  expect(canonical(parseJson('{ "b": "<", "a": [12345678901234567890], "__proto__": 1 }'), true)).toBe(
    '{"__proto__":1,"a":[12345678901234567890],"b":"\\u003c"}',
  );
});

test.for([
  ["12345678901234567890", "12345678901234567890"],
  ["1.50", "1.5"],
  ["1e+21", "1000000000000000000000"],
  ["-1.25e22", "-12500000000000000000000"],
  ["1.5e-7", "0.00000015"],
  ["null", ""],
  ['"\\u00e9"', "é"],
])("%s is stored as %s", ([json, text]) => expect(textOf(parseJson(json))).toBe(text));

test("what is not JSON, or not UTF-8, is nothing", () => {
  expect([parseJson("{"), parseJson(Buffer.of(0x22, 0xff, 0x22))]).toEqual([undefined, undefined]);
});

test.for([
  ['{"a":[1.50,-0.001,1e3,1E+21,0,100,9007199254740992]}', true],
  ['{"9007199254740993":"\\"9007199254740993"}', true],
  ['{"a":{"b":[-9007199254740993]}}', false],
  ["0.12345678901234567891", false],
  ["1e400", false],
  ["1e-400", false],
])("%s fits floats: %s", ([json, fits]) => expect(fitsFloats(json)).toBe(fits));
