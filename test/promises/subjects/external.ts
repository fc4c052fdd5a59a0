import { createHash } from "node:crypto";
import type { Subject } from "../subject.ts";

const apiVersion = "external-secrets.io/v1";

export const subject: Subject = {
  name: "ExternalSecret",
  spoilt: /[Bb]ase64/,
  kind: "ExternalSecret",
  optIn: "always",
  removesForeignKeys: true,
  async prepare(cluster, _operator, vaultUrl) {
    const token = { name: "promises-vault-token", namespace: "default" };
    await cluster.apply({
      apiVersion: "v1",
      kind: "Secret",
      metadata: token,
      stringData: { token: cluster.vault.token },
    });
    const vault = { server: vaultUrl, path: "secret", auth: { tokenSecretRef: { ...token, key: "token" } } };
    const secretStoreRef = { kind: "ClusterSecretStore", name: "promises" };
    await cluster.apply({
      apiVersion,
      kind: secretStoreRef.kind,
      metadata: { name: "promises" },
      spec: { provider: { vault } },
    });

    /** Other values get another path, so that a change is an edit and the same wish is none. */
    async function declare(namespace, name, { values, type, annotations }, treatment = {}) {
      const key = `${namespace}/${name}/${createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 8)}`;
      await cluster.vault.request("POST", `secret/data/${key}`, { data: values });
      const spec = {
        secretStoreRef,
        dataFrom: [{ extract: { key, ...treatment } }],
        target: { template: type && { type } },
      };
      return cluster.apply({ apiVersion, kind: "ExternalSecret", metadata: { namespace, name, annotations }, spec });
    }
    return {
      declare,
      spoil: (namespace, name, marker) =>
        declare(namespace, name, { values: { password: `${marker}!` } }, { decodingStrategy: "Base64" }),
    };
  },
};
