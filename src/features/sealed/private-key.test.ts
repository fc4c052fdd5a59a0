import { generateKeyPairSync, publicEncrypt, scrypt } from "node:crypto";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Budget } from "../../budget/budget.ts";
import { withBudget } from "../../budget/current.ts";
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
