import { expect, test, vi } from "vitest";
import { Shares } from "../budget/shares.ts";
import { backoff } from "./backoff.ts";
import { Queue } from "./queue.ts";

/** A queue whose work ends only when the test says so. */
function rig(options) {
  const started = [];
  const finishers = new Map();
  const work = (key) => new Promise<void>((resolve) => (started.push(key), finishers.set(key, resolve)));
  const queue = new Queue({ work, ...options });
  const finish = async (key) => (await vi.waitUntil(() => finishers.get(key), { interval: 1 }))(finishers.delete(key));
  return { queue, started, finish };
}

test("a key stands once, and urgent work goes ahead of a sweep", async () => {
  const { queue, started, finish } = rig({ concurrency: 1 });
  for (const key of ["a", "b", "a", "c"]) queue.add(key, "routine");
  queue.add("unfinished", "pending");
  queue.add("c", "urgent");
  queue.add("c", "routine");
  queue.resume();
  for (const key of ["c", "unfinished", "a", "b"]) await finish(key);
  expect([started, queue.depth]).toEqual([["c", "unfinished", "a", "b"], 0]);
});

test("a key that is added during its turn gets one more, afterwards", async () => {
  const { queue, started, finish } = rig({ concurrency: 4 });
  queue.resume();
  queue.add("a");
  await vi.waitUntil(() => queue.isWorkingOn("a"));
  for (const key of ["a", "a", "b"]) queue.add(key);
  await finish("b");
  expect(started).toEqual(["a", "b"]);
  await finish("a");
  await finish("a");
  await queue.pause();
  expect([started, queue.depth]).toEqual([["a", "b", "a"], 0]);
});

test("a namespace that is stuck leaves workers for the others, and alone it gets nearly all", async () => {
  const { queue, started, finish } = rig({ concurrency: 20 });
  queue.resume();
  const inWork = (namespace) => started.filter((key) => key.startsWith(namespace)).length;
  for (const [namespace, share] of Object.entries({ first: 17, second: 2 })) {
    for (let index = 0; index < 48; index++) queue.add(`${namespace}/${index}`);
    await vi.waitUntil(() => inWork(namespace) > 0);
    expect(inWork(namespace)).toBe(share);
  }
  for (const key of ["third/a", "third/b"]) queue.add(key, "routine");
  await finish("third/a");
  await finish("third/b");
});

test("keys that need a stuck pool do not use up the other pools that they need", async () => {
  const needs = (key) =>
    key
      .split("/")[1]
      .split("+")
      .map((pool) => ({ pool, size: 2, shared: true }));
  const { queue, started, finish } = rig({ concurrency: 20, needs });
  for (const key of ["a/stuck+one", "a/stuck+two", "a/stuck+three", "a/one", "b/one", "b/two"]) queue.add(key);
  queue.resume();
  await finish("b/one");
  await finish("b/two");
  expect(started).toEqual(["a/stuck+one", "b/one", "b/two"]);
});

test("lanes are served in turn, and a pool limits those that need it", async () => {
  const needs = (key) => [{ pool: key[0], size: 2, shared: false }];
  const { queue, started, finish } = rig({ concurrency: 4, needs, lane: (key) => key[0] });
  for (const key of ["s1", "s2", "s3", "s4", "f1", "f2"]) queue.add(key);
  queue.resume();
  await finish("f1");
  await finish("f2");
  expect(started).toEqual(["s1", "f1", "s2", "f2"]);
});

test("a delay too long for a timer does not fire at once", async () => {
  const { queue, started, finish } = rig({ concurrency: 1 });
  queue.resume();
  queue.addAfter("year", 365 * 86_400_000, "urgent");
  queue.addAfter("soon", 20, "routine");
  await finish("soon");
  expect(started).toEqual(["soon"]);
});

test("backoff doubles, is jittered, and stays within a minute for ever", () => {
  expect([1, 2, 3, 10, 5000].map((failures) => backoff(failures, undefined, () => 0))).toEqual([
    200, 400, 800, 60_000, 60_000,
  ]);
  expect(backoff(20, undefined, () => 1)).toBe(45_000);
});

test("keys that wait for a busy store are not searched after each turn, and hold up no other store", async () => {
  const needs = (key) => [{ pool: key.split("/")[1], size: 2, shared: true }];
  const { queue, started, finish } = rig({ concurrency: 16, needs });
  for (let index = 0; index < 500; index++) queue.add(`team-${index}/busy`);
  queue.add("team-499/other");
  queue.resume();
  await finish("team-499/other");

  const asked = vi.spyOn(Shares.prototype, "mayTake");
  for (let index = 0; index < 500; index++) await finish(`team-${index}/busy`);
  expect(new Set(started).size).toBe(501);
  expect(asked.mock.calls.length).toBeLessThan(500 * 4);
  asked.mockRestore();
});
