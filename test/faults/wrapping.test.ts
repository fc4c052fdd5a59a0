// Wrapping, unwrapping and a renewal are cut off after each of their writes.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ageKey, BACKUP, isClear, nextSecond, scene, transitKey, vaultEnv } from "../kms/scene.ts";
import { certificateOf, KEY_LABEL } from "../sealed/sealing.ts";
import { eventually, idle, startApiProxy, startCluster, textOf } from "../support/index.ts";
import { changesState } from "./rig.ts";

let cluster, proxy;

beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  await cluster.vault.request("POST", "sys/mounts/transit", { type: "transit" });
  proxy = await startApiProxy(cluster);
});
afterAll(async () => {
  await cluster?.stop();
  proxy?.stop();
});

/** Lets this many writes land, and no write after them. With `loseReply`, the last one's caller never hears of it. */
function cutAfter(limit, loseReply = false) {
  const writes = { begun: 0, landed: 0 };
  proxy.interfere = (request) => {
    if (!changesState(request)) return undefined;
    if (writes.begun >= limit) return { status: 503 };
    writes.begun++;
    return { loseReply: loseReply && writes.begun === limit, after: () => writes.landed++ };
  };
  return writes;
}

test("cut off at any write, keys wrap and keys unwrap lose no key, and a second run finishes", async () => {
  const s = await scene(cluster, vaultEnv(cluster));
  const [first, second] = [await transitKey(cluster, "first"), await transitKey(cluster, "second")];
  await s.run();
  await s.seal("older");
  await s.renew();
  await s.seal("newer");
  const original = (await s.stored()).map(textOf);
  const args = [`--key-wrap=${first},${second}`];
  const through = { env: { KUBECONFIG: proxy.kubeconfig } };

  for (const [limit, loseReply] of [[1], [2, true]])
    for (const [command, wrappedBy] of [
      [`wrap --key-wrap ${first}`, [first]],
      [`wrap --key-wrap ${second}`, [second]],
      ["unwrap", []],
    ]) {
      const writes = cutAfter(limit, loseReply);
      expect([(await s.keys(command, through)).code, writes.landed]).toEqual([1, limit]);
      await s.operator.stop("SIGKILL");
      await s.run(args);
      await Promise.all([s.opens("older"), s.opens("newer")]);
      const rest = cutAfter(Infinity);
      await s.keysOk(command, through);
      expect(rest.landed).toBeLessThanOrEqual(2);
      const forms = (await s.stored()).map((key) =>
        isClear(key) ? [] : JSON.parse(textOf(key)["tls.key"]).dataKeys.map(({ wrapper }) => wrapper),
      );
      expect(forms).toEqual([wrappedBy, wrappedBy]);
    }
  expect((await s.stored()).map(textOf)).toEqual(original);
  await s.operator.stop();
}, 240_000);

test("killed after each write of a renewal, it has made one wrapped key, and seals with none that the backup lacks", async () => {
  const [s, age] = await Promise.all([scene(cluster, vaultEnv(cluster)), ageKey()]);
  const args = [`--key-wrap=${await transitKey(cluster, "renewal")}`, `--key-backup-recipient=${age.recipient}`];
  const run = () => ((proxy.interfere = undefined), s.run(args, { kubeconfig: proxy.kubeconfig }));
  s.write("me.txt", age.identity);
  await run();

  async function renew(limit) {
    await idle(s.operator);
    const [keys, published] = [await s.stored(), await s.published()];
    await nextSecond();
    const writes = cutAfter(limit ?? Infinity);
    process.kill(s.operator.pid, "SIGUSR1");
    if (limit) {
      await eventually(() => writes.landed === limit);
      const served = await certificateOf(s.operator);
      await s.operator.stop("SIGKILL");
      s.write("backup.yaml", await cluster.kubectl(["get", "configmap", BACKUP, "-n", s.home, "-o", "yaml"]));
      for (const certificate of new Set([served, (await s.published())["cert.pem"]])) {
        s.write("cert.pem", certificate);
        const input = await s.ok("seal --cert cert.pem --name db -n a --from-literal a=1");
        expect(await s.ok("unseal --backup backup.yaml --identity me.txt --key a", { input })).toBe("1");
      }
      await run();
    }
    await eventually(async () => expect(await s.published()).not.toEqual(published));
    await idle(s.operator);
    expect((await s.stored()).map(isClear)).toEqual([...keys.map(() => false), false]);
    return writes.landed;
  }

  const writes = await renew();
  expect(writes).toBe(3);
  for (let limit = 1; limit <= writes; limit++) await renew(limit);
}, 180_000);

test("the keys that release 0.1.0 stored are wrapped, and unwrapped to the same bytes", async () => {
  const s = await scene(cluster, vaultEnv(cluster));
  const saved = JSON.parse(readFileSync(new URL("../upgrade/version-1.json", import.meta.url), "utf8"));
  const keys = saved.filter(({ metadata }) => metadata.labels?.[KEY_LABEL]);
  for (const {
    metadata: { name, labels },
    type,
    data,
  } of keys)
    await cluster.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: s.home, name, labels },
      type,
      data,
    });
  await s.keysOk(`wrap --key-wrap ${await transitKey(cluster, "released")}`);
  expect((await s.stored()).map(isClear)).toEqual([false]);
  await s.keysOk("unwrap");
  expect((await s.stored()).map(({ data }) => data)).toEqual(keys.map(({ data }) => data));
});
