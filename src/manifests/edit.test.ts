import fc from "fast-check";
import { expect, test } from "vitest";
import { editManifests } from "./edit.ts";
import { parseManifests } from "./manifest.ts";
import { Source } from "./source.ts";

function edit(text, patch, index = 0) {
  const source = new Source("f.yaml", Buffer.from(text));
  const manifests = parseManifests(source);
  return editManifests(source, manifests, new Map([[manifests[index], patch]])).toString();
}

test.each([
  ["a plain value", "d:\n  a: x # why\n  b: y\n", { a: "new" }, "d:\n  a: new # why\n  b: y\n"],
  ["quoted values", `d:\n  a: "x"\n  b: 'y'\n`, { a: "new", b: "it's" }, `d:\n  a: "new"\n  b: 'it''s'\n`],
  ["a folded value", "d:\n  a: >-\n    x\n    y\n\n  b: y\n", { a: "new" }, "d:\n  a: new\n\n  b: y\n"],
  ["a null value", "d:\n  a: # why\n  b:\n", { a: "p", b: "q" }, "d:\n  a: p # why\n  b: q\n"],
  ["an alias", "d:\n  a: &x p\n  b: *x\n", { b: "q" }, "d:\n  a: &x p\n  b: q\n"],
  ["a new key", "d:\n    a: x # why\n# next\ne: 1\n", { b: "z" }, "d:\n    a: x # why\n    b: z\n# next\ne: 1\n"],
  ["a new key after a block", "d:\n  a: |\n    x\n\ne: 1\n", { b: "z" }, "d:\n  a: |\n    x\n  b: z\n\ne: 1\n"],
  ["a new key with no final line end", "d:\n  a: x", { b: "z" }, "d:\n  a: x\n  b: z"],
  ["a key and a value that YAML would change", "d:\n  a: x\n", { no: "012" }, 'd:\n  a: x\n  "no": "012"\n'],
  ["a new mapping", "e: 1\n", { a: "x" }, "e: 1\nd:\n  a: x\n"],
  ["an empty mapping", "d: {} # why\n", { a: "x" }, "d: # why\n  a: x\n"],
  ["a null mapping", "d:\ne: 1\n", { a: "x" }, "d:\n  a: x\ne: 1\n"],
  ["a removal", "d:\n  a: x\n  # keep\n  b: y\n", { a: null }, "d:\n  # keep\n  b: y\n"],
  ["the last removal", "d: # why\n  a: x\ne: 1\n", { a: null }, "d: {} # why\ne: 1\n"],
  ["a flow mapping", "d: { a: x, b: z }\n", { a: null, c: "w" }, 'd: { b: z, "c": "w" }\n'],
])("%s is edited in place", (_, before, patch, after) => {
  for (const newline of ["\n", "\r\n"]) {
    const saved = (text) => `kind: K\n${text}`.replaceAll("\n", newline);
    expect(edit(saved(before), { d: patch })).toBe(saved(after));
  }
});

test("JSON stays as JSON.stringify would lay it out, whatever is set or removed", () => {
  const key = fc.constantFrom("a", "b", "c", "__proto__");
  const fields = (value) => fc.array(fc.tuple(key, value)).map((entries) => new Map(entries));
  const changes = fields(fc.option(fc.string()));
  fc.assert(
    fc.property(fields(fc.string()), changes, fc.constantFrom(undefined, 2, 4, "\t"), (old, patch, indent) => {
      const print = (entries) => JSON.stringify({ kind: "K", d: Object.fromEntries(entries), e: 1 }, null, indent);
      const expected = [...new Map([...old, ...patch])].filter(([, value]) => value !== null);
      expect(edit(print(old), { d: Object.fromEntries(patch) })).toBe(print(expected));
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("an item of a List is edited, and its neighbours are not", () => {
  const list = (extra) => `kind: List\nitems:\n- kind: K\n  d:\n    a: x\n${extra}- kind: K\n  d:\n    a: x\n`;
  expect(edit(list(""), { d: { b: "z" }, e: { f: "g" } })).toBe(list("    b: z\n  e:\n    f: g\n"));
});

test("an edit that would reach another field through an anchor is refused", () => {
  expect(() => edit("kind: K\nd: &shared\n  a: x\ne: *shared\n", { d: { a: "z" } })).toThrow(/f.yaml:1: .*anchors/);
});
