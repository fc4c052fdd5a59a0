import fc from "fast-check";
import { expect, test } from "vitest";
import { changeOf, Digests, readBaseline, writeBaseline } from "./baseline.ts";
import { Places } from "./places.ts";
import { parseWindows } from "./windows.ts";

const seeded = { seed: 18, numRuns: 200 };
const digests = new Digests(Buffer.alloc(32), "Deployment shop/web");
const key = fc.constantFrom("a", "b", "a.b", "__proto__");
const data = fc.array(fc.tuple(key, fc.constantFrom("1", "2"))).map((pairs) => new Map(pairs));
const entryOf = (keys, used) => digests.entry("Secret/db", { keys, all: JSON.stringify([...keys].sort()) }, used);

test("a change is seen exactly when a key in use differs, and after a trip through the annotation", () => {
  fc.assert(
    fc.property(data, data, fc.option(fc.uniqueArray(key), { nil: undefined }), (before, after, used) => {
      const text = writeBaseline({ v: 1, salt: "", at: "2026-01-01T00:00:00Z", sources: [entryOf(before, used)] });
      const watched = used ?? [...new Set([...before.keys(), ...after.keys()])];
      const differing = watched.filter((name) => before.get(name) !== after.get(name)).sort();
      expect(changeOf(readBaseline(text).sources[0], entryOf(after, used))?.keys ?? []).toEqual(differing);
    }),
    seeded,
  );
});

test("beginning or ceasing to use a key is no change", () => {
  const used = fc.option(fc.uniqueArray(key), { nil: undefined });
  fc.assert(
    fc.property(data, used, used, (keys, before, after) => !changeOf(entryOf(keys, before), entryOf(keys, after))),
    seeded,
  );
});

test("a baseline of many sources drops the names of keys, and one of too many is refused", () => {
  const keys = new Map(Array.from({ length: 30 }, (_, index) => [`key-${index}`, "1"]));
  const of = (count) =>
    writeBaseline({ v: 1, salt: "", at: "2026-01-01T00:00:00Z", sources: Array(count).fill(entryOf(keys, undefined)) });
  const [short] = readBaseline(of(100)).sources;
  expect([changeOf(short, entryOf(keys, undefined)), changeOf(short, entryOf(new Map(), undefined))]).toEqual([
    undefined,
    { source: "Secret/db", keys: [] },
  ]);
  expect(() => of(5000)).toThrow(/too many to follow/);
});

test("places are never overdrawn, never idle while someone may take one, and reach everybody", () => {
  const asks = fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 30 });
  fc.assert(
    fc.property(asks, fc.integer({ min: 1, max: 5 }), (namespaces, size) => {
      const share = Math.ceil(size / 2);
      const places = new Places(size, share);
      const [begun, left] = [[], [...namespaces]];
      for (const [index, namespace] of namespaces.entries()) {
        const begin = () => begun.push([`${index}`, namespace]);
        if (places.ask(`${index}`, namespace, begin)) begin();
      }
      while (left.length > 0) {
        const most = (name) => Math.min(left.filter((each) => each === name).length, share);
        expect(begun).toHaveLength(Math.min(size, most("a") + most("b") + most("c")));
        const [id, namespace] = begun.shift();
        left.splice(left.indexOf(namespace), 1);
        places.withdraw(id, namespace);
      }
    }),
    seeded,
  );
});

test("a namespace that claims many rollouts takes only its share", () => {
  const places = new Places(2, 1);
  for (const id of ["1", "2", "3"]) places.setRolling(id, "greedy", true);
  expect(places.ask("4", "other", () => undefined)).toBe(true);
});

test.for([
  ["0 22 * * 1-5 4h Europe/Berlin", "2026-07-01T19:00:00Z", "2026-07-01T20:00:00Z"],
  ["0 22 * * 1-5 4h Europe/Berlin", "2026-07-01T23:59:00Z", "2026-07-01T23:59:00Z"],
  ["0 22 * * 1-5 4h Europe/Berlin", "2026-01-03T01:00:00Z", "2026-01-05T21:00:00Z"],
  ["0 22 * * * 1h; 0 3 * * * 1h;", "2026-07-01T23:00:00Z", "2026-07-02T03:00:00Z"],
  ["", "2026-07-01T23:00:00Z", "2026-07-01T23:00:00Z"],
])("under the windows %j, a restart that is due at %s begins at %s", ([windows, due, begins]) => {
  expect(parseWindows(windows, "")(Date.parse(due))).toBe(Date.parse(begins));
});

test.for(["0 22 * * *", "0 22 * * * 0s", "0 0 30 2 * 1h", "0 22 * * * 1h UTC more", "@daily 1h"])(
  "the window %j is refused",
  (window) => expect(() => parseWindows(window, "it")).toThrow(/^it must be/),
);
