// With the chart's own rights, for a release that serves one namespace and not its own.
import { afterAll, beforeAll, expect, test } from "vitest";
import { install, NO_CRDS, only, runDeployment } from "../install/helm.ts";
import { eventually, startCluster } from "../support/index.ts";
import { startPostgres } from "../support/postgres.ts";
import { connectVault, database, mirroredTo, REVOKING } from "./database.ts";

const world = {};
beforeAll(async () => {
  [world.cluster, world.postgres] = await Promise.all([startCluster({ crds: "none", vault: true }), startPostgres()]);
  await install(world.cluster, only("external"));
  await world.cluster.collector.restart();
  await connectVault(world.cluster, world.postgres);
}, 240_000);
afterAll(() => Promise.all([world.cluster?.stop(), world.postgres?.stop()]));

test(
  "it revokes with the rights of restart, and waits for mirrors that it cannot see",
  { timeout: 240_000 },
  async () => {
    const { cluster } = world;
    const t = await database(world);
    const release = (...features) => install(cluster, { ...NO_CRDS, ...only(...features), namespaces: [t.ns] });
    await release("external");
    const operator = await runDeployment(cluster);
    const first = await t.declare();
    await t.event("db", "RevocationFailed", /set restart.enabled in the chart/);
    const second = await t.rotate();
    await t.has(first, second);
    await release("external", "restart");
    await t.has(second);

    await t.annotate(mirroredTo("elsewhere"));
    const third = await t.rotate();
    await t.event("db", "RevocationFailed", /may be mirrored to namespaces that this install does not serve/);
    await t.has(second, third);
    await t.annotate(mirroredTo(t.ns));
    await t.has(third);

    await operator.stop();
    await t.remove("ExternalSecret", "db");
    await operator.restart();
    await t.has();

    const last = await t.declare({ ...REVOKING, ...mirroredTo("elsewhere") });
    await eventually(async () => expect((await t.ledger()).credentials[0].digests).toHaveLength(2));
    await t.remove("ExternalSecret", "db");
    await t.event("db", "RevocationFailed", /was deleted, and may have left mirrors/);
    await t.has(last);
    expect((await cluster.requests()).filter(({ code, resource }) => code === 403 && resource !== "pods")).toEqual([]);
  },
);
