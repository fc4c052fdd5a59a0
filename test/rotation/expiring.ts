import { X509Certificate } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { entry } from "../external/world.ts";
import { certificateOf, sealedSecret } from "../sealed/sealing.ts";
import { eventually, idle, metric, secretWith } from "../support/index.ts";
import { database, RENEWING, REVOKING, S } from "./database.ts";

const EXPIRY = "sealwright_secret_expiry_timestamp_seconds";

/** These restart the operator, so they come last, and one at a time. */
export function expiring(world) {
  const restart = (...args) => world.operator.restart({ args: [...world.args, ...args] });
  // Earlier tests leave leases of a few seconds, which would keep the operator busy.
  beforeAll(async () => {
    for (const { metadata } of await world.cluster.list("ExternalSecret"))
      await world.cluster.delete("ExternalSecret", metadata.namespace, metadata.name);
    for (const kind of ["Deployment", "v1/Pod"])
      for (const { metadata } of await world.cluster.list(kind))
        await world.cluster.delete(kind, metadata.namespace, metadata.name);
    const labelSelector = `${S}key-material=leases`;
    await eventually(
      async () => expect(await world.cluster.list("Secret", "kube-system", { labelSelector })).toEqual([]),
      { timeout: 50_000 },
    );
  });

  test("the metric, status and explain give the end of a certificate, a lease and a token, and a restart writes nothing", async () => {
    const t = await database(world, { login: { token_ttl: "30m" } });
    const certificate = await certificateOf(world.operator);
    const token = `eyJhbGciOiJub25lIn0.${Buffer.from('{"exp":4102444800}').toString("base64url")}.c2ln`;
    const sealed = { tls: { "tls.crt": certificate }, token: { token }, plain: { a: "1" } };
    for (const [name, values] of Object.entries(sealed)) {
      await t.cluster.apply(sealedSecret(certificate, t.ns, name, values));
      await secretWith(t.cluster, t.ns, name, values);
    }
    const began = Math.floor(Date.now() / 1000);
    const first = await t.declare({ ...REVOKING, ...RENEWING });
    const of = (name) => metric(world.operator, EXPIRY, `{namespace="${t.ns}",name="${name}"}`);
    const db = await of("db");
    expect(db).toBeGreaterThanOrEqual(began + 1800);
    expect(db).toBeLessThanOrEqual(Date.now() / 1000 + 1800);
    const ends = { db, tls: Date.parse(new X509Certificate(certificate).validTo) / 1000, token: 4102444800 };
    const areExported = (wanted) =>
      eventually(async () => {
        for (const [name, end] of Object.entries({ ...wanted, plain: 0 })) expect(await of(name), name).toBe(end);
      });
    await areExported(ends);
    const wide = (await t.cli("status", "-n", t.ns, "-o", "wide")).stdout;
    for (const [name, end] of Object.entries(ends)) {
      const time = new Date(end * 1000).toISOString().replace(".000", "");
      expect(wide).toMatch(new RegExp(`^${name} .* ${time}`, "m"));
      expect((await t.cli("explain", `${t.ns}/${name}`)).stdout).toContain(`expires ${time}`);
    }

    const writes = async () =>
      (await t.cluster.writes()).filter(
        ({ resource, namespace }) => resource === "secrets" || (namespace === t.ns && resource !== "events"),
      );
    const before = await writes();
    await restart("--lease-check-interval=1m");
    await areExported(ends);
    await idle(world.operator);
    expect((await t.cli("diff", "--features=external")).stdout).toContain(`${t.ns}/db`);
    expect(await writes()).toEqual(before);
    await t.has(first);

    await t.remove("SealedSecret", "tls");
    await areExported({ ...ends, tls: 0 });
    await restart("--metrics-omit-secret-labels");
    await areExported({ db, token: 0 });
  });

  test("a value that is made again is counted, and --on-loss=report makes none unless the object says so", async () => {
    const t = await database(world);
    const vanish = async () => {
      await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
      await t.force("db");
    };
    const remade = () => metric(world.operator, "sealwright_values_remade_total");
    const first = await t.declare(
      { [`${S}create`]: "true" },
      { dataFrom: undefined, data: [entry("password", t.key())] },
    );
    expect(await remade()).toBe(0);
    await vanish();
    const second = await t.replaced(first);
    expect(await remade()).toBe(1);

    await restart("--on-loss=report");
    await vanish();
    await t.failing("db", /Nothing is created/);
    expect([await t.data("db"), await remade()]).toEqual([second, 0]);
    await t.annotate({ [`${S}on-loss`]: "recreate" });
    await t.replaced(second);
    expect(await remade()).toBe(1);
  });
}
