import { setTimeout as sleep } from "node:timers/promises";
import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { SECRETS } from "../../src/kube/objects.ts";
import { metric } from "../../test/support/observe.ts";
import { inParallel } from "../bare.ts";
import { addExternalSecret, installVaultStore, pathOf, placeOf, sealedSecret } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig, peakMemory, range, reached, settled, type Rig } from "../rig.ts";
import { EXTERNAL_SECRETS } from "./cold-start.ts";

const REFLECTOR = "reflector.v1.k8s.emberstack.com/reflection-";
const SCRAPE_MS = 15_000;
const PER_NAMESPACE = { sealed: 10, external: 10, mirrors: 5 };

async function load(rig: Rig, namespaces) {
  const keys = await installVaultStore(rig, namespaces);
  const [sealed, external] = [PER_NAMESPACE.sealed * namespaces, PER_NAMESPACE.external * namespaces];
  await inParallel(range(sealed), (index) => {
    const object = sealedSecret(keys, index, { values: 1, namespaces });
    return rig.admin.post(pathOf(object), object);
  });
  await inParallel(range(external), (index) => addExternalSecret(rig, placeOf(sealed + index, namespaces)));
  const annotations = {
    [`${REFLECTOR}allowed`]: "true",
    [`${REFLECTOR}auto-enabled`]: "true",
    [`${REFLECTOR}auto-namespaces`]: "team-.*",
  };
  for (const index of range(PER_NAMESPACE.mirrors))
    await rig.admin.post("/api/v1/namespaces/default/secrets", {
      metadata: { name: `shared-${index}`, annotations },
      data: { value: btoa("made-up") },
    });
}

/** Seconds until every Secret exists and every object is Ready. */
async function coldStart(rig: Rig, namespaces) {
  await load(rig, namespaces);
  const slim = ({ metadata: { namespace, name, resourceVersion }, status }) => ({
    metadata: { namespace, name, resourceVersion },
    isDone: status ? status.conditions?.[0]?.status === "True" : name.startsWith("shared-"),
  });
  const caches = [
    [await rig.watch(SEALED_SECRETS, { slim }), PER_NAMESPACE.sealed],
    [await rig.watch(EXTERNAL_SECRETS, { slim }), PER_NAMESPACE.external],
    [await rig.watch(SECRETS, { slim, metadataOnly: true }), PER_NAMESPACE.mirrors],
  ];
  const done = Promise.all(caches.map(([cache, each]) => reached(cache, each * namespaces, ({ isDone }) => isDone)));
  const began = performance.now();
  const running = await rig.start("sealwright");
  const seconds = (Math.max(...(await done)) - began) / 1000;
  console.error(`  ${25 * namespaces} objects took ${seconds.toFixed(0)} s`);
  for (const [cache] of caches) cache.stop();
  return { seconds, running };
}

export const mixed: Row = async ({ sized }) => {
  const namespaces = sized(2000);
  const few = await onRig({ vault: true }, (rig) => coldStart(rig, Math.ceil(namespaces / 5)));
  return onRig({ vault: true }, async (rig) => {
    const { seconds, running } = await coldStart(rig, namespaces);
    const writes = await settled(rig);
    const memory = await peakMemory(running.pid);
    await running.stop();
    const began = performance.now();
    const again = await rig.start("sealwright");
    const ready = (performance.now() - began) / 1000;
    // A scrape takes a good part of a second at this size, so it is asked about as often as Prometheus would.
    do await sleep(SCRAPE_MS);
    while ((await metric(again, "sealwright_queue_depth")) > 0);
    const count = (25 * namespaces).toLocaleString("en");
    return [
      {
        work: `Cold start: ${count} objects of three kinds in ${namespaces.toLocaleString("en")} namespaces; the floor is a fifth as many`,
        unit: "s",
        ours: seconds,
        floor: few.seconds,
        limit: 5.5,
      },
      {
        work: `Peak memory with those ${count}`,
        unit: "MiB",
        ours: Math.max(memory, await peakMemory(again.pid)),
        limit: 512,
      },
      { work: `Restart with those ${count}: until \`/readyz\``, unit: "s", ours: ready, limit: 15 },
      {
        work: `Restart with those ${count}: writes, apart from the Lease`,
        unit: "",
        ours: (await settled(rig)) - writes,
        limit: 0,
      },
    ];
  });
};
