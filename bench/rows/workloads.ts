import { setTimeout as sleep } from "node:timers/promises";
import { DEPLOYMENTS } from "../../src/kube/workloads.ts";
import { workload } from "../../test/restart/workloads.ts";
import { idle } from "../../test/support/observe.ts";
import { inParallel } from "../bare.ts";
import type { Row } from "../result.ts";
import { onRig, peakMemory, range, reached, settled, type Contender, type Rig } from "../rig.ts";

const NAMESPACES = 100;
const namespaceOf = (index) => `team-${index % NAMESPACES}`;
const secrets = (index) => `/api/v1/namespaces/${namespaceOf(index)}/secrets`;

/** Each Deployment has a Secret of its own, beside one of 100 kB that nothing uses. */
async function load(rig: Rig, count) {
  await rig.namespaces(NAMESPACES);
  const bulk = { data: { blob: Buffer.alloc(100_000, 1).toString("base64") } };
  await inParallel(range(count), async (index) => {
    const name = `app-${index}`;
    await rig.admin.post(secrets(index), { metadata: { name: `unrelated-${index}` }, ...bulk });
    await rig.admin.post(secrets(index), { metadata: { name }, data: { password: btoa(name) } });
    const container = { envFrom: [{ secretRef: { name } }] };
    const path = `/apis/apps/v1/namespaces/${namespaceOf(index)}/deployments`;
    await rig.admin.post(path, workload(namespaceOf(index), name, { container }));
  });
}

/** Changes one Secret until its Deployment is restarted, which shows that the contender has read everything. */
async function untilServing(rig: Rig) {
  const first = await rig.watch(DEPLOYMENTS, { fieldSelector: "metadata.name=app-0" });
  const restarted = reached(
    first,
    1,
    ({ spec: { template } }) => template.metadata.annotations || template.spec.containers[0].env,
  );
  do await rig.admin.patch(`${secrets(0)}/app-0`, { data: { password: btoa(String(Date.now())) } });
  while (!(await Promise.race([restarted, sleep(5000)])));
}

export const workloads: Row = async ({ sized, peer }) => {
  const count = sized(2000);
  const measure = (contender: Contender) =>
    onRig({}, async (rig) => {
      await load(rig, count);
      const running = await rig.start(contender, undefined, ["--features=sealed,encrypted,mirror,external,restart"]);
      await settled(rig);
      await untilServing(rig);
      const before = await settled(rig);
      const memory = await peakMemory(running.pid);
      if (contender !== "sealwright") return { memory };
      await running.restart();
      await idle(running);
      return { memory, writes: (await settled(rig)) - before };
    });
  const [ours, theirs] = [await measure("sealwright"), peer("restart") && (await measure(peer("restart")))];
  const many = count.toLocaleString("en");
  return [
    {
      work: `Peak memory with \`restart\`: ${many} workloads among ${many} unrelated Secrets of 100 kB`,
      unit: "MiB",
      ours: ours.memory,
      peer: theirs?.memory,
      limit: 150,
    },
    { work: "Restart of the operator with those workloads: writes", unit: "", ours: ours.writes, limit: 0 },
  ];
};
