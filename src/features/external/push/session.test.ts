import { expect, test } from "vitest";
import { Problem } from "../../../problem.ts";
import { RequestRefused } from "../../../remote/connection.ts";
import { Holders } from "./holders.ts";
import { PushSession } from "./session.ts";

/** Starts pushes to one absent secret in a store that keeps no marks. */
function pushesWith(write) {
  const snapshot = { holder: "nobody", has: () => false, put: () => write, identity: async () => "db" };
  const provider = { keepsNoMarks: true, locate: String, open: async () => snapshot };
  const open = async () => ({ id: "store", provider, resolve: String, checkFirstPush() {} });
  const holders = new Holders({ values: () => [] }, {});
  const delivery = {
    store: { kind: "ClusterSecretStore", name: "all" },
    entry: { match: { secretKey: "a", remoteRef: { remoteKey: "db" } } },
    push: { value: Buffer.from("1") },
  };
  return async (namespace) => {
    const job = { namespace, key: `${namespace}/push`, dependsOn() {} };
    const object = { metadata: { namespace, name: "push" } };
    const context = { sources: { open }, runtime: {} };
    const session = new PushSession(
      context,
      holders,
      job,
      object,
      () => false,
      async () => undefined,
    );
    const reason = await session.deliver([delivery], true).catch((error) => error.reason);
    return { reason, listed: session.pushed.length };
  };
}

test.for([
  [new RequestRefused("InvalidReply", "409"), 0],
  [new Problem("Contested", "the name is taken"), 0],
  [new Problem("ForbiddenServer", "not sent"), 0],
  [new Problem("InvalidReply", "200 with a page"), 1],
  [new Problem("Unreachable", "no answer"), 1],
])("after the failure %s, %i entries are listed", async ([error, listed]) => {
  expect(await pushesWith(() => Promise.reject(error))("shop")).toEqual({ reason: error.reason, listed });
});

test("of two namespaces that find a secret absent at once, only one writes it", async () => {
  let writes = 0;
  const push = pushesWith(async () => ++writes > 0);
  const results = await Promise.all([push("shop"), push("bank")]);
  expect([writes, results.map(({ reason }) => reason)]).toEqual([1, [undefined, "Conflict"]]);
});
