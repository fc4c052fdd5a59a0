import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import {
  eventually,
  readCrds,
  startCluster,
  startMoto,
  startOperator,
  EXTERNAL_PEER_ARGS,
  onPeer,
  startPeer,
} from "../support/index.ts";

export const API = "external-secrets.io/v1";
export const TRUSTED_NAMESPACE = "trusted";

export const entry = (secretKey, key, property = secretKey, more = {}) => ({
  secretKey,
  remoteRef: { key, property, ...more },
});
export const generated = (kind, name, more = {}) => ({ sourceRef: { generatorRef: { kind, name } }, ...more });
export const conditionOf = (object, type = "Ready") => object?.status?.conditions?.find((each) => each.type === type);
export const base64 = (value) => Buffer.from(value).toString("base64");
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value)]));

export type World = ReturnType<typeof useWorld>;

/** UPSTREAM_CRDS need not have every generator. Ours stand in for the rest. */
async function addLackingGenerators(cluster) {
  const installed = (await cluster.list("CustomResourceDefinition")).map(({ metadata }) => metadata.name);
  const ours = (await readCrds("ours")).filter(({ spec }) => spec.group.startsWith("generators."));
  await cluster.controlPlane.api.installCrds(ours.filter(({ metadata }) => !installed.includes(metadata.name)));
}

/** One cluster, Vault, AWS emulator and operator for the calling file. The operator also gets `env`, and trusts `trust`. */
export function useWorld(crds: "ours" | "upstream", { env = {}, trust = [] } = {}) {
  const world = {
    crds,
    cluster: undefined,
    operator: undefined,
    moto: undefined,
    tenant: (options?) => tenant(world, options),
  };
  const stops = [];
  /** Stands in for EKS's agent, which trades a Pod's token for AWS keys. */
  const podIdentityAgent = () =>
    serve({ onTestFinished: (stop) => stops.push(stop) }, ({ headers }, response) => {
      const keys = {
        AccessKeyId: "operator",
        SecretAccessKey: "operator",
        Token: "session",
        Expiration: new Date(Date.now() + 3600_000),
      };
      response.writeHead(headers.authorization === "pod-token" ? 200 : 401).end(JSON.stringify(keys));
    });
  beforeAll(async () => {
    [world.cluster, world.moto] = await Promise.all([startCluster({ crds, vault: true }), startMoto()]);
    if (crds === "upstream") await addLackingGenerators(world.cluster);
    const tokenFile = join(world.cluster.folder, "pod-identity-token");
    await writeFile(tokenFile, "pod-token");
    const caFile = join(world.cluster.folder, "trusted.pem");
    await writeFile(caFile, trust.join("\n"));
    world.operator = await (onPeer ? startPeer : startOperator)(world.cluster, {
      args: onPeer
        ? EXTERNAL_PEER_ARGS
        : [
            "--features=external",
            `--operator-identity-namespaces=${TRUSTED_NAMESPACE}`,
            "--store-concurrency=8",
            "--unsafe-allow-generic-targets",
            // Some tests hold requests open until others have arrived.
            "--store-timeout=60s",
          ],
      env: {
        ...world.moto.env,
        ...env,
        ...(trust.length > 0 && { SSL_CERT_FILE: caFile }),
        AWS_CONTAINER_CREDENTIALS_FULL_URI: await podIdentityAgent(),
        AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: tokenFile,
        // A store must never fall back on these, as it does under the peer.
        ...(!onPeer && { VAULT_TOKEN: world.cluster.vault.token, VAULT_ADDR: world.cluster.vault.url }),
      },
    });
  });
  afterAll(() => Promise.all([world.cluster?.stop(), world.moto?.stop(), ...stops.map((stop) => stop())]));
  return world;
}

