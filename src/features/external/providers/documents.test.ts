import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, parseNearlyJson } from "../../../formats/json.ts";
import { documentOf } from "./documents.ts";

// Each result is what GJSON 1.18 gave.
test.for([
  ['{"a":"1",}', "a", "1"],
  ['{"pem":"a\nb","b":2}', "pem", "a\nb"],
  ['\ufeff{"a":"1"}', "a", "1"],
  ['{"l":[1,2,],"b":",}"}', "b", ",}"],
  ['{"a":"1","a":"2"}', "a", "1"],
  ['{"a":{"x":1},"a":{"b":2}}', "a.b", "2"],
  ['{"a":"1"} # note', "a", "1"],
])("%j has the property %s", ([text, property, value]) =>
  expect(documentOf(Buffer.from(text)).property(property).toString()).toBe(value),
);

test("a document that is cut off is a fault, and not the absence of a property", () =>
  expect(() => documentOf(Buffer.from('{"a":"1","b":"2')).property("b")).toThrow(/not JSON/));

test("trailing commas change no value, and any text gives JSON or nothing", () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 }), (value) => {
      const text = JSON.stringify(value, undefined, 1);
      const read = parseNearlyJson(Buffer.from(text.replace(/\n *[\]}]/g, ",$&")));
      expect(JSON.parse(read)).toEqual(JSON.parse(text));
    }),
    { seed: 16 },
  );
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n a1') }), (text) => {
      const read = parseNearlyJson(Buffer.from(text));
      expect(read && parseJson(read)).toBe(read);
    }),
    { seed: 16, numRuns: 2000 },
  );
});
