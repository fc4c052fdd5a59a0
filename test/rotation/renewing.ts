import { expect, test } from "vitest";
import { AUTO, workload } from "../restart/workloads.ts";
import { eventually, secretWith } from "../support/index.ts";
import { database, mirroredTo, nextSecond, RENEWING, REVOKING, S } from "./database.ts";

const expiry = async (t) => Date.parse((await t.annotations())[`${S}expires`]);

export function renewing(world) {
  const logsIn = async (values) => expect(await world.postgres.query("select 1", values)).toEqual(["1"]);

  test("a lease and its login are renewed past their first end, whatever the refresh interval", async () => {
    const t = await database(world, { role: { default_ttl: "12s" }, login: { token_ttl: "12s" } });
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...RENEWING, ...mirroredTo(other) }, { refreshInterval: "3s" });
    await secretWith(t.cluster, other, "db", first);
    await nextSecond();
    for (const namespace of [t.ns, other]) await t.cluster.apply(workload(namespace, "web"));
    const firstEnd = await expiry(t);
    await eventually(async () => expect(await expiry(t)).toBeGreaterThan(firstEnd + 13_000));
    expect(await t.data("db")).toEqual(first);
    await logsIn(first);
    await t.has(first);
    for (const namespace of [t.ns, other]) expect(await t.cluster.list("ReplicaSet", namespace)).toHaveLength(1);
    const { stdout } = await t.cli("explain", `${t.ns}/db`);
    expect(stdout).toContain(`Deployment ${other}/web`);
    expect(stdout).not.toContain("OldPods");
  });

  test.for([
    ["lease", { role: { default_ttl: "15s", max_ttl: "24s" } }],
    ["login", { login: { token_ttl: "15s", token_max_ttl: "24s" } }],
  ])("a credential is replaced well before the maximum of its %s", async ([, options]) => {
    const t = await database(world, options);
    const first = await t.declare(RENEWING);
    const [{ at }] = (await t.ledger()).credentials;
    await t.replaced(first);
    await logsIn(first);
    // Without renewal it would have been replaced after 10 s.
    expect((await t.ledger()).credentials.at(-1).at - at).toBeGreaterThan(13_000);
    expect(Date.parse((await t.annotations())[`${S}restart-by`])).toBeLessThan(at + 24_000);
  });

  test.for(["lease", "login"])("a %s that someone else revoked is noticed and replaced", async (what) => {
    const t = await database(world);
    const first = await t.declare({ ...RENEWING, ...REVOKING });
    await t.pod("app");
    const [{ lease }] = (await t.ledger()).credentials;
    await (what === "lease"
      ? t.vault.request("PUT", `sys/leases/revoke-prefix/database/creds/${t.ns}`, {})
      : t.vault.request("POST", "auth/token/revoke", { token: lease.handle.token }));
    await t.has(await t.replaced(first));
    await t.event("db", "LeaseLost");
    expect(Date.parse((await t.annotations())[`${S}restart-by`])).toBeLessThanOrEqual(Date.now());
    await eventually(async () => expect((await t.ledger()).credentials).toHaveLength(1));
  });

  test("a replaced credential is renewed for as long as a Pod has it", async () => {
    const t = await database(world, { role: { default_ttl: "12s" } });
    const first = await t.declare({ ...RENEWING, ...REVOKING });
    const firstEnd = await expiry(t);
    await t.pod("old");
    const second = await t.rotate();
    await eventually(() => Date.now() > firstEnd + 2000);
    await logsIn(first);
    await t.endPod("old");
    await t.has(second);
  });

  test("a login with few uses is not used up by renewals", async () => {
    const t = await database(world, { login: { token_num_uses: 3 } });
    const first = await t.declare({ ...RENEWING, ...REVOKING });
    const [{ at }] = (await t.ledger()).credentials;
    await eventually(() => Date.now() > at + 4000);
    await t.has(first);
    await t.has(await t.rotate());
  });

  test("the end of the login outranks a restart window, for the Secret and its mirror", async () => {
    const t = await database(world, { login: { token_ttl: "30s", token_max_ttl: "30s" } });
    const other = await t.cluster.namespace();
    const first = await t.declare(mirroredTo(other));
    const firstEnd = await expiry(t);
    expect(firstEnd).toBeLessThanOrEqual(Date.now() + 30_000);
    const closed = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} * 1m`;
    const annotations = { ...AUTO, [`${S}restart-window`]: closed };
    for (const namespace of [t.ns, other]) await t.cluster.apply(workload(namespace, "web", { annotations }));
    await t.replaced(first);
    const deadline = Date.parse((await t.annotations())[`${S}restart-by`]);
    expect(deadline).toBeLessThan(firstEnd);
    for (const namespace of [t.ns, other])
      await eventually(async () => {
        const made = (await t.cluster.list("ReplicaSet", namespace)).map(({ metadata }) =>
          Date.parse(metadata.creationTimestamp),
        );
        expect(made.length).toBeGreaterThan(1);
        expect(made.sort()[1]).toBeGreaterThanOrEqual(deadline);
      });
  });
}
