import { expect } from "vitest";
import { encryptFor } from "../../src/features/encrypted/cipher.ts";
import { eventually, ROOT } from "../support/index.ts";

export const VECTORS = `${ROOT}test/encrypted/vectors`;
export const CONFIG = "SecretEncryptionConfig";
const apiVersion = "k8s.amaiz.com/v1alpha1";

export const curve = (store: string) => ({ name: store, curve25519: { keyStore: { name: store } } });

export const config = (namespace, name, providers, annotations?) => ({
  apiVersion,
  kind: CONFIG,
  metadata: { namespace, name, annotations },
  providers,
});

/** Waits for a config to publish a key other than `earlier`, and resolves to it. */
export const publishedKey = (cluster, namespace, name, earlier?) =>
  eventually(async () => {
    const key = (await cluster.get(CONFIG, namespace, name)).status?.publicKey;
    return key !== undefined && key !== earlier && key;
  });

export const encrypted = (publicKey: string, values: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(values).map(([key, value]) => [
      key,
      encryptFor(Buffer.from(publicKey, "hex"), Buffer.from(value)).toString("base64"),
    ]),
  );

export const encryptedSecret = (metadata, configName, data, type?) => ({
  apiVersion,
  kind: "EncryptedSecret",
  metadata,
  encryptionConfigRef: { name: configName },
  data,
  type,
});

/** Waits for a Warning, which is all that secreter's CRDs leave room for, and checks Ready where it is kept. */
export const failure = (cluster, kind, namespace, name, reason, message = /./) =>
  eventually(async () => {
    const events = await cluster.events(namespace, name);
    expect(events).toContainEqual(expect.objectContaining({ reason, message: expect.stringMatching(message) }));
    const { status } = await cluster.get(kind, namespace, name);
    expect(status?.decrypted).toBeUndefined();
    if (status?.conditions) expect(status.conditions).toMatchObject([{ type: "Ready", status: "False", reason }]);
    return status;
  });
