import fc from "fast-check";
import { expect, test } from "vitest";
import { REFLECTOR } from "./annotations.ts";
import { limitsOf } from "./flags.ts";
import { compileList } from "./patterns.ts";
import { allows, rulesOf } from "./rules.ts";

function answer(list, selector, name, labels) {
  const allowed = `${REFLECTOR}reflection-allowed`;
  const annotations = {
    [allowed]: "true",
    [`${allowed}-namespaces`]: list,
    [`${allowed}-namespaces-selector`]: selector,
  };
  return allows(rulesOf({ namespace: "home", name: "db", annotations }), { name, metadata: labels && { name, labels } })
    .is;
}

test.each([
  ["", " ", "any", {}, "yes"],
  [",", "", "any", {}, "no"],
  ["app|app-dev", "", "app-dev", {}, "yes"],
  ["app", "", "app-dev", {}, "no"],
  ["APP", "", "app", {}, "no"],
  [" a , ^b-[0-9]+$ ,", "", "b-12", {}, "yes"],
  ["a", "team=x", "b", { team: "x" }, "yes"],
  ["", "team!=x,env notin (a,b)", "b", {}, "yes"],
  ["", "env in (a,b),team=x,team==y", "b", { team: "y", env: "a" }, "yes"],
  ["", "team=x,team=y", "b", { team: "x" }, "no"],
  ["a", "team in", "a", {}, "yes"],
  ["a", "team in", "b", {}, "unknown"],
  ["*,a", "", "a", {}, "yes"],
  ["*,a", "", "b", {}, "unknown"],
  ["a{1,3}", "", "aa", {}, "unknown"],
  ["[a-z-[b]]", "", "a", {}, "unknown"],
  ["", "!legacy", "unreadable", undefined, "unknown"],
])("list %j and selector %j on %s %j: %s", (list, selector, name, labels, expected) => {
  expect(answer(list, selector, name, labels)).toBe(expected);
});

test("a pattern is refused with a reason, or agrees with JavaScript on the whole name", () => {
  const pattern = fc.string({
    unit: fc.constantFrom("a", "b", "-", ".", "*", "+", "|", "(", ")", "[ab]"),
    minLength: 1,
    maxLength: 8,
  });
  fc.assert(
    fc.property(pattern, fc.string({ unit: fc.constantFrom(..."ab-"), maxLength: 5 }), (text, name) => {
      const { faults, matches } = compileList([text]);
      if (faults.length > 0) expect(faults).toEqual([expect.stringContaining(text)]);
      else expect(matches(name)).toBe(new RegExp(`^(?:${text})$`).test(name));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test("a pattern that would backtrack for ever is answered, and a huge one is refused", () => {
  expect(compileList(["(a+)+b"]).matches("a".repeat(63))).toBe(false);
  for (const patterns of [["[ab]{1000}[bc]{1000}[cd]{1000}"], Array(40).fill(".{1000}")])
    expect(compileList(patterns).faults).toEqual([expect.stringMatching(/too complex/)]);
  const many = compileList(Array.from({ length: 200 }, (_, index) => `team-${index}-(dev|staging|prod)-.*`));
  expect([many.faults, many.matches("team-199-dev-a")]).toEqual([[], true]);
});

test("a glob matches whole names, in any case", () => {
  const { serves } = limitsOf({ mirrorExcludeNamespaces: ["KUBE-*", "a?", "a.b"] }, undefined, "");
  expect(["kube-system", "a-kube-x", "ab", "abc", "axb"].map((name) => !serves(name))).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
});

test("a list that was dropped from the cache of compiled patterns still answers", () => {
  const first = compileList(["team-.*"]);
  for (let index = 0; index < 30; index++) compileList([`${index}.{1000}.{990}`]);
  expect([first.matches("team-a"), first.matches("other")]).toEqual([true, false]);
});
