import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesGlob } from "../../../formats/glob.ts";
import { parseJson } from "../../../formats/json.ts";
import { selectProperty } from "./property.ts";

const users = [
  { name: "ann", age: 30, roles: ["admin"] },
  { name: "b.b", age: 9, roles: [] },
];
const json = parseJson(JSON.stringify({ "a.b": 1, a: { b: 2, "c.d": 3 }, users, "@type": 4, inner: '{"x":5}' }));

test.for([
  ["a.b", "1"],
  ["a|b", "2"],
  ["a.c\\.d", "3"],
  ["@type", "4"],
  ["inner.@fromstr.x", "5"],
  ["a.@keys", '["b","c.d"]'],
  ["us?r*.1.age", "9"],
  ["users.#", "2"],
  ["users.#.name", '["ann","b.b"]'],
  ["users.#.name|0", '"ann"'],
  ['users.#(name=="b.b").age', "9"],
  ["users.#(age>10).name", '"ann"'],
  ["users.#(age<=30)#.age", "[30,9]"],
  ['users.#(name!%"a*").age', "9"],
  ['users.#(roles.#(=="admin")).name', '"ann"'],
  ["users.2", undefined],
  ["users.#(age>99)", undefined],
  ["a.b.c", undefined],
  ["constructor", undefined],
])("%s selects %s", ([path, found]) => expect(selectProperty(json, path)).toBe(found));

test.for(["users.@reverse", "{a,users}", "users.#(age==~true)"])("%s is refused, and not taken for absence", (path) => {
  expect(() => selectProperty(json, path)).toThrow(/not supported/);
});

test("any path gives JSON, nothing, or a Problem", () => {
  const path = fc.string({ unit: fc.constantFrom(...'.|#()"\\*?=<%0', "users", "a", "name") });
  const holds = (text) => {
    try {
      return parseJson(selectProperty(json, text) ?? "null") !== undefined;
    } catch (error) {
      return error.name === "Problem";
    }
  };
  fc.assert(fc.property(path, holds), { seed: 5, numRuns: 2000 });
});

test("a glob matches what the same regular expression does", () => {
  const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const holds = (glob, text) =>
    matchesGlob(glob, text) === new RegExp(`^${glob.replaceAll("?", ".").replaceAll("*", ".*")}$`).test(text);
  fc.assert(fc.property(of("a", "b", "*", "?"), of("a", "b", "*"), holds), { seed: 5, numRuns: 2000 });
});
