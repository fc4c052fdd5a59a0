import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, startCluster } from "../support/index.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none", vault: true, fresh: true });
});
afterAll(() => cluster?.stop());

const configMap = (namespace, name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name, ...metadata },
});

test("the garbage collector can be held back, and collects once released", async () => {
  const namespace = await cluster.namespace();
  const { uid } = (await cluster.create(configMap(namespace, "owner"))).metadata;
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }];
  await cluster.apply(configMap(namespace, "owned", { ownerReferences }));

  cluster.collector.hold();
  await cluster.delete("ConfigMap", namespace, "owner");
  expect(await cluster.kubectl(["get", "configmaps", "-n", namespace, "-o", "name"])).toBe("configmap/owned\n");
  cluster.collector.release();
  await eventually(async () => expect(await cluster.get("ConfigMap", namespace, "owned")).toBeUndefined());
});

test("a service account is held to RBAC, and the audit log shows its writes but not the administrator's", async () => {
  const namespace = await cluster.namespace();
  await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name: "app" } });
  const kubeconfig = await cluster.kubeconfigFor(namespace, "app");
  await expect(cluster.kubectl([`--kubeconfig=${kubeconfig}`, "create", "configmap", "x"])).rejects.toThrow(
    "forbidden",
  );
  await eventually(async () =>
    expect(await cluster.writes(namespace)).toMatchObject([{ verb: "create", resource: "configmaps", code: 403 }]),
  );
});

test("Vault keeps what it is given", async () => {
  await cluster.vault.request("POST", "secret/data/app", { data: { password: "x" } });
  expect((await cluster.vault.request("GET", "secret/data/app")).data.data).toEqual({ password: "x" });
});

test("objects survive a restart of the API server, and stopping leaves nothing", async () => {
  await cluster.create(configMap("default", "kept"));
  await cluster.restartApiServer();
  expect(await cluster.get("ConfigMap", "default", "kept")).toBeDefined();

  await cluster.stop();
  expect(existsSync(cluster.folder)).toBe(false);
  await expect(fetch(cluster.server)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
});
