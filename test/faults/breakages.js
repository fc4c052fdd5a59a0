// One deliberate fault for each promise, and the test that must catch it. `npm run sabotage` tries them.
const PROMISES = "test/promises/promises.test.ts";
const CRASHES = "test/faults/crashes.test.ts";
const RANDOM = "test/faults/random-run.test.ts";

export const breakages = [
  {
    promise: 1,
    fault: "retries end after three",
    file: "src/converge/controller.ts",
    from: "else if (tracked.failures > 0)",
    to: "else if (tracked.failures > 0 && tracked.failures < 3)",
    test: [PROMISES, "-t", "on our CRDs.*1\\. a refused write"],
  },
  {
    promise: 2,
    fault: "the journal is removed before the replacement exists",
    file: "src/converge/journal.ts",
    from: "return this.#finish(journal, entry, encodeTarget(live));",
    to: "await this.client.delete(SECRETS, journal); return this.#finish(journal, entry, encodeTarget(live));",
    test: [CRASHES],
  },
  {
    promise: 3,
    fault: "a stranger's Secret is adopted",
    file: "src/converge/refusals.ts",
    from: "heldByAnother, madeBySomeoneElse]",
    to: "heldByAnother]",
    test: [RANDOM],
  },
  {
    promise: 4,
    fault: "an edit of a Secret goes unnoticed",
    file: "src/converge/writer.ts",
    from: "watched && cached?.resourceVersion === memo.resourceVersion",
    to: "watched",
    test: [PROMISES, "-t", "on our CRDs.*4\\. a deleted or edited"],
  },
  {
    promise: 5,
    fault: "a recreation that was cut short is not looked for",
    file: "src/operator/leader.ts",
    from: "await journal.discover();",
    to: "",
    test: [CRASHES],
  },
  {
    promise: 6,
    fault: "a status is written only once",
    file: "src/converge/status.ts",
    from: "if (isDeepStrictEqual(value, prune(object.status ?? {}, schema)))",
    to: "if (object.status)",
    test: [RANDOM],
  },
  {
    promise: 7,
    fault: "an unchanged status is written again",
    file: "src/converge/status.ts",
    from: "if (isDeepStrictEqual(value, prune(object.status ?? {}, schema))) return;",
    to: "",
    test: [RANDOM],
  },
  {
    promise: 8,
    fault: "the API server's refusal is quoted",
    file: "src/kube/errors.ts",
    from: "${explain(status, reason, reply)}",
    to: "${explain(status, reason, reply)} ${reply.message}",
    test: [RANDOM],
  },
  {
    promise: 9,
    fault: "one failure stops its queue",
    file: "src/converge/controller.ts",
    from: "this.#report(key, tracked, result);",
    to: "this.#report(key, tracked, result); if (tracked.failures > 0) await this.queue.pause();",
    test: [PROMISES, "-t", "on our CRDs.*9\\. a broken object"],
  },
];
