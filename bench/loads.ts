import { randomBytes } from "node:crypto";
import { sealValue } from "../src/features/sealed/cipher.ts";
import { hintFor, HINTS, writeHints } from "../src/features/sealed/hints.ts";
import { readKeySecret } from "../src/features/sealed/key-secret.ts";
import { newKeySecret } from "../src/features/sealed/new-key.ts";
import { inParallel } from "./bare.ts";
import { range, type Rig } from "./rig.ts";

export const NAMESPACES = 20;
const DAY = 86_400_000;
const made = [];

export const placeOf = (index, namespaces = NAMESPACES) => ({
  namespace: `team-${index % namespaces}`,
  name: `app-${index}`,
});
const password = () => randomBytes(16).toString("hex");

export const pathOf = ({ apiVersion, kind, metadata }) =>
  `/apis/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s`;

/** RSA-4096 keys, the same ones for every contender. */
export async function installKeys(rig: Rig, count) {
  const make = (index) =>
    newKeySecret({ bits: 4096, validForMs: 365 * DAY, notBefore: Date.now() - (index + 1) * DAY }, "", {});
  const secrets = await Promise.all(range(count).map((index) => (made[index] ??= make(index))));
  for (const [index, secret] of secrets.entries())
    await rig.cluster.create({
      ...secret,
      metadata: {
        namespace: "kube-system",
        name: `key-${String(index).padStart(2, "0")}`,
        labels: secret.metadata.labels,
      },
    });
  return secrets.map((secret) => readKeySecret(secret));
}

export function sealedSecret(keys, index, { values = 3, hints = false, namespaces = NAMESPACES } = {}) {
  const { namespace, name } = placeOf(index, namespaces);
  // Scrambled, so that neither the order of names nor the namespace says which key comes next.
  const key = (Math.imul(index + 1, 0x9e3779b1) >>> 8) % keys.length;
  const label = `${namespace}/${name}`;
  const sealed = range(values).map((each) => [
    `value${each}`,
    sealValue(keys[key].publicKey, label, Buffer.from(password())),
  ]);
  const hinted = new Map(
    sealed.map(([each, ciphertext]) => [each, hintFor(keys[key].privateKey.fingerprint, label, ciphertext)]),
  );
  return {
    apiVersion: "bitnami.com/v1alpha1",
    kind: "SealedSecret",
    metadata: {
      namespace,
      name,
      labels: { key: String(key) },
      annotations: hints ? { [HINTS]: writeHints(hinted) } : undefined,
    },
    spec: { encryptedData: Object.fromEntries(sealed) },
  };
}

export async function loadSealedSecrets(rig: Rig, { objects, keys: keyCount = 1, ...shape }) {
  const [keys] = await Promise.all([installKeys(rig, keyCount), rig.namespaces(NAMESPACES)]);
  await inParallel(range(objects), (index) => {
    const object = sealedSecret(keys, index, shape);
    return rig.admin.post(pathOf(object), object);
  });
  return keys;
}

const EXTERNAL_API = "external-secrets.io/v1";

/** A sealing key, the namespaces, and the ClusterSecretStore "vault". */
export async function installVaultStore(rig: Rig, namespaces = NAMESPACES) {
  const { cluster } = rig;
  const [keys] = await Promise.all([installKeys(rig, 1), rig.namespaces(namespaces)]);
  const token = { namespace: "kube-system", name: "vault-token" };
  await cluster.create({
    apiVersion: "v1",
    kind: "Secret",
    metadata: token,
    stringData: { token: cluster.vault.token },
  });
  const vault = {
    server: rig.vaultUrl,
    path: "secret",
    version: "v2",
    auth: { tokenSecretRef: { ...token, key: "token" } },
  };
  await cluster.create({
    apiVersion: EXTERNAL_API,
    kind: "ClusterSecretStore",
    metadata: { name: "vault" },
    spec: { provider: { vault } },
  });
  return keys;
}

/** With no `entries`, it extracts all three properties of a path of its own. Otherwise each entry has a path of its own. */
export async function addExternalSecret(rig: Rig, metadata, entries = 0) {
  const keys = entries ? range(entries).map((each) => `${metadata.name}-${each}`) : [metadata.name];
  for (const key of keys)
    await rig.cluster.vault.request("POST", `secret/data/${key}`, {
      data: { a: password(), b: password(), c: password() },
    });
  const spec = {
    refreshInterval: "1h",
    secretStoreRef: { kind: "ClusterSecretStore", name: "vault" },
    ...(entries
      ? { data: keys.map((key) => ({ secretKey: key, remoteRef: { key, property: "a" } })) }
      : { dataFrom: [{ extract: { key: metadata.name } }] }),
  };
  const object = { apiVersion: EXTERNAL_API, kind: "ExternalSecret", metadata, spec };
  await rig.admin.post(pathOf(object), object);
}

export async function loadExternalSecrets(rig: Rig, objects, entries = 0) {
  await installVaultStore(rig);
  await inParallel(range(objects), (index) => addExternalSecret(rig, placeOf(index), entries));
}
