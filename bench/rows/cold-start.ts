import { SEALED_SECRETS } from "../../src/features/sealed/schema.ts";
import { loadExternalSecrets, loadSealedSecrets } from "../loads.ts";
import type { Row, Settings } from "../result.ts";
import { median, onRig } from "../rig.ts";

export const EXTERNAL_SECRETS = {
  group: "external-secrets.io",
  version: "v1",
  kind: "ExternalSecret",
  plural: "externalsecrets",
  namespaced: true,
};

/** The floor and Sealwright take turns, so that a slow spell of the machine falls on both. A peer runs once. */
async function race({ runs }: Settings, peer, resource, options, load) {
  const once = (contender) =>
    onRig(options, async (rig) => (await load(rig), (await rig.coldStart(contender, resource)).seconds));
  const [floors, ours] = [[], []];
  for (let run = 0; run < runs; run++) {
    floors.push(await once("floor"));
    ours.push(await once("sealwright"));
  }
  return { unit: "s", floor: median(floors), ours: median(ours), peer: peer && (await once(peer)) };
}

const sealed =
  (what, shape, target): Row =>
  async (settings) => {
    const objects = settings.sized(2000);
    const times = await race(settings, target.lead && settings.peer("sealed"), SEALED_SECRETS, {}, (rig) =>
      loadSealedSecrets(rig, { objects, ...shape }),
    );
    return [
      {
        work: `Cold start: ${objects.toLocaleString("en")} SealedSecrets of 3 values, ${what}`,
        bar: `SealedSecrets, ${what}`,
        ...times,
        ...target,
      },
    ];
  };

export const noHints = sealed("12 keys, no hints", { keys: 12 }, { limit: 3, lead: 4 });
export const hints = sealed("12 keys, hints", { keys: 12, hints: true }, { limit: 1.3 });
export const oneKey = sealed("one key", { keys: 1 }, { limit: 1.3 });

export const external: Row = async (settings) => {
  const objects = settings.sized(2000);
  const options = { vault: true, crds: process.env.UPSTREAM_CRDS ? "upstream" : "ours" };
  const times = await race(settings, settings.peer("external"), EXTERNAL_SECRETS, options, (rig) =>
    loadExternalSecrets(rig, objects),
  );
  return [
    {
      work: `Cold start: ${objects.toLocaleString("en")} ExternalSecrets from Vault`,
      bar: "ExternalSecrets from Vault",
      ...times,
      limit: 1.5,
      lead: 1,
    },
  ];
};

export const distant: Row = async (settings) => {
  const objects = settings.sized(2000);
  const options = {
    vault: true,
    crds: process.env.UPSTREAM_CRDS ? "upstream" : "ours",
    roundTrips: { store: 30, api: 5 },
  };
  const times = await race(settings, settings.peer("external"), EXTERNAL_SECRETS, options, (rig) =>
    loadExternalSecrets(rig, objects, 5),
  );
  const work = `Cold start: ${objects.toLocaleString("en")} ExternalSecrets of 5 entries, 30 ms from Vault and 5 ms from the API server`;
  return [{ work, bar: "ExternalSecrets, with round trips", ...times, limit: 1.3, lead: 1 }];
};
