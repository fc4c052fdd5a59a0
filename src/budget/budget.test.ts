import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Budget, Superseded } from "./budget.ts";
import { bounded, currentBudget, hold, outsideBudget, pace, transiently, withBudget } from "./current.ts";
import { onThread } from "./threads.ts";

const MIB = 2 ** 20;
const LIMITS = { bytes: 32 * MIB, cpuMs: 60_000, cryptoMs: 60_000, timeoutMs: 60_000 };

function run(namespace, work, limits = {}) {
  const budget = new Budget(namespace, { ...LIMITS, ...limits });
  return withBudget(budget, async () => work(budget)).finally(() => budget.end());
}

function compute(ms) {
  for (const until = performance.now() + ms; performance.now() < until;);
}

function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

test.for([
  ["max-mib", { bytes: MIB }, () => hold(1000)],
  ["max-cpu", { cpuMs: 30 }, () => compute(1)],
  ["max-cpu", { cpuMs: 200 }, () => bounded(() => compute(Infinity))],
  ["max-crypto", { cryptoMs: 20 }, () => onThread(setImmediate)],
  ["timeout", { timeoutMs: 20 }, setImmediate],
])("endless work ends at --reconcile-%s", async ([flag, limits, step]) => {
  const endless = async () => {
    for (;;) {
      await pace();
      await step();
    }
  };
  await expect(run("a", endless, limits)).rejects.toMatchObject({
    reason: "OverBudget",
    message: expect.stringContaining(flag),
  });
});

test("a failure that was swallowed is thrown again, but not at shared work", () =>
  run("a", async () => {
    expect(() => hold(33 * MIB)).toThrow();
    await expect(pace()).rejects.toMatchObject({ reason: "OverBudget" });
    expect(outsideBudget(currentBudget)).toBeUndefined();
  }));

test("data that was dropped no longer counts", () =>
  run("a", async (budget) => {
    for (let page = 0; page < 10; page++) await transiently(async () => hold(20 * MIB));
    expect(budget.heldBytes).toBe(0);
  }));

test("an edit ends a reconcile unless it has written to a store, and a deletion always does", () =>
  run("a", (budget) => {
    budget.noteWrite();
    budget.supersede(false);
    expect(budget.signal.aborted).toBe(false);
    budget.supersede(true);
    expect([budget.signal.aborted, budget.failure]).toEqual([true, expect.any(Superseded)]);
  }));

test("namespaces alternate on the event loop, however many reconciles each has", async () => {
  const order = [];
  const slices = (namespace) =>
    run(namespace, async () => {
      for (let slice = 0; slice < 3; slice++) {
        await pace();
        order.push(namespace);
        compute(11);
      }
    });
  await Promise.all([..."aaaaaaaab"].map(slices));
  // On a busy machine a slice can be long enough for its namespace to rest, which lets the other go twice.
  expect(order.slice(0, 12).filter((namespace) => namespace === "b")).toHaveLength(3);
});

test("one namespace holds one large reconcile at a time, and leaves room for another's", async () => {
  const { opened, open } = gate();
  const grown = [];
  const large = (namespace) =>
    run(namespace, async () => {
      hold(5 * MIB);
      await pace();
      grown.push(namespace);
      await opened;
    });
  const running = [..."aaab"].map(large);
  await run("c", pace);
  await expect.poll(() => grown).toEqual(["a", "b"]);
  open();
  await Promise.all(running);
  expect(grown).toHaveLength(4);
});

test("one namespace cannot take every thread", async () => {
  const { opened, open } = gate();
  let started = 0;
  const running = [..."aaaaaa"].map((namespace) => run(namespace, () => onThread(() => (started++, opened))));
  expect(await run("b", () => onThread(async () => started))).toBe(3);
  open();
  await Promise.all(running);
});
