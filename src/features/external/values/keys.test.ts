import { expect, test } from "vitest";
import { externalSecretSpec } from "../api/external-secret.ts";
import { decode } from "./decode.ts";
import { checkKeys, convertKeys, reverseKey, rewriteKeys } from "./keys.ts";
import { keysAndValues } from "./pairs.ts";

const values = (object) => new Map(Object.entries(object).map(([key, value]) => [key, Buffer.from(value)]));
const plain = (map) => Object.fromEntries([...map].map(([key, value]) => [key, value.toString()]));
const rewritten = async (object, ...rewrite) =>
  plain(await rewriteKeys(values(object), externalSecretSpec.parse({ dataFrom: [{ rewrite }] }).dataFrom[0].rewrite));

test("conversion spells what a key may not hold, and Unicode can be undone", async () => {
  expect(plain(await convertKeys(values({ "a/b c": "1", "": "dropped" })))).toEqual({ a_b_c: "1" });
  expect(plain(await convertKeys(values({ "a/😀": "1" }), "Unicode"))).toEqual({ a_U002f__U1f600_: "1" });
  expect(reverseKey("a_U002f__U1f600_")).toBe("a/😀");
});

test("two names that become one key are refused, not merged by chance", async () => {
  await expect(convertKeys(values({ "a/b": "1", "a:b": "2" }))).rejects.toThrow('"a/b" and "a:b" both become "a_b"');
  await expect(rewritten({ a: "1", b: "2" }, { regexp: { source: ".", target: "x" } })).rejects.toThrow("both become");
  expect(() => checkKeys(values({ "a/b": "1" }))).toThrow("cannot be a Secret's key");
});

test("a regexp expands groups as Go does", async () => {
  const by = async (source, target) => Object.keys(await rewritten({ "db/user": "1" }, { regexp: { source, target } }));
  expect(await by("(.*)/(?P<last>.*)", "${last}-$1")).toEqual(["user-db"]);
  expect(await by("(.*)/", "$1_x.")).toEqual([".user"]);
  expect(await by("(.*)", "p-$1")).toEqual(["p-db/user"]);
  await expect(by("(?=a)", "")).rejects.toThrow("RE2");
});

test("a merge follows its priority, conflict and strategy settings", async () => {
  const parts = { b: '{"x":"b","n":{"z":1,"a":2}}', a: '{"x":"a"}' };
  await expect(rewritten(parts, { merge: {} })).rejects.toThrow('"x" is in more than one');
  expect(await rewritten(parts, { merge: { conflictPolicy: "Ignore" } })).toEqual({ x: "b", n: '{"a":2,"z":1}' });
  const merge = { conflictPolicy: "Ignore", priority: ["a", "absent"], strategy: "JSON", into: "all" };
  await expect(rewritten(parts, { merge })).rejects.toThrow('"absent"');
  expect(await rewritten(parts, { merge: { ...merge, priorityPolicy: "IgnoreNotFound" } })).toEqual({
    ...parts,
    all: '{"n":{"a":2,"z":1},"x":"a"}',
  });
  await expect(rewritten({ a: "hunter2" }, { merge: {} })).rejects.toThrow(
    /^"a" cannot be merged: it is not a JSON object\.$/,
  );
});

test.for([
  ["Base64", "+/8=\n", "fbff"],
  ["Base64URL", "-_8=", "fbff"],
  ["Auto", "-_8=", "fbff"],
  ["Auto", "a!", "6121"],
  ["Base64", "-_8=", undefined],
  ["Base64URL", "-_8", undefined],
  ["Base64", "YQ==YQ==", undefined],
])("%s decodes %j to %s", ([strategy, text, hex]) => {
  const decoding = () => decode(Buffer.from(text), strategy).toString("hex");
  if (hex) expect(decoding()).toBe(hex);
  else expect(decoding).toThrow("not padded");
});

test("a template's keys and values keep their spelling, and its errors quote none", () => {
  expect(plain(keysAndValues(Buffer.from("a: 007\nb: no\nc:\n")))).toEqual({ a: "007", b: "no", c: "" });
  for (const text of ["a: [hunter2", "a: {hunter2: 1}", "hunter2", "a: *hunter2"]) {
    expect(() => keysAndValues(Buffer.from(text))).toThrow(
      /^the output is not a YAML map of strings\. Pipe each value through quote or toJson\.$/,
    );
  }
});
