import { expect, test, vi } from "vitest";
import { silentLog } from "../kube/log.ts";
import { Problem } from "../problem.ts";
import { Controller } from "./controller.ts";
import { Topics } from "./topics.ts";

test.for([
  [undefined, 60_000],
  [3600_000, 3600_000],
])("with slowRetries(%s), the pause between retries grows to %i ms", async ([asked, longest]) => {
  async function reconcile(job) {
    if (asked) job.slowRetries(asked);
    return { state: "failed", problem: new Problem("Missing", "there is no such secret.") };
  }
  const limits = { bytes: 1 << 20, cpuMs: 5000, cryptoMs: 5000, timeoutMs: 60_000 };
  const services = { log: silentLog, topics: new Topics(), limits, measure: () => () => undefined };
  const controller = new Controller({ kind: "Test", reconcile }, services);
  const pauses = [];
  await new Promise((done) => {
    vi.spyOn(controller.queue, "addAfter").mockImplementation((key, ms) =>
      pauses.push(ms) < 20 ? controller.enqueue(key) : done(undefined),
    );
    controller.enqueue("shop/app");
    controller.queue.resume();
  });
  expect(pauses[0]).toBeLessThanOrEqual(200);
  expect(pauses.at(-1)).toBeGreaterThanOrEqual(longest * 0.75);
  expect(pauses.at(-1)).toBeLessThanOrEqual(longest);
});
