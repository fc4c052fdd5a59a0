import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { stringFor, valueAtPath, withoutValueAtPath, withValueAtPath } from "./property-path.ts";

// Each result is what SJSON 1.2.5 gave.
test.for([
  ["", "db.password", "x", '{"db":{"password":"x"}}'],
  ["", "tls\\.crt", "x", '{"tls.crt":"x"}'],
  ['{ "a": 1 }', "b", "<é>", '{ "a": 1 ,"b":"\\u003cé\\u003e"}'],
  ['{ "a": 1 }', "b", "<e>", '{ "a": 1 ,"b":"<e>"}'],
  ['{ "a": 1, "a": 2 }', "a", "x", '{ "a": "x", "a": 2 }'],
  ['{"db": {"user": "u"} }', "db.password", 'a"b\n', '{"db": {"user": "u","password":"a\\"b\\n"} }'],
  ["{ }", "a", "x", '{ "a":"x"}'],
  ["", "list.1", "x", '{"list":[null,"x"]}'],
  ['{"l": [1, 2]}', "l.3", "x", '{"l": [1,2,null,"x"]}'],
  ['{"l": [1, 2]}', "l.0", "x", '{"l": ["x", 2]}'],
  ["", "a.:0", "x", '{"a":{"0":"x"}}'],
  ['{"a":{}}', "a.0", "x", '{"a":{"0":"x"}}'],
  ['{"a":null}', "a.b", "x", '{"a":{"b":"x"}}'],
  ["", "0", "x", '["x"]'],
  ['{"a":1}\n', "b", "x", '{"a":1,"b":"x"}'],
])("%j with %s set", ([before, path, value, after]) =>
  expect(withValueAtPath(parseJson(before), path, stringFor(value))).toBe(after),
);

test("a path does not replace a value on its way", () =>
  expect(() => withValueAtPath(parseJson('{"db":"precious"}'), "db.password", stringFor("x"))).toThrow(
    /leads through/,
  ));

test.for([
  ['{"a": 1, "b": {"c": 2}}', "b.c", '{"a": 1}'],
  ['{"a": 1, "b": 2}', "a", '{"b": 2}'],
  ['{"l": [1, 2]}', "l.0", '{"l": [null, 2]}'],
  ['{"a": {"b": 1}}', "a.b", undefined],
  ['{"a": 1}', "absent", '{"a": 1}'],
])("%j without %s", ([before, path, after]) => expect(withoutValueAtPath(parseJson(before), path)).toBe(after));

test("what is set is JSON and reads back, and can be removed again", () => {
  const path = fc.array(fc.constantFrom("a", "b", "0", "2", ":1", "x\\.y", "", "é"), { minLength: 1, maxLength: 4 });
  const document = fc.dictionary(fc.constantFrom("a", "b", "0", "x.y"), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(document, fc.nat(2), path, fc.string(), (value, indent, steps, text) => {
      let next;
      try {
        next = withValueAtPath(parseJson(JSON.stringify(value, undefined, indent)), steps.join("."), stringFor(text));
      } catch (error) {
        return void expect(error).toBeInstanceOf(Problem);
      }
      expect(parseJson(next)).toBe(next);
      expect(JSON.parse(valueAtPath(next, steps.join(".")))).toBe(text);
      const rest = withoutValueAtPath(next, steps.join("."));
      if (rest) expect([parseJson(rest), valueAtPath(rest, steps.join(".")) ?? "null"]).toEqual([rest, "null"]);
    }),
    { seed: 16, numRuns: 500 },
  );
});
