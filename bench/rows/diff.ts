import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { sealwright } from "../../test/support/run.ts";
import { loadExternalSecrets, loadSealedSecrets } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig } from "../rig.ts";
import { EXTERNAL_SECRETS } from "./cold-start.ts";

/** `diff` runs first, and writes nothing, so the cold start that follows has the same work to do. */
const beforeAColdStart = (resource, options, objects, load) =>
  onRig(options, async (rig) => {
    await load(rig);
    const began = performance.now();
    const { stdout, stderr } = await sealwright(["diff", "-o", "json"], {
      env: { KUBECONFIG: rig.cluster.kubeconfig },
    });
    const ours = (performance.now() - began) / 1000;
    if (JSON.parse(stdout || "{}").changes?.length !== objects) throw new Error(`diff missed objects:\n${stderr}`);
    return {
      work: `\`diff\` over ${objects.toLocaleString("en")} ${resource.kind}s; the floor is a cold start`,
      unit: "s",
      ours,
      floor: (await rig.coldStart("sealwright", resource)).seconds,
      limit: 1,
    };
  });

export const diff: Row = async ({ sized }) => {
  const objects = sized(2000);
  return [
    await beforeAColdStart(SEALED_SECRETS, {}, objects, (rig) => loadSealedSecrets(rig, { objects, keys: 1 })),
    await beforeAColdStart(EXTERNAL_SECRETS, { vault: true }, objects, (rig) => loadExternalSecrets(rig, objects)),
  ];
};
