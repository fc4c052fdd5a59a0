import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { SECRETS } from "../../src/kube/objects.ts";
import { loadSealedSecrets, pathOf, sealedSecret } from "../loads.ts";
import type { Row } from "../result.ts";
import { median, onRig, peakMemory, settled, type Rig } from "../rig.ts";

const CHANGES = 1000;
const SHAPE = { values: 1 };

const percentile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

/** Edits of SealedSecrets, each timed to the watch event of its Secret, taking turns with bare writes of a Secret. */
async function latencies(rig: Rig, keys, objects) {
  await rig.admin.post("/api/v1/namespaces/default/secrets", { metadata: { name: "bare" } });
  const waiting = new Map();
  (await rig.watch(SECRETS, { metadataOnly: true })).onChange(({ key }) => waiting.get(key)?.(performance.now()));
  const time = async (key, write) => {
    const seen = new Promise((resolve) => waiting.set(key, resolve));
    const began = performance.now();
    await write();
    return (await seen) - began;
  };
  const statuses = await rig.watch(SEALED_SECRETS, {
    slim: ({ metadata: { namespace, name, resourceVersion, generation }, status }) => ({
      metadata: { namespace, name, resourceVersion },
      done: status?.observedGeneration === generation,
    }),
  });
  const [ours, floor] = [[], []];
  for (let change = 0; change < Math.min(CHANGES, objects); change++) {
    const object = sealedSecret(keys, (change * 7919) % objects, SHAPE);
    const { namespace, name } = object.metadata;
    ours.push(
      await time(`${namespace}/${name}`, () => rig.bare.patch(`${pathOf(object)}/${name}`, { spec: object.spec })),
    );
    // The status and the Event follow the Secret, and must not be in the way of the bare write.
    do await new Promise((resolve) => setTimeout(resolve, 25));
    while (!statuses.get(object.metadata).done);
    floor.push(
      await time("default/bare", () =>
        rig.bare.patch("/api/v1/namespaces/default/secrets/bare", { data: { a: btoa(String(change)) } }),
      ),
    );
  }
  const at = (share) => ({ ours: percentile(ours, share), floor: percentile(floor, share) });
  return { p50: at(0.5), p99: at(0.99) };
}

export const large: Row = async ({ sized, runs }) => {
  const [few, many] = [sized(1000), sized(10_000)];
  const small = [];
  for (let run = 0; run < runs; run++)
    await onRig({}, async (rig) => {
      await loadSealedSecrets(rig, { objects: few, ...SHAPE });
      small.push((await rig.coldStart("sealwright", SEALED_SECRETS)).seconds);
    });
  return onRig({}, async (rig) => {
    const keys = await loadSealedSecrets(rig, { objects: many, ...SHAPE });
    const { seconds, running } = await rig.coldStart("sealwright", SEALED_SECRETS);
    await settled(rig);
    const change = await latencies(rig, keys, many);
    const count = many.toLocaleString("en");
    return [
      {
        work: `Cold start: ${count} SealedSecrets of 1 value; the floor is a tenth as many`,
        unit: "s",
        ours: seconds,
        floor: median(small),
        limit: 11,
      },
      { work: `One change among those ${count}, median`, unit: "ms", ...change.p50 },
      { work: `One change among those ${count}, p99`, unit: "ms", ...change.p99, limit: 3 },
      { work: `Peak memory with those ${count}`, unit: "MiB", ours: await peakMemory(running.pid), limit: 250 },
    ];
  });
};
