// Real replicas, each behind a proxy of its own that shows what it writes.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { certificateOf, KEY_LABEL, sealedSecret, synced } from "../sealed/sealing.ts";
import { eventually, metric, secretWith, startApiProxy, startCluster, startOperator } from "../support/index.ts";

let cluster;
const proxies = [];
beforeAll(async () => (cluster = await startCluster({ fresh: true })));
afterEach(async () => {
  await Promise.all(cluster.operators.map((operator) => operator.stop("SIGKILL")));
  for (const proxy of proxies.splice(0)) proxy.stop();
});
afterAll(() => cluster?.stop());

const leads = async ({ operator }) => (await metric(operator, "sealwright_leader")) === 1;
const logged = ({ operator }, message) =>
  operator
    .logs()
    .split("\n")
    .filter((line) => line.includes(`"msg":"${message}"`))
    .map((line) => JSON.parse(line));

/** Two replicas that start together, in a namespace with no key and no Lease, and serve only that. */
async function pair(leaseDuration) {
  const home = await cluster.namespace();
  const args = [
    "--features=sealed",
    "--leader-elect",
    `--leader-elect-lease-duration=${leaseDuration}`,
    `--namespaces=${home}`,
    `--key-namespace=${home}`,
  ];
  const start = async () => {
    const proxy = await startApiProxy(cluster);
    proxies.push(proxy);
    const replica = { writes: [], interfere: undefined, operator: undefined };
    proxy.interfere = (request) => {
      if (request.isWrite && !request.url.includes("/leases")) replica.writes.push(request.url);
      return replica.interfere?.(request);
    };
    replica.operator = await startOperator(cluster, {
      args,
      kubeconfig: proxy.kubeconfig,
      env: { POD_NAMESPACE: home },
    });
    return replica;
  };
  const replicas = await Promise.all([start(), start()]);
  const [leader, standby] = await eventually(async () =>
    (await leads(replicas[0])) ? replicas : (await leads(replicas[1])) && replicas.toReversed(),
  );
  const certificate = await certificateOf(standby.operator);
  const declare = (name) => cluster.apply(sealedSecret(certificate, home, name, { a: name }));
  const served = async (name) => (
    await secretWith(cluster, home, name, { a: name }),
    synced(cluster, home, name, "True")
  );
  return { home, leader, standby, certificate, declare, served };
}

test("two replicas on an empty cluster make one key; both serve it, and only one writes", async () => {
  const { home, leader, standby, certificate, declare, served } = await pair("10m");
  const object = await declare("db");
  await served("db");
  expect(await cluster.list("Secret", home, { labelSelector: KEY_LABEL })).toHaveLength(1);
  expect(await certificateOf(leader.operator)).toBe(certificate);
  const verified = await fetch(`${standby.operator.url}/v1/verify`, { method: "POST", body: JSON.stringify(object) });
  expect(verified.status).toBe(200);
  expect([await leads(standby), standby.writes]).toEqual([false, []]);
});

test("after SIGTERM the work in flight ends, and the standby leads from its caches without waiting for the Lease", async () => {
  const { home, leader, standby, declare, served } = await pair("10m");
  let release;
  leader.interfere = ({ isWrite, url }) =>
    isWrite && url.includes("/secrets") ? new Promise((resolve) => (release = resolve)) : undefined;
  const lists = [];
  standby.interfere = ({ url, isWatch }) => void (!isWatch && /\/sealedsecrets\?/.test(url) && lists.push(url));
  await declare("in-flight");
  await eventually(() => release !== undefined);
  const exit = leader.operator.stop("SIGTERM");
  await eventually(() => logged(leader, "shutting down").length === 1);
  expect((await fetch(`${leader.operator.url}/readyz`)).status).toBe(503);
  expect(await leads(standby)).toBe(false);
  release();
  expect(await exit).toEqual({ code: 0, signal: null });
  expect(await cluster.get("Secret", home, "in-flight")).toBeDefined();

  await declare("after");
  await served("after");
  expect(standby.writes.filter((url) => url.includes("in-flight"))).toEqual([]);
  expect(lists).toEqual([]);
});

test("after SIGKILL the standby takes over when the Lease has run out, and makes no second key", async () => {
  const { home, leader, declare, served } = await pair("6s");
  await leader.operator.stop("SIGKILL");
  await declare("after");
  await served("after");
  expect(await cluster.list("Secret", home, { labelSelector: KEY_LABEL })).toHaveLength(1);
});

test("a leader that cannot renew stops writing before another starts, stays alive, and can lead again", async () => {
  const { leader, standby, declare, served } = await pair("6s");
  leader.interfere = ({ url }) => (url.includes("/leases") ? { status: 500 } : undefined);
  await eventually(() => leads(standby));
  const writes = leader.writes.length;
  await declare("after");
  await served("after");
  expect(leader.writes).toHaveLength(writes);
  expect(logged(leader, "no longer the leader").at(-1).time < logged(standby, "now the leader").at(-1).time).toBe(true);
  expect((await fetch(`${leader.operator.url}/healthz`)).status).toBe(200);

  leader.interfere = undefined;
  await standby.operator.stop();
  await declare("again");
  await served("again");
});

test("a leader that was frozen past its Lease writes nothing when it wakes", async () => {
  const { leader, standby, declare, served } = await pair("6s");
  await declare("before");
  await served("before");
  process.kill(leader.operator.pid, "SIGSTOP");
  await declare("meanwhile");
  await served("meanwhile");
  const writes = leader.writes.length;
  process.kill(leader.operator.pid, "SIGCONT");
  await eventually(() => logged(leader, "no longer the leader").length > 0);
  await declare("after");
  await served("after");
  expect([await leads(leader), await leads(standby), leader.writes.length]).toEqual([false, true, writes]);
});

test("replicas stay alive and ready through an outage of the API server, and one leads after it", async () => {
  const { leader, standby, declare, served } = await pair("6s");
  await cluster.restartApiServer(async () => {
    await eventually(async () => !(await leads(leader)));
    for (const { operator } of [leader, standby]) {
      expect(await metric(operator, "sealwright_watches_failing")).toBeGreaterThan(0);
      for (const path of ["/healthz", "/readyz", "/v1/cert.pem"])
        expect((await fetch(operator.url + path)).status).toBe(200);
    }
  });
  await declare("after");
  await served("after");
});
