// For each feature, work that uses every right that the feature needs. `here` and `there` are served namespaces.
import { expect } from "vitest";
import { config, curve, encrypted, encryptedSecret, publishedKey } from "../encrypted/objects.ts";
import { autoSource } from "../mirror/mirroring.ts";
import { scene } from "../restart/workloads.ts";
import { certificateOf, sealedSecret, synced } from "../sealed/sealing.ts";
import { eventually, gone, secretWith } from "../support/index.ts";

const V1 = "external-secrets.io/v1";

export const fakeStore = (kind, metadata, more = {}) => ({
  apiVersion: V1,
  kind,
  metadata,
  spec: { provider: { fake: { data: [{ key: "k", value: "1" }] } }, ...more },
});

export const fetching = (kind, name) => ({
  secretStoreRef: { kind, name },
  data: [{ secretKey: "a", remoteRef: { key: "k" } }],
});

export const externalSecret = (metadata, spec) => ({ apiVersion: V1, kind: "ExternalSecret", metadata, spec });

export const exercises = {
  async restart({ cluster }) {
    const t = await scene(cluster);
    await t.deploy("web", { replicas: 0 });
    await t.set({ password: "second" });
    await t.event("web", "Reloaded");
  },

  async sealed({ cluster, operator, home, here, renew }) {
    const certificate = await certificateOf(operator);
    await cluster.apply(sealedSecret(certificate, here, "sealed", { a: "1" }));
    await secretWith(cluster, here, "sealed", { a: "1" });
    await cluster.apply(sealedSecret(certificate, here, "sealed", { a: "2" }, { template: { type: "other" } }));
    expect((await secretWith(cluster, here, "sealed", { a: "2" })).type).toBe("other");
    await synced(cluster, here, "sealed", "True");
    if (!renew) return;

    process.kill(operator.pid, "SIGUSR1");
    await eventually(async () => {
      const { data } = await cluster.get("ConfigMap", home, "sealwright-certificate");
      expect(data["cert.pem"]).not.toBe(certificate);
    });
  },

  async encrypted({ cluster, home, here }) {
    await cluster.apply(config(home, here, [curve(here)]));
    const data = encrypted(await publishedKey(cluster, home, here), { a: "1" });
    await cluster.apply(encryptedSecret({ namespace: here, name: "encrypted" }, here, data));
    await secretWith(cluster, here, "encrypted", { a: "1" });
    await eventually(async () => (await cluster.get("EncryptedSecret", here, "encrypted")).status.decrypted === true);
  },

  async mirror({ cluster, here, there }) {
    for (const a of ["1", "2"]) {
      const source = autoSource(here, "mirrored", there, { a });
      await cluster.apply(source);
      await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: source.metadata, data: { a } });
      await secretWith(cluster, there, "mirrored", { a });
      await eventually(async () => expect((await cluster.get("ConfigMap", there, "mirrored")).data).toEqual({ a }));
    }
    for (const kind of ["Secret", "ConfigMap"]) {
      await cluster.delete(kind, here, "mirrored");
      await gone(cluster, kind, there, "mirrored");
    }
  },

  async external({ cluster, here, there, clusterWide }) {
    const named = (name) => ({ namespace: here, name });
    await cluster.apply(fakeStore("SecretStore", named("fake")));
    await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: named("form"), data: { b: "<{{ .a }}>" } });
    const template = { templateFrom: [{ configMap: { name: "form", items: [{ key: "b" }] } }] };
    await cluster.apply(externalSecret(named("fetched"), { ...fetching("SecretStore", "fake"), target: { template } }));
    await secretWith(cluster, here, "fetched", { b: "<1>" });

    // A store that logs in with a ServiceAccount's token, and a push that is taken back.
    await cluster.kubectl(["create", "serviceaccount", "pusher", "-n", here]);
    await cluster.kubectl(["create", "role", "pusher", "-n", there, "--verb=*", "--resource=secrets"]);
    await cluster.kubectl([
      "create",
      "rolebinding",
      "pusher",
      "-n",
      there,
      "--role=pusher",
      `--serviceaccount=${here}:pusher`,
    ]);
    const server = { url: cluster.server, caBundle: btoa(cluster.ca) };
    const kubernetes = { remoteNamespace: there, server, auth: { serviceAccount: { name: "pusher" } } };
    await cluster.apply({
      apiVersion: V1,
      kind: "SecretStore",
      metadata: named("kube"),
      spec: { provider: { kubernetes } },
    });
    await cluster.apply({
      apiVersion: "external-secrets.io/v1alpha1",
      kind: "PushSecret",
      metadata: named("push"),
      spec: {
        deletionPolicy: "Delete",
        secretStoreRefs: [{ kind: "SecretStore", name: "kube" }],
        selector: { secret: { name: "fetched" } },
        data: [{ match: { secretKey: "b", remoteRef: { remoteKey: "pushed", property: "b" } } }],
      },
    });
    await secretWith(cluster, there, "pushed", { b: "<1>" });
    await cluster.delete("PushSecret", here, "push");
    await gone(cluster, "PushSecret", here, "push");
    if (!clusterWide) return;

    await cluster.apply(fakeStore("ClusterSecretStore", { name: here }));
    const fanOut = (namespaces, refreshInterval) =>
      cluster.apply({
        apiVersion: V1,
        kind: "ClusterExternalSecret",
        metadata: { name: here },
        spec: { namespaces, externalSecretSpec: { ...fetching("ClusterSecretStore", here), refreshInterval } },
      });
    await fanOut([here, there], "1h");
    await secretWith(cluster, there, here, { a: "1" });
    await fanOut([here], "2h");
    await gone(cluster, "ExternalSecret", there, here);
    await eventually(async () => (await cluster.get("ExternalSecret", here, here)).spec.refreshInterval === "2h");

    const blocked = await cluster.namespace({ finalizers: [`externalsecrets.external-secrets.io/ces-${here}`] });
    await cluster.delete("Namespace", "", blocked);
    await eventually(async () => !(await cluster.get("Namespace", "", blocked))?.metadata.finalizers);
  },
};
