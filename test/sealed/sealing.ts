import { X509Certificate } from "node:crypto";
import { expect } from "vitest";
import { sealValue } from "../../src/features/sealed/cipher.ts";
import { eventually, onPeer, startOperator, startPeer } from "../support/index.ts";

export const PREFIX = "sealedsecrets.bitnami.com/";
export const KEY_LABEL = `${PREFIX}sealed-secrets-key`;

/** Starts Sealwright's sealed feature, or in a peer run Sealed Secrets' controller. */
export async function startController(cluster, { args = [], env = {} } = {}) {
  if (!onPeer) return startOperator(cluster, { args: ["--features=sealed", ...args], env });
  return startPeer(cluster, { args: ["--key-size=2048", "--kubeclient-qps=-1", ...args], env });
}

/** A pattern for one of Sealwright's own messages. The peer's may say anything. */
export const ourText = (pattern) => (onPeer ? /(?:)/ : pattern);

/** Options for a wait that is in vain on the peer. */
export const soon = onPeer ? { timeout: 3000 } : {};

export const certificateOf = async (operator) => (await fetch(`${operator.url}/v1/cert.pem`)).text();

/** A SealedSecret of these values, sealed in this process: quicker than kubeseal, which has tests of its own. */
export function sealedSecret(
  certificate,
  namespace,
  name,
  values,
  { label = `${namespace}/${name}`, annotations, template } = {},
) {
  const { publicKey } = new X509Certificate(certificate);
  const sealed = Object.entries(values).map(([key, value]) => [key, sealValue(publicKey, label, Buffer.from(value))]);
  return {
    apiVersion: "bitnami.com/v1alpha1",
    kind: "SealedSecret",
    metadata: { namespace, name, annotations },
    spec: { encryptedData: Object.fromEntries(sealed), template },
  };
}

/** Waits for the Synced condition of the current generation to have this status, and resolves to it. */
export const synced = (cluster, namespace, name, status, message = /(?:)/) =>
  eventually(async () => {
    const object = await cluster.get("SealedSecret", namespace, name);
    expect(object.status?.observedGeneration).toBe(object.metadata.generation);
    const [condition] = object.status.conditions;
    expect(condition).toMatchObject({ type: "Synced", status });
    expect(condition.message ?? "").toMatch(message);
    return condition;
  });
