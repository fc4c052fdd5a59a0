import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { features } from "../../src/operator/features.ts";
import { inParallel } from "../bare.ts";
import { loadSealedSecrets } from "../loads.ts";
import type { Row } from "../result.ts";
import { median, NODE_OPTIONS, onRig, peakMemory, range } from "../rig.ts";

const IDLE_MS = 10_000;

/** One SealedSecret shows when the contender has started. */
const measure = (contender, unrelated, names = []) =>
  onRig({ features: names }, async (rig) => {
    await loadSealedSecrets(rig, { objects: 1 });
    const data = { blob: randomBytes(100_000).toString("base64") };
    await inParallel(range(unrelated), (index) =>
      rig.admin.post("/api/v1/namespaces/default/secrets", { metadata: { name: `other-${index}` }, data }),
    );
    const { seconds, running } = await rig.coldStart(contender, SEALED_SECRETS, {
      args: [`--features=${names.join()}`],
    });
    await sleep(IDLE_MS);
    return { seconds, memory: await peakMemory(running.pid) };
  });

/** The contenders take turns, and each start is on a new cluster. */
async function typical(runs, contenders) {
  const taken = contenders.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, contender] of contenders.entries()) taken[index].push(await measure(contender, 0));
  const middle = (all, name) => median(all.map((one) => one[name]));
  return taken.map((all) => ({ seconds: middle(all, "seconds"), memory: middle(all, "memory") }));
}

/** A Node that has loaded TLS and HTTP/2, and waits. */
async function bareNode() {
  const script = 'require("node:http2"); require("node:crypto"); setTimeout(() => {}, 60_000)';
  const child = spawn(process.execPath, ["-e", script], { env: { NODE_OPTIONS } });
  await sleep(1000);
  return peakMemory(child.pid).finally(() => child.kill());
}

export const idle: Row = async ({ sized, peer, runs }) => {
  const unrelated = sized(2000);
  const [alone, peerAlone] = await typical(runs, ["sealwright", peer("sealed")].filter(Boolean));
  const crowded = await measure("sealwright", unrelated);
  const peerCrowded = peer("sealed") && (await measure(peer("sealed"), unrelated));
  return [
    { work: "From start to the first Secret", unit: "s", ours: alone.seconds, peer: peerAlone?.seconds, lead: 1 },
    {
      work: "Peak memory, idle; the floor is a bare Node",
      unit: "MiB",
      ours: alone.memory,
      floor: await bareNode(),
      peer: peerAlone?.memory,
      limit: 1.4,
    },
    {
      work: "Peak memory, idle, with every feature on",
      unit: "MiB",
      ours: (
        await measure(
          "sealwright",
          0,
          features.map(({ name }) => name),
        )
      ).memory,
      limit: 110,
    },
    {
      work: `Peak memory beside ${unrelated.toLocaleString("en")} unrelated Secrets of 100 kB; the floor is idle`,
      unit: "MiB",
      ours: crowded.memory,
      floor: alone.memory,
      peer: peerCrowded?.memory,
      limit: 1.25,
    },
  ];
};
