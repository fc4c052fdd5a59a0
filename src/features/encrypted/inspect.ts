import { problemOf } from "../../converge/errors.ts";
import { missingKeys } from "../../converge/target.ts";
import { decodeBase64 } from "../../formats/base64.ts";
import { inBatches, type ClusterReader, type OperatorSettings } from "../../inspect/cluster-reader.ts";
import { claimOfOwnName } from "../../inspect/checks/owners.ts";
import { error, type Remark } from "../../inspect/finding.ts";
import { flowOf } from "../../inspect/flow.ts";
import { failed, healthOf, type Health, type Reporting } from "../../inspect/health.ts";
import type { Inspector, LineageNode } from "../../inspect/inspector.ts";
import { EVENTS, keyOf, type KubeObject } from "../../kube/objects.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { keyFault } from "../../manifests/secret.ts";
import { unpack } from "./cipher.ts";
import type { Options } from "./flags.ts";
import { CONFIGS, ENCRYPTED_SECRETS, readProviders, secretsOf, type Config, type EncryptedSecret } from "./schema.ts";

export const inspector: Inspector = {
  check: checkEncrypted,
  claims: (manifest) => (manifest.kind === ENCRYPTED_SECRETS.kind ? [claimOfOwnName(manifest)] : []),
  async flows(cluster, namespace) {
    const { items } = await cluster.list<Reporting>(ENCRYPTED_SECRETS, namespace);
    return inBatches(items, async (object) =>
      flowOf(cluster, ENCRYPTED_SECRETS, object, {
        reported: await healthOfEncrypted(cluster, object),
        sources: async (node) => [await configOf(cluster, object, node)],
      }),
    );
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

/** The config that opens an EncryptedSecret. One outside the operator's namespace is taken if it has no namesake. */
async function configOf(cluster: ClusterReader, object: KubeObject, next: LineageNode): Promise<LineageNode> {
  const { name } = (object as EncryptedSecret).encryptionConfigRef;
  const { settingsOf, operatorNamespace } = cluster.options;
  const { encryptionNamespace } = settingsOf("encrypted") as OperatorSettings & Options;
  const place = { namespace: encryptionNamespace || operatorNamespace, name };
  const configs = await cluster.list<Config>(CONFIGS);
  const named = configs.items.filter(({ metadata }) => metadata.name === name);
  const config = configs.get(place) ?? (named.length === 1 ? named[0] : undefined);
  const step = { kind: CONFIGS.kind, name: keyOf(config?.metadata ?? place), children: [next] };
  if (!config) return { ...step, detail: configs.covers(place.namespace) ? "does not exist" : "you may not read it" };
  try {
    const providers = readProviders(config).map((provider) =>
      provider.curve25519 ? `key store ${secretsOf(provider).join()}` : provider.awskms ? "awskms" : "gcpkms",
    );
    // secreter's own CRD keeps neither of these, and then there is nothing to go by.
    const { conditions, observedGeneration } = (config as Reporting).status ?? {};
    const health = (conditions ?? observedGeneration) !== undefined && healthOf(config);
    return { ...step, ...health, detail: providers.join(", ") };
  } catch (error) {
    return { ...step, ...failed(problemOf(error)) };
  }
}
