import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { Cache } from "../kube/cache.ts";
import { ApiError } from "../kube/errors.ts";
import { SECRETS } from "../kube/objects.ts";
import { Queue } from "../kube/queue.ts";
import { stallOf } from "./probes.ts";

// node:timers/promises is out of the fake clock's reach.
vi.mock("../kube/backoff.ts", async (original) => ({
  ...(await original()),
  pause: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
// The worker goes on to other files.
afterAll(() => vi.doUnmock("../kube/backoff.ts"));

const MINUTE = 60_000;
const log = { debug: vi.fn(), warn: vi.fn() };
const never = () => new Promise(() => undefined);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function watching(watch) {
  const pages = async function* () {
    yield { items: [], resourceVersion: "1" };
  };
  const cache = new Cache({ pages, watch }, SECRETS, log);
  void cache.start();
  return cache;
}

function working(work) {
  const queue = new Queue({ concurrency: 1, work: (key) => work(() => queue.add(key)) });
  queue.add("key");
  queue.resume();
  return [{ kind: "SealedSecret", queue }];
}

test("a watch that neither ends nor fails is a stall", async () => {
  const cache = watching(never);
  await vi.advanceTimersByTimeAsync(14 * MINUTE);
  expect(stallOf(cache, [])).toBeUndefined();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(stallOf(cache, [])).toBe("a watch has stalled");
});

test.for([0, 403, 500])("an hour of watches that fail with status %i is no stall", async (status) => {
  const cache = watching(() => Promise.reject(new ApiError(status, "Down", "down")));
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  expect([cache.failing, stallOf(cache, [])]).toEqual([true, undefined]);
});

test("a turn that never ends is a stall, and an hour of turns that time out is not", async () => {
  const stuck = working(never);
  const slow = working((again) => new Promise((resolve) => setTimeout(resolve, 30_000)).then(again));
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  expect(stallOf({ stalled: false }, stuck, 300_000)).toBe("the SealedSecret queue has stalled");
  expect(stallOf({ stalled: false }, slow, 300_000)).toBeUndefined();
});
