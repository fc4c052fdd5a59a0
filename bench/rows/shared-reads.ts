import { readFile } from "node:fs/promises";
import { installVaultStore } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig, reached } from "../rig.ts";
import { EXTERNAL_SECRETS } from "./cold-start.ts";

const ROUNDS = 3;

export const sharedReads: Row = ({ sized }) =>
  onRig({ vault: true }, async (rig) => {
    const { cluster } = rig;
    const count = sized(1000);
    await installVaultStore(rig, count);
    await cluster.vault.request("POST", "secret/data/shared", { data: { password: "made-up" } });
    await rig.start("sealwright");
    const cache = await rig.watch(EXTERNAL_SECRETS);
    const syncs = new Map();
    cache.onChange(({ key, next }) => {
      if (next?.status?.refreshTime) syncs.set(key, (syncs.get(key) ?? new Set()).add(next.status.refreshTime));
    });
    const readsSoFar = async () =>
      (await readFile(cluster.vault.auditLog, "utf8"))
        .split("\n")
        .filter((line) =>
          ['"type":"response"', '"operation":"read"', "data/shared"].every((text) => line.includes(text)),
        ).length;
    const rounds = Array.from({ length: 1 + ROUNDS }, (_, round) =>
      reached(cache, count, ({ metadata }) => syncs.get(`${metadata.namespace}/${metadata.name}`)?.size > round).then(
        readsSoFar,
      ),
    );
    await cluster.create({
      apiVersion: "external-secrets.io/v1",
      kind: "ClusterExternalSecret",
      metadata: { name: "shared" },
      spec: {
        namespaces: Array.from({ length: count }, (_, index) => `team-${index}`),
        externalSecretSpec: {
          refreshInterval: "40s",
          secretStoreRef: { kind: "ClusterSecretStore", name: "vault" },
          dataFrom: [{ extract: { key: "shared" } }],
        },
      },
    });
    const totals = await Promise.all(rounds);
    const work = `Store reads for ${count.toLocaleString("en")} ExternalSecrets of one key`;
    return [
      { work: `${work}, at creation`, unit: "", ours: totals[0], limit: 20 },
      {
        work: `${work}, in the worst of ${ROUNDS} refresh rounds`,
        unit: "",
        ours: Math.max(...totals.slice(1).map((total, round) => total - totals[round])),
        limit: 20,
      },
    ];
  });
