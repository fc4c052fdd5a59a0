import { generateKeyPairSync, publicEncrypt, scrypt } from "node:crypto";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Budget } from "../../budget/budget.ts";
import { withBudget } from "../../budget/current.ts";
import { onThread } from "../../budget/threads.ts";
import { PrivateKey } from "./private-key.ts";

const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const block = publicEncrypt(
  { key: publicKey, oaepHash: "sha256", oaepLabel: Buffer.from("label") },
  Buffer.from("key"),
);
const budgetOf = (cryptoMs) => new Budget("team", { bytes: 1 << 20, cpuMs: 60_000, cryptoMs, timeoutMs: 60_000 });

test.for(["label", "another label"])("decryptions with %s count against the budget, which ends them", async (label) => {
  const key = new PrivateKey(privateKey);
  const forever = async () => {
    for (;;) await key.unwrap(block, label);
  };
  await expect(withBudget(budgetOf(20), forever)).rejects.toThrow(/--reconcile-max-crypto/);
});

test("the wait for threads that others have taken does not count", async () => {
  const key = new PrivateKey(privateKey);
  const [alone, behindOthers] = [budgetOf(60_000), budgetOf(60_000)];
  await withBudget(alone, () => key.unwrap(block, "label"));
  const others = Array.from({ length: 8 }, () => promisify(scrypt)("password", "salt", 32));
  expect(String(await withBudget(behindOthers, () => key.unwrap(block, "label")))).toBe("key");
  await Promise.all(others);
  expect(behindOthers.costMs).toBeGreaterThan(0);
  expect(behindOthers.costMs).toBeLessThanOrEqual(alone.costMs);
});

test("decryptions are charged no more than they took", async () => {
  const [key, budget, began] = [new PrivateKey(privateKey), budgetOf(60_000), performance.now()];
  for (let round = 0; round < 20; round++) await withBudget(budget, () => key.unwrap(block, "label"));
  expect(budget.costMs).toBeLessThanOrEqual(performance.now() - began);
});

// No decryption can end before the event loop turns.
const microtasks = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

test("decryptions queue for the threads, but beside its own long work a namespace leaves one thread free", async () => {
  let begun = 0;
  const key = new PrivateKey(privateKey, () => begun++);
  const start = (budget) => withBudget(budget, () => key.unwrap(block, "label"));

  const queued = Array.from({ length: 20 }, () => start(budgetOf(60_000)));
  await microtasks();
  expect(begun).toBe(14);
  await Promise.all(queued);

  begun = 0;
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const long = [1, 2, 3].map(() => withBudget(budgetOf(60_000), () => onThread(() => ended)));
  await microtasks();
  const waiting = Array.from({ length: 20 }, () => start(budgetOf(60_000)));
  expect(String(await start(new Budget("other", budgetOf(60_000).limits)))).toBe("key");
  expect(begun).toBe(1);
  end();
  await Promise.all([...long, ...waiting]);
});

test("decryptions that were still waiting when long work began leave that thread free too", async () => {
  let begun = 0;
  const key = new PrivateKey(privateKey, () => begun++);
  const inTeam = (work) => withBudget(budgetOf(60_000), work);
  const all = Array.from({ length: 20 }, () => inTeam(() => key.unwrap(block, "label")));
  await microtasks();
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const long = [1, 2, 3].map(() => inTeam(() => onThread(() => ended)));
  await Promise.all(all.slice(0, 14));
  await microtasks();
  const begunBesideLongWork = begun;
  end();
  await Promise.all([...long, ...all]);
  expect([begunBesideLongWork, begun]).toEqual([14, 20]);
});
