import { readFile } from "node:fs/promises";
import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { SECRETS } from "../../src/kube/objects.ts";
import { idle, metric } from "../../test/support/observe.ts";
import { loadExternalSecrets, loadSealedSecrets, pathOf, sealedSecret } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig, reached, settled } from "../rig.ts";
import { EXTERNAL_SECRETS } from "./cold-start.ts";

export async function writesOfARestart(rig, operator) {
  const before = await settled(rig);
  await operator.restart();
  await idle(operator);
  return (await settled(rig)) - before;
}

export const restart: Row = async ({ sized }) => {
  const objects = sized(2000);
  const sealed = await onRig({}, async (rig) => {
    const keys = await loadSealedSecrets(rig, { objects, keys: 12, hints: true });
    const { running } = await rig.coldStart("sealwright", SEALED_SECRETS);
    const writes = await writesOfARestart(rig, running);
    const decryptions = await metric(running, "sealwright_rsa_decryptions_total");

    const fresh = sealedSecret(keys, objects);
    const served = reached(
      await rig.watch(SECRETS, { fieldSelector: `metadata.name=${fresh.metadata.name}` }),
      1,
      () => true,
    );
    await running.restart();
    const began = performance.now();
    await rig.admin.post(pathOf(fresh), fresh);
    return { writes, decryptions, wait: (await served) - began };
  });
  const external = await onRig({ vault: true }, async (rig) => {
    await loadExternalSecrets(rig, objects);
    const { running } = await rig.coldStart("sealwright", EXTERNAL_SECRETS);
    const reads = async () => (await readFile(rig.cluster.vault.auditLog, "utf8")).split('"path":"secret/data/').length;
    const before = await reads();
    return { writes: await writesOfARestart(rig, running), reads: (await reads()) - before };
  });
  return [
    {
      work: "Restart of those two loads: writes, apart from the Lease",
      unit: "",
      ours: sealed.writes + external.writes,
      limit: 0,
    },
    { work: "Restart: RSA decryptions and Vault reads", unit: "", ours: sealed.decryptions + external.reads, limit: 0 },
    { work: "Restart: a new SealedSecret, from `/readyz` to its Secret", unit: "ms", ours: sealed.wait, limit: 1000 },
  ];
};
