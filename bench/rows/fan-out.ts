import { setTimeout as sleep } from "node:timers/promises";
import { SECRETS } from "../../src/kube/objects.ts";
import { inParallel } from "../bare.ts";
import { installKeys } from "../loads.ts";
import type { Row } from "../result.ts";
import { median, onRig, range, reached, settled } from "../rig.ts";

const REFLECTOR = "reflector.v1.k8s.emberstack.com/reflection-";
const data = { "tls.crt": btoa("c".repeat(2000)), "tls.key": btoa("k".repeat(1700)) };

export const fanOut: Row = async ({ sized, runs }) => {
  const count = sized(1000);
  const time = (contender) =>
    onRig({}, async (rig) => {
      await Promise.all([rig.namespaces(count), installKeys(rig, 1)]);
      const done = reached(
        await rig.watch(SECRETS, { metadataOnly: true }),
        count,
        ({ metadata }) => metadata.namespace !== "default",
      );
      if (contender === "sealwright") await rig.start(contender).then(() => settled(rig));
      await sleep(2000);
      const annotations = {
        [`${REFLECTOR}allowed`]: "true",
        [`${REFLECTOR}auto-enabled`]: "true",
        [`${REFLECTOR}auto-namespaces`]: "team-.*",
      };
      const began = performance.now();
      await rig.admin.post("/api/v1/namespaces/default/secrets", { metadata: { name: "tls", annotations }, data });
      if (contender === "floor")
        await inParallel(range(count), (index) =>
          rig.bare.post(`/api/v1/namespaces/team-${index}/secrets`, { metadata: { name: "tls" }, data }),
        );
      return ((await done) - began) / 1000;
    });
  const [floors, ours] = [[], []];
  // A run is so short that one fast or slow spell of the machine decides it, so there are more of them.
  for (let run = 0; run < runs * 3; run++) {
    floors.push(await time("floor"));
    ours.push(await time("sealwright"));
  }
  return [
    {
      work: `One source to ${count.toLocaleString("en")} namespaces`,
      bar: "Mirrors of one source",
      unit: "s",
      ours: median(ours),
      floor: median(floors),
      limit: 1.3,
    },
  ];
};
