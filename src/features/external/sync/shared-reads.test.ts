import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Problem } from "../../../problem.ts";
import { SharedReads } from "./shared-reads.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A store whose value is the time at which it was read. */
function store(tookMs = 10) {
  const reads = new SharedReads();
  const began = [];
  function get(object, notBefore = performance.now(), more = {}) {
    let since;
    const read = async () => (began.push((since = performance.now())), await wait(tookMs), since);
    return reads.get({
      id: "key",
      object,
      notBefore,
      patienceMs: Infinity,
      read,
      sharedSince: () => since,
      sizeOf: () => 1,
      ...more,
    });
  }
  return { get, began };
}

test("no object gets a value from before it asked, however requests and reads interleave", async () => {
  const requests = fc.array(fc.record({ at: fc.nat(20_000), queuedMs: fc.nat(3000), object: fc.nat(5) }), {
    maxLength: 60,
  });
  const property = fc.asyncProperty(requests, fc.nat(7000), async (all, tookMs) => {
    const { get } = store(tookMs);
    const answers = all.map(async ({ at, queuedMs, object }) => {
      await wait(at);
      const asked = performance.now();
      await wait(queuedMs);
      return (await get(String(object), asked)) - asked;
    });
    await vi.runAllTimersAsync();
    for (const lateness of await Promise.all(answers)) expect(lateness).toBeGreaterThanOrEqual(0);
  });
  await fc.assert(property, { seed: 23, numRuns: 100 });
});

test("a thousand objects that arrive over twenty seconds make at most twenty reads, and one object is never put off", async () => {
  const [many, one] = [store(), store()];
  const waits = [];
  for (let index = 0; index < 1000; index++) {
    const asked = performance.now();
    void many.get(String(index));
    void one.get("only").then(() => waits.push(performance.now() - asked));
    await vi.advanceTimersByTimeAsync(20);
  }
  await vi.runAllTimersAsync();
  expect(many.began.length).toBeLessThanOrEqual(20);
  expect(new Set(waits)).toEqual(new Set([10]));
});

test("a result is kept for seconds", async () => {
  const { get, began } = store();
  const asked = performance.now();
  const after = async (ms, object) => {
    await vi.advanceTimersByTimeAsync(ms);
    await Promise.all([get(object, asked), vi.advanceTimersByTimeAsync(10)]);
    return began.length;
  };
  expect([await after(0, "a"), await after(0, "b"), await after(4000, "c"), await after(2000, "d")]).toEqual([
    1, 2, 2, 3,
  ]);
});

test.for([
  ["is for its own namespace alone", { sharedSince: () => undefined }],
  ["hangs", { read: () => new Promise(() => undefined) }],
  ["is interrupted", { read: () => Promise.reject(new Error("superseded")) }],
])("an object reads for itself if the other's read %s", async ([, more]) => {
  const { get } = store();
  get("first", undefined, { read: () => Promise.resolve("theirs"), ...more }).catch(() => undefined);
  const second = get("second");
  await vi.runAllTimersAsync();
  expect(await second).toBeTypeOf("number");
});

test("a store's refusal is shared too", async () => {
  const { get, began } = store();
  const refusal = new Problem("Denied", "denied");
  const both = [get("first", 0, { read: () => Promise.reject(refusal), sharedSince: () => 0 }), get("second", 0)];
  expect(await Promise.allSettled(both)).toMatchObject([{ reason: refusal }, { reason: refusal }]);
  expect(began).toEqual([]);
});

test("a result that nobody else wants is not held", async () => {
  vi.useRealTimers();
  setFlagsFromString("--expose-gc");
  const { get } = store();
  const result = new WeakRef(await get("alone", 0, { read: async () => ({}), sharedSince: () => 0 }));
  await wait(0);
  runInNewContext("gc")();
  expect(result.deref()).toBeUndefined();
});
