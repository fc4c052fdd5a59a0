// Each Pod has a stand-in that logs in to PostgreSQL again and again, with the credential that the Pod started with.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { workload } from "../restart/workloads.ts";
import { connectVault, database, mirroredTo, RENEWING, REVOKING, S } from "../rotation/database.ts";
import { eventually, metric, secretWith, startCluster, startOperator, startProxy, textOf } from "../support/index.ts";
import { startPostgres } from "../support/postgres.ts";

const ROTATIONS = 20;
const PATIENT = { timeout: 90_000 };
/** Keeps a Pod terminating until its stand-in has stopped, as a kubelet does. */
const RUNNING = "example.com/running";

const world = {};
beforeAll(async () => {
  [world.cluster, world.postgres] = await Promise.all([
    startCluster({ vault: true, workloads: true }),
    startPostgres(),
  ]);
  await connectVault(world.cluster, world.postgres);
  // If its caller hangs up, Vault can make a user and record no lease, which no client can mend. A proxy hears it out.
  world.proxy = await startProxy(world.cluster.vault.url);
}, 240_000);
afterAll(() => Promise.all([world.cluster?.stop(), world.postgres?.stop(), world.proxy?.stop()]));

function standIns({ cluster, postgres }) {
  const seen = { logins: 0, failures: [], users: new Set(), running: new Map(), isOver: false };
  async function run({ namespace, name }, values) {
    // It logs in a few more times after it is told to stop.
    for (let left = 4; left > 0 && !seen.isOver; await sleep(250)) {
      await postgres.query("select 1", values).then(
        () => seen.logins++,
        (error) => seen.failures.push(`${namespace}/${name}: ${error.message}`),
      );
      if ((await cluster.get("v1/Pod", namespace, name)).metadata.deletionTimestamp) left--;
    }
    await cluster.patch("v1/Pod", namespace, name, { metadata: { finalizers: null } });
  }
  cluster.kubelet.starts = async ({ metadata }) => {
    if (seen.running.has(metadata.uid)) return true;
    await cluster.patch("v1/Pod", metadata.namespace, metadata.name, { metadata: { finalizers: [RUNNING] } });
    const values = textOf(await cluster.get("Secret", metadata.namespace, "db"));
    seen.users.add(values.username);
    seen.running.set(metadata.uid, run(metadata, values));
    return true;
  };
  return seen;
}

test(
  "over 20 rotations, with the leader killed at random, no login fails and one user is left",
  { timeout: 900_000 },
  async () => {
    const { cluster, postgres } = world;
    let seed = Number(process.env.FAULT_SEEDS?.split(",")[0] ?? 1);
    const random = () => (seed = (seed * 48271 + 11) % 2147483647) / 2147483647;
    const args = [
      "--features=external,mirror,restart",
      "--restart-settle=1s",
      "--leader-elect",
      "--leader-elect-lease-duration=3s",
    ];
    const replicas = await Promise.all([1, 2].map(() => startOperator(cluster, { args })));
    const leader = () =>
      eventually(async () => {
        for (const replica of replicas) if (await metric(replica, "sealwright_leader").catch(() => 0)) return replica;
        return false;
      }, PATIENT);

    const t = await database(world, { server: world.proxy.url });
    const other = await cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...RENEWING, ...mirroredTo(other) });
    await secretWith(cluster, other, "db", first);
    const seen = standIns(world);
    await cluster.apply(workload(t.ns, "web", { replicas: 2 }));
    await cluster.apply(workload(other, "worker", { kind: "StatefulSet" }));
    await eventually(async () => {
      for (const [kind, namespace, name] of [
        ["Deployment", t.ns, "web"],
        ["StatefulSet", other, "worker"],
      ])
        expect((await cluster.get(kind, namespace, name)).metadata.annotations).toHaveProperty([`${S}baseline`]);
      expect(seen.running.size).toBe(3);
    }, PATIENT);

    let kills = 0;
    for (let rotation = 1; rotation <= ROTATIONS; rotation++) {
      const [before, victim] = [await t.user(), await leader()];
      await t.annotate({ [`${S}rotate`]: String(rotation) });
      if (random() < 0.6) {
        // Most kills come within the rotation's own writes, and the rest within its rollout and revocation.
        await sleep(random() ** 3 * 3000);
        await victim.stop("SIGKILL");
        await victim.restart({ wait: false });
        kills++;
      }
      await eventually(async () => expect(await t.user()).not.toBe(before), PATIENT);
      // Some rotations follow at once, so that several credentials are owed together.
      if (random() < 0.6) await eventually(async () => expect(await t.users()).not.toContain(before), PATIENT);
    }

    const recorded = async () => `the ledger has ${(await t.ledger()).credentials.length} credentials`;
    await eventually(async () => expect(await t.users(), await recorded()).toEqual([await t.user()]), PATIENT);
    seen.isOver = true;
    await Promise.all(seen.running.values());
    console.info(`${seen.logins} logins by ${seen.running.size} Pods as ${seen.users.size} users, ${kills} kills`);
    expect(seen.failures).toEqual([]);
    expect(Math.min(kills, seen.users.size, seen.logins / 20)).toBeGreaterThan(5);
    await expect(postgres.query("select 1", first)).rejects.toThrow(/authentication failed/);
  },
);
