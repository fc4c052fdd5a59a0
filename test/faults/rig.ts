import { createHash } from "node:crypto";
import { features, servingAll, subjects } from "../promises/subject.ts";
import { startCluster, startOperator } from "../support/index.ts";
import { startApiProxy, startProxy, type Passing } from "../support/proxy.ts";

export const HOME = "kube-system";
export const STORE = { kind: "ClusterSecretStore", name: "promises" };
export type Rig = Awaited<ReturnType<typeof startRig>>;

export const journalOf = (namespace, name) =>
  `sealwright-journal-${createHash("sha256").update(`Secret/${namespace}/${name}`).digest("hex").slice(0, 32)}`;

export const journals = async (cluster) =>
  (await cluster.list("Secret", HOME))
    .map(({ metadata }) => metadata.name)
    .filter((name) => name.includes("-journal-"));

/** Whether a request changes what is stored, leaving out the Lease, Events, dry runs and Vault's logins. */
export const changesState = ({ isWrite, url }: Passing) => isWrite && !/\/(leases|events|auth)\b|dryRun=/.test(url);

/** The store logs in, so that there is a token to revoke. */
async function logInWithAppRole(cluster, server) {
  const { vault } = cluster;
  const policy = 'path "secret/*" { capabilities = ["create", "read", "update", "delete", "list"] }';
  await vault.request("PUT", "sys/policies/acl/faults", { policy });
  await vault.request("POST", "sys/auth/approle", { type: "approle" });
  await vault.request("POST", "auth/approle/role/faults", { token_policies: ["faults"] });
  await vault.request("POST", "auth/approle/role/faults/role-id", { role_id: "faults" });
  const { data } = await vault.request("POST", "auth/approle/role/faults/secret-id", {});
  const secret = { namespace: "default", name: "approle" };
  await cluster.apply({ apiVersion: "v1", kind: "Secret", metadata: secret, stringData: { id: data.secret_id } });
  const auth = { appRole: { path: "approle", roleId: "faults", secretRef: { ...secret, key: "id" } } };
  await cluster.apply({
    apiVersion: "external-secrets.io/v1",
    kind: STORE.kind,
    metadata: { name: STORE.name, annotations: { "sealwright.dev/create-paths": "secret/{namespace}/*" } },
    spec: { provider: { vault: { server, path: "secret", auth } } },
  });
}

/** A real cluster and Vault, and operators that reach them only through proxies. Users reach them directly. */
export async function startRig({ replicas: count = 1, args = [], fresh = false } = {}) {
  const cluster = await startCluster({ features, vault: true, fresh });
  const vaultProxy = await startProxy(cluster.vault.url);
  const replicas = [];
  for (let index = 0; index < count; index++) {
    const proxy = await startApiProxy(cluster);
    const options = servingAll({ kubeconfig: proxy.kubeconfig, args: ["--log-level=debug", ...args] });
    replicas.push({ proxy, operator: await startOperator(cluster, options) });
  }
  const drivers = new Map();
  for (const subject of subjects)
    drivers.set(subject, await subject.prepare(cluster, replicas[0].operator, vaultProxy.url));
  await logInWithAppRole(cluster, vaultProxy.url);
  const proxies = [vaultProxy, ...replicas.map(({ proxy }) => proxy)];

  return {
    cluster,
    vaultProxy,
    replicas,
    proxies,
    drivers,
    /** A secret's `data` and `metadata` in Vault, or nothing. */
    stored: (key) =>
      cluster.vault.request("GET", `secret/data/${key}`).then(
        ({ data }) => data,
        () => undefined,
      ),
    async stop() {
      await cluster.stop();
      for (const proxy of proxies) proxy.stop();
    },
  };
}
