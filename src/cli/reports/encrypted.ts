import { problemOf } from "../../converge/problem.ts";
import {
  CONFIGS,
  readProviders,
  secretsOf,
  type Config,
  type EncryptedSecret,
} from "../../features/encrypted/schema.ts";
import { EVENTS, keyOf, type KubeObject } from "../../kube/objects.ts";
import { failed, healthOf, type Health, type Reporting } from "./health.ts";
import type { Survey } from "./survey.ts";
import type { Step } from "./tree.ts";

interface Event extends KubeObject {
  type?: string;
  reason: string;
  message: string;
  lastTimestamp?: string;
  involvedObject: { uid?: string };
}

/** secreter's CRDs keep no conditions, so under them a failure's cause is only in its newest Warning. */
export async function healthOfEncrypted(survey: Survey, object: Reporting): Promise<Health> {
  const { metadata, status } = object;
  if (status?.conditions || status?.decrypted || status?.observedGeneration) return healthOf(object);
  const warning = (await survey.list<Event>(EVENTS, metadata.namespace)).items
    .filter(({ type, involvedObject }) => type === "Warning" && involvedObject.uid === metadata.uid)
    .filter(({ reason }) => reason !== "ReplacedControllerRunning")
    .sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""))
    .at(-1);
  return warning ? failed(warning) : healthOf(object);
}

/** The config that opens an EncryptedSecret. One outside the operator's namespace is taken if it has no namesake. */
export async function configOf(survey: Survey, object: KubeObject, next: Step): Promise<Step> {
  const { name } = (object as EncryptedSecret).encryptionConfigRef;
  const place = { namespace: survey.flagsOf("encrypted").encryptionNamespace || survey.operatorNamespace, name };
  const configs = await survey.list<Config>(CONFIGS);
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
