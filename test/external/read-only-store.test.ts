// The operator runs in this process, so that the test can register a store with it.
import { afterAll, beforeAll, expect, test } from "vitest";
import { readOptions } from "../../src/cli/run.ts";
import { providers } from "../../src/features/external/providers/index.ts";
import { createLog } from "../../src/operator/log.ts";
import { runOperator } from "../../src/operator/operator.ts";
import { startCluster } from "../support/index.ts";
import { readOnlyStore } from "./read-only-store.ts";
import { entry, tenant } from "./world.ts";

const stop = new AbortController();
let cluster, running;

beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  providers.set("openBao", readOnlyStore);
  const options = readOptions([
    `--kubeconfig=${cluster.kubeconfig}`,
    "--features=external",
    "--listen-addr=127.0.0.1:0",
    "--listen-metrics-addr=127.0.0.1:0",
    "--leader-elect=false",
    "--log-level=error",
  ]);
  running = runOperator(options, createLog(options), stop.signal);
});
afterAll(async () => {
  stop.abort();
  await running;
  await cluster?.stop();
});

test("a read-only store reports ReadOnly, serves an ExternalSecret and refuses a PushSecret", async () => {
  const t = await tenant({ cluster });
  await t.store("archive", { openBao: t.vaultProvider().vault });
  const capabilities = async (name) => (await t.ready(name, "SecretStore")).status.capabilities;
  expect([await capabilities("archive"), await capabilities("vault")]).toEqual(["ReadOnly", "ReadWrite"]);

  await t.put("app", { password: "kept" });
  await t.externalSecret("source", { secretStoreRef: { name: "archive" }, data: [entry("password", t.key())] });
  await t.holds("source", { password: "kept" });

  const data = [{ match: { secretKey: "password", remoteRef: { remoteKey: t.key("copy"), property: "password" } } }];
  await t.pushSecret("push", { secretStoreRefs: [{ name: "archive" }], data });
  await t.failing("push", /the store is read-only\. Push to another store/, "PushSecret");
  expect(await t.stored("copy")).toBeUndefined();
});
