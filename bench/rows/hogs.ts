import { setTimeout as sleep } from "node:timers/promises";
import { SECRETS } from "../../src/kube/objects.ts";
import { HOGS, neighbours, startHogs } from "../../test/limits/hogs.ts";
import { installKeys, sealedSecret } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig, peakMemory, reached } from "../rig.ts";

/** One namespace applies these hogs. Meanwhile, each second, another applies a SealedSecret and an ExternalSecret. */
const measure = (names, samples) =>
  onRig({}, async (rig) => {
    const { cluster } = rig;
    // Just after a CRD is installed, the API server itself holds each create of its kind for 2 s.
    const crdsSettled = sleep(5000);
    await rig.namespaces(samples);
    const keys = await installKeys(rig, 1);
    const operator = await rig.start("sealwright");
    const secrets = await rig.watch(SECRETS, { metadataOnly: true });
    const tenant = await startHogs(cluster, await cluster.namespace());
    await crdsSettled;
    const worst = { wait: 0, probe: 0 };
    let probing = true;
    const prober = (async () => {
      for (; probing; await sleep(100)) {
        const began = performance.now();
        const { ok } = await fetch(`${operator.url}/healthz`);
        worst.probe = Math.max(worst.probe, ok ? performance.now() - began : Infinity);
      }
    })();
    try {
      await Promise.all(names.map((name) => tenant.apply(name)));
      for (let index = 0; index < samples; index++) {
        const sealed = sealedSecret(keys, index);
        const { namespace } = sealed.metadata;
        const served = reached(secrets, 2, ({ metadata }) => metadata.namespace === namespace);
        const began = performance.now();
        await Promise.all(neighbours(sealed, tenant.sharedStores[index % 15]).map((object) => cluster.create(object)));
        worst.wait = Math.max(worst.wait, (await served) - began);
        await sleep(1000);
      }
    } finally {
      probing = false;
      await prober;
      tenant.stop();
    }
    const leases = operator.logs().split("no longer the leader").length - 1;
    const result = { ...worst, memory: await peakMemory(operator.pid), leases };
    console.error(
      `  ${names.length > 1 ? "all" : names[0]}:`,
      JSON.stringify(result, (_, x) => (x.toFixed ? Math.round(x) : x)),
    );
    return result;
  });

export const hogs: Row = async () => {
  const results = [await measure(HOGS, 20)];
  for (const name of HOGS) results.push(await measure([name], 5));
  const worst = (field) => Math.max(...results.map((result) => result[field]));
  const beside = "Beside a namespace that asks for too much";
  return [
    { work: `${beside}: the longest wait for another's Secrets`, unit: "ms", ours: worst("wait"), limit: 2000 },
    { work: `${beside}: the slowest probe`, unit: "ms", ours: worst("probe"), limit: 5000 },
    { work: `${beside}: peak memory`, unit: "MiB", ours: worst("memory"), limit: 512 },
    { work: `${beside}: Leases lost`, unit: "", ours: worst("leases"), limit: 0 },
  ];
};
