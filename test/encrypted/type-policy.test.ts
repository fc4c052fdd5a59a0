import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, output, sealwright, startCluster } from "../support/index.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.kubectl(["apply", "--server-side", "--force-conflicts", "-f", "-"], {
    input: await output(sealwright(["crds", "--type-policy"])),
  });
});
afterAll(() => cluster?.stop());

const external = (type) => ({
  secretStoreRef: { name: "s" },
  dataFrom: [{ extract: { key: "k" } }],
  target: { template: { type } },
});
const kinds = {
  SealedSecret: (type) => ({ apiVersion: "bitnami.com/v1alpha1", spec: { template: { type, metadata: null } } }),
  EncryptedSecret: (type) => ({ apiVersion: "k8s.amaiz.com/v1alpha1", encryptionConfigRef: { name: "c" }, type }),
  ExternalSecret: (type) => ({ apiVersion: "external-secrets.io/v1", spec: external(type) }),
  ClusterExternalSecret: (type) => ({
    apiVersion: "external-secrets.io/v1",
    spec: { externalSecretSpec: external(type) },
  }),
};

test.concurrent.for(Object.keys(kinds))("a %s that forbids recreation cannot change its type", async (kind) => {
  const apply = (type, recreate?) => {
    const annotations = recreate && { "sealwright.dev/recreate": recreate };
    const namespace = kind.startsWith("Cluster") ? undefined : "default";
    return cluster.apply({ kind, metadata: { namespace, name: "db", annotations }, ...kinds[kind](type) });
  };
  // A new policy takes a moment to come into force.
  await eventually(async () => {
    await apply(undefined);
    await expect(apply("kubernetes.io/tls", "never")).rejects.toThrow("cannot change from Opaque to kubernetes.io/tls");
  });
  await apply("Opaque", "never");
  await apply("kubernetes.io/tls", "always");
  await apply("kubernetes.io/tls", "never");
  if (kind.includes("External")) await apply(undefined, "never");
  else await expect(apply(undefined, "never")).rejects.toThrow("cannot change from kubernetes.io/tls to Opaque");
});
