import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, metric, startApiProxy, startCluster, startOperator } from "../support/index.ts";
import { config, curve, publishedKey } from "./objects.ts";

const [KIND, HOME, NAME] = ["SecretEncryptionConfig", "kube-system", "lost"];

let cluster, proxy, operator;
beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  operator = await startOperator(cluster, { kubeconfig: proxy.kubeconfig, args: ["--features=encrypted"] });
});
afterAll(async () => {
  await cluster?.stop();
  proxy?.stop();
});

test("a lost key that is given up in the middle of a turn is not published again", async () => {
  await cluster.apply(config(HOME, NAME, [curve(NAME)]));
  const key = await publishedKey(cluster, HOME, NAME);
  const turns = () => metric(operator, "sealwright_reconciles_total", `kind="${KIND}"`);

  /** Runs when the turn has read the old status, and before it can go on. */
  async function giveUp() {
    proxy.interfere = undefined;
    await cluster.patch(KIND, HOME, `${NAME}/status`, { status: null });
    // One watch carries both, so a turn for this later config shows that the operator has seen the status go.
    const before = await turns();
    await cluster.apply(config(HOME, "witness", [curve("witness")]));
    await eventually(async () => (await turns()) > before);
  }
  proxy.interfere = ({ url, isWatch }) =>
    !isWatch && url.includes("/secretencryptionconfigs?") ? { after: giveUp } : undefined;
  await cluster.delete("Secret", HOME, NAME);
  expect(await publishedKey(cluster, HOME, NAME, key)).toHaveLength(64);
});
