import { problemOf } from "../../converge/errors.ts";
import { missingKeys } from "../../converge/target.ts";
import { decodeBase64 } from "../../formats/base64.ts";
import { inBatches, type ClusterReader, type OperatorSettings } from "../../inspect/cluster-reader.ts";
import { claimOfOwnName } from "../../inspect/checks/owners.ts";
import { error, type Remark } from "../../inspect/finding.ts";
import { flowOf } from "../../inspect/flow.ts";
import { failed, healthOf, type Health, type Reporting } from "../../inspect/health.ts";
import type { Inspector, LineageNode } from "../../inspect/inspector.ts";
import { EVENTS, keyOf, SECRETS, type KubeObject, type ObjectName } from "../../kube/objects.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { keyFault } from "../../manifests/secret.ts";
import { unpack } from "./cipher.ts";
import type { Options } from "./flags.ts";
import { CONFIGS, ENCRYPTED_SECRETS, readProviders, secretsOf, type Config, type EncryptedSecret } from "./schema.ts";

const UNREPORTED: Health = { state: "Unknown", reason: "NotReported", message: "" };

export const inspector: Inspector = {
  check: checkEncrypted,
  claims: (manifest) => (manifest.kind === ENCRYPTED_SECRETS.kind ? [claimOfOwnName(manifest)] : []),
  async flows(cluster, namespace) {
    const { items } = await cluster.list<Reporting>(ENCRYPTED_SECRETS, namespace);
    return inBatches(items, async (object) =>
      flowOf(cluster, ENCRYPTED_SECRETS, object, {
        reported: await healthOfEncrypted(cluster, object),
        needs: async () => [{ kind: CONFIGS.kind, ...(await placeOfConfig(cluster, object)) }],
        sources: async (node) => [await configOf(cluster, object, node)],
      }),
    );
  },
  originKinds: [ENCRYPTED_SECRETS.kind],
  dependencies: {
    kinds: [CONFIGS.kind],
    list: async (cluster) =>
      inBatches((await cluster.list<Config>(CONFIGS)).items, async (config) => {
        const { namespace, name, labels } = config.metadata;
        const { health = UNREPORTED, detail } = await describeConfig(cluster, config);
        return { kind: CONFIGS.kind, namespace, name, labels, health, detail };
      }),
  },
};

function* checkEncrypted(manifest: Manifest): Generator<Remark> {
  if (!manifest.text(["apiVersion"])?.startsWith(`${CONFIGS.group}/`)) return;
  if (manifest.kind === CONFIGS.kind) yield* checkConfig(manifest);
  if (manifest.kind !== ENCRYPTED_SECRETS.kind) return;
  if (manifest.node(["spec"])) {
    yield error("invalid", ["spec"], "an EncryptedSecret has no spec. Move its fields to the top level");
    return;
  }
  if (!manifest.text(["encryptionConfigRef", "name"]))
    yield error("invalid", ["encryptionConfigRef"], `encryptionConfigRef.name is missing. Name a ${CONFIGS.kind}`);

  const data = manifest.texts(["data"]);
  for (const [key, text] of data) {
    const fault = keyFault(key);
    const damage = damageIn(text);
    if (fault) yield error("invalid", ["data", key], fault);
    else if (damage) yield error("damaged-ciphertext", ["data", key], `${key}: ${damage}. Encrypt it again`);
  }
  const type = manifest.text(["type"]);
  const missing = missingKeys(type, data);
  if (missing.length > 0)
    yield { ...error("invalid", ["type"], `type ${type ?? ""} needs ${missing.join(" and ")}`), lacking: true };
}

function damageIn(text: string): string | undefined {
  const bytes = decodeBase64(text);
  const envelope = bytes ? unpack(bytes) : "it is not base64";
  return typeof envelope === "string" ? envelope : undefined;
}

function* checkConfig(manifest: Manifest): Generator<Remark> {
  const name = manifest.text(["metadata", "name"]) ?? "";
  try {
    readProviders({ metadata: { name }, providers: manifest.value.providers });
  } catch (failure) {
    yield error("invalid", ["providers"], problemOf(failure).message);
  }
}

interface Event extends KubeObject {
  type?: string;
  reason: string;
  message: string;
  lastTimestamp?: string;
  involvedObject: { uid?: string };
}

/** secreter's CRDs keep no conditions, so under them a failure's cause is only in its newest Warning. */
async function healthOfEncrypted(cluster: ClusterReader, object: Reporting): Promise<Health> {
  const { metadata, status } = object;
  if (status?.conditions || status?.decrypted || status?.observedGeneration) return healthOf(object);
  const warning = (await cluster.list<Event>(EVENTS, metadata.namespace)).items
    .filter(({ type, involvedObject }) => type === "Warning" && involvedObject.uid === metadata.uid)
    .filter(({ reason }) => reason !== "ReplacedControllerRunning")
    .sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""))
    .at(-1);
  return warning ? failed(warning) : healthOf(object);
}

/** Of the config that opens an EncryptedSecret. One outside the operator's namespace is taken if it has no namesake. */
async function placeOfConfig(cluster: ClusterReader, object: KubeObject): Promise<ObjectName> {
  const name = (object as Partial<EncryptedSecret>).encryptionConfigRef?.name ?? "";
  const { settingsOf, operatorNamespace } = cluster.options;
  const { encryptionNamespace } = settingsOf("encrypted") as OperatorSettings & Options;
  const place = { namespace: encryptionNamespace || operatorNamespace, name };
  const configs = await cluster.list<Config>(CONFIGS);
  const [only, other] = configs.items.filter(({ metadata }) => metadata.name === name);
  return only && !other ? { namespace: only.metadata.namespace, name } : place;
}

async function configOf(cluster: ClusterReader, object: KubeObject, next: LineageNode): Promise<LineageNode> {
  const [place, configs] = [await placeOfConfig(cluster, object), await cluster.list<Config>(CONFIGS)];
  const config = configs.get(place);
  const step = { kind: CONFIGS.kind, name: keyOf(place), children: [next] };
  if (!config)
    return { ...step, detail: configs.covers(place.namespace ?? "") ? "does not exist" : "you may not read it" };
  const { health, detail } = await describeConfig(cluster, config);
  return { ...step, ...health, detail };
}

async function describeConfig(cluster: ClusterReader, config: Config): Promise<{ health?: Health; detail?: string }> {
  let providers;
  try {
    providers = readProviders(config);
  } catch (error) {
    return { health: failed(problemOf(error)) };
  }
  const detail = providers
    .map((each) => (each.curve25519 ? `key store ${secretsOf(each).join()}` : each.awskms ? "awskms" : "gcpkms"))
    .join(", ");
  const { conditions, observedGeneration } = (config as Reporting).status ?? {};
  if ((conditions ?? observedGeneration) !== undefined) return { health: healthOf(config), detail };

  // secreter's own CRD keeps neither of those, and then only a lost key store can be seen.
  const { namespace = "" } = config.metadata;
  const secrets = await cluster.list(SECRETS);
  const stores = providers.flatMap(({ curve25519 }) => curve25519?.keyStore.name ?? []);
  const lost = stores.find((name) => secrets.covers(namespace) && !secrets.get({ namespace, name }));
  if (!lost || !config.status?.publicKey) return { detail };
  const message = `key store "${lost}" does not exist. Restore it from a backup.`;
  return { health: failed({ reason: "KeyStoreMissing", message }), detail };
}