/** A namespace with a store named "vault", whose keys go under the namespace's name. */
export async function tenant(world, options = {}) {
  const { cluster } = world;
  const { vault } = cluster;
  const ns = await cluster.namespace(options);
  const object = (apiVersion, kind, name, spec, metadata = {}) =>
    cluster.apply({
      apiVersion,
      kind,
      metadata: { name, ...(!kind.startsWith("Cluster") && { namespace: ns }), ...metadata },
      spec,
    });

  const t = {
    ns,
    cluster,
    vault,
    key: (name = "app") => `${ns}/${name}`,
    put: (name, data, mount = "secret") => vault.request("POST", `${mount}/data/${ns}/${name}`, { data }),
    /** The secret's `data` and `metadata` in Vault, or nothing. */
    stored: (name, mount = "secret") =>
      vault.request("GET", `${mount}/data/${ns}/${name}`).then(
        ({ data }) => data,
        () => undefined,
      ),
    mount: (version = "2") =>
      vault
        .request("POST", `sys/mounts/${ns}`, { type: "kv", options: { version } })
        .then(() => version === "2" && eventually(() => vault.request("GET", `${ns}/config`))),
    /** Vault's answers to requests whose path holds this text. */
    async audit(text) {
      const lines = (await readFile(vault.auditLog, "utf8")).split("\n").slice(0, -1);
      return lines
        .filter((line) => line.includes(text))
        .map((line) => JSON.parse(line))
        .filter(({ type, request }) => type === "response" && request.path.includes(text));
    },
    async policy(rules, name = ns) {
      const policy = Object.entries(rules).map(
        ([path, capabilities]) => `path "${path}" { capabilities = ${JSON.stringify(capabilities)} }`,
      );
      await vault.request("PUT", `sys/policies/acl/${name}`, { policy: policy.join("\n") });
      return name;
    },
    /** The `auth` of a store whose token has only these rights. */
    async limitedTo(rules, name = "limited") {
      const { auth } = await vault.request("POST", "auth/token/create", {
        policies: [await t.policy(rules, `${ns}-${name}`)],
      });
      await t.secret(name, { token: auth.client_token });
      return { tokenSecretRef: { name, key: "token" } };
    },

    secret: (name, data, { type, ...metadata } = {}) =>
      cluster.apply({
        apiVersion: "v1",
        kind: "Secret",
        type,
        metadata: { name, namespace: ns, ...metadata },
        data: mapValues(data, base64),
      }),
    serviceAccount: (name, annotations?) =>
      cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: ns, annotations } }),
    vaultProvider: (more = {}) => ({
      vault: { server: vault.url, path: "secret", auth: { tokenSecretRef: { name: "root", key: "token" } }, ...more },
    }),
    store: (name, provider, spec = {}, metadata = {}) =>
      object(API, "SecretStore", name, { provider, ...spec }, metadata),
    vaultStore: (name, more) => t.store(name, t.vaultProvider(more)),
    /** Named after the namespace. Resolves with a reference to it. */
    async clusterStore(spec = {}, annotations = {}) {
      const provider = t.vaultProvider({ auth: { tokenSecretRef: { name: "root", key: "token", namespace: ns } } });
      await object(API, "ClusterSecretStore", ns, { provider, ...spec }, { annotations });
      return { kind: "ClusterSecretStore", name: ns };
    },
    externalSecret: (name, spec, metadata?) =>
      object(API, "ExternalSecret", name, { secretStoreRef: { name: "vault" }, ...spec }, metadata),
    pushSecret: (name, spec, metadata?) =>
      object(
        "external-secrets.io/v1alpha1",
        "PushSecret",
        name,
        { secretStoreRefs: [{ name: "vault" }], selector: { secret: { name: "source" } }, ...spec },
        metadata,
      ),
    generator: (kind, name, spec = {}) => object("generators.external-secrets.io/v1alpha1", kind, name, spec),
    object,

    get: (kind, name) => cluster.get(kind, ns, name),
    patch: (kind, name, patch) => cluster.patch(kind, ns, name, patch),
    remove: (kind, name) => cluster.delete(kind, ns, name),
    gone: (kind, name) => eventually(async () => expect(await t.get(kind, name)).toBeUndefined()),
    data: async (name) => {
      const secret = await t.get("Secret", name);
      return secret && mapValues(secret.data, (value) => Buffer.from(value, "base64").toString());
    },
    holds: (name, data) =>
      eventually(async () =>
        expect(await t.data(name), conditionOf(await t.get("ExternalSecret", name))?.message).toEqual(data),
      ),
    /** Waits until the object's present generation is synced. */
    ready: (name, kind = "ExternalSecret") =>
      eventually(async () => {
        const found = await t.get(kind, name);
        expect(conditionOf(found)?.status, conditionOf(found)?.message).toBe("True");
        if (found.status.syncedResourceVersion)
          expect(parseInt(found.status.syncedResourceVersion)).toBe(found.metadata.generation);
        return found;
      }),
    /** Waits for a failure with this message, and resolves with the condition. A peer has words of its own. */
    failing: (name, message, kind = "ExternalSecret") =>
      eventually(async () => {
        const ready = conditionOf(await t.get(kind, name));
        expect(ready).toMatchObject({ status: "False", message: expect.stringMatching(onPeer ? /./ : message) });
        return ready;
      }),
    event: (name, reason, message = /./) =>
      eventually(async () => {
        const events = (await cluster.events(ns, name)).filter((event) => event.reason === reason);
        expect(events.map((event) => event.message)).toContainEqual(expect.stringMatching(onPeer ? /./ : message));
        return events[0];
      }),
    force: (name, kind = "ExternalSecret") =>
      t.patch(kind, name, { metadata: { annotations: { "force-sync": String(Math.random()) } } }),
    /** Sealwright acts at once when something that an object depends on changes. The peer has to be asked. */
    nudge: async (name, kind?) => onPeer && t.force(name, kind),
    /** Forces a sync, and waits until it has succeeded. */
    async refresh(name, kind = "ExternalSecret") {
      const before = (await t.get(kind, name)).status.syncedResourceVersion;
      await t.force(name, kind);
      await eventually(async () => {
        const found = await t.get(kind, name);
        expect(found.status.syncedResourceVersion, conditionOf(found)?.message).not.toBe(before);
      });
    },
    /** Waits until the operator has come round to an object that was made after all earlier changes. */
    async settled() {
      const name = `probe-${Math.random().toString(36).slice(2)}`;
      await t.store("probe", { fake: { data: [{ key: "k", value: "v" }] } });
      await t.externalSecret(name, { secretStoreRef: { name: "probe" }, data: [entry("k", "k", "")] });
      await t.ready(name);
    },
  };
  await t.secret("root", { token: vault.token + (onPeer ? "" : "\n") });
  await t.vaultStore("vault", {});
  return t;
}

/** A stand-in server on loopback, for faults that no real one shows on demand. */
export async function serve(context, handler) {
  const server = createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
